"""Takes the arguments of `op.vjp` as tensors, and gives each gradient as its input's kind."""

import sys
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from opsmith.runtime import _core
from opsmith.runtime._core import Op, Tensor
from opsmith.runtime.gradient.facts import Operand, facts_of, holds_floats, is_float
from opsmith.runtime.gradient.tensors import backward


def _is_of(module: str, name: str, x: object) -> bool:
    return isinstance(x, getattr(sys.modules.get(module), name, ()))


def _is_literal(x: object) -> bool:
    """Whether it is None, a Python number or a list, and so no library's array."""
    return isinstance(x, list | tuple | int | float | complex | None) and not isinstance(
        x, np.generic
    )


def _readable(op: Op, x: Any) -> Any:
    """A tensor, or a literal as it is."""
    if type(x) in (np.ndarray, Tensor):
        return _core.asarray(x)
    if _is_of("numpy.ma", "MaskedArray", x):
        raise TypeError(f"{op.__name__}.vjp: can't keep a mask; call .filled() on the array first")
    if _is_of("torch", "Tensor", x):
        from opsmith.runtime.ecosystem import torch_memory

        torch_memory.check(op.__name__, x)
        return torch_memory.borrow(x)
    return x if _is_literal(x) else _core.asarray(x)


def _as_kind(gradient: Tensor, models: Collection[Any]) -> Any:
    """The kind of array that an op gives for these inputs."""
    if any(_is_of("torch", "Tensor", x) for x in models):
        from opsmith.runtime.ecosystem import torch_memory

        return torch_memory.lend(gradient)
    if any(isinstance(x, Tensor) for x in models):
        return gradient
    return np.asarray(gradient) if any(hasattr(x, "__array__") for x in models) else gradient


def _cotangents(op: Op, cotangent: Any) -> list[Operand]:
    names = facts_of(op).results
    if len(names) == 1:
        return [_readable(op, cotangent)]
    if not isinstance(cotangent, tuple | list):
        raise TypeError(f"{op.__name__}.vjp: the cotangent must be a tuple: ({', '.join(names)})")
    if len(cotangent) != len(names):
        cause = f"the cotangent has {len(cotangent)} entries for the results ({', '.join(names)})"
        raise ValueError(f"{op.__name__}.vjp: {cause}")
    return [_readable(op, x) for x in cotangent]


def vjp(
    op: Op, cotangent: Any, inputs: Sequence[Any], keywords: Mapping[str, Any]
) -> tuple[Any, ...]:
    facts = facts_of(op)
    if "out" in keywords:
        raise TypeError(f"{op.__name__}.vjp takes no 'out'")
    by_name = {name: _readable(op, x) for name, x in keywords.items() if name in facts.inputs}
    parameters = {name: x for name, x in keywords.items() if name not in by_name}
    by_place = [_readable(op, x) for x in inputs]
    index, layouts = op._plan(*by_place, **by_name, **parameters)
    if cotangent is None and len(layouts) == 1 and is_float(layouts[0][1]):
        raise TypeError(f"{op.__name__}.vjp: the cotangent of a float result cannot be None")
    originals = {**keywords, **dict(zip(facts.inputs, inputs))}
    given = {**by_name, **dict(zip(facts.inputs, by_place))}
    for name, dtype in zip(facts.inputs, facts.entry["kernels"][index][1]):
        if isinstance(given.get(name), list | tuple):
            x = _core.asarray(given[name])  # which the op takes even if it needs a narrower dtype
            given[name] = x if _core.can_cast(x, dtype) else _core.asarray(given[name], dtype=dtype)
    operands = list(map(given.get, facts.inputs))
    needed = list(map(holds_floats, operands))
    found = backward(op, _cotangents(op, cotangent), operands, parameters, needed)
    models = [originals[name] for name in given]
    return tuple(
        None
        if d is None
        else _as_kind(d, models if _is_literal(originals[name]) else [originals[name]])
        for name, d in zip(facts.inputs, found)
        if name in given
    )
