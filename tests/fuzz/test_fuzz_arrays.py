import numpy as np
import pytest

from .arrays import forms, threefry
from .arrays.checks import check
from .arrays.writer import Writer


@pytest.mark.parametrize("seed", range(10))
def test_random_ops_on_arrays_do_what_python_does(seed, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-O0" if seed % 3 else "-O1")
    assert check(Writer(seed).write())[:2] == ("right", "")


def test_every_form_can_be_written():
    """One that Python never takes would be left out in silence."""
    writer = Writer(0)
    for number, source in enumerate(["x", "m", "u", "m.T @ m"]):
        assert writer.add(f"v{number} = {source} + 0.0", 0, f"v{number}")
    start, missing = writer.written, []
    expressions = (f"y = {form}" for kind in forms.EXPRESSIONS for form in kind)
    for form in dict.fromkeys([*expressions, *forms.CHANGES, *forms.BLOCKS, *forms.PYTHON_BLOCKS]):
        writer.written = start
        missing += [] if writer.add(form, 0, tries=500) else [form]
    assert not missing


def test_the_oracle_s_bits_are_those_that_threefry_s_authors_publish():
    keys = np.uint64([0, 2**64 - 1, 0x03707344_13198A2E])
    counters = np.uint64([0, 2**64 - 1, 0x85A308D3_243F6A88])
    answers = [0x99BA4EFE_6B200159, 0xBB002BE7_1CB996FC, 0x483DF7A0_C4923A9C]
    assert threefry.bits(keys, counters).tolist() == answers
