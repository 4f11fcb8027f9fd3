"""A task whose tensors are mapped over an axis, as one task on the whole of them."""

from collections.abc import Sequence

import torch
from torch._C._functorch import is_legacy_batchedtensor

from opsmith.runtime.interop import torch_shapes
from opsmith.runtime.interop.batching import Moves, example_shape, run_mapped
from opsmith.runtime.interop.calls import Call
from opsmith.runtime.interop.planner import Spec
from opsmith.runtime.interop.torch_memory import our_dtype
from opsmith.runtime.interop.torch_tasks import Run, Task, Tensors

_MOVES = Moves(torch.permute, torch.reshape, torch.broadcast_to)


def mapped(
    run: Run, task: Task, tensors: Tensors, all_axes: Sequence[int | None], moves: Moves = _MOVES
) -> tuple[Tensors, int]:
    """The outputs, and the axis at which they are mapped."""
    (operands, floats), (axes, of_floats) = task.split(tensors), task.split(all_axes)
    if any(axis is not None for axis in of_floats):
        cause = "vmap can't map a parameter, since it makes one call; declare it as an input"
        raise NotImplementedError(f"{task.call.name}: {cause}")
    is_aligned = len({(axis, x.ndim) for x, axis in zip(operands, axes)}) == 1
    if is_aligned and axes[0] is not None and task.call.is_elementwise:
        return run(task, tensors), axes[0]  # moving the axis would make the kernel transpose
    inputs = task.form.split(zip(operands, axes))[1].values()
    specs = [Spec(example_shape(x.shape, axis), our_dtype(x.dtype)) for x, axis in inputs]

    def run_whole(call: Call, whole: Tensors) -> Tensors:
        return run(task._replace(call=call), [*whole, *floats])

    example = torch_shapes.plan(task.call, specs)
    return run_mapped(example, task.form, operands, axes, moves, run_whole), 0


def mapped_by_autograd(run: Run, task: Task, tensors: Tensors) -> Tensors:
    """`is_grads_batched` and `vectorize=True` use an older vmap, with tensors of its own."""
    innermost = torch._C._vmapmode_increment_nesting() - 1
    torch._C._vmapmode_decrement_nesting()
    level = next(k for k in range(innermost, 0, -1) if any(_is_mapped(x, k) for x in tensors))
    axes = [0 if _is_mapped(x, level) else None for x in tensors]
    whole = [
        x if a is None else torch._remove_batch_dim(x, level, 1, 0) for x, a in zip(tensors, axes)
    ]
    outputs, axis = mapped(run, task, whole, axes)
    return [torch._add_batch_dim(x, axis, level) for x in outputs]


def _is_mapped(tensor: torch.Tensor, level: int) -> bool:
    """torch has no such test, but gives the length that it is asked for only to an unmapped one."""
    if not is_legacy_batchedtensor(tensor):
        return False
    one, two = (torch._remove_batch_dim(tensor, level, length, 0).shape for length in (1, 2))
    return bool(one == two)
