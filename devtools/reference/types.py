"""The type of a value inside a formula, and how types are promoted."""

from collections.abc import Iterable
from typing import NamedTuple

from opsmith.codegen.dtypes import BOOL, COMPLEX128, DTYPES, FLOAT64, INT64, UINT64, DType, promote

_KINDS = {"bool": 0, "signed": 1, "unsigned": 1, "floating": 2, "complex": 3}


class Type(NamedTuple):
    dtype: DType
    weak: bool = False
    ndim: int = 0
    constant: int | None = None  # the exact value, if integer literals alone decide it
    literals: frozenset[int] = frozenset()  # those that a weak integer is on some path
    is_count: bool = False  # a weak integer made from a size, a counter, a parameter or `arange`
    adds_as_or: bool = False  # an input whose T is bool, or a sum of such


COUNT = Type(INT64, weak=True, is_count=True)


def type_of(number: complex) -> Type:
    """The weak type of a Python number. An integer beyond 64 bits is used as a float."""
    if isinstance(number, bool):
        return Type(BOOL, weak=True)
    if not isinstance(number, int):
        return Type(FLOAT64 if isinstance(number, float) else COMPLEX128, weak=True)
    dtype = next((d for d in (INT64, UINT64) if _holds(d, number)), FLOAT64)
    return Type(dtype, weak=True, constant=number, literals=frozenset([number]))


def _holds(dtype: DType, number: int) -> bool:
    return dtype.limits[0] <= number <= dtype.limits[1]


def _would_wrap(weak: Type, dtype: DType) -> bool:
    is_too_long = weak.is_count and dtype.bits <= 16
    return is_too_long or not all(_holds(dtype, number) for number in weak.literals)


def promoted_by_kind(types: Iterable[Type]) -> Type:
    """NumPy 2's promotion, in which a weak type counts only for its kind."""
    given = list(types)
    ndim = max(each.ndim for each in given)
    highest = max((each.dtype for each in given), key=lambda d: (_KINDS[d.kind], d.name))
    strong = [each.dtype for each in given if not each.weak]
    if not strong:
        return Type(highest, True, ndim, is_count=any(each.is_count for each in given))
    dtype = promote(*strong)
    if _KINDS[highest.kind] > _KINDS[dtype.kind]:
        dtype = promote(dtype, DTYPES["complex64"]) if dtype.is_inexact else highest
    return Type(dtype, False, ndim)


def promoted(types: Iterable[Type]) -> Type:
    """The type of an operation: NumPy's, or 64 bits where a weak integer would wrap in that."""
    given = list(types)
    type = promoted_by_kind(given)
    is_narrow = type.dtype.is_integer and type.dtype.bits < 64
    if is_narrow and any(_would_wrap(each, type.dtype) for each in given):
        is_huge = any(each.dtype is UINT64 for each in given)
        return type._replace(dtype=UINT64 if is_huge else INT64)
    return type


def joined(types: Iterable[Type]) -> Type:
    """The type of a value that has one of these types, depending on the path."""
    given = list(types)
    if len(set(given)) == 1:
        return given[0]
    type = promoted(given)
    literals = frozenset(number for each in given for number in each.literals)
    return type._replace(literals=literals) if type.weak else type


def widened(dtype: DType) -> DType:
    """The type in which a running total adds values of this one."""
    if dtype.is_inexact:
        return promote(dtype, FLOAT64)
    return dtype if dtype is UINT64 else INT64
