"""Compares an op's kernels with its formula as NumPy runs it, where mpmath has no value for it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import DType
from opsmith.codegen.model import Library, resolve_type
from opsmith.devtools.by_numpy.calls import outcome, python_function
from opsmith.devtools.by_numpy.operations import Run
from opsmith.devtools.by_numpy.values import cast
from opsmith.devtools.coverage import Coverage
from opsmith.devtools.findings import Finding, not_checked
from opsmith.devtools.kernels import Results, run_each_layout
from opsmith.devtools.reference.numbers import Unavailable, Undecided
from opsmith.devtools.samples import FAR_OUT, WIDE, Array, Batch, Sampler
from opsmith.devtools.search import Search

_ALWAYS_NEAR = 4  # ULP. More has to be explained by the formula's own roundings.
_TRIALS = 24
_MARGIN = 8
_MOST_TIMEOUTS = 3


def _gaps(found: Array, wanted: Array) -> Array:
    """Different integers are infinitely far apart, as is a NaN from any number."""
    is_same = (found == wanted) | ((found != found) & (wanted != wanted))
    if wanted.dtype.kind not in "fc":
        return np.where(is_same, 0, np.inf)
    if wanted.dtype.kind == "c":  # C and NumPy differ in which parts they make NaN
        is_same |= ~np.isfinite(found) & ~np.isfinite(wanted)
    gaps = abs(found.astype(complex) - wanted)
    return np.where(is_same, 0, np.where(np.isnan(gaps), np.inf, gaps))


def _ulp(values: Any, dtype: DType) -> Any:
    if not dtype.is_inexact:
        return np.zeros(np.shape(values))
    sizes = np.where(np.isfinite(values), abs(values), 0)
    _, exponents = np.frexp(np.maximum(sizes, 2.0 ** (2 - dtype.max_exponent), dtype=float))
    return np.ldexp(1.0, exponents - dtype.significand)


def _shapes(results: Results) -> list[tuple[int, ...]] | None:
    """Errors are all alike, since a kernel may find a later fault first."""
    return list(map(np.shape, results)) if isinstance(results, tuple) else None


def _show(results: Results) -> str:
    if not isinstance(results, tuple):
        return results.__name__
    return ", ".join(" ".join(np.array2string(each, threshold=16).split()) for each in results)


class _Wanted:
    """What NumPy makes of one sample. Raises `Undecided` if that is nothing."""

    def __init__(self, batch: Batch, sample: int, library: Library) -> None:
        self.batch, self.sample, self.library = batch, sample, library
        signature, run = batch.op.signature, Run()
        self.dtypes = [resolve_type(result.type or "T", batch.t) for result in signature.results]
        self.dtypes += [batch.dtype_of(given.name) for given in signature.updates]
        self.results = self._evaluate(run)
        self.may_raise = run.may_raise
        self._trials: list[Results] = []

    def _evaluate(self, run: Run) -> Results:
        batch = self.batch
        inputs = {name: values[self.sample].copy() for name, values in batch.inputs.items()}
        found = outcome(batch.op, batch.t, self.library, {**inputs, **batch.parameters}, run)
        if not isinstance(found, tuple):
            return found
        typed = zip(found, self.dtypes, strict=True)
        return tuple(np.asarray(cast(x, dtype) if dtype.is_half else x) for x, dtype in typed)

    def _jittered(self) -> Iterator[Results]:
        """What right kernels might give."""
        for trial in range(_TRIALS):
            if trial == len(self._trials):
                self._trials.append(self._evaluate(Run(np.random.default_rng(trial))))
            yield self._trials[trial]

    def errors(self, found: Results) -> dict[int, float] | None:
        """None if rounding can't account for what was found.

        Otherwise the error of each result that tells something, in ULP of its largest element."""
        wanted = self.results
        if _shapes(found) != _shapes(wanted):
            is_allowed = self.may_raise and found in (ValueError, IndexError)
            is_near = is_allowed or _shapes(found) in map(_shapes, self._jittered())
            return {} if is_near else None
        if not isinstance(found, tuple) or not isinstance(wanted, tuple):
            return {}
        gaps = list(map(_gaps, found, wanted))
        limits = [_ALWAYS_NEAR * _ulp(*pair) for pair in zip(wanted, self.dtypes)]
        trials = self._jittered()
        while any(np.any(gap > limit) for gap, limit in zip(gaps, limits)):
            if (other := next(trials, None)) is None:
                return None
            if not isinstance(other, tuple) or _shapes(other) != _shapes(wanted):
                return {}
            moves = map(_gaps, other, wanted)
            limits = [np.maximum(limit, _MARGIN * move) for limit, move in zip(limits, moves)]
        errors = {}
        for place, (values, gap, dtype) in enumerate(zip(wanted, gaps, self.dtypes)):
            tells = np.isfinite(values) & np.isfinite(gap)
            if tells.any() and not self.batch.has_empty_input:
                errors[place] = float(gap[tells].max() / (_ulp(values, dtype).max() or 1))
        return errors


def _unusual_batches(sampler: Sampler) -> Iterator[Batch]:
    """On floats of very different sizes, right methods for `solve` or `interp` disagree."""
    yield from sampler.awkward_batches()
    yield from sampler.batches(FAR_OUT if sampler.t.is_inexact else WIDE, 2)


class _Comparison:
    def __init__(
        self, search: Search, library: Library, kernels: Mapping[str, Callable[..., Any]]
    ) -> None:
        self.library, self.kernels = library, kernels
        self.coverage = Coverage(search, _unusual_batches)
        self.finding = Finding("differs from the formula as NumPy runs it")
        self.errors: dict[_Wanted, float] = {}
        self.undecided: list[Undecided] = []

    def _is_too_slow(self) -> bool:
        timeouts = sum(isinstance(each.__cause__, TimeoutError) for each in self.undecided)
        return timeouts >= _MOST_TIMEOUTS

    def _wanted(self, batch: Batch) -> Iterator[_Wanted]:
        for sample in range(batch.count):
            try:
                yield _Wanted(batch, sample, self.library)
            except Undecided as reason:
                self.undecided.append(reason)
                if isinstance(reason.__cause__, TimeoutError):
                    return
            if self.coverage.search.is_late:
                return

    def run(self) -> None:
        for batch in self.coverage.batches():
            wanted = list(self._wanted(batch))
            valid = [each for each in wanted if isinstance(each.results, tuple)]
            invalid = [[each] for each in wanted if each not in valid]
            for group in filter(None, [valid, *invalid[:3]]):
                self._compare(batch, group)
            if self.finding.has_failed or self._is_too_slow():
                return

    def _compare(self, batch: Batch, group: Sequence[_Wanted]) -> None:
        """Run the samples together. One that raises spoils the call, so then each runs alone."""
        runs = {
            f"{target}, {layout}": results
            for target, kernel in self.kernels.items()
            for layout, results in run_each_layout(kernel, batch.only([w.sample for w in group]))
        }
        if len(group) > 1 and not all(isinstance(each, tuple) for each in runs.values()):
            for wanted in group:
                self._compare(batch, [wanted])
            return
        for position, wanted in enumerate(group):
            own = {
                how: tuple(np.asarray(x[position]) for x in each)
                if isinstance(each, tuple)
                else each
                for how, each in runs.items()
            }
            try:
                self._judge(wanted, own)
            except Undecided as reason:
                self.undecided.append(reason)

    def _judge(self, wanted: _Wanted, runs: Mapping[str, Results]) -> None:
        worst: dict[int, float] = {}
        for how, found in runs.items() if not self.finding.has_failed else ():
            if (errors := wanted.errors(found)) is None:
                self.finding.fail(
                    f"{wanted.batch.describe(wanted.sample)} gave {_show(found)} ({how}), "
                    f"but NumPy gives {_show(wanted.results)}"
                )
                return
            worst |= {place: max(error, worst.get(place, 0)) for place, error in errors.items()}
        if worst:
            self.coverage.counts.update(worst.keys())
            self.errors[wanted] = max(worst.values())


def check_against_numpy(
    search: Search, library: Library, kernels: Mapping[str, Callable[..., Any]]
) -> Finding:
    """Raises `Unavailable` if NumPy can't run the formula."""
    python_function(search.op, search.t, library, False)
    comparison = _Comparison(search, library, kernels)
    with np.errstate(all="ignore"):
        comparison.run()
    if comparison.finding.has_failed:
        return comparison.finding
    if comparison.coverage.has_gap:
        if comparison.undecided and any(search.batches()):
            raise Unavailable(str(comparison.undecided[0]))
        return not_checked(search.why_in_vain())
    errors = sorted(comparison.errors.values())
    return Finding(
        f"agrees with the formula as NumPy runs it: worst difference {errors[-1]:.3g} ULP "
        f"(median {errors[len(errors) // 2]:.2g}, of {len(errors)} inputs)"
    )
