"""The gradient of a call whose arrays are all tensors."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from opsmith.runtime import _core
from opsmith.runtime._core import Op, Tensor
from opsmith.runtime.gradient.axes import Core, rows_back, rows_last
from opsmith.runtime.gradient.facts import (
    Facts,
    Operand,
    computed,
    facts_of,
    holds_floats,
    is_float,
)
from opsmith.runtime.gradient.products import run_as_product
from opsmith.runtime.gradient.sums import Layout, run_summed


def backward(
    op: Op,
    cotangents: Sequence[Operand],
    inputs: Sequence[Operand],
    parameters: Mapping[str, Any],
    needed: Sequence[bool],
) -> tuple[Tensor | None, ...]:
    """The gradient of each input, or None if it is not `needed` or not a float.

    None stands for a cotangent of zeros. None, or a number for a row, is an input left out.
    """
    facts = facts_of(op)
    given = {
        position: x
        for position, x in enumerate(inputs)
        if isinstance(x, Tensor) or (x is not None and not facts.input_ranks[position])
    }
    leading = next(
        (position for position in range(len(inputs)) if position not in given), len(inputs)
    )
    by_name = {facts.inputs[position]: x for position, x in given.items() if position > leading}
    index, layouts, cores = op._plan(*inputs[:leading], **by_name, **parameters)
    t, dtypes = facts.entry["kernels"][index]
    checked = [_checked(op, *each) for each in zip(facts.results, cotangents, layouts, strict=True)]
    if any(needed) and "complex" in [dtype.kind for dtype in dtypes]:
        raise NotImplementedError(f"{op.__name__} has no gradient for complex numbers")
    wanted = {
        position: (x.shape, x.dtype) if isinstance(x, Tensor) else ((), dtypes[position])
        for position, x in given.items()
        if needed[position] and holds_floats(x)
    }
    found: dict[int, Tensor] = {}
    may_flow = any(is_float(dtypes[k]) for k in wanted) and any(is_float(d) for _, d in layouts)
    find = t and partial(vars(op)["_library"].gradient, op.__name__, computed(t).name)
    if find and may_flow and (gradient := find()):
        gradients = gradient, find("rows_vjp")
        found = _differentiate(facts, gradients, cores, checked, given, parameters, wanted)
    for position, (shape, dtype) in wanted.items():
        if position not in found:
            found[position] = _core.zeros(shape, dtype=dtype)
        found[position] = _core.astype(found[position], dtype, copy=False)
    return tuple(map(found.get, range(len(inputs))))


def _checked(op: Op, result: str, cotangent: Operand, layout: Layout) -> Tensor:
    """A cotangent in its result's shape, and of a dtype that leaves T as it is."""
    shape, dtype = layout
    is_zero = cotangent is None or not is_float(dtype)
    x = _core.zeros((), dtype=dtype) if is_zero else _core.asarray(cotangent)
    if x.dtype.kind == "complex" and not is_zero:
        raise TypeError(f"{op.__name__}.vjp: the cotangent is {x.dtype.name}, not real")
    if x.ndim and x.shape != shape:
        cause = f"the cotangent has shape {x.shape}, but '{result}' has shape {shape}"
        raise ValueError(f"{op.__name__}.vjp: {cause}")
    if x.dtype is not dtype:
        x = _core.astype(x, computed(dtype), copy=False)
    return x if x.ndim else _core.broadcast_to(x, shape)


def _differentiate(
    facts: Facts,
    gradients: tuple[Op, Op | None],
    cores: Sequence[Core],
    cotangents: Sequence[Tensor],
    inputs: Mapping[int, Operand],
    parameters: Mapping[str, Any],
    wanted: Mapping[int, Layout],
) -> dict[int, Tensor]:
    gradient, of_rows = gradients
    ranks, names = facts.input_ranks, facts_of(gradient).inputs
    operands: dict[str, Operand] = {}
    layouts = dict(wanted)
    for position, x in inputs.items():
        if isinstance(x, Tensor) and ranks[position]:
            x = rows_last(x, cores[position], ranks[position])
            if position in wanted:
                layouts[position] = x.shape, x.dtype
        operands[names[len(facts.float_results) + position]] = x
    for name, position in zip(names, facts.float_results):
        core = cores[len(ranks) + position]
        operands[name] = rows_last(cotangents[position], core, facts.result_ranks[position])
    own = {name: value for name, value in parameters.items() if name not in facts.gained}
    results = list(map(layouts.get, facts.float_inputs))
    summed = of_rows and run_as_product(gradient, of_rows, operands, own, results)
    summed = summed or run_summed(gradient, operands, own, results)
    return {
        position: rows_back(x, cores[position], ranks[position], wanted[position][0])
        for position, x in zip(facts.float_inputs, summed)
        if x is not None
    }
