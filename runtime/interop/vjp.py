"""Takes the arguments of `op.vjp` as tensors, and gives each gradient as its input's kind."""

import importlib
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from opsmith.runtime import _core
from opsmith.runtime._core import Op, Tensor
from opsmith.runtime.gradient.facts import facts_of, holds_floats, is_float
from opsmith.runtime.gradient.tensors import backward
from opsmith.runtime.interop import overrides
from opsmith.runtime.interop.calls import Call
from opsmith.runtime.interop.dispatch import with_shapes
from opsmith.runtime.interop.libraries import has, is_masked

_PLAIN = {np.ndarray, Tensor, float, int}  # the usual types, which need no closer look


def _is_literal(x: object) -> bool:
    """Whether it is None, a Python number or a list, and so no library's array."""
    return isinstance(x, list | tuple | int | float | complex | None) and not isinstance(
        x, np.generic
    )


def _readable(op: Op, x: Any) -> Any:
    """A tensor, or a literal as it is."""
    if type(x) in (np.ndarray, Tensor):
        return _core.asarray(x)
    if _is_literal(x):
        return x
    if is_masked(x):
        raise TypeError(f"{op.__name__}.vjp: can't keep a mask; call .filled() on the array first")
    overrides.refuse(f"{op.__name__}.vjp", [x])
    if has([x], "torch"):
        from opsmith.runtime.interop import torch_memory, torch_transforms

        torch_memory.check(op.__name__, x)
        torch_transforms.refuse_followed(x, f"{op.__name__}.vjp")
        return torch_memory.borrow(x)
    return _core.asarray(x)


def _as_kind(gradient: Tensor, models: Collection[Any]) -> Any:
    """The kind of array that an op gives for these inputs."""
    if not _PLAIN.issuperset(map(type, models)) and has(models, "torch"):
        from opsmith.runtime.interop import torch_memory

        return torch_memory.lend(gradient)
    if any(isinstance(x, Tensor) for x in models):
        return gradient
    return np.asarray(gradient) if any(hasattr(x, "__array__") for x in models) else gradient


def _listed(op: Op, cotangent: Any) -> Sequence[Any]:
    """One for each result."""
    names = facts_of(op).results
    if len(names) == 1:
        return [cotangent]
    if not isinstance(cotangent, tuple | list):
        raise TypeError(f"{op.__name__}.vjp: the cotangent must be a tuple: ({', '.join(names)})")
    if len(cotangent) != len(names):
        cause = f"the cotangent has {len(cotangent)} entries for the results ({', '.join(names)})"
        raise ValueError(f"{op.__name__}.vjp: {cause}")
    return cotangent


def vjp(
    op: Op, cotangent: Any, inputs: Sequence[Any], keywords: Mapping[str, Any]
) -> tuple[Any, ...]:
    names = facts_of(op).inputs
    if "out" in keywords:
        raise TypeError(f"{op.__name__}.vjp takes no 'out'")
    if len(inputs) > len(names) or not keywords.keys().isdisjoint(names[: len(inputs)]):
        raise TypeError(f"{op.__name__}.vjp() got too many positional arguments")
    cotangents = _listed(op, cotangent)
    given = {**keywords, **dict(zip(names, inputs))}
    originals = {name: given[name] for name in names if name in given}
    arrays = [*cotangents, *originals.values()]
    is_plain = _PLAIN.issuperset(map(type, arrays))
    if not is_plain and (has(originals.values(), "xarray") or has(arrays, "pandas")):
        found = _labelled_gradients(op, cotangents, inputs, keywords)
    else:
        found = _gradients(op, cotangents, inputs, keywords)
    gradients = tuple(
        None
        if (d := found[name]) is None
        else _as_kind(d, originals.values() if _is_literal(x) else [x])
        for name, x in originals.items()
    )
    if is_plain or not has(gradients, "torch"):
        return gradients
    from opsmith.runtime.interop import torch_transforms

    return torch_transforms.without_derivative(op.__name__, gradients, arrays)


def _labelled_gradients(
    op: Op, cotangents: Sequence[Any], inputs: Sequence[Any], keywords: Mapping[str, Any]
) -> dict[str, Tensor | None]:
    """The libraries pair the arrays as they do for the op, and undo that for the gradients."""
    found: dict[str, Tensor | None] = {}  # the inputs that are numbers have theirs only here

    def differentiate(call: Call, cotangents: Sequence[Any], arrays: Sequence[Any]) -> list[Any]:
        found.update(call.invoke(lambda *a, **k: _gradients(op, cotangents, a, k), arrays))
        return [None if (d := found[name]) is None else np.asarray(d) for name in call.names]

    call, arrays = Call.split(op, inputs, keywords)
    arrays = with_shapes([x if has([x], "xarray", "pandas") else _readable(op, x) for x in arrays])
    module = "xarray_objects" if has(arrays, "xarray") else "pandas_objects"
    library = importlib.import_module(f"opsmith.runtime.interop.{module}")
    gradients = library.vjp(call, cotangents, arrays, differentiate)
    return found | {
        name: None if d is None else _core.asarray(d) for name, d in zip(call.names, gradients)
    }


def _gradients(
    op: Op, cotangents: Sequence[Any], inputs: Sequence[Any], keywords: Mapping[str, Any]
) -> dict[str, Tensor | None]:
    """By the name of each input."""
    facts = facts_of(op)
    by_name = {name: _readable(op, x) for name, x in keywords.items() if name in facts.inputs}
    parameters = {name: x for name, x in keywords.items() if name not in by_name}
    by_position = [_readable(op, x) for x in inputs]
    index, layouts, _ = op._plan(*by_position, **by_name, **parameters)
    if cotangents[0] is None and len(layouts) == 1 and is_float(layouts[0][1]):
        raise TypeError(f"{op.__name__}.vjp: the cotangent of a float result cannot be None")
    given = {**by_name, **dict(zip(facts.inputs, by_position))}
    for name, dtype in zip(facts.inputs, facts.entry["kernels"][index][1]):
        if isinstance(given.get(name), list | tuple):
            x = _core.asarray(given[name])  # which the op takes even if it needs a narrower dtype
            given[name] = x if _core.can_cast(x, dtype) else _core.asarray(given[name], dtype=dtype)
    operands = list(map(given.get, facts.inputs))
    needed = list(map(holds_floats, operands))
    readable = [_readable(op, x) for x in cotangents]
    return dict(zip(facts.inputs, backward(op, readable, operands, parameters, needed)))
