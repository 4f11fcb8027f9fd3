"""Calls that at most autograd watches. torch's dispatcher would be most of a small one."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import torch
from torch.compiler import is_dynamo_compiling

from opsmith.runtime import gradient
from opsmith.runtime._core import DType, Op
from opsmith.runtime.interop import (
    torch_autograd,
    torch_eager_vmap,
    torch_library,
    torch_tasks,
    torch_updates,
)
from opsmith.runtime.interop.calls import Call
from opsmith.runtime.interop.torch_kernels import call_in_c_order
from opsmith.runtime.interop.torch_memory import are_plain, borrow_plain, lend_new, our_dtype
from opsmith.runtime.interop.torch_transforms import is_idle, outside_compiler
from opsmith.runtime.library import entry_of

_NUMBERS = frozenset({bool, int, float, complex})
_NUMBERS_OR_NONE = _NUMBERS | {type(None)}
_OPTIONS = _NUMBERS_OR_NONE | {tuple, DType}


class _Binding(NamedTuple):
    """What a call's values are, when the positional ones and the keywords are one list."""

    op: Op
    positional_count: int
    names: tuple[str, ...]
    # Each one's position in the list, its place in the op, and the types that stand for no array.
    inputs: tuple[tuple[int, int, frozenset[type]], ...]
    options: tuple[tuple[int, str], ...]
    input_count: int
    updated: tuple[int, ...]  # positions in the list


def may_be_none(declared: Mapping[str, Any]) -> bool:
    return not declared["required"] and declared["default"] is None


@cache
def _bind(op: Op, count: int, keywords: tuple[str, ...]) -> _Binding | None:
    entry = entry_of(op)
    inputs = [x["name"] for x in entry["inputs"]]
    names = (*inputs[:count], *keywords)
    if "out" in keywords or len(set(names)) < count + len(keywords):
        return None
    given = [
        (names.index(x["name"]), place, _NUMBERS_OR_NONE if may_be_none(x) else _NUMBERS)
        for place, x in enumerate(entry["inputs"])
        if x["name"] in names
    ]
    options = [(k, name) for k, name in enumerate(names) if name not in inputs]
    updated = [k for k, place, _ in given if place in entry["updates"]]
    return _Binding(op, count, names, tuple(given), tuple(options), len(inputs), tuple(updated))


def apply(op: Op, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """NotImplemented, unless the inputs are plain tensors, at least one, and Python numbers."""
    if is_dynamo_compiling():
        return NotImplemented
    if not is_idle():
        return torch_eager_vmap.apply(op, args, kwargs)
    binding = _bind(op, len(args), tuple(kwargs))
    if binding is None:
        return NotImplemented
    values = [*args, *kwargs.values()]
    positions = [k for k, _, weak in binding.inputs if type(values[k]) not in weak]
    tensors = [values[k] for k in positions]
    if not tensors or not are_plain(tensors):
        return NotImplemented
    for k, _ in binding.options:
        if type(values[k]) is torch.dtype:
            values[k] = our_dtype(values[k])
        elif type(values[k]) not in _OPTIONS:
            return NotImplemented
    is_recorded = False
    for k, x in zip(positions, tensors):
        is_recorded |= x.requires_grad
        values[k] = None
    pending = binding, values, positions
    if binding.updated:
        torch_updates.refuse_derivatives(op.__name__, tensors)
        updated = [x for k, x in zip(positions, tensors) if k in binding.updated]
        torch.autograd.graph.increment_version(updated)
    if is_recorded and torch.is_grad_enabled():
        results = _record(pending, *tensors)
    else:
        results = _compute(*pending, tensors)
    return op._results(results) if type(results) is tuple else results


def _filled(values: list[Any], positions: list[int], tensors: Sequence[Any]) -> list[Any]:
    values = values.copy()
    for k, x in zip(positions, tensors):
        values[k] = borrow_plain(x)
    return values


def _compute(
    binding: _Binding, values: list[Any], positions: list[int], tensors: Sequence[Any]
) -> Any:
    values, count = _filled(values, positions, tensors), binding.positional_count
    function = binding.op._call_direct
    for x in tensors:
        if not x.is_contiguous():
            function = partial(call_in_c_order, binding.op)
    if count == len(values):
        results = function(*values)
    else:
        results = function(*values[:count], **dict(zip(binding.names[count:], values[count:])))
    if isinstance(results, tuple):
        return tuple([lend_new(x).contiguous() for x in results])
    return None if results is None else lend_new(results).contiguous()


class OpsmithOp(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    @outside_compiler
    def forward(ctx: Any, pending: tuple[_Binding, list[Any], list[int]], *tensors: Any) -> Any:
        ctx.pending = pending
        ctx.save_for_backward(*tensors)
        results = _compute(*pending, tensors)
        if type(results) is tuple:
            ctx.set_materialize_grads(False)
        return results

    @staticmethod
    @outside_compiler
    def backward(ctx: Any, *cotangents: Any) -> Any:
        binding, values, positions = ctx.pending
        tensors, wanted = ctx.saved_tensors, ctx.needs_input_grad[1:]
        given = [*tensors, *[x for x in cotangents if x is not None]]
        if torch.is_grad_enabled() or not is_idle() or not are_plain(given, is_real=True):
            task = _task(binding, values, positions)
            return None, *torch_autograd.gradients(
                torch_library.run, task, tensors, cotangents, wanted
            )
        values = _filled(values, positions, tensors)
        inputs: list[Any] = [None] * binding.input_count
        needed = [False] * binding.input_count
        places: list[int] = []
        for k, place, _ in binding.inputs:
            inputs[place] = values[k]
            if k in positions:
                needed[place] = wanted[len(places)]
                places.append(place)
        weights = [None if x is None else borrow_plain(x) for x in cotangents]
        options = {name: values[k] for k, name in binding.options}
        found = gradient.backward(binding.op, weights, inputs, options, needed)
        return None, *[None if (x := found[k]) is None else lend_new(x) for k in places]


_record = torch_autograd.bare_apply(OpsmithOp)


def _task(binding: _Binding, values: list[Any], positions: list[int]) -> torch_tasks.Task:
    options = {n: x for k, (n, x) in enumerate(zip(binding.names, values)) if k not in positions}
    return torch_tasks.task_of(
        Call(binding.op, tuple(binding.names[k] for k in positions), options)
    )
