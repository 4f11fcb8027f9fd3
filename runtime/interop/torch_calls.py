"""Calling an op on torch tensors. `torch.compile` traces `apply` too, so it keeps to plain Python
and reaches the extension only through functions whose results it takes as constants."""

import operator
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
import torch

from opsmith.runtime._core import Op
from opsmith.runtime.interop import libraries, torch_library, torch_memory, torch_transforms
from opsmith.runtime.interop.calls import Call, as_tuple, is_weak
from opsmith.runtime.library import entry_of


class _Form(NamedTuple):
    name: str
    operator: str
    inputs: tuple[str, ...]
    never_none: tuple[str, ...]
    parameters: tuple[str, ...]
    flags: tuple[str, ...]
    is_elementwise: bool
    updates: tuple[int, ...]
    results: Any  # the named tuple, or None for one result


def _constant(function: Any) -> Any:
    """`torch.compiler.assume_constant_result`, less its seconds of importing the compiler."""
    function._dynamo_marked_constant = True
    return function


@_constant
def _prepare(op: Op) -> None:
    """The form becomes an attribute, since the tracer can't guard a class that it is handed."""
    if "_torch_form" not in vars(op):
        entry = entry_of(op)
        count = len(entry["results"])
        vars(op)["_torch_form"] = _Form(
            entry["name"],
            torch_library.operator_name(op),
            tuple(operand["name"] for operand in entry["inputs"]),
            tuple(x["name"] for x in entry["inputs"] if x["required"] or x["default"] is not None),
            tuple(parameter["name"] for parameter in entry["parameters"]),
            tuple(entry["flags"]),
            not entry["sizes"],
            entry["updates"],
            type(op._results([None] * count)) if count > 1 else None,
        )


_torch_dtype = _constant(lambda dtype: torch_memory.torch_dtype(dtype))
_can_cast = _constant(lambda source, target: torch.can_cast(source, target))


@_constant
def _is_parameter(op: Op, name: str) -> bool:
    return any(parameter["name"] == name for parameter in entry_of(op)["parameters"])


def has_tensor(op: Op, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool:
    """Whether an input or `out` is a torch tensor."""
    if any(isinstance(x, torch.Tensor) for x in (*args, *as_tuple(kwargs.get("out")))):
        return True
    return any(isinstance(x, torch.Tensor) and not _is_parameter(op, k) for k, x in kwargs.items())


def apply(op: Op, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    _prepare(op)
    form: _Form = op._torch_form  # type: ignore[attr-defined]
    is_eager = not form.updates and not torch.compiler.is_compiling()
    if is_eager and _is_unwatched(form.name, args, kwargs):
        return _apply_directly(op, form, args, kwargs)
    if len(args) > len(form.inputs) or any(name in kwargs for name in form.inputs[: len(args)]):
        raise TypeError(f"{form.name}() got too many positional arguments")
    given = {**dict(zip(form.inputs, args)), **kwargs}
    out = given.pop("out", None)
    for name in (*form.never_none, *form.parameters):
        if name in given and given[name] is None:
            raise TypeError(f"{form.name}: '{name}' can't be None")
    inputs = [given.pop(name, None) for name in form.inputs]
    if not torch.compiler.is_compiling() and libraries.has(inputs, "pandas"):
        from opsmith.runtime.interop.pandas_objects import without_labels

        call, arrays = Call.split(op, args, kwargs)
        arrays = [x if hasattr(x, "ndim") else np.asarray(x) for x in arrays]
        return call.invoke(op, without_labels(call, arrays), out=out)
    tensors = [None if is_weak(value) else _as_tensor(form.name, value) for value in inputs]
    if form.updates:
        _check_updates(form, inputs, out)
    if out is not None:
        _check_outs(form.name, tensors, as_tuple(out))
    parameters = [_as_number(form.name, name, given.pop(name, None)) for name in form.parameters]
    if out is not None and not _must_copy(inputs, as_tuple(out)):
        for x in (*tensors, *as_tuple(out)):
            if isinstance(x, torch.Tensor):
                torch_transforms.refuse_followed(x, f"{form.name}: this use of out=")
        return _apply_directly(op, form, args, kwargs)
    options = _pop_options(form, given)
    numbers = [value if is_weak(value) else None for value in inputs]
    registered = getattr(torch.ops.opsmith, form.operator).default
    results = as_tuple(registered(*tensors, *parameters, *options, *numbers))
    if out is not None:
        results = tuple(_copy(form, *pair) for pair in zip(as_tuple(out), results))
    return results[0] if form.results is None else form.results(*results)


def _as_tensor(name: str, value: Any) -> torch.Tensor:
    if isinstance(value, torch.Tensor):
        torch_memory.check(name, value)
        return value
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError(f"{name}: a torch tensor can't carry a mask or missing values")
    if torch.compiler.is_compiling():
        return torch.as_tensor(np.asarray(value))
    return torch_memory.lend(value)


def _as_number(name: str, parameter: str, value: Any) -> Any:
    if isinstance(value, torch.Tensor) and value.requires_grad:
        raise TypeError(f"{name}: the parameter '{parameter}' has no gradient; make it an input")
    if isinstance(value, torch.Tensor) and not torch.compiler.is_compiling():
        torch_transforms.refuse_followed(value, f"{name}: the parameter '{parameter}'")
    if is_weak(value) or isinstance(value, (torch.SymInt, torch.SymFloat)):
        return value
    if getattr(value, "ndim", None) != 0:
        raise TypeError(f"{name}: the parameter '{parameter}' must be a number")
    return value.item()


def _pop_options(form: _Form, given: dict[str, Any]) -> tuple[Any, bool, Any]:
    axis = None
    if "has_axis" in form.flags and "axis" in given:
        axis = given.pop("axis")
        if axis is not None and not isinstance(axis, (tuple, list)):
            axis = [operator.index(axis)]
        elif "axis_none" not in form.flags:
            raise TypeError(f"{form.name}: 'axis' must be one integer, not None or a tuple")
    keepdims = "has_keepdims" in form.flags and bool(given.pop("keepdims", False))
    dtype = given.pop("dtype", None) if "has_dtype" in form.flags else None
    if given:
        raise TypeError(f"{form.name}() got an unexpected keyword argument '{next(iter(given))}'")
    return axis, keepdims, None if dtype is None else _torch_dtype(dtype)


def _check_outs(name: str, tensors: Sequence[Any], outs: Sequence[Any]) -> None:
    for out in outs:
        if isinstance(out, torch.Tensor):
            torch_memory.check(name, out)
    wanted = any(isinstance(x, torch.Tensor) and x.requires_grad for x in (*tensors, *outs))
    if wanted and torch.is_grad_enabled():
        raise RuntimeError(f"{name}: out= doesn't join autograd, but a tensor requires a gradient")


def _check_updates(form: _Form, inputs: Sequence[Any], out: Any) -> None:
    updated = [inputs[place] for place in form.updates]
    if out is not None or not all(isinstance(x, torch.Tensor) for x in updated):
        raise TypeError(
            f"{form.name}: with torch, what it updates are tensors, and it takes no out="
        )
    if any(x.is_conj() or x.is_neg() for x in updated if not torch.compiler.is_compiling()):
        raise ValueError(f"{form.name}: it can't update a conjugated or negated view")
    if torch.is_grad_enabled() and any(getattr(x, "requires_grad", False) for x in inputs):
        cause = "it changes its inputs, and so has no gradient; call it under torch.no_grad()"
        raise RuntimeError(f"{form.name}: {cause}")


def _must_copy(inputs: Sequence[Any], outs: Sequence[Any]) -> bool:
    """Whether torch should see the write, and can: as the operator, and then a `copy_`."""
    if not all(out is None or isinstance(out, torch.Tensor) for out in outs):
        return False
    if all(is_weak(x) for x in inputs):  # torch dispatches on tensors
        return False
    return torch.compiler.is_compiling() or torch_transforms.is_active()


def _copy(form: _Form, out: Any, result: torch.Tensor) -> Any:
    if out is None:
        return result
    shape = torch.broadcast_shapes(out.shape, result.shape) if form.is_elementwise else result.shape
    if out.shape != shape or not _can_cast(result.dtype, out.dtype):
        raise ValueError(f"{form.name}: 'out' doesn't fit the result's shape and dtype")
    return out.copy_(result)


def _borrowed(value: Any) -> Any:
    if isinstance(value, torch.dtype):
        return torch_memory.our_dtype(value)
    return torch_memory.borrow(value) if isinstance(value, torch.Tensor) else value


def _is_unwatched(name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool:
    """Whether nothing in torch wants to see this call. Its dispatcher is most of a small one."""
    tensors = [value for value in (*args, *kwargs.values()) if not is_weak(value)]
    if (
        "out" in kwargs
        or torch.overrides.has_torch_function(tensors)
        or torch._C._len_torch_dispatch_stack()
        or torch_transforms.is_active()
    ):
        return False
    records = torch.is_grad_enabled()
    return all(
        type(x) in (torch.Tensor, torch.nn.Parameter)
        and not (records and x.requires_grad)
        and _as_tensor(name, x).is_contiguous()
        for x in tensors
    )


def _apply_directly(op: Op, form: _Form, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """A tensor in `out` is written in place, and gets a new version for autograd to see."""
    outs = as_tuple(kwargs.get("out"))
    written = [out for out in outs if isinstance(out, torch.Tensor)]
    options = {name: _borrowed(value) for name, value in kwargs.items()}
    if written:
        if any(out.is_conj() or out.is_neg() for out in written):
            raise ValueError(f"{form.name}: 'out' is a conjugated or negated view")
        options["out"] = tuple(map(_borrowed, outs))
    results = as_tuple(op._call_direct(*map(_borrowed, args), **options))
    if written:
        torch.autograd.graph.increment_version(written)
    pairs = zip_longest(results, outs)
    return op._results([torch_memory.lend(x) if out is None else out for x, out in pairs])
