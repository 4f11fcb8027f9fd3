"""Runs the `examples` of an op."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import DTYPES, DType
from opsmith.codegen.model import Example, NativeOp, Op
from opsmith.runtime import _core
from opsmith.runtime.tools.expected import as_number, numbers_of, ulp_error
from opsmith.runtime.tools.findings import Finding
from opsmith.runtime.tools.reference.numbers import is_finite
from opsmith.runtime.tools.samples import as_array

_TOLERANCE = 8  # ULP


def _argument(value: object) -> object:
    return _core.DType(value.name) if isinstance(value, DType) else value


def _matches(found: Any, expected: object) -> bool:
    if isinstance(found, tuple | list):
        if not isinstance(expected, tuple | list) or len(found) != len(expected):
            return False
        return all(map(_matches, found, expected))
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
    return None if _matches(found, example.expected) else f"gave {_plain(found)}"


def check_examples(op: Op | NativeOp, function: Callable[..., Any]) -> Finding:
    wrong = [
        f"{example.where.file}:{example.where.line}: `{example.text}`, but the call {problem}"
        for example in op.examples
        if (problem := _run(example, function))
    ]
    count = len(op.examples)
    return Finding(f"{count - len(wrong)} of {count} hold", bool(wrong), wrong)
