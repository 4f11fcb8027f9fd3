"""Carries out a task on the memory of real tensors."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import torch

from opsmith.runtime._core import Op, empty
from opsmith.runtime.interop import torch_updates
from opsmith.runtime.interop.calls import Call, as_tuple
from opsmith.runtime.interop.torch_memory import borrow, lend_new
from opsmith.runtime.interop.torch_tasks import Task, Tensors


def compute(task: Task, tensors: Tensors) -> list[torch.Tensor]:
    (operands, floats), call = task.split(tensors), task.call
    if floats:
        call = call.with_options(**dict(zip(task.float_names, floats[0].tolist())))
    outputs = _derivative(task, call, operands) if task.is_derivative else _results(call, operands)
    return [lend_new(x).contiguous() for x in outputs]


def _results(call: Call, tensors: Tensors) -> tuple[Any, ...]:
    torch_updates.mark(call, tensors)  # first, since a call that fails may have written some
    is_in_order = all(x.is_contiguous() for x in tensors)
    function = call.op._call_direct if is_in_order else partial(call_in_c_order, call.op)
    results = call.invoke(function, list(map(borrow, tensors)))
    return () if results is None else as_tuple(results)


def call_in_c_order(op: Op, /, *args: Any, **kwargs: Any) -> Any:
    """Left to itself, an op gives its results their inputs' order in memory."""
    out = tuple([empty(shape, dtype=dtype) for shape, dtype in op._plan(*args, **kwargs)[1]])
    return op._call_direct(*args, **kwargs, out=out or None)


def _derivative(task: Task, call: Call, tensors: Tensors) -> list[Any]:
    from opsmith.runtime import gradient

    form, entry, parameters = task.form, call.entry, dict(call.options)
    cotangents, arrays, directions = form.split(map(borrow, tensors))
    count = len(entry["inputs"])
    inputs = [
        arrays[k] if k in arrays else parameters.pop(x["name"], None)
        for k, x in enumerate(entry["inputs"])
    ]
    tangents = [_listed(direction, count) for direction in directions]
    if form.is_reverse:
        weights = _listed(cotangents, len(entry["results"]))
        needed = [k in form.outputs for k in range(count)]
        outputs = gradient.backward(call.op, weights, inputs, parameters, needed, tangents)
    else:
        outputs = gradient.forward(call.op, inputs, parameters, tangents)
    return [outputs[k] for k in form.outputs]


def _listed(group: Mapping[int, Any], count: int) -> list[Any]:
    return list(map(group.get, range(count)))
