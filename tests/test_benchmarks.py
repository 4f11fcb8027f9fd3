"""The benchmark's bookkeeping. Nothing here depends on how long anything takes."""

import numpy as np
import pytest

from benchmarks import report
from benchmarks.model import COPY, NUMBA, NUMPY, OURS, Gauge, Mean, Race, Section
from benchmarks.results import Results

SECTIONS = [
    Section(
        "races",
        "Races",
        "Two of them.",
        [Race("won", dict, 1), Race("lost", dict, 0.8)],
        [Mean(1.25), Mean(2, NUMBA)],
    ),
    Section("gauges", "Gauges", "One of them.", [Gauge("import", float, "ms", 50)]),
]
FIGURES = {
    "races": {
        "won": {OURS: 1e-3, NUMPY: 8e-3, NUMBA: 2e-3, COPY: 1e-4},
        "lost": {OURS: 2e-6, NUMPY: 1e-6},
    },
    "gauges": {"import": 20.0},
}


def test_the_page_shows_losses_and_wins(tmp_path):
    pytest.importorskip("matplotlib")
    results = Results({"CPU": "some CPU"}, FIGURES)
    report.publish(SECTIONS, results, tmp_path)
    page = (tmp_path / "performance.md").read_text(encoding="utf-8")
    assert "| won | 1 ms | 8 ms | 2 ms | 100 µs | 2.00x | 1x | met |" in page
    assert "| lost | 2 µs | 1 µs |  |  | 0.50x | 0.8x | **missed** |" in page
    assert "| geometric mean against the fastest peer | 1.00x | 1.25x | **missed** |" in page
    assert "| import | 20.0 ms | 50 ms | met |" in page
    assert "3 of 5 targets are met." in page
    assert Results.load(tmp_path / "performance.json") == results


def test_a_mean_waits_for_all_of_its_races():
    results = Results({}, {"races": {"won": FIGURES["races"]["won"]}})
    assert list(report.mean_rows(SECTIONS[0], results)) == []


def test_figures_of_another_machine_are_dropped():
    results = Results({"CPU": "one"}, FIGURES)
    results.move_to({"CPU": "one"})
    assert results.figures == FIGURES
    results.move_to({"CPU": "another"})
    assert results.figures == {}


@pytest.mark.parametrize("theirs", [[1, 2.01], [1, np.nan], [[1, 2]], np.float64([1, 2])])
def test_contenders_that_disagree_are_not_timed(theirs):
    for peer in ("torch", "numba", "numexpr"):
        pytest.importorskip(peer)
    from benchmarks import timing

    wrong = np.float32(theirs) if isinstance(theirs, list) else theirs
    race = Race("wrong", lambda: {OURS: lambda: np.float32([1, 2]), NUMPY: lambda: wrong})
    with pytest.raises(timing.DisagreementError):
        timing.run(race)
