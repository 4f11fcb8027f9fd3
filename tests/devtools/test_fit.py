"""The script that fits the coefficients of the math functions."""

import subprocess
import sys

import pytest
from mpmath import mp
from support.paths import ROOT

from devtools.fit.remez import minimax


def test_the_best_quartic_for_x_to_the_fifth_is_chebyshevs():
    with mp.workprec(200):
        coefficients, error = minimax(lambda x: x**5, lambda x: 1, (-1, 1), 4, 53)
    assert [float(c) for c in coefficients] == pytest.approx([0, -5 / 16, 0, 5 / 4, 0], abs=1e-3)
    assert float(error) == pytest.approx(1 / 16, rel=1e-2)


def test_later_coefficients_make_up_for_the_rounding_of_earlier_ones():
    with mp.workprec(200):
        best, _ = minimax(mp.exp, lambda x: 1, (1, 2), 4, 53)
        coefficients, error = minimax(mp.exp, lambda x: 1, (1, 2), 4, 10)
        with mp.workprec(10):
            naive = [+c for c in best]
            assert coefficients == [+c for c in coefficients]
        assert error < max(abs(mp.polyval(naive[::-1], x) - mp.exp(x)) for x in (1, 1.5, 2))


def test_the_committed_coefficients_are_what_the_script_writes():
    command = [sys.executable, "-m", "devtools.fit", "exp", "--check"]  # "all" takes minutes
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
