"""Looks for inputs that the usual samples miss: behind an assert, or beyond a threshold.

It proposes sizes, parameters and values from the clues in the op's text, and keeps those that the
kernel takes. The kernel only finds inputs here; its results are judged elsewhere.
"""

import math
import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, pairwise, product, takewhile
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import BOOL, FLOAT64, DType
from opsmith.codegen.model import Input, Library, Number, Op, resolve_type
from opsmith.devtools.clues import Clues, whole_value
from opsmith.devtools.kernels import CALL_SECONDS, Results, run_contiguous
from opsmith.devtools.samples import ORDINARY, WIDE, Array, Batch, Sampler, Spread, rounded
from opsmith.devtools.time_limits import time_limit

_TRIES = 4_000
_PLAIN_TRIES = 300  # before rows of one element and special rows, where slopes are often undefined
_MAX_ELEMENTS = 2**15  # in a sample
_USUAL_REACH = 8  # of the ordinary values and the short rows
_BATCHES_AT_THRESHOLDS = 16

# What asserts commonly ask of an input.
_SPECIAL_FORMS: tuple[Callable[[Array], Array], ...] = (
    np.rint,
    lambda x: np.asarray(x > np.median(x), float),
    lambda x: np.sort(x),
    lambda x: -np.sort(-x),
    lambda x: abs(x) / abs(x).sum(-1, keepdims=True),
    lambda x: x / np.linalg.norm(x, axis=-1, keepdims=True),
    lambda x: x @ x.mT + np.eye(x.shape[1]) if x.ndim == 3 and x.shape[1] == x.shape[2] else x,
)


def telling_results(batch: Batch, results: Results) -> set[int]:
    """The positions of the results that hold a finite number. Empty rows tell nothing."""
    if not isinstance(results, tuple) or batch.has_empty_input:
        return set()
    return {k for k, result in enumerate(results) if np.isfinite(result).any()}


def _between(low: float, high: float) -> Spread:
    return lambda rng, shape: rng.uniform(low, high, shape)


def _around(bounds: Sequence[float]) -> list[Spread]:
    """One spread for each stretch into which the numbers cut the line."""
    first, last = bounds[0], bounds[-1]
    ends = [first - (abs(first) or 1), *bounds, last + (abs(last) or 1)]
    return [_between(*stretch) for stretch in pairwise(ends)]


class Search:
    def __init__(
        self,
        op: Op,
        t: DType,
        library: Library,
        kernel: Callable[..., Any],
        deadline: float = math.inf,
        sizes: Mapping[str, int] | None = None,
    ) -> None:
        """`deadline` is on the monotonic clock, and `sizes` are those that the user asks for."""
        self.deadline, self.sizes = deadline, sizes or {}
        self.op, self.t, self.kernel = op, t, kernel
        self.clues, self.sampler, self.random = Clues(op, library), Sampler(op, t), random.Random(0)
        self.lengths = [int(abs(x)) for x in self.clues.literals if 1 <= abs(x) <= _MAX_ELEMENTS]

    def usual_sampler(self) -> Sampler:
        return Sampler(self.op, self.t, self.sizes)

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self.deadline

    def batches(
        self, is_wanted: Callable[[Batch, Results], object] = telling_results, tries: int = _TRIES
    ) -> Iterator[Batch]:
        """Batches whose first sample is wanted. The others are drawn in the same way."""
        return self._kept((self._proposal(turn) for turn in range(tries)), is_wanted)

    def at_thresholds(self) -> Iterator[Batch]:
        """Valid batches on each side of the numbers that the formula compares with."""
        # Further out, rounding an input spoils the slope of a right op such as `sin(3 * x)`.
        reach = 2 ** (self.t.significand / 3) if self.t.is_inexact else math.inf
        bounds = [x for x in self.clues.thresholds if _USUAL_REACH <= abs(x) <= reach]
        if not bounds:
            return iter(())
        spreads = _around(sorted({*bounds, *(-x for x in bounds)}))
        proposals = (
            self._batch(self._whole_numbers(2), lambda _: self.random.choice(spreads))
            for _ in range(_PLAIN_TRIES)
        )
        return islice(self._kept(proposals, telling_results), _BATCHES_AT_THRESHOLDS)

    def at_exact_points(self, sample: Batch) -> Iterator[Batch]:
        """The sample with one element on a value that a `grad` may treat apart, as in `x == 0`."""
        floats = {n: x for n, x in sample.inputs.items() if sample.dtype_of(n).kind == "floating"}
        values = self.clues.numbers_that_grads_single_out if self.clues.grads else []
        if self.clues.equalities_in_grads:
            values += (float(x.flat[0]) for x in floats.values())
            values += map(float, sample.parameters.values())
        for value, name in product(dict.fromkeys(values), floats):
            changed = floats[name].copy()
            changed.flat[0] = value
            # The kernel and the formula would disagree on the side on which a rounded value lies.
            is_exact = float(rounded(changed, sample.dtype_of(name)).flat[0]) == value
            if is_exact and float(floats[name].flat[0]) != value:
                yield replace(sample, inputs={**sample.inputs, name: changed})

    def why_in_vain(self) -> str:
        """Why no input gave a result to check, from what an ordinary one does."""
        batch = next(self.usual_sampler().batches(ORDINARY)).only([0])
        try:
            with time_limit(CALL_SECONDS):
                self.kernel(*batch.tensors().values(), **batch.keywords())
        except TimeoutError:
            return f"no valid input was found; the first ran for more than {CALL_SECONDS:g} s"
        except (ValueError, IndexError, TypeError, MemoryError) as error:
            return f"no valid input was found; the first raised {type(error).__name__}: {error}"
        return "for every valid input that was found, a result is NaN, infinite or empty"

    def _kept(
        self, proposals: Iterator[Batch | None], is_wanted: Callable[[Batch, Results], object]
    ) -> Iterator[Batch]:
        for batch in takewhile(lambda _: not self.is_late, filter(None, proposals)):
            first = batch.only([0])
            if is_wanted(first, run_contiguous(self.kernel, first)):
                yield batch

    def _proposal(self, turn: int) -> Batch | None:
        choose, is_plain = self.random.choice, turn < _PLAIN_TRIES
        common = choose(ORDINARY)

        def within_bounds(name: str) -> Spread:
            bounds = sorted(self.clues.bounds.get(name, ()))
            return choose(_around(bounds)) if bounds else common

        def anywhere(name: str) -> Spread:
            near_literals = _around(self.clues.literals)
            return choose(choose([ORDINARY, near_literals, near_literals if is_plain else WIDE]))

        spread_of = (lambda _: common, within_bounds, anywhere)[turn % 3]
        whole_numbers = self._whole_numbers(least=2 if is_plain or turn % 5 else 1)
        return self._batch(whole_numbers, spread_of, is_special=not is_plain and turn % 2 == 0)

    def _whole_numbers(self, least: int) -> dict[str, int]:
        """The sizes and the int parameters, which asserts often tie to each other."""
        signature, rng = self.op.signature, self.random
        names, chosen = list(signature.size_names), {}
        for parameter in (p for p in signature.parameters if p.dtype.is_integer):
            # A C body may trust an integer to be in a range that only its author knows.
            if parameter.default is not None and (self.clues.has_c_body or rng.random() < 0.5):
                chosen[parameter.name] = int(parameter.default)
            elif not self.clues.has_c_body:
                names.append(parameter.name)
        for name in rng.sample(names, len(names)):
            chosen[name] = max(self._whole_number(name, list(chosen.values())), least)
        for name, other_side in 2 * self.clues.equations if rng.random() < 0.7 else ():
            value = whole_value(other_side, chosen)
            if name in names and value and 0 < value <= _MAX_ELEMENTS:
                chosen[name] = value
        return chosen

    def _whole_number(self, name: str, earlier: list[int]) -> int:
        choose, small = self.random.choice, list(range(1, _USUAL_REACH + 1))
        bounds = [int(x) for x in sorted(self.clues.bounds.get(name, ())) if x >= _USUAL_REACH]
        if self.random.random() < 0.5:
            return choose(small)
        a = choose(bounds or choose([self.lengths, earlier]) or small)
        b = choose(choose([self.lengths, earlier, small]) or small)
        number = choose([a, a + 1, a + b, a - b, a * b, a * b])
        return number if number <= 4 * max([64, *self.lengths]) else choose(small)

    def _batch(
        self, whole: dict[str, int], spread_of: Callable[[str], Spread], is_special: bool = False
    ) -> Batch | None:
        signature = self.op.signature
        sizes = {name: self.sizes.get(name, whole[name]) for name in signature.size_names}
        lengths = ([sizes.get(str(dim), 1) for dim in given.dims] for given in signature.inputs)
        if sum(map(math.prod, lengths)) > _MAX_ELEMENTS and not self.sizes:
            return None
        parameters: dict[str, Number] = self.sampler.parameters(is_varied=False)
        for p in signature.parameters:
            if p.name in whole:
                parameters[p.name] = min(whole[p.name], p.dtype.limits[1])
            elif p.dtype is BOOL:
                parameters[p.name] = self.random.random() < 0.5
            elif p.dtype is FLOAT64 and self.random.random() < (0.9 if p.default is None else 0.3):
                parameters[p.name] = float(f"{spread_of(p.name)(self.sampler.rng, ()):.6g}")
        sizes = self.sampler.with_computed(sizes, parameters)
        inputs = {
            i.name: self._input(i, spread_of(i.name), sizes, is_special) for i in signature.inputs
        }
        return Batch(self.op, self.t, inputs, parameters, self.sampler.count)

    def _input(
        self, given: Input, spread: Spread, sizes: dict[str, int], is_special: bool
    ) -> Array:
        dtype = resolve_type(given.type, self.t)
        if dtype.kind != "floating" and (self.clues.has_c_body or self.random.random() < 0.5):
            values = self.sampler.input(given, ORDINARY[1], sizes, self.sampler.count)
            return np.sort(values) if is_special and given.dims else values
        shape = [sizes[dim] if isinstance(dim, str) else dim for dim in given.dims]
        values = spread(self.sampler.rng, (self.sampler.count, *shape))
        if is_special and values.size and self.random.random() < 0.6:
            with np.errstate(all="ignore"):
                values = self.random.choice(_SPECIAL_FORMS[: None if given.dims else 2])(values)
        return rounded(values if dtype.is_inexact else np.rint(values), dtype)
