"""Argument checks and small steps that many native ops share."""

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any, ParamSpec, TypeVar, cast

from opsmith.runtime._core import (
    DType,
    Tensor,
    asarray,
    astype,
    copy_into,
    dtypes,
    empty,
    permute_dims,
)
from opsmith.runtime.interop.libraries import has
from opsmith.runtime.interop.natives import PLAIN_OPTIONS, by_own_library, converter
from opsmith.stdlib.native.types import ArrayLike, ShapeLike

P = ParamSpec("P")
R = TypeVar("R")

BOOL, INT64, UINT64 = dtypes["bool"], dtypes["int64"], dtypes["uint64"]
FLOAT32, FLOAT64 = dtypes["float32"], dtypes["float64"]
HALVES = (dtypes["float16"], dtypes["bfloat16"])
INTEGER_KINDS = ("signed", "unsigned")
EVERYTHING = slice(None)
_MISTAKES = (
    *(ValueError, TypeError, IndexError, ArithmeticError, MemoryError),
    *(BufferError, NotImplementedError),  # of an array whose library must follow what is done
)
_PLAIN_ARGUMENTS = {Tensor, int}
# Their results are integers or bools, so they lose nothing by leaving torch's derivatives.
_WITHOUT_DERIVATIVE = {"argsort", "isin", "matrix_rank", "nonzero", "searchsorted"}


def names_errors(function: Callable[P, R]) -> Callable[P, R]:
    """Put the op's name before the message of an error from one of its steps."""
    name = function.__name__.removeprefix("_")

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except _MISTAKES as error:
            match error.args:
                case [str(message)] if not message.startswith(name):
                    error.args = (f"{name}: {message}",)
            raise

    return wrapper


def array_op(function: Callable[P, R]) -> Callable[P, R]:
    """Name errors, and give results the array type that a kernel op's would have."""
    name, named = function.__name__, names_errors(function)

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        is_plain = _PLAIN_ARGUMENTS.issuperset(map(type, args)) and (
            not kwargs or PLAIN_OPTIONS.issuperset(map(type, kwargs.values()))
        )
        if not is_plain and (own := by_own_library(name, args, kwargs)) is not NotImplemented:
            return cast(R, own)
        convert = None if is_plain else converter(name, args, kwargs.values())
        given = _primals(args) if convert and name in _WITHOUT_DERIVATIVE else args
        result = named(*given, **kwargs)
        return result if convert is None else cast(R, _map_results(convert, result))

    return wrapper


def _primals(args: Any) -> Any:
    if not has(args, "torch"):
        return args
    from opsmith.runtime.interop.torch_transforms import detached

    return tuple(map(detached, args))


def _map_results(convert: Callable[[Any], Any], result: Any) -> Any:
    """Convert one array, or each of a plain or named tuple of them."""
    if not isinstance(result, tuple):
        return convert(result)
    return getattr(result, "_make", tuple)(map(convert, result))


def copied(source: Tensor, dtype: DType | None = None) -> Tensor:
    """A C-contiguous copy."""
    return filled(source.shape, source, dtype or source.dtype)


def filled(shape: ShapeLike, value: ArrayLike, dtype: DType) -> Tensor:
    result = empty(shape, dtype=dtype)
    copy_into(result, value)
    return result


def as_dtype(x: Tensor, dtype: DType) -> Tensor:
    return x if x.dtype is dtype else cast(Tensor, astype(x, dtype))


def without_halves(x: Tensor) -> Tensor:
    """The half types as float32, in which they compute."""
    return as_dtype(x, FLOAT32) if x.dtype in HALVES else x


def along(axis: int, index: slice | int | None) -> tuple[Any, ...]:
    """The key that applies an index to one axis."""
    return (EVERYTHING,) * axis + (index,)


def with_axis_last(x: Tensor, axis: int) -> Tensor:
    return permute_dims(x, [*range(axis), *range(axis + 1, x.ndim), axis])


def read_integers(values: ShapeLike) -> tuple[int, ...]:
    if isinstance(values, Iterable) and getattr(values, "shape", None) != ():
        return tuple(map(operator.index, values))
    return (operator.index(cast(int, values)),)


def read_count(name: str, value: int) -> int:
    count = operator.index(value)
    if count < 0:
        raise ValueError(f"{name} must not be negative, but is {count}")
    return count


def read_matrices(x: ArrayLike) -> Tensor:
    x = asarray(x)
    if x.ndim < 2:
        raise ValueError(f"needs at least 2 dimensions, but the shape is {x.shape}")
    return x


def check_device(device: str | None) -> None:
    if device not in (None, "cpu"):
        raise ValueError(f"the only device is 'cpu', not {device!r}")


def check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")
