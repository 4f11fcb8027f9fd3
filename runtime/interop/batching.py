"""Makes one call of an op, or of its derivative, out of a call that is mapped over an axis.

The mapped axis becomes one more outer dimension, in front of all others. Every input is padded
with ones to the same number of outer dimensions, so that this axis pairs up with itself alone, and
so that `axis` means the same in each."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from opsmith.runtime.gradient.calculus import Form
from opsmith.runtime.interop.calls import Call
from opsmith.runtime.interop.planner import Operand, Plan, Shape


class Moves(NamedTuple):
    """How a library rearranges an array. Each takes the array and a tuple."""

    permute: Callable[..., Any]
    reshape: Callable[..., Any]
    broadcast: Callable[..., Any]


class _Arrangement(NamedTuple):
    """An example is permuted by `order`, and then reshaped to `shape`."""

    order: tuple[int, ...]
    shape: Shape


def example_shape(shape: Sequence[Any], axis: int | None) -> Shape:
    return tuple(length for k, length in enumerate(shape) if k != axis)


def run_mapped(
    example: Plan,
    form: Form,
    operands: Sequence[Any],
    axes: Sequence[int | None],
    moves: Moves,
    run: Callable[[Call, list[Any]], Sequence[Any]],
) -> list[Any]:
    """The outputs of one `run`, each with the mapped axis first.

    `example` plans the op itself on one example of the inputs. `axes` has the mapped axis of each
    operand, not negative, or None. The form stays as it is.
    """
    count = next(x.shape[axis] for x, axis in zip(operands, axes) if axis is not None)
    planned = dict(zip(form.inputs, example.inputs, strict=True))
    core = _common_core(example)
    arranged = {place: _arrangement(example, x, core) for place, x in planned.items()}
    # A tangent and a gradient have their input's shape, so an input is mapped if they are.
    _, mapped_inputs, mapped_directions = form.split(axes)
    mapped = set(mapped_inputs).union(*mapped_directions, form.outputs if form.is_reverse else ())
    for place in example.call.entry["updates"]:
        if place not in mapped:
            name = example.call.entry["inputs"][place]["name"]
            raise ValueError(f"{example.call.name}: '{name}' is changed, so vmap must map it")

    def moved(x: Any, axis: int | None, how: _Arrangement, is_mapped: bool) -> Any:
        order = how.order if axis is None else (axis, *(k + (k >= axis) for k in how.order))
        x = moves.reshape(moves.permute(x, order), (1 if axis is None else count, *how.shape))
        return moves.broadcast(x, (count, *how.shape)) if is_mapped and axis is None else x

    def moved_back(gradient: Any, place: int) -> Any:
        shape, order = planned[place].shape, arranged[place].order
        permuted = moves.reshape(gradient, (count, *(shape[k] for k in order)))
        return moves.permute(permuted, (0, *(1 + order.index(k) for k in range(len(shape)))))

    cotangents, inputs, directions = form.split(zip(operands, axes))
    given = [
        moved(x, axis, _unchanged(example_shape(x.shape, axis)), True)
        for x, axis in cotangents.values()
    ]
    given += [
        moved(x, axis, arranged[place], place in mapped)
        for group in (inputs, *directions)
        for place, (x, axis) in group.items()
    ]
    outputs = run(_along(example.call, core), given)
    return list(map(moved_back, outputs, form.outputs) if form.is_reverse else outputs)


def _unchanged(shape: Shape) -> _Arrangement:
    return _Arrangement(tuple(range(len(shape))), shape)


def _outer_count(example: Plan) -> int:
    return max(len(x.outer) for x in example.inputs)


def _common_core(example: Plan) -> tuple[int, ...] | None:
    """The dimensions that `axis` names in a row that has every outer one. None without `axis`."""
    entry, outer = example.call.entry, _outer_count(example)
    if "has_axis" not in entry["flags"]:
        return None
    axis = example.call.options.get("axis", entry["default_axis"])
    if axis is None:
        rows = [x for x in (*example.inputs, *example.results) if x.sizes]
        return tuple(range(outer, outer + max((len(x.core) for x in rows), default=0)))
    named = axis if isinstance(axis, tuple | list) else (axis,)
    return tuple(sorted(int(k) % (outer + len(named)) for k in named))


def _along(call: Call, core: tuple[int, ...] | None) -> Call:
    if core is None:
        return call
    return call.with_options(axis=core[0] + 1 if len(core) == 1 else tuple(k + 1 for k in core))


def _arrangement(example: Plan, x: Operand, core: tuple[int, ...] | None) -> _Arrangement:
    padding = (1,) * (_outer_count(example) - len(x.outer))
    if core is None or not x.sizes:
        return _Arrangement(tuple(range(len(x.shape))), (*padding, *x.shape))
    target = x._replace(core=core)
    outer = [*padding, *(x.shape[k] for k in x.outer)]
    own = [x.core, *[()] * len(core)][: len(core)] if len(x.core) != len(core) else zip(x.core)
    places = target.arrange([*[()] * len(padding), *zip(x.outer)], list(own))
    order = tuple(k for place in places for k in place)
    return _Arrangement(order, target.arrange(outer, _row_shape(example, x, len(core))))


def _row_shape(example: Plan, x: Operand, ndim: int) -> list[Any]:
    """A row of fewer dimensions than `axis` names is cut up as its partner of that size is."""
    partners = (y for y in (x, *example.inputs) if y.sizes == x.sizes and len(y.core) == ndim)
    model = next(partners, x)
    return [*[1] * (ndim - len(model.core)), *(model.shape[k] for k in model.core)]
