"""Runs the `examples` of an op."""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import DTYPES, DType
from opsmith.codegen.model import Example, NativeOp, Op
from opsmith.devtools.expected import as_number, numbers_of, ulp_error
from opsmith.devtools.findings import Finding
from opsmith.devtools.reference.numbers import is_finite
from opsmith.devtools.samples import as_array
from opsmith.runtime import _core

_TOLERANCE = 8  # ULP
_LEAST_ROUNDED_DIGITS = 4  # a shorter number, such as 0.125, is meant exactly


def _argument(value: object) -> object:
    return _core.DType(value.name) if isinstance(value, DType) else value


def _roundings(example: Example) -> dict[float, float]:
    """Half a unit of the last digit, for the size of each expected number that looks rounded."""
    written = re.findall(r"\d*\.\d+(?:[eE][-+]?\d+)?", example.text.rpartition("==")[2])
    parts = {float(text): Decimal(text).as_tuple() for text in written}
    return {
        size: 10.0 ** int(part.exponent) / 2
        for size, part in parts.items()
        if len(part.digits) >= _LEAST_ROUNDED_DIGITS and int(part.exponent) < 300
    }


def _matches(found: Any, expected: object, roundings: Mapping[float, float]) -> bool:
    if isinstance(found, tuple | list):
        if not isinstance(expected, tuple | list) or len(found) != len(expected):
            return False
        return all(_matches(*pair, roundings) for pair in zip(found, expected))
    if not isinstance(found, _core.Tensor | np.ndarray | np.generic | int | float | complex):
        return bool(found == _argument(expected))
    tensor = _core.asarray(found)
    wanted = np.array(expected, object)
    if wanted.shape != tensor.shape or not all(
        isinstance(x, int | float | complex) for x in wanted.flat
    ):
        return False
    true, dtype = [as_number(x) for x in wanted.flat], DTYPES[tensor.dtype.name]
    # A zero among larger numbers is as near as their ULP lets it be.
    scale = max((abs(x) for x in true if is_finite(x)), default=0)
    errors = [
        ulp_error(x, y, dtype, 0 if y else scale or 1)
        for x, y in zip(numbers_of(as_array(tensor).ravel()), true)
        if not abs(x - y) <= roundings.get(float(abs(y)), -1)
    ]
    return max(errors, default=0) <= _TOLERANCE


def _plain(found: Any) -> object:
    if isinstance(found, tuple):
        return tuple(map(_plain, found))
    return found.tolist() if hasattr(found, "tolist") else found


def _run(example: Example, function: Callable[..., Any]) -> str | None:
    """What went wrong, if anything did."""
    keywords = {name: _argument(value) for name, value in example.keywords.items()}
    try:
        found = function(*map(_argument, example.arguments), **keywords)
    except Exception as error:  # a native function may raise anything
        return f"raised {type(error).__name__}: {error}"
    holds = _matches(found, example.expected, _roundings(example))
    return None if holds else f"gave {_plain(found)}"


def _has_value(expected: object) -> bool:
    if isinstance(expected, tuple | list):
        return any(map(_has_value, expected))
    return expected is not None and expected == expected


def has_telling_example(op: Op | NativeOp) -> bool:
    """Whether an example expects more than NaN, None or an empty array."""
    return any(_has_value(example.expected) for example in op.examples)


def check_examples(op: Op | NativeOp, function: Callable[..., Any]) -> Finding:
    wrong = [
        f"{example.where.file}:{example.where.line}: `{example.text}`, but the call {problem}"
        for example in op.examples
        if (problem := _run(example, function))
    ]
    count = len(op.examples)
    summary = f"{count - len(wrong)} of {count} hold"
    if not wrong and not has_telling_example(op):
        return Finding(f"{summary}, but expect only NaN, None or empty arrays", applies=False)
    return Finding(summary, bool(wrong), wrong)
