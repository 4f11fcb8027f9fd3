"""What a translated formula calls in place of Python's operators, indexing and stores."""

import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import DTYPES, FLOAT64, DType
from opsmith.devtools.by_numpy.values import (
    Absent,
    Count,
    NumPyType,
    as_value,
    computed,
    converted,
    is_count,
    is_weak,
    kind_of,
    like,
    promoted,
    weakened,
)
from opsmith.devtools.lookup import COMPARING_OPS
from opsmith.devtools.numpy_functions import OPERATORS

_MOST_EXACT_BITS = 1024  # no float64 is larger
# What Python and NumPy raise for something that has no value.
PYTHON_ERRORS = (ArithmeticError, AttributeError, LookupError, MemoryError, TypeError, ValueError)


@dataclass
class Run:
    """One evaluation, which the ops that it calls share."""

    jitter: np.random.Generator | None = None  # makes each operation err, as a kernel's may
    is_timed: bool = False
    is_wide: bool = False  # every real float is a float64, so that differences can be taken
    may_raise: bool = False  # it did something that a kernel is allowed to refuse
    clips_indices: bool = False

    def dtype(self, declared: DType) -> DType:
        return FLOAT64 if self.is_wide and declared.kind == "floating" else declared

    def shaken(self, value: Any) -> Any:
        if not self.jitter or not isinstance(value, float | complex | np.generic | np.ndarray):
            return value
        values = np.asarray(value)
        if values.dtype.kind not in "fc":
            return value
        shares = self.jitter.uniform(-2, 2, values.shape)
        if values.dtype.kind == "c":
            shares = shares + 1j * self.jitter.uniform(-2, 2, values.shape)
        moved = values + shares * np.nan_to_num(np.spacing(abs(values)))
        return like(moved.astype(values.dtype), [value])

    def note_shapes(self, *values: Any) -> None:
        """A kernel stretches only an axis that is known to have length 1."""
        shapes = [each.shape[::-1] for each in values if isinstance(each, np.ndarray)]
        for axis in range(max(map(len, shapes), default=0)):
            self.may_raise |= len({shape[axis] for shape in shapes if len(shape) > axis}) > 1


def _exactly(name: str, operands: Sequence[int]) -> Any:
    """Python's result for integer literals, if it has one."""
    if name in ("pow", "bitwise_left_shift") and abs(operands[1]) > _MOST_EXACT_BITS:
        return None
    with suppress(ArithmeticError, ValueError):
        return OPERATORS[name](*operands)
    return None


def _is_plain_index(part: Any) -> bool:
    return part is None or part is ... or isinstance(part, slice)


def _index(part: Any) -> Any:
    if _is_plain_index(part):
        return part
    return np.asarray(as_value(part)) if np.ndim(part) else int(part)


class _Keys:
    def __getitem__(self, key: Any) -> tuple[Any, ...]:
        return tuple(map(_index, key if type(key) is tuple else [key]))


class Operations:
    keys = _Keys()
    value = staticmethod(as_value)
    is_weak = staticmethod(is_weak)

    def __init__(self, run: Run, t: DType) -> None:
        self.run, self.t = run, t

    # ---- Operators ----

    def operate(self, name: str, *given: Any) -> Any:
        sequences = [isinstance(each, list | tuple) for each in given]
        if name == "add" and all(sequences):
            return type(given[0])((*given[0], *given[1]))
        if name == "multiply" and any(sequences) and any(isinstance(n, int) for n in given):
            return operator.mul(*given)
        values = list(map(as_value, given))
        if all(type(v) is int for v in values) and (exact := _exactly(name, values)) is not None:
            return exact
        self.run.note_shapes(*values)
        dtype = self._type_of(name, values)
        result = getattr(np, name)(*(converted(value, dtype) for value in values))
        if self.run.jitter and dtype.kind in "fc":  # a whole number is seldom a rounded one
            is_exact = (result == np.round(result)) & (abs(result) < 2**20)
            result = np.where(is_exact, result, self.run.shaken(result))
        is_tally = all(kind_of(value) == "b" for value in values) and dtype.kind == "i"
        return weakened(result) if is_tally else like(result, values)

    def _type_of(self, name: str, values: Sequence[Any]) -> NumPyType:
        dtype = promoted(values)
        if name == "bitwise_and":  # clearing bits can't wrap
            typed = [value for value in values if not is_weak(value)]
            return promoted(typed) if typed and promoted(typed).kind == "u" else dtype
        if dtype.kind in "fc":
            return dtype
        if name == "pow" and all(map(is_weak, values)) and np.any(values[1] < 0):
            self.run.may_raise = True  # only an exponent with a minus sign of its own gives a float
            return np.dtype(float)
        counts = dtype.kind == "b" and name in ("add", "subtract", "negative", "positive")
        return np.dtype(float if name == "divide" else np.int64 if counts else dtype)

    def add_inputs(self, left: Any, right: Any) -> Any:
        """Where T is bool, `+` is NumPy's `or`."""
        is_or = kind_of(left) == kind_of(right) == "b"
        return self.operate("bitwise_or" if is_or else "add", left, right)

    def compare(self, name: str, left: Any, right: Any) -> Any:
        if isinstance(left, DType | str) or isinstance(right, DType | str):
            return COMPARING_OPS[name](str(left), str(right))
        if isinstance(left, list | tuple) and isinstance(right, list | tuple):
            return COMPARING_OPS[name](tuple(left), tuple(right))
        sides = values = [as_value(left), as_value(right)]
        self.run.note_shapes(*values)
        if (dtype := promoted(values)).kind in "fc" and {*map(kind_of, values)} & {"f", "c"}:
            sides = [converted(value, dtype) for value in values]
        return like(COMPARING_OPS[name](*sides), values)

    def negate(self, test: Any) -> Any:
        return like(np.logical_not(as_value(test)), [as_value(test)])

    def is_none(self, value: Any) -> bool:
        return value is None or isinstance(value, Absent)

    def holds(self, test: Any) -> bool:
        return bool(np.all(test))

    def select(self, test: Any, chosen: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        """An arm that is not selected never raises, but has a say in the type and the shape."""
        test = as_value(test)
        if np.ndim(test):
            arms = [self._partly_selected(chosen), self._partly_selected(otherwise)]
            self.run.note_shapes(test, *arms)
            return like(np.where(test, *(converted(arm, promoted(arms)) for arm in arms)), arms)
        value = as_value((chosen if test else otherwise)())
        if not self.run.is_timed:
            with suppress(AssertionError, *PYTHON_ERRORS):
                arms = [value, as_value((otherwise if test else chosen)())]
                shape = np.shape(value) or np.shape(arms[1])
                return like(np.broadcast_to(converted(value, promoted(arms)), shape), arms)
        return value

    def _partly_selected(self, arm: Callable[[], Any]) -> Any:
        outer = self.run.clips_indices
        self.run.clips_indices = True
        try:
            return as_value(arm())
        except (AssertionError, IndexError) as error:
            raise ValueError("an arm raises, perhaps only where it isn't selected") from error
        finally:
            self.run.clips_indices = outer

    def both(self, first: Any, second: Callable[[], Any]) -> Any:
        return self.select(first, second, lambda: first)

    def either(self, first: Any, second: Callable[[], Any]) -> Any:
        return self.select(first, lambda: first, second)

    # ---- Parts ----

    def part(self, whole: Any, key: tuple[Any, ...]) -> Any:
        if isinstance(whole, list | tuple) and len(key) == 1 and isinstance(key[0], int | slice):
            return whole[key[0]]
        whole = as_value(whole)
        try:
            return like(np.asarray(whole)[key], [whole])
        except IndexError:
            if not self.run.clips_indices or any(each is None or each is ... for each in key):
                raise
        self.run.may_raise = True
        clipped = (k if _is_plain_index(k) else k % n for k, n in zip(key, whole.shape))
        return like(whole[tuple(clipped)], [whole])

    def attribute(self, item: Any, name: str) -> Any:
        if isinstance(item, SimpleNamespace):
            return vars(item)[name]
        value = as_value(item)
        values = np.asarray(value)
        match name:
            case "shape":
                return tuple(map(Count, values.shape))
            case "size":
                return Count(values.size)
            case "ndim":
                return values.ndim
            case "dtype":
                is_t = values.dtype == computed(self.run.dtype(self.t))
                return self.t if is_t else DTYPES[values.dtype.name]
            case "flat":
                return like(values.ravel(), [value])
            case "T" | "mT" | "real" | "imag":
                return like(getattr(values, name), [value])
        raise AttributeError(f"an array has no '{name}'")

    # ---- Variables ----

    def copy(self, item: Any) -> Any:
        if isinstance(item, list | tuple):
            return type(item)(map(self.copy, item))
        return item.copy() if isinstance(item, np.ndarray) else item

    def unpack(self, item: Any) -> Any:
        return [like(part, [item]) for part in item] if isinstance(item, np.ndarray) else item

    def with_room(self, variable: Any, value: Any) -> Any:
        """The array, in a type that holds the value. A counter is cast as it is stored."""
        whole, value = as_value(variable), as_value(value)
        values = [whole, 0 if is_count(value) else value]
        return like(converted(whole, promoted(values)), values)

    def fitted(self, whole: Any, value: Any) -> Any:
        """The value, as it is stored in the array or in a part of it."""
        value = as_value(value)
        self.run.may_raise |= 1 in np.shape(value)
        return converted(value, whole.dtype)

    def result(self, result: Any, value: Any) -> Any:
        """A result keeps its type and its shape."""
        if not np.ndim(result):
            return self.fitted(result, value)
        result[...] = self.fitted(result, value)
        return result

    def counter(self, variable: Any) -> Any:
        """A weak integer that a loop changes."""
        return Count(variable) if type(variable) is int else variable

    def summand(self, is_total: bool, total: Any, step: Any) -> Any:
        """A running total adds in 64 bits."""
        step = as_value(step)
        if not is_total or is_weak(step) or np.uint64 in (step.dtype, np.asarray(total).dtype):
            return step
        return converted(step, np.promote_types(step.dtype, np.int64))
