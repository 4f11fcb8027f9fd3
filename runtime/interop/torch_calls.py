"""Calling an op on torch tensors. `torch.compile` traces `apply` too, so it keeps to plain Python
and reaches the extension only through functions whose results it takes as constants. Those
get an op by its id, since older versions of torch can pass them nothing but literals."""

import operator
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
import torch

from opsmith.runtime._core import Op
from opsmith.runtime.interop import (
    libraries,
    sizes,
    torch_autograd,
    torch_eager,
    torch_library,
    torch_memory,
    torch_tasks,
    torch_transforms,
    torch_updates,
)
from opsmith.runtime.interop.calls import Call, as_tuple, is_weak
from opsmith.runtime.interop.torch_tasks import Task, Tensors
from opsmith.runtime.interop.torch_transforms import constant
from opsmith.runtime.library import entry_of, live_ops

apply_eagerly = torch_eager.apply

_SYMBOLS = (torch.SymBool, torch.SymInt, torch.SymFloat)


class _Facts(NamedTuple):
    name: str
    inputs: tuple[str, ...]
    never_none: tuple[str, ...]
    parameters: tuple[str, ...]
    free_floats: tuple[str, ...]  # the float parameters on which no size depends
    flags: tuple[str, ...]
    is_elementwise: bool
    updates: tuple[int, ...]
    results: Any  # the named tuple, or None for one result


@constant
def _prepare(op_id: int) -> None:
    """The facts become an attribute, since the tracer can't guard a class that it is handed."""
    op = live_ops[op_id]
    if "_torch_facts" not in vars(op):
        entry = entry_of(op)
        count = len(entry["results"])
        vars(op)["_torch_facts"] = _Facts(
            entry["name"],
            tuple(operand["name"] for operand in entry["inputs"]),
            tuple(x["name"] for x in entry["inputs"] if not torch_eager.may_be_none(x)),
            tuple(parameter["name"] for parameter in entry["parameters"]),
            _free_floats(op),
            tuple(entry["flags"]),
            not entry["sizes"],
            entry["updates"],
            type(op._results([None] * count)) if count > 1 else None,
        )


def _free_floats(op: Op) -> tuple[str, ...]:
    computed = sizes.computed_sizes(op).values()
    if ("unknown",) in computed:
        return ()
    used = set[str]().union(*map(sizes.names_in, computed))
    floats = (x["name"] for x in entry_of(op)["parameters"] if x["dtype"].kind == "floating")
    return tuple(name for name in floats if name not in used)


@constant
def _register(op_id: int) -> None:
    op = live_ops[op_id]
    vars(op)["_torch_name"] = torch_library.operator_name(op)


@constant
def _can_cast(source: torch.dtype, target: torch.dtype) -> bool:
    return bool(torch.can_cast(source, target))


@constant
def _is_parameter(op_id: int, name: str) -> bool:
    return any(parameter["name"] == name for parameter in entry_of(live_ops[op_id])["parameters"])


def has_tensor(op: Op, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool:
    """Whether an input or `out` is a torch tensor."""
    if any(isinstance(x, torch.Tensor) for x in (*args, *as_tuple(kwargs.get("out")))):
        return True
    return any(
        isinstance(x, torch.Tensor) and not _is_parameter(id(op), k) for k, x in kwargs.items()
    )


def apply(op: Op, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    _prepare(id(op))
    facts: _Facts = op._torch_facts  # type: ignore[attr-defined]
    if len(args) > len(facts.inputs) or any(name in kwargs for name in facts.inputs[: len(args)]):
        raise TypeError(f"{facts.name}() got too many positional arguments")
    given = {**dict(zip(facts.inputs, args)), **kwargs}
    out = given.pop("out", None)
    inputs = [given.get(name) for name in facts.inputs]
    if not torch.compiler.is_compiling() and libraries.has(inputs, "pandas"):
        from opsmith.runtime.interop.pandas_objects import without_labels

        call, arrays = Call.split(op, args, kwargs)
        arrays = [x if hasattr(x, "ndim") else np.asarray(x) for x in arrays]
        return call.invoke(op, without_labels(call, arrays), out=out)
    tensors, parameters = _read(facts, given, as_tuple(out))
    outs = [x for x in as_tuple(out) if isinstance(x, torch.Tensor)]
    arrays = [x for x in tensors if x is not None]
    if facts.updates:
        _check_updates(facts, inputs, arrays, out)
    if out is not None:
        _check_outs(facts.name, arrays, outs)
    if out is not None and not _must_copy(arrays, parameters, as_tuple(out)):
        for x in (*arrays, *parameters, *outs):
            if isinstance(x, torch.Tensor):
                torch_transforms.refuse_followed(x, f"{facts.name}: this use of out=")
        return _apply_directly(op, args, kwargs)
    results = as_tuple(_dispatch(op, facts, tensors + _settings(facts, given, parameters)))
    if out is not None:
        if len(as_tuple(out)) != len(results):
            cause = f"'out' needs an entry for each of the {len(results)} results"
            raise ValueError(f"{facts.name}: {cause}")
        results = tuple(_copy(facts, *pair) for pair in zip(as_tuple(out), results))
    return results[0] if facts.results is None else facts.results(*results)


def _dispatch(op: Op, facts: _Facts, arguments: list[Any]) -> Any:
    if torch.compiler.is_dynamo_compiling():
        torch_transforms.refuse_hidden_tangents(facts.name)
    _register(id(op))
    registered = getattr(torch.ops.opsmith, op._torch_name).default  # type: ignore[attr-defined]
    if facts.updates:
        return torch_updates.call_operator(registered, facts.updates, arguments)
    return registered(*arguments)


def read_task(op: Op, given: Mapping[str, Any]) -> tuple[Task, Tensors]:
    """Of a call whose arguments are all given by name."""
    _prepare(id(op))
    facts: _Facts = vars(op)["_torch_facts"]
    tensors, parameters = _read(facts, given, ())
    return torch_tasks.read(op, tensors + _settings(facts, given, parameters))


def _read(facts: _Facts, given: Mapping[str, Any], outs: Sequence[Any]) -> tuple[Any, Any]:
    """A tensor or None for each input, and the value of each parameter."""
    for name in (*facts.never_none, *facts.parameters):
        if name in given and given[name] is None:
            raise TypeError(f"{facts.name}: '{name}' can't be None")
    inputs = [given.get(name) for name in facts.inputs]
    tensors = [None if _is_number(value) else as_tensor(facts.name, value) for value in inputs]
    parameters = [_as_setting(facts, name, given.get(name)) for name in facts.parameters]
    _check_devices(facts.name, [*tensors, *parameters], outs)
    return guarded_for_backward(inputs, tensors), parameters


def guarded_for_backward(given: Sequence[Any], tensors: list[Any]) -> list[Any]:
    """Copies those that autograd will keep and that are on another library's memory, since it
    can't see a write to that."""
    if not (torch.is_grad_enabled() and any(x is not None and x.requires_grad for x in tensors)):
        return tensors
    return [x if x is None or x is value else x.clone() for value, x in zip(given, tensors)]


def _settings(facts: _Facts, given: Mapping[str, Any], parameters: Sequence[Any]) -> list[Any]:
    declared = (*facts.inputs, *facts.parameters)
    options = _pop_options(facts, {name: x for name, x in given.items() if name not in declared})
    numbers = [given.get(name) if _is_number(given.get(name)) else None for name in facts.inputs]
    return _with_floats([*parameters, *options, *numbers], facts)


def _is_number(value: Any) -> bool:
    return is_weak(value) or isinstance(value, _SYMBOLS)


def as_tensor(name: str, value: Any) -> torch.Tensor:
    if isinstance(value, torch.Tensor):
        torch_memory.check(name, value)
        return value
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError(f"{name}: a torch tensor can't carry a mask or missing values")
    if torch.compiler.is_dynamo_compiling():
        return torch.as_tensor(np.asarray(value))
    return torch_memory.lend(value)


def _as_setting(facts: _Facts, parameter: str, value: Any) -> Any:
    """A number; or a tensor, which every tracer can follow, where no shape depends on its value."""
    if _is_number(value):
        return value
    if getattr(value, "ndim", None) != 0:
        raise TypeError(f"{facts.name}: the parameter '{parameter}' must be a number")
    is_tensor = isinstance(value, torch.Tensor)
    if is_tensor and value.requires_grad:
        raise torch_autograd.refuse_parameter(facts.name, [parameter])
    if parameter in facts.free_floats and (is_tensor or torch.compiler.is_dynamo_compiling()):
        tensor = as_tensor(facts.name, value)
        if not tensor.is_complex():
            return tensor
    if is_tensor and not torch.compiler.is_compiling():
        torch_transforms.refuse_followed(value, f"{facts.name}: the parameter '{parameter}'")
    return value.item()


def _may_change(value: Any) -> bool:
    """Whether it is a float that a tracer has made a symbol of."""
    if not torch.compiler.is_dynamo_compiling():
        return isinstance(value, torch.SymFloat)
    from torch.fx.experimental.symbolic_shapes import has_static_value

    return isinstance(value, float) and not has_static_value(value)


def _with_floats(settings: list[Any], facts: _Facts) -> list[Any]:
    """Moves each float that may change into the tensor that follows the settings."""
    floats, places = [], []
    for place, value in enumerate(settings):
        is_free = place >= len(facts.parameters) or facts.parameters[place] in facts.free_floats
        if isinstance(value, torch.Tensor):
            floats.append(value.to(torch.float64))
        elif not _may_change(value):
            continue
        elif is_free:
            # torch.compile keeps a float out of its graph only in arithmetic with a tensor.
            floats.append(torch.ones((), dtype=torch.float64, device="cpu") * value)
        else:
            settings[place] = _guarded(value)
            continue
        settings[place] = 0.0
        places.append(place)
    return [*settings, torch.stack(floats) if floats else None, places or None]


def _guarded(value: Any) -> Any:
    """If it stayed a symbol that other operators use, torch could cache its first value."""
    from torch.fx.experimental.symbolic_shapes import guard_scalar

    return guard_scalar(value) if torch.compiler.is_dynamo_compiling() else value


def _pop_options(facts: _Facts, given: dict[str, Any]) -> tuple[Any, bool, Any]:
    axis = None
    if "has_axis" in facts.flags and "axis" in given:
        axis = given.pop("axis")
        if axis is not None and not isinstance(axis, (tuple, list)):
            axis = [operator.index(axis)]
        elif "axis_none" not in facts.flags:
            raise TypeError(f"{facts.name}: 'axis' must be one integer, not None or a tuple")
    keepdims = "has_keepdims" in facts.flags and bool(given.pop("keepdims", False))
    dtype = given.pop("dtype", None) if "has_dtype" in facts.flags else None
    if given:
        raise TypeError(f"{facts.name}() got an unexpected keyword argument '{next(iter(given))}'")
    return axis, keepdims, None if dtype is None else torch_memory.torch_dtype(dtype)


def _check_devices(name: str, values: Sequence[Any], outs: Sequence[Any]) -> None:
    """As in torch, a CPU tensor without dimensions may stand beside any other."""
    tensors = [x for x in (*values, *outs) if isinstance(x, torch.Tensor)]
    if any(x.is_meta for x in tensors) and (
        any(x.ndim and not x.is_meta for x in tensors)
        or not all(out is None or getattr(out, "is_meta", False) for out in outs)
    ):
        raise ValueError(f"{name}: one array is on the device 'meta', and another is on the CPU")


def _check_outs(name: str, tensors: Sequence[Any], outs: Sequence[Any]) -> None:
    for out in outs:
        torch_memory.check(name, out)
    if torch.is_grad_enabled() and any(x.requires_grad for x in (*tensors, *outs)):
        raise RuntimeError(f"{name}: out= doesn't join autograd, but a tensor requires a gradient")


def _check_updates(facts: _Facts, inputs: Sequence[Any], tensors: Sequence[Any], out: Any) -> None:
    updated = [inputs[place] for place in facts.updates]
    if out is not None or not all(isinstance(x, torch.Tensor) for x in updated):
        raise TypeError(
            f"{facts.name}: with torch, what it updates are tensors, and it takes no out="
        )
    if any(x.is_conj() or x.is_neg() for x in updated if not torch.compiler.is_compiling()):
        raise ValueError(f"{facts.name}: it can't update a conjugated or negated view")
    torch_updates.refuse_derivatives(facts.name, tensors)


def _must_copy(inputs: Sequence[Any], parameters: Sequence[Any], outs: Sequence[Any]) -> bool:
    """Whether torch should see the write, and can: as the operator, and then a `copy_`."""
    if not all(out is None or isinstance(out, torch.Tensor) for out in outs):
        return False
    if not inputs:  # torch dispatches on tensors
        return False
    if torch.compiler.is_compiling() or torch_transforms.is_active():
        return True
    tensors = (x for x in (*inputs, *parameters, *outs) if isinstance(x, torch.Tensor))
    return not torch_memory.are_plain(tensors)


def _copy(facts: _Facts, out: Any, result: torch.Tensor) -> Any:
    if out is None:
        return result
    shape = (
        torch.broadcast_shapes(out.shape, result.shape) if facts.is_elementwise else result.shape
    )
    if out.shape != shape or not _can_cast(result.dtype, out.dtype):
        raise ValueError(f"{facts.name}: 'out' doesn't fit the result's shape and dtype")
    return out.copy_(result)


def _borrowed(value: Any) -> Any:
    if isinstance(value, torch.dtype):
        return torch_memory.our_dtype(value)
    return torch_memory.borrow(value) if isinstance(value, torch.Tensor) else value


def _apply_directly(op: Op, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """A tensor in `out` is written in place, and gets a new version for autograd to see."""
    outs = as_tuple(kwargs.get("out"))
    written = [out for out in outs if isinstance(out, torch.Tensor)]
    options = {name: _borrowed(value) for name, value in kwargs.items()}
    if written:
        if any(out.is_conj() or out.is_neg() for out in written):
            raise ValueError(f"{op.__name__}: 'out' is a conjugated or negated view")
        options["out"] = tuple(map(_borrowed, outs))
        torch.autograd.graph.increment_version(written)
    results = as_tuple(op._call_direct(*map(_borrowed, args), **options))
    pairs = zip_longest(results, outs)
    return op._results([torch_memory.lend(x) if out is None else out for x, out in pairs])
