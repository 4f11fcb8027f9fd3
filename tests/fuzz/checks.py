"""Calls an op in every layout, and compares what it does with what the oracle does."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import cycle, islice, product

import numpy as np

from .cases import Case, Sample, cases
from .formula import Formula
from .layouts import LAYOUTS, memory_of
from .oracle import ERRORS, Oracle
from .values import Undecided, Value, stack

# How many elements or rows one call has: less than a vector, several with a tail, and whole tiles.
COUNTS = (1, 2, 3, 7, 8, 16, 17, 33, 64, 67, 130, 257, 300, 2051)
MAX_CALL_ELEMENTS = 20_000
# Enough to be shared among threads, and to run far past an input that is one number.
LARGE_CALL_ELEMENTS = 150_000
FENCED = (("before an unreadable page", False), ("after an unreadable page", False))


class Mismatch(Exception):
    """The op did something else than the oracle. The arguments are a kind, and the details."""


@dataclass(frozen=True)
class Arrangement:
    """How a call passes its arrays."""

    layout: str
    is_broadcast: bool = False
    is_along_axis_0: bool = False
    out: str | None = None  # "new" or "in place"

    def __str__(self) -> str:
        notes = ["broadcast"] * self.is_broadcast + ["axis=0"] * self.is_along_axis_0
        return ", ".join([self.layout, *notes, *[f"out= {self.out}"] * bool(self.out)])


def describe(sample: Sample, parameters: dict) -> str:
    inputs = {
        name: array.tolist() if array.size <= 40 else f"<{' by '.join(map(str, array.shape))}>"
        for name, array in sample.items()
    }
    return ", ".join(f"{name}={value}" for name, value in (inputs | parameters).items())


def as_tuple(results) -> tuple:
    return tuple(results) if isinstance(results, tuple) else (results,)


class Checker:
    def __init__(self, formula: Formula, op: Callable, announce: Callable[[str], None]) -> None:
        """`announce` is told of each call before it is made, since the call may crash."""
        self.formula, self.op, self.announce = formula, op, announce
        self.rng = np.random.default_rng(formula.seed)
        self.oracle = Oracle(formula)
        self.counts: Counter[str] = Counter()
        turns = list(product(LAYOUTS, (False, True) if formula.has_axis else (False,)))
        self._turns = cycle([turns[i] for i in self.rng.permutation(len(turns))])

    def check_values(self) -> None:
        for case in cases(self.formula, self.rng):
            self._check_case(case)
        self.counts["formulas with values compared"] += self.counts["values compared"] > 0

    def _check_case(self, case: Case) -> None:
        passing, expected, raising = [], [], []
        for sample in case.samples:
            self.counts["samples"] += 1
            try:
                inputs = {name: Value(array) for name, array in sample.items()}
                expected.append(self.oracle(inputs, case.parameters))
                passing.append(sample)
            except ERRORS as error:
                raising.append((sample, error))
            except Undecided:
                self.counts["samples undecided"] += 1
        if passing:
            self._check_results(replace(case, samples=passing), expected)
        for sample, error in raising[:2]:
            self._check_error(replace(case, samples=[sample, *passing]), error)

    def _arrangements(self, count: int) -> Iterator[Arrangement]:
        """Both layouts that show a stray load, and the next few of all the others."""
        for layout, is_along_axis_0 in (*FENCED, *islice(self._turns, count)):
            out = (None, None, "new", "in place")[self.rng.integers(4)]
            yield Arrangement(layout, self.rng.random() < 0.3, is_along_axis_0, out)

    def _order(self, case: Case) -> np.ndarray:
        """Which sample each row of a call is. Repeating a few saves the oracle's time."""
        size = max(1, *(array.size for array in case.samples[0].values()))
        counts = [each for each in COUNTS if each <= 3 or each * size <= MAX_CALL_ELEMENTS]
        count = counts[self.rng.integers(len(counts))]
        if self.rng.random() < (0.1 if case.numbers else 0.02):
            count = LARGE_CALL_ELEMENTS // size + 1
        return self.rng.integers(len(case.samples), size=count)

    def _check_results(self, case: Case, expected: list[list[Value]]) -> None:
        stacked = [stack(list(values), values[0].data.dtype) for values in zip(*expected)]
        dtypes = [result.dtype for result in self.formula.results] or [self.formula.dtype]
        for value in stacked:
            is_tight = value.radii <= 0.02 * np.maximum(np.nan_to_num(value.magnitude), 1)
            self.counts["values compared"] += int(is_tight.sum())
            self.counts["values too uncertain to compare"] += int((~is_tight).sum())
        text = " | ".join(describe(sample, case.parameters) for sample in case.samples)
        for arrangement in self._arrangements(4):
            order = self._order(case)
            wanted = [value[order] for value in stacked]
            blanks = [np.ones(value.data.shape, dtype) for value, dtype in zip(wanted, dtypes)]
            self.announce(f"{len(order)} of these ({arrangement}): {text}")
            try:
                results = self._call(case, order, arrangement, blanks)
            except (IndexError, ValueError) as error:
                raise Mismatch("needless error", repr(error)) from None
            for number, (found, value, blank) in enumerate(zip(results, wanted, blanks)):
                if (found.shape, found.dtype) != (blank.shape, blank.dtype):
                    raise Mismatch("wrong shape or dtype", f"{found.shape} {found.dtype}")
                if (place := _first_difference(found, value)) is not None:
                    sample = describe(case.samples[order[place[0]]], case.parameters)
                    raise Mismatch(
                        "wrong value",
                        f"result {number} at {place} is {found[place]}, but Python gives "
                        f"{value.data[place]} ± {value.radii[place]:.2g}, for {sample}",
                    )
            self.counts["calls compared"] += 1

    def _check_error(self, case: Case, error: Exception) -> None:
        """The first sample raises. A kernel may make its checks in another order than Python."""
        text = describe(case.samples[0], case.parameters)
        for arrangement in self._arrangements(1):
            order = np.maximum(self._order(case), min(1, len(case.samples) - 1))
            order[self.rng.integers(len(order))] = 0
            arrangement = replace(arrangement, out=None)
            self.announce(f"one of {len(order)} ({arrangement}): {text}")
            try:
                self._call(case, order, arrangement, [])
            except (IndexError, ValueError):
                self.counts["calls that raised, as Python does"] += 1
            else:
                raise Mismatch("missing error", f"Python raises {error!r}")

    def _call(
        self, case: Case, order: np.ndarray, arrangement: Arrangement, blanks: list[np.ndarray]
    ) -> list[np.ndarray]:
        """The results, with the rows of the call on their first axis."""
        lay_out = LAYOUTS[arrangement.layout]

        def turned(array: np.ndarray) -> np.ndarray:
            return array.T if arrangement.is_along_axis_0 else array

        arrays = {}
        for position, name in enumerate(case.samples[0]):
            array = np.stack([sample[name] for sample in case.samples])[order]
            if arrangement.is_broadcast and name in case.shared:
                one = lay_out(turned(array[:1]))
                # One input must have the shape of the whole call.
                arrays[name] = one if position else np.broadcast_to(one, turned(array).shape)
            else:
                arrays[name] = lay_out(turned(array))
            if arrangement.layout == "cast" and case.numbers and not position:
                # Beside integers alone, a Python float would make the call float64.
                arrays[name] = arrays[name].astype(array.dtype)
        keywords = case.parameters | ({"axis": 0} if arrangement.is_along_axis_0 else {})
        outs = []
        if arrangement.out and arrangement.layout != "cast":
            spare = list(arrays.values()) if arrangement.out == "in place" else []
            outs = [_take_like(spare, lay_out(turned(blank))) for blank in blanks]
            keywords["out"] = tuple(outs) if len(outs) > 1 else outs[0]
        watched = [*arrays.values(), *outs]
        before, old_outs = list(map(memory_of, watched)), [out.copy() for out in outs]

        returned = as_tuple(self.op(**(arrays | case.numbers), **keywords))

        results = [turned(np.array(result)) for result in outs or returned]
        for out, old in zip(outs, old_outs):
            out[...] = old
        if list(map(memory_of, watched)) != before:
            raise Mismatch("stray write", "an input, or a byte between the results, has changed")
        return results


def _take_like(spare: list[np.ndarray], blank: np.ndarray) -> np.ndarray:
    """One of the spare arrays that can stand for the blank one, or else that one."""
    for position, array in enumerate(spare):
        if (array.shape, array.dtype) == (blank.shape, blank.dtype) and array.flags.writeable:
            return spare.pop(position)
    return blank


def _first_difference(found: np.ndarray, wanted: Value) -> tuple[int, ...] | None:
    found = found.astype(wanted.data.dtype)
    agrees = found == wanted.data
    if wanted.kind in "fc" and not agrees.all():
        with np.errstate(all="ignore"):
            agrees |= np.isnan(found) & np.isnan(wanted.data)
            agrees |= (np.abs(found - wanted.data) <= wanted.radii) | ~np.isfinite(wanted.radii)
    return None if agrees.all() else tuple(map(int, np.argwhere(~agrees)[0]))
