"""Calls that only one `torch.vmap` watches. How to rearrange their tensors is worked out once.

Through torch's dispatcher, the same would take as long as an op on a million elements."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch._C import _functorch

from opsmith.runtime._core import Op
from opsmith.runtime.interop import torch_batching, torch_tasks
from opsmith.runtime.interop.batching import Moves
from opsmith.runtime.interop.calls import Call
from opsmith.runtime.interop.planner import Shape
from opsmith.runtime.interop.torch_memory import are_plain
from opsmith.runtime.interop.torch_transforms import has_modes
from opsmith.runtime.library import entry_of

_MOST_RECIPES = 64  # for each op
_KEYED_BY_VALUE = frozenset({bool, int, type(None)})


class _StandIn(NamedTuple):
    """Takes a tensor's place, and notes the moves that are made of it."""

    shape: Shape
    dtype: torch.dtype
    steps: tuple[tuple[Callable[..., Any], Shape], ...] = ()

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def _after(self, move: Callable[..., Any], how: Shape, shape: Shape) -> "_StandIn":
        return _StandIn(shape, self.dtype, (*self.steps, (move, how)))

    def permute(self, order: Shape) -> "_StandIn":
        shape = tuple(self.shape[k] for k in order)
        return self if list(order) == sorted(order) else self._after(torch.permute, order, shape)

    def reshape(self, shape: Shape) -> "_StandIn":
        return self if shape == self.shape else self._after(torch.reshape, shape, shape)

    def broadcast(self, shape: Shape) -> "_StandIn":
        return self._after(torch.broadcast_to, shape, shape)


_NOTED_MOVES = Moves(_StandIn.permute, _StandIn.reshape, _StandIn.broadcast)


class _Recipe(NamedTuple):
    moved: dict[int, _StandIn]  # by position among the arguments
    options: dict[str, Any]  # that take the place of the caller's
    axis: int  # at which the results are mapped


def apply(op: Op, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """NotImplemented, unless the arguments are simple, and what vmap wraps are plain tensors."""
    layer = _functorch.peek_interpreter_stack()
    if layer is None or layer.key() != _functorch.TransformType.Vmap or has_modes():
        return NotImplemented
    level, values = layer.level(), [*args, *kwargs.values()]
    key: list[Any] = [*kwargs]
    axes: dict[int, int | None] = {}
    for k, x in enumerate(values):
        if isinstance(x, torch.Tensor):
            values[k], axes[k] = _functorch._unwrap_batched(x, level)
            if not are_plain([values[k]]):
                return NotImplemented
            key.append((values[k].shape, x.dtype, axes[k]))
        elif type(x) is float or type(x) in _KEYED_BY_VALUE:
            key.append(float if type(x) is float else (type(x), x))
        else:
            return NotImplemented
    recipes: dict[Hashable, _Recipe | None] = vars(op).setdefault("_torch_recipes", {})
    if (recipe := recipes.get(tuple(key))) is None:
        if len(recipes) >= _MOST_RECIPES:
            recipes.clear()
        recipe = recipes[tuple(key)] = _recipe(op, values, list(kwargs), axes)
    return NotImplemented if recipe is None else _run(op, recipe, values, list(kwargs), level)


def _recipe(
    op: Op, values: Sequence[Any], keywords: Sequence[str], axes: Mapping[int, int | None]
) -> _Recipe | None:
    inputs = [x["name"] for x in entry_of(op)["inputs"]]
    names = [*inputs[: len(values) - len(keywords)], *keywords]
    if all(axis is None for axis in axes.values()) or any(names[k] not in inputs for k in axes):
        return None
    if "out" in keywords:
        return None
    places = sorted(axes, key=lambda k: inputs.index(names[k]))
    options = {name: x for k, (name, x) in enumerate(zip(names, values)) if k not in axes}
    task = torch_tasks.task_of(Call(op, tuple(names[k] for k in places), options))
    changed: dict[str, Any] = {}

    def note(whole: torch_tasks.Task, operands: Sequence[Any]) -> Sequence[Any]:
        if "has_axis" in task.call.entry["flags"]:
            changed["axis"] = whole.call.options["axis"]
        return operands

    stand_ins = [_StandIn(tuple(values[k].shape), values[k].dtype) for k in places]
    moved, axis = torch_batching.mapped(
        note, task, stand_ins, [axes[k] for k in places], _NOTED_MOVES
    )
    return _Recipe(dict(zip(places, moved)), changed, axis)


def _run(op: Op, recipe: _Recipe, values: list[Any], keywords: Sequence[str], level: int) -> Any:
    count = len(values) - len(keywords)
    layer = _functorch.pop_dynamic_layer_stack()
    try:
        for k, stand_in in recipe.moved.items():
            for move, how in stand_in.steps:
                values[k] = move(values[k], how)
        results = op(*values[:count], **dict(zip(keywords, values[count:])) | recipe.options)
    finally:
        _functorch.push_dynamic_layer_stack(layer)
    if isinstance(results, torch.Tensor):
        return _functorch._add_batch_dim(results, recipe.axis, level)
    return op._results([_functorch._add_batch_dim(x, recipe.axis, level) for x in results or ()])
