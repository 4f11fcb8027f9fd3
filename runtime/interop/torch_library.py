"""Each op as two operators of `torch.library`: one for itself, and one for all its derivatives."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch

from opsmith.runtime._core import Op
from opsmith.runtime.interop import (
    torch_autograd,
    torch_batching,
    torch_kernels,
    torch_names,
    torch_shapes,
    torch_tasks,
)
from opsmith.runtime.interop.torch_tasks import Task, Tensors
from opsmith.runtime.interop.torch_transforms import outside_compiler
from opsmith.runtime.library import entry_of

_DERIVATIVE = "_derivative"

_library = torch.library.Library("opsmith", "FRAGMENT")
_lock = threading.RLock()  # registering looks the operator up, which asks `register_by_name`
_owners: dict[str, Op] = {}
_names: dict[Op, str] = {}


def operator_name(op: Op) -> str:
    """The op's name under `torch.ops.opsmith`, where this registers it."""
    if op not in _names:
        name, digest = torch_names.name_of(op), torch_names.digest_of(op)
        with _lock:
            # Ops of one digest do the same. Without one, two may share a name by chance.
            while not digest and _owners.get(name, op) is not op:
                name += "_"
            _register(op, name)
        _names[op] = name
    return _names[op]


def operator_of(op: Op, suffix: str = "") -> Any:
    return getattr(torch.ops.opsmith, operator_name(op) + suffix).default


@outside_compiler
def register_by_name(name: str) -> None:
    name = name.removesuffix(_DERIVATIVE)
    op = _owners.get(name) or torch_names.op_named(name)
    if op:
        with _lock:
            _register(op, name)


def run(task: Task, tensors: Tensors) -> Tensors:
    """Through the dispatcher, where every tracer and transform sees it."""
    operator = operator_of(task.call.op, _DERIVATIVE * task.is_derivative)
    return _listed(operator(*torch_tasks.arguments_of(task, tensors)))


def _listed(outputs: Any) -> Tensors:
    return [outputs] if isinstance(outputs, torch.Tensor) else outputs or []


def _one_or_all(outputs: Tensors) -> Any:
    return outputs[0] if len(outputs) == 1 else tuple(outputs) or None


class _Kernels(NamedTuple):
    """What the dispatcher calls for one operator."""

    overload: Any
    read: Callable[[Sequence[Any]], tuple[Task, Tensors]]
    pack: Callable[[Tensors], Any]

    @outside_compiler
    def cpu(self, *arguments: Any) -> Any:
        return self.pack(torch_kernels.compute(*self.read(arguments)))

    def fake(self, *arguments: Any) -> Any:
        return self.pack(torch_shapes.empty_outputs(*self.read(arguments)))

    @outside_compiler
    def autograd(self, keyset: Any, *arguments: Any) -> Any:
        def redispatch() -> Tensors:
            below = keyset & torch._C._after_autograd_keyset
            return _listed(self.overload.redispatch(below, *arguments))

        return self.pack(torch_autograd.record(run, *self.read(arguments), redispatch))

    @outside_compiler
    def vmap(self, info: Any, in_dims: Sequence[Any], *arguments: Any) -> Any:
        task, tensors = self.read(arguments)
        outputs, axis = torch_batching.mapped(run, task, tensors, _of_tensors(arguments, in_dims))
        return self.pack(outputs), axis if outputs else None

    @outside_compiler
    def older_vmap(self, *arguments: Any) -> Any:
        return self.pack(torch_batching.mapped_by_autograd(run, *self.read(arguments)))


def _of_tensors(arguments: Sequence[Any], axes: Sequence[Any]) -> list[int | None]:
    found: list[int | None] = []
    for x, axis in zip(arguments, axes):
        if isinstance(x, list):
            found += _of_tensors(x, axis)
        elif isinstance(x, torch.Tensor):
            found.append(axis)
    return found


def _register(op: Op, name: str) -> None:
    if name in _owners:
        return
    _owners[name] = op
    try:
        _define(name, torch_tasks.schema(op), partial(torch_tasks.read, op), _one_or_all)
    except Exception:  # as for more arguments than torch allows
        del _owners[name]
        raise
    if not entry_of(op)["updates"]:
        read = partial(torch_tasks.read_derivative, op)
        _define(name + _DERIVATIVE, torch_tasks.derivative_schema(op), read, list)


def _define(name: str, schema: str, read: Any, pack: Callable[[Tensors], Any]) -> None:
    _library.define(name + schema, tags=(torch.Tag.pt2_compliant_tag,))
    kernels = _Kernels(getattr(torch.ops.opsmith, name).default, read, pack)
    _library.impl(name, kernels.cpu, "CPU")
    _library.impl(name, kernels.autograd, "Autograd", with_keyset=True)
    _library.impl(name, kernels.older_vmap, "Batched")
    torch.library.register_fake(kernels.overload, kernels.fake, lib=_library)
    torch.library.register_vmap(kernels.overload, kernels.vmap, lib=_library)
