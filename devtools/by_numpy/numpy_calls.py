"""Calls one of NumPy's functions, with the language's types for its arguments and results."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import DType
from opsmith.devtools.by_numpy.functions import Builtin, Takes
from opsmith.devtools.by_numpy.operations import Run
from opsmith.devtools.by_numpy.values import (
    NumPyType,
    as_value,
    computed,
    converted,
    is_weak,
    kind_of,
    like,
    promoted,
)

# Rounding decides whether these refuse a matrix that is nearly singular, or holds NaN.
_MAY_FIND_NO_PIVOT = ("linalg.solve", "linalg.inv", "linalg.cholesky")
_NEARLY_SINGULAR = 1e5  # a condition number


def _values_in(item: Any) -> list[Any]:
    if isinstance(item, list | tuple):
        return [value for part in item for value in _values_in(part)]
    return [item] if is_weak(item) or isinstance(item, np.generic | np.ndarray) else []


def _each_array(function: Callable[[Any], Any], item: Any) -> Any:
    if isinstance(item, list | tuple):
        return (list if isinstance(item, list) else tuple)(_each_array(function, x) for x in item)
    return function(item) if isinstance(item, np.generic | np.ndarray) else item


def _as_precise_as(values: Any, dtype: NumPyType) -> Any:
    if values.dtype.kind not in "fc" or dtype.kind not in "fc":
        return np.asarray(values)[()]
    real = np.finfo(dtype).dtype
    return converted(values, np.result_type(real, 1j) if values.dtype.kind == "c" else real)


def _are_among(results: Sequence[Any], operands: Sequence[Any]) -> bool:
    """Whether a function has only moved or counted its operands' elements, and rounded none."""
    known = np.concatenate([[0], *map(np.ravel, operands)])
    floats = (each for each in results if kind_of(each) in "fc")
    return all(np.all(np.isin(each, known) | np.isnan(each)) for each in floats)


def _is_nearly_singular(matrix: Any) -> bool:
    matrix = np.asarray(matrix, complex)
    return not np.isfinite(matrix).all() or bool(np.any(np.linalg.cond(matrix) > _NEARLY_SINGULAR))


def call_numpy(callee: Builtin, given: Sequence[Any], named: Mapping[str, Any], run: Run) -> Any:
    names_dtype = any(isinstance(each, DType) for each in (*given, *named.values()))
    given = [computed(x) if isinstance(x, DType) else x for x in given]
    named = {key: computed(x) if isinstance(x, DType) else x for key, x in named.items()}
    operands = _values_in([*given, *named.values()])
    common = promoted(operands)
    if callee.takes is Takes.ELEMENTS:
        given = [converted(as_value(each), common) for each in given]
    if callee.name in _MAY_FIND_NO_PIVOT and not run.is_timed:
        run.may_raise |= _is_nearly_singular(given[0])
    is_widened = callee.takes is Takes.ARRAYS and not run.is_timed

    def compute(change: Callable[[Any], Any]) -> Any:
        def argument(values: Any) -> Any:
            values = np.asarray(change(values))[()]
            return _as_precise_as(values, np.dtype(float)) if is_widened else values

        keywords = {key: _each_array(argument, value) for key, value in named.items()}
        return callee.function(*_each_array(argument, given), **keywords)

    def typed(values: Any) -> Any:
        return values if names_dtype else like(_as_precise_as(values, common), operands)

    result = compute(np.asarray)
    parts = _values_in(result)
    makes_floats = common.kind in "biu" and not names_dtype and "f" in map(kind_of, parts)
    prepared = np.float64 if makes_floats else np.asarray
    if makes_floats and np.asarray(parts[0]).itemsize < 8:  # NumPy's root of an int8 is a float16
        result = compute(prepared)
    if not run.jitter or _are_among(parts, operands):
        return _each_array(typed, result)
    result = compute(lambda values: run.shaken(prepared(values)))
    return _each_array(lambda values: run.shaken(typed(values)), result)
