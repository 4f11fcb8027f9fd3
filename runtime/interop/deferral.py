"""Leaves a call to an array that overrides `__array_ufunc__`, by making it through `op.ufunc`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from opsmith.runtime._core import Op
from opsmith.runtime.interop.calls import Call, as_tuple, is_weak
from opsmith.runtime.interop.overrides import ADVICE, is_override, refuse
from opsmith.runtime.interop.planner import outline


def apply(op: Op, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    call, arrays = Call.split(op, args, kwargs)
    given = {**call.options, **dict(zip(call.names, arrays))}
    values = [*given.values(), *as_tuple(kwargs.get("out"))]
    declared = (*call.entry["inputs"], *call.entry["parameters"])
    operands = [given.get(x["name"], x["default"]) for x in declared]
    for x, operand in zip(declared, operands):
        if operand is None:
            refuse(call.name, values, f"a ufunc needs a value for '{x['name']}'")
    if given.get("dtype") is not None or given.get("keepdims") or not hasattr(op, "ufunc"):
        refuse(call.name, values, "no ufunc can make this call")
    options: dict[str, Any] = {} if kwargs.get("out") is None else {"out": kwargs["out"]}
    if not call.is_elementwise:
        options |= _axes(call, arrays, operands, values)
    try:
        results = op.ufunc(*operands, **options)
    except TypeError as error:
        first = next(filter(is_override, values))
        error.add_note(f"{call.name} was left to {type(first).__name__}; {ADVICE}")
        raise
    return op._results(results) if isinstance(results, tuple) else results


def _axes(
    call: Call, arrays: Sequence[Any], operands: Sequence[Any], values: Sequence[Any]
) -> dict[str, Any]:
    """The ufunc's options for the rows that the call means."""
    found, inputs = outline(call, [np.ndim(x) for x in arrays]), call.entry["inputs"]
    planned = (*found.inputs, *found.results)
    is_filled = any(x["dims"] and is_weak(operand) for x, operand in zip(inputs, operands))
    if is_filled or any(len(x.core) != len(x.sizes) for x in planned):
        refuse(call.name, values, "each row of a ufunc is one axis of an array")
    if all(x.core == tuple(range(len(x.outer), len(x.shape))) for x in planned):
        return {}
    cores = {name: x.core for name, x in zip(call.names, found.inputs)}
    axes = [cores.get(x["name"], ()) for x in (*inputs, *call.entry["parameters"])]
    return {"axes": axes + [x.core for x in found.results]}
