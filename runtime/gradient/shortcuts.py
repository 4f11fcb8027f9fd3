"""Tells the extension which op serves a first derivative, so that later calls need no plan."""

from collections.abc import Iterable
from enum import IntEnum

from opsmith.runtime.gradient.binding import BoundCall
from opsmith.runtime.gradient.facts import is_float
from opsmith.runtime.gradient.provider import DerivativeOp
from opsmith.runtime.gradient.sharing import may_be_shared

_MOST_LENGTHS = 64  # that the extension reads from one sequence


class Method(IntEnum):
    """Numbered as in runtime/extension/known.h."""

    VJP = 0
    VALUE_AND_GRAD = 1
    JVP = 2


def _mask(places: Iterable[int]) -> int:
    return sum(1 << k for k in places)


def remember(call: BoundCall, found: DerivativeOp, places: Iterable[int]) -> None:
    """`places` are the inputs whose gradients are wanted, or which have tangents."""
    wrt, directions, shared, with_values = found.derivative
    if len(directions) != (1 if wrt is None else 0):
        return
    float_count = sum(is_float(layout.dtype) for layout in call.results)
    if with_values and (float_count != 1 or "dtype" in call.options):
        return
    method = Method.JVP if wrt is None else Method.VALUE_AND_GRAD if with_values else Method.VJP
    key = method, call.kernel, _mask(places)
    masks = _mask(directions[0] if wrt is None else wrt), _mask(call.facts.float_results)
    if not shared:
        call.op._remember(key, (), found.op, False, *masks)
    if wrt is not None and (shapes := _deciding_shapes(call, bool(shared))):
        call.op._remember(key, shapes, found.op, bool(shared), *masks)


def _deciding_shapes(call: BoundCall, takes_rows: bool) -> list[int]:
    """The inputs' shapes, if there was a choice of sharing, and it followed from them alone."""
    batch = call.result_frames[0].batch
    if "axis" in call.options or call.facts.has_computed_sizes:
        return []
    if not any(may_be_shared(x, batch) for x in call.frames.values()):
        return []
    if takes_rows and sum(length > 1 for length in batch) > 1:
        return []  # only a plan merges dimensions
    shapes = (
        call.frames[k].shape if k in call.frames else () for k in range(len(call.facts.inputs))
    )
    lengths = [length for shape in shapes for length in (len(shape), *shape)]
    return lengths if len(lengths) <= _MOST_LENGTHS else []
