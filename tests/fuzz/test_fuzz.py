"""A quick, seeded part of what `make fuzz` does."""

import pytest

from .runner import Subject, check, libraries
from .writer import write


@pytest.mark.parametrize("seeds", libraries(range(30, 80)), ids=lambda seeds: f"from {seeds[0]}")
def test_random_formulas_do_what_python_does(seeds):
    report = check(list(map(write, seeds)))
    assert not report.failures, "\n".join(map(str, report.failures))
    counts = report.counts
    assert counts["formulas with values compared"] >= 0.7 * len(seeds)
    assert counts["samples undecided"] <= 0.15 * counts["samples"]
    assert counts["values too uncertain to compare"] <= 0.1 * counts["values compared"]
    assert counts["calls that raised, as Python does"] and counts["slopes compared"]


def test_each_pass_keeps_the_results_of_random_formulas():
    report = check(list(map(write, range(10, 16))), Subject.PASSES)
    assert not report.failures, "\n".join(map(str, report.failures))
    assert report.counts["interpreted results equal"] and report.counts["gradients interpreted"]
