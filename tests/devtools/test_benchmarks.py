"""The benchmark's bookkeeping. Nothing here depends on how long anything takes."""

import os
import re
import subprocess
import sys
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose

from benchmarks import inputs, overview, release, report, sequential_peers
from benchmarks.__main__ import choose, run_section
from benchmarks.child import Child, ChildError
from benchmarks.differences import check_gradients
from benchmarks.model import (
    COPY,
    NUMBA,
    NUMPY,
    OURS,
    RELEASED,
    DisagreementError,
    Gauge,
    Mean,
    Race,
    Section,
    UnavailableError,
)
from benchmarks.publishing import publish, publish_apart
from benchmarks.results import Results
from benchmarks.runner import Runner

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


def test_the_full_page_judges_every_target():
    page = report.page(SECTIONS, Results({"CPU": "some CPU"}, FIGURES))
    assert "| won | 1 ms | 8 ms | 2 ms | 100 µs | 2.00x | 1x | met |" in page
    assert "| lost | 2 µs | 1 µs |  |  | 0.50x | 0.8x | **missed** |" in page
    assert "| geometric mean against the fastest peer | 1.00x | 1.25x | **missed** |" in page
    assert "| import | 20.0 ms | 50 ms | met |" in page
    assert "3 of 5 targets are met." in page


def test_the_overview_gives_ratios_losses_and_hardware():
    page = overview.page(SECTIONS, Results({"CPU": "some CPU"}, FIGURES))
    races = "[Races](../benchmarks/results.md#races)"
    # NumPy: the root of 8 * 0.5. Numba ran only one race, and the copy is no peer.
    assert f"| {races} | **1.00x** | 2.00x NumPy, 2.00x Numba | Two of them. |" in page
    assert "slower than the fastest peer in 1 of 2 cases" in page
    assert f"| {races} | 1 of 2 | lost: 0.50x NumPy |" in page
    assert "#gauges) | import: 20.0 ms | One of them. |" in page
    assert "| CPU | some CPU |" in page
    assert "missed" not in page


def test_the_overview_names_the_worst_cases_and_counts_the_rest():
    speeds = {"a": 0.8, "b": 0.2, "c": 0.99, "d": 0.4, "e": 0.6, "f": 3}
    sections = [
        Section("races", "Rows, `long` and short", "", [Race(name, dict) for name in speeds]),
        Section("gauges", "Gauges", "", [Gauge(name, float, "MiB", 1) for name in speeds]),
    ]
    races = {name: {OURS: 1, NUMPY: 9, NUMBA: speed} for name, speed in speeds.items()}
    page = overview.page(sections, Results({}, {"races": races, "gauges": speeds}))
    assert "in 5 of 6 cases, and takes over 10% longer in 4" in page
    assert (
        "#rows-long-and-short) | 4 of 6 | b: 0.20x Numba; d: 0.40x Numba; e: 0.60x Numba; 1 more |"
        in page
    )
    assert "| f: 3.0 MiB; c: 1.0 MiB; a: 0.8 MiB; 3 more |" in page


@pytest.mark.parametrize("keys", [("races", "gauges"), ("races",), ("gauges",)])
def test_publishing_writes_what_was_measured(keys, tmp_path):
    pytest.importorskip("matplotlib")
    results = Results({"CPU": "some CPU"}, {key: FIGURES[key] for key in keys})
    (tmp_path / "docs").mkdir()
    publish(SECTIONS, results, tmp_path)
    assert Results.load(tmp_path / "benchmarks/results.json") == results
    for path in (tmp_path / "docs/performance.md", tmp_path / "benchmarks/results.md"):
        page = path.read_text(encoding="utf-8")
        assert [section.note in page for section in SECTIONS] == [key in keys for key in FIGURES]
        links = re.findall(r"\]\(([^)#]+)", page)
        assert links
        assert all((path.parent / link).exists() for link in links)


def test_a_mean_waits_for_all_of_its_races():
    results = Results({}, {"races": {"won": FIGURES["races"]["won"]}})
    assert list(report.mean_rows(SECTIONS[0], results)) == []


def test_figures_of_another_machine_are_dropped():
    results = Results({"CPU": "one"}, FIGURES)
    results.move_to({"CPU": "one"})
    assert results.figures == FIGURES
    results.move_to({"CPU": "another"})
    assert results.figures == {}


@pytest.fixture
def timing():
    for peer in ("torch", "numba", "numexpr"):
        pytest.importorskip(peer)
    from benchmarks import timing

    return timing


@pytest.mark.parametrize("theirs", [[1, 2.01], [1, np.nan], [[1, 2]], np.float64([1, 2])])
def test_contenders_that_disagree_are_not_timed(theirs, timing):
    wrong = np.float32(theirs) if isinstance(theirs, list) else theirs
    race = Race("wrong", lambda: {OURS: lambda: np.float32([1, 2]), NUMPY: lambda: wrong})
    with pytest.raises(timing.DisagreementError):
        timing.run(race)


def test_the_release_has_targets_of_its_own_and_is_no_peer():
    races = [Race("kept", dict, 1), Race("slowed", dict), Race("short", dict, release_target=10)]
    sections = [Section("races", "Races", "", races, [Mean(1.4, RELEASED)])]
    figures = {
        "kept": {OURS: 1.05, NUMPY: 2.1, RELEASED: 1},
        "slowed": {OURS: 2, NUMPY: 4, RELEASED: 1.05},
        "short": {OURS: 1, NUMPY: 2, RELEASED: 9},
    }
    results = Results({}, {"races": figures})
    page = report.page(sections, results)
    assert "| kept | 1.05 s | 2.1 s | 1 s | 2.00x | 1x | met | 0.95x | 0.91x | met |" in page
    assert "| races | slowed, against the release | 0.53x | 0.91x |" in page
    assert "| races | short, against the release | 9.00x | 10x |" in page
    # The cube root of 4.5.
    assert "| geometric mean against the release | 1.65x | 1.4x | met |" in page
    assert "3 of 5 targets are met." in page
    assert "| **2.00x** | 2.00x NumPy, 1.65x the release |" in overview.page(sections, results)


def test_a_mean_against_the_release_is_left_out_with_it():
    section = replace(SECTIONS[0], means=[Mean(1.4, RELEASED)])
    assert list(report.mean_rows(section, Results({}, FIGURES))) == []


def test_a_mean_can_leave_races_out():
    section = replace(SECTIONS[0], means=[Mean(1.5, without="lost")])
    ((_, *judgement),) = report.mean_rows(section, Results({}, FIGURES))
    assert judgement == ["2.00x", "1.5x", "met"]


def test_a_part_of_a_section_has_only_the_means_that_it_covers():
    means = (Mean(1, of=("won",)), Mean(1, of=("lost",)))
    assert choose([replace(SECTIONS[0], means=means)], "races:won").means == means[:1]
    part = choose(SECTIONS, "races:LOS")
    assert ([case.name for case in part.cases], part.means) == (["lost"], ())
    assert choose(SECTIONS, "races") == SECTIONS[0]


def test_a_skipped_case_says_why_and_has_not_failed(capsys):
    def skip():
        raise UnavailableError("no such compiler")

    readings = {"skipped": skip, "failed": lambda: 1 / 0, "read": lambda: 2.0}
    gauges = [Gauge(name, read, "s", 3) for name, read in readings.items()]
    results = Results({}, {"gauges": {"skipped": 1.0, "failed": 1.0}})
    assert run_section(Section("gauges", "", "", gauges), Runner(False), results) == 1
    assert results.figures == {"gauges": {"read": 2.0}}
    assert "1 skipped: no such compiler" in capsys.readouterr().out


def test_a_child_has_its_own_environment_and_outlives_an_error():
    with closing(Child({"BENCHMARK_COLOUR": "red"})) as child:
        child.call(partial(print, "this is no reply", flush=True))
        with pytest.raises(ChildError, match="ValueError"):
            child.call(int, "red")
        assert child.call(os.getenv, "BENCHMARK_COLOUR") == "red"
        with pytest.raises(ChildError, match="status 3"):
            child.call(os._exit, 3)


class SameProcess:
    def call(self, function, *arguments):
        return function(*arguments)


def race_to(value):
    return Race("race", lambda: {OURS: partial(np.full, 30_000, value)})


def test_the_release_is_timed_only_if_it_agrees(timing):
    assert timing.run(race_to(1), SameProcess(), lambda: race_to(1)).keys() == {OURS, RELEASED}
    with pytest.raises(timing.DisagreementError, match=RELEASED):
        timing.run(race_to(1), SameProcess(), lambda: race_to(2))


def test_the_release_needs_its_commit(tmp_path):
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    with pytest.raises(UnavailableError, match=release.COMMIT):
        release.build(tmp_path, release.COMMIT, "baseline", tmp_path / "built")


def test_the_release_is_built_from_history_once_for_a_target(tmp_path):
    script = tmp_path / "codegen/toolchain/checkout.py"
    script.parent.mkdir(parents=True)
    (tmp_path / "codegen/__init__.py").touch()
    script.write_text(
        "import os, sys\n"
        "print(os.environ['OPSMITH_TARGETS'], file=open(sys.argv[1] + '/builds', 'a'), flush=True)"
    )
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for words in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message=Release"]):
        subprocess.run([*git, *words], cwd=tmp_path, check=True)
    script.unlink()
    for target in ("avx2", "avx2", "baseline"):
        release.build(tmp_path, "HEAD", target, tmp_path / "built")
    assert (tmp_path / "built/builds").read_text().split() == ["avx2", "baseline"]


@pytest.mark.slow
def test_the_peers_are_held_to_avx2(timing):
    from benchmarks import avx2

    with closing(Child(avx2.environment())) as child:
        try:
            child.call(avx2.check)
        except UnavailableError as reason:
            pytest.skip(str(reason))
        (loops,) = child.call(np.lib.introspect.opt_func_info, "^exp$", "float32").values()
    assert {loop["current"] for loop in loops.values()} <= {"X86_V3", "AVX2", "FMA3__AVX2"}


def test_every_case_can_be_found_by_its_name(timing):
    from benchmarks import sections

    names = [(section.key, case.name) for section in sections.SECTIONS for case in section.cases]
    assert len(set(names)) == len(names)


def test_inputs_start_alike_in_every_process():
    arrays = inputs.uniform((3, 5), "float16", *[(1, 2)] * 8)
    assert {(array.ctypes.data % 64, array.shape) for array in arrays} == {(16, (3, 5))}


A, B = inputs.uniform((2, 9, 7), "float64", (-1, 1), (-1, 1))
WINDOWS = sliding_window_view(A[0], 3, axis=-1)
(MATRICES,) = inputs.positive_definite(3, 4)
# It buys 0.1 shares at 10, and sells them at 16, more than 10% below 20. Then it buys at 8.
TRADES = np.float64([[[9, 10, 20, 19, 16, 30, 8, 10]], [[0, 1, 1, 0, 1, 0, 1, 0]]])
FIRST = np.tanh(A[0, :, 0])
LOOPS = {
    "rolling_mean": ([A[0]], {"window": 3}, WINDOWS.mean(-1)),
    "rolling_max": ([A[0]], {"window": 3}, WINDOWS.max(-1)),
    "backtest": (TRADES, {"stop": 0.1}, [[1, 1, 2, 1.9, 1.6, 1.6, 1.6, 2]]),
    # The best path pairs 0 with 0, both ones with 1, and 5 with 3.
    "time_warp": ([np.float64([[0, 1, 1, 5]]), np.float64([[0, 1, 3]])], {}, [2]),
    "filter5": (
        [A, B[0, :5, :5]],
        {},
        np.tensordot(sliding_window_view(A, (5, 5), (1, 2)), B[0, :5, :5]),
    ),
    "distances": ([A, B], {}, np.linalg.norm(A[:, :, None] - B[:, None], axis=-1)),
    "cholesky": ([MATRICES], {}, np.linalg.cholesky(MATRICES)),
    "recurrence": ([A[0, :, :2]], {}, np.stack([FIRST, np.tanh(A[0, :, 1] + FIRST / 2)], -1)),
}


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_does_what_its_name_says_in_both_languages(name):
    arrays, parameters, expected = LOOPS[name]
    for loop in (inputs.lone_op(name, "float64"), getattr(sequential_peers, name)):
        assert_allclose(loop(*arrays, **parameters), expected, rtol=1e-12, atol=1e-14)


def test_figures_of_another_machine_get_a_page_of_their_own(tmp_path):
    results = Results({"CPU": "another CPU"}, {"races": FIGURES["races"]})
    publish_apart(SECTIONS, results, tmp_path / "other.json", tmp_path / "other.md")
    page = (tmp_path / "other.md").read_text(encoding="utf-8")
    assert "another CPU" in page
    assert "(other.json)" in page
    assert [path.name for path in tmp_path.iterdir()] == ["other.md"]


@pytest.mark.parametrize("factor", [1, 1.01, np.nan])
def test_a_gradient_with_no_peer_is_checked_against_differences(factor):
    gradients = B * B, factor * 2 * A * B
    with nullcontext() if factor == 1 else pytest.raises(DisagreementError, match="input 1"):
        check_gradients(lambda x, y: x * y * y, 1.0, [A, B], gradients)


@pytest.mark.slow
def test_only_the_process_of_its_races_imports_jax(timing):
    pytest.importorskip("jax")
    code = """if True:
        import sys
        from benchmarks.runner import Runner
        from benchmarks.sections import SECTIONS

        (section,) = (section for section in SECTIONS if section.key == "fitting")
        runner = Runner(with_release=False)
        times = runner.measure(section, section.cases[3])
        runner.close()
        print(*sorted(name.split()[0] for name in times), "jax" in sys.modules)
    """
    output = subprocess.check_output([sys.executable, "-c", code], cwd=inputs.ROOT, text=True)
    assert output.split() == ["JAX", OURS, "False"]
