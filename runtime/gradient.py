"""`op.vjp`: runs an op's gradient kernel, and sums what it gives to the shapes of the inputs."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from opsmith.runtime import _core
from opsmith.runtime._core import DType, Op, Tensor
from opsmith.runtime.library import standard

Number = bool | int | float | complex
Operand = Tensor | Number | None
Shape = tuple[int, ...]

_FLOAT32, _FLOAT64 = _core.dtypes["float32"], _core.dtypes["float64"]
# The elements of a gradient that are made at a time, to be summed while they are in the cache.
_CHUNK_SIZE = 2**17


def _is_float(dtype: DType) -> bool:
    return dtype.kind == "floating"


def _computed(dtype: DType) -> DType:
    return _FLOAT32 if _is_float(dtype) and dtype.itemsize < 4 else dtype


@dataclass(frozen=True)
class _Facts:
    """What is the same for every call of an op."""

    entry: "_core._Entry"
    names: tuple[str, ...]  # of the inputs
    ranks: tuple[int, ...]  # of the inputs, and then the results
    # As the gradient kernel has them: the places of the operands that are floats for some T.
    float_inputs: tuple[int, ...]
    float_results: tuple[int, ...]


@cache
def _facts(op: Op) -> _Facts:
    entry = op._entry()
    count, operands = len(entry["inputs"]), entry["inputs"] + entry["results"]
    floats = [
        place
        for place in range(len(operands))
        if any(_is_float(dtypes[place]) for _, dtypes in entry["kernels"])
    ]
    return _Facts(
        entry,
        tuple(declared["name"] for declared in entry["inputs"]),
        tuple(len(declared["dims"]) for declared in operands),
        tuple(place for place in floats if place < count),
        tuple(place - count for place in floats if place >= count),
    )


class _Axes:
    """Where a call's rows lie. The gradient kernel takes them last, as one dimension each."""

    def __init__(self, facts: _Facts, parameters: Mapping[str, Any]) -> None:
        self._has_axis = "has_axis" in facts.entry["flags"]
        self._keeps = bool(parameters.get("keepdims"))
        axis = parameters.get("axis", facts.entry["default_axis"])
        self._axes = axis if axis is None or isinstance(axis, tuple | list) else (axis,)

    def _core(self, ndim: int) -> list[int]:
        if self._axes is None or (ndim == 1 and self._axes):
            return list(range(ndim))
        return sorted(int(axis) % ndim for axis in self._axes)

    def _order(self, ndim: int) -> tuple[list[int], list[int]]:
        core = self._core(ndim)
        return [axis for axis in range(ndim) if axis not in core], core

    def rows_last(self, x: Tensor, rank: int) -> Tensor:
        if not rank or not self._has_axis:
            return x
        outer, core = self._order(x.ndim)
        shape = [*(x.shape[axis] for axis in outer), math.prod(x.shape[axis] for axis in core)]
        return _core.reshape(_core.permute_dims(x, outer + core), shape)

    def rows_back(self, x: Tensor, rank: int, shape: Shape) -> Tensor:
        if not rank or not self._has_axis:
            return x
        outer, core = self._order(len(shape))
        order = outer + core
        moved = _core.reshape(x, [shape[axis] for axis in order])
        return _core.permute_dims(moved, [order.index(axis) for axis in range(len(shape))])

    def cotangent(self, x: Tensor, rank: int, reduced_ndim: int) -> Tensor:
        """Without the dimensions that `keepdims` left, or with its rows last."""
        if not self._keeps:
            return self.rows_last(x, rank)
        if self._axes is None:
            return _core.reshape(x, x.shape[: x.ndim - reduced_ndim])
        return _core.reshape(x, [x.shape[axis] for axis in self._order(x.ndim)[0]])


def _outer_shape(x: Tensor, rank: int, ndim: int) -> Shape:
    """The dimensions of `x` that broadcast, with leading ones up to `ndim`."""
    return (1,) * (ndim + rank - x.ndim) + x.shape[: x.ndim - rank]


def _chunks(shape: Shape, row_size: int) -> Iterator[tuple[slice, ...]]:
    """Splits a shape into blocks of whole rows, each about `_CHUNK_SIZE` elements."""
    room, steps = max(_CHUNK_SIZE // max(row_size, 1), 1), []
    for length in reversed(shape):
        steps.append(max(min(length, room), 1))
        room //= steps[-1]
    pairs = zip(shape, reversed(steps), strict=True)
    return product(*([slice(k, k + step) for k in range(0, n, step)] for n, step in pairs))


def _part(x: Tensor, rank: int, chunk: tuple[slice, ...]) -> Tensor:
    own = chunk[len(chunk) + rank - x.ndim :]
    return x[tuple(slice(None) if n == 1 else s for n, s in zip(x.shape, own, strict=False))]


def _add_summed(total: Tensor, part: Tensor) -> None:
    extra = part.ndim - total.ndim
    padded = (1,) * extra + total.shape
    axes = tuple(axis for axis, length in enumerate(padded) if length != part.shape[axis])
    summed = standard.sum(part, axis=axes) if axes else part
    standard.add(total, _core.reshape(summed, total.shape), out=total)


@dataclass(frozen=True)
class _Run:
    """A call of a gradient kernel, whose operands have their rows last."""

    kernel: Op
    operands: Mapping[str, Operand]
    parameters: Mapping[str, Any]

    def gradients(self, shapes: Sequence[Shape | None]) -> list[Tensor | None]:
        """The kernel's results, each summed to its shape; None where that is None."""
        _, layouts = self.kernel._plan(**self.operands, **self.parameters)
        full = [shape for shape, _ in layouts]
        pairs = list(zip(shapes, full, strict=True))
        if all(shape is not None and math.prod(shape) == math.prod(own) for shape, own in pairs):
            found = self.kernel(**self.operands, **self.parameters)
            found = found if isinstance(found, tuple) else (found,)
            return [_core.reshape(x, shape or ()) for x, shape in zip(found, shapes, strict=True)]
        totals = [
            None
            if shape is None
            else _core.empty(shape, dtype=dtype)
            if shape == own
            else _core.zeros(shape, dtype=_FLOAT64)
            for shape, (own, dtype) in zip(shapes, layouts, strict=True)
        ]
        self._in_chunks(totals, full)
        return totals

    def _in_chunks(self, totals: Sequence[Tensor | None], full: Sequence[Shape]) -> None:
        facts = _facts(self.kernel)
        ranks = facts.ranks[len(facts.names) :]
        ndim = len(full[0]) - ranks[0]
        row_size = max(math.prod(shape[ndim:]) for shape in full)
        arrays = [
            (name, x, rank)
            for name, rank in zip(facts.names, facts.ranks, strict=False)
            if isinstance(x := self.operands.get(name), Tensor)
        ]
        is_whole = [t is not None and t.shape == s for t, s in zip(totals, full, strict=True)]
        for chunk in _chunks(full[0][:ndim], row_size):
            parts = {**self.operands, **{name: _part(x, r, chunk) for name, x, r in arrays}}
            targets = [
                None if total is None else _part(total, min(rank, total.ndim), chunk)
                for total, rank in zip(totals, ranks, strict=True)
            ]
            out = tuple(t if whole else None for t, whole in zip(targets, is_whole, strict=True))
            found = self.kernel(**parts, **self.parameters, out=out)
            found = found if isinstance(found, tuple) else (found,)
            for target, part, whole in zip(targets, found, is_whole, strict=True):
                if target is not None and not whole:
                    _add_summed(target, part)


def _checked_cotangent(op: Op, name: str, given: Operand, shape: Shape, dtype: DType) -> Tensor:
    """The cotangent of one result, in that result's shape, and in a type that leaves T as it is."""
    if given is None or not _is_float(dtype):
        return _core.broadcast_to(_core.zeros((), dtype=dtype), shape)
    x = _core.asarray(given)
    if x.dtype.kind == "complex":
        raise TypeError(f"{op.__name__}.vjp: the cotangent of '{name}' is {x.dtype.name}, not real")
    if x.ndim and x.shape != shape:
        raise ValueError(
            f"{op.__name__}.vjp: the cotangent has shape {x.shape}, but '{name}' has shape {shape}"
        )
    if x.dtype is not dtype:
        x = _core.astype(x, _computed(dtype), copy=False)
    return x if x.ndim else _core.broadcast_to(x, shape)


def backward(
    op: Op,
    cotangents: Sequence[Operand],
    inputs: Sequence[Operand],
    parameters: Mapping[str, Any],
    needed: Sequence[bool],
) -> tuple[Tensor | None, ...]:
    """The gradient of each of the op's first inputs, or None if it is not `needed` or no float.

    There is a cotangent for each result, and None stands for zeros.
    """
    facts = _facts(op)
    inputs = [
        x if isinstance(x, Tensor) or not r else None
        for x, r in zip(inputs, facts.ranks, strict=False)
    ]
    count = next((place for place, x in enumerate(inputs) if x is None), len(inputs))
    later = {facts.names[k]: x for k, x in enumerate(inputs) if k > count and x is not None}
    index, layouts = op._plan(*inputs[:count], **later, **parameters)
    t, dtypes = facts.entry["kernels"][index]
    given = [
        _checked_cotangent(op, declared["name"], x, *layout)
        for declared, x, layout in zip(facts.entry["results"], cotangents, layouts, strict=True)
    ]
    if any(needed) and any(dtype.kind == "complex" for dtype in dtypes):
        raise NotImplementedError(f"{op.__name__} has no gradient for complex numbers")
    wanted = {
        place: (x.shape, x.dtype) if isinstance(x, Tensor) else ((), dtypes[place])
        for place, x in enumerate(inputs)
        if needed[place] and _holds_floats(x)
    }
    kernel = None
    if wanted and t and any(_is_float(dtype) for _, dtype in layouts):
        kernel = vars(op)["_library"].gradient(op.__name__, _computed(t).name)
    found: dict[int, Tensor] = {}
    if kernel and any(_is_float(dtypes[place]) for place in wanted):
        shapes = {place: shape for place, (shape, _) in wanted.items()}
        found = _differentiate(facts, kernel, given, inputs, parameters, shapes)
    return tuple(
        None
        if place not in wanted
        else _core.astype(found[place], wanted[place][1], copy=False)
        if place in found
        else _core.zeros(wanted[place][0], dtype=wanted[place][1])
        for place in range(len(inputs))
    )


def _holds_floats(x: Operand) -> bool:
    return _is_float(x.dtype) if isinstance(x, Tensor) else isinstance(x, float)


def _differentiate(
    facts: _Facts,
    kernel: Op,
    cotangents: Sequence[Tensor],
    inputs: Sequence[Operand],
    parameters: Mapping[str, Any],
    shapes: Mapping[int, Shape],
) -> dict[int, Tensor]:
    axes, count = _Axes(facts, parameters), len(facts.names)
    arrays = {k: x for k, x in enumerate(inputs) if isinstance(x, Tensor)}
    row_ndim = max((x.ndim for k, x in arrays.items() if facts.ranks[k]), default=0)
    moved = {k: axes.rows_last(x, facts.ranks[k]) for k, x in arrays.items()}
    operands = [
        *(
            axes.cotangent(cotangents[k], facts.ranks[count + k], row_ndim)
            for k in facts.float_results
        ),
        *(moved.get(place, x) for place, x in enumerate(inputs)),
    ]
    own = {k: v for k, v in parameters.items() if k not in _options(facts)}
    run = _Run(
        kernel,
        {k: x for k, x in zip(_facts(kernel).names, operands, strict=False) if x is not None},
        own,
    )
    summed = run.gradients(
        [
            moved[k].shape if k in moved and k in shapes else shapes.get(k)
            for k in facts.float_inputs
        ]
    )
    return {
        k: axes.rows_back(x, facts.ranks[k], shapes[k]) if k in moved else x
        for k, x in zip(facts.float_inputs, summed, strict=True)
        if x is not None
    }


def _options(facts: _Facts) -> set[str]:
    """The keywords that an op gains, which its gradient kernel doesn't take."""
    return {name for name in ("axis", "keepdims", "dtype") if f"has_{name}" in facts.entry["flags"]}


def _is_torch(x: object) -> bool:
    return "torch" in sys.modules and isinstance(x, sys.modules["torch"].Tensor)


def _as_operand(x: Any, dtype: DType | None = None) -> Operand:
    if x is None or (isinstance(x, Number) and not isinstance(x, np.generic)):
        return x
    if _is_torch(x):
        return _core.from_dlpack(x.detach())
    return _core.asarray(x, dtype=dtype if isinstance(x, list | tuple) else None)


def _split_cotangent(op: Op, cotangent: Any) -> Sequence[Any]:
    names = [declared["name"] for declared in _facts(op).entry["results"]]
    if len(names) == 1:
        return [cotangent]
    if not isinstance(cotangent, tuple | list):
        raise TypeError(f"{op.__name__}.vjp: the cotangent must be a tuple: ({', '.join(names)})")
    if len(cotangent) != len(names):
        raise ValueError(
            f"{op.__name__}.vjp: the cotangent has {len(cotangent)} entries, "
            f"but the results are ({', '.join(names)})"
        )
    return cotangent


def vjp(
    op: Op, cotangent: Any, inputs: Sequence[Any], keywords: Mapping[str, Any]
) -> tuple[Any, ...]:
    facts = _facts(op)
    if "out" in keywords:
        raise TypeError(f"{op.__name__}.vjp takes no 'out'")
    by_name = {name: x for name, x in keywords.items() if name in facts.names}
    parameters = {name: x for name, x in keywords.items() if name not in by_name}

    def is_plain(x: Any) -> bool:
        return isinstance(x, list | tuple)

    index, layouts = op._plan(
        *(x if is_plain(x) else _as_operand(x) for x in inputs),
        **{name: x if is_plain(x) else _as_operand(x) for name, x in by_name.items()},
        **parameters,
    )
    dtypes = facts.entry["kernels"][index][1]
    given = {**dict(enumerate(inputs)), **{facts.names.index(k): x for k, x in by_name.items()}}
    operands = [
        _as_operand(given[place]) if place in given else declared["default"]
        for place, declared in enumerate(facts.entry["inputs"])
    ]
    for place, x in given.items():
        if is_plain(x) and not _core.can_cast(_core.asarray(x).dtype, dtypes[place]):
            operands[place] = _as_operand(x, dtypes[place])
    cotangents = list(map(_as_operand, _split_cotangent(op, cotangent)))
    if cotangent is None and _is_float(layouts[0][1]):
        raise TypeError(
            f"{op.__name__}.vjp: the result is a float, so its cotangent cannot be None"
        )
    needed = [place in given and _holds_floats(x) for place, x in enumerate(operands)]
    found = backward(op, cotangents, operands, parameters, needed)
    return tuple(_like(found[place], given[place], given.values()) for place in sorted(given))


def _like(gradient: Tensor | None, own: Any, inputs: Any) -> Any:
    """The gradient as its input's kind of array; for a number or a list, as the op's result is."""
    if gradient is None:
        return None
    models = inputs if isinstance(own, list | tuple) or type(own) is float else [own]
    if any(map(_is_torch, models)):
        return sys.modules["torch"].from_dlpack(gradient)
    if any(isinstance(x, Tensor) for x in models) or not any(
        hasattr(x, "__array__") for x in models
    ):
        return gradient
    return np.asarray(gradient)
