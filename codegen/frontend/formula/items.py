"""All that an expression can stand for. Only a `Value` exists when the kernel runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ...dtypes import BOOL, COMPLEX128, DTYPES, FLOAT64, INT64, DType
from ...ir import algebra
from ...ir.algebra import both, negation
from ...ir.nodes import Expr
from ...ir.statements import Check
from ...model import Declared, Function
from . import indexing
from .builder import Builder
from .shaping import stacked
from .values import NONE, Mistake, Value, as_index

_PYTHON_TYPES = {"int": INT64, "float": FLOAT64, "complex": COMPLEX128}


@dataclass(frozen=True, eq=False)
class Selection:
    """`x[mask]`. A reduction or a store can take it as it is; anything else gathers it."""

    source: Value
    mask: Value


@dataclass(frozen=True)
class Callee:
    """Something to call. With neither an op nor a function, it is one of `forms.py`."""

    name: str
    op: Declared | None = None
    function: Function | None = None  # of the prelude, for the calls that the op can't take
    pairs: str = ""  # for `min` and `max` of several arguments: "ieee" or "python"
    is_outer: bool = False  # as in `add.outer`


@dataclass(frozen=True)
class Limits:
    """What `finfo` and `iinfo` give."""

    dtype: DType


class Listed(tuple["Item", ...]):
    """A list. Unlike a tuple, it is one result when it is returned."""


Item = Value | Selection | tuple["Item", ...] | DType | str | Callee | Limits


def describe(item: Item) -> str:
    if isinstance(item, Value):
        return "None" if item is NONE else item.rank_name
    if isinstance(item, Callee):
        return f"the function '{item.name}'"
    names = {Selection: "a row", Listed: "a list", tuple: "a tuple", str: "a string"}
    return names.get(type(item), "a dtype")


def as_value(builder: Builder, item: Item, name: str = "") -> Value:
    """`name` is that of the variable that holds it."""
    if isinstance(item, Selection):
        return indexing.locate(builder, item.source, [item.mask])
    if isinstance(item, tuple):
        return stacked(builder, [as_value(builder, part) for part in item])
    if isinstance(item, Callee):
        raise Mistake(f"'{item.name}' is a function, not a value", f"call it: {item.name}(...)")
    if not isinstance(item, Value):
        raise Mistake(f"expected a number or an array, not {describe(item)}")
    if item.absent is None:
        return item
    builder.check(
        Check(negation(item.absent), "type", f"'{name}' is None" if name else "a value is None")
    )
    return replace(item, absent=None)


def as_dtype(item: Item) -> DType:
    name = item.name if isinstance(item, Callee | DType) else item if isinstance(item, str) else ""
    if name not in DTYPES and name not in _PYTHON_TYPES:
        raise Mistake(f"expected a dtype, not {repr(name) if name else describe(item)}")
    return DTYPES.get(name) or _PYTHON_TYPES[name]


def as_number(item: Item, what: str) -> int:
    """An integer that is known when the op is compiled."""
    is_single = isinstance(item, Value) and item is not NONE and not item.shape
    if isinstance(item, Value) and is_single and isinstance(item.expr.detail, int):
        return int(item.expr.detail)
    raise Mistake(f"{what} must be written as a whole number")


def as_axis(item: Item, rank: int) -> int:
    axis = as_number(item, "an axis")
    if not -rank <= axis < rank:
        raise Mistake(f"there is no axis {axis} in an array of {rank} dimensions")
    return axis % rank


def as_axes(item: Item, rank: int) -> list[int]:
    """One axis, several, or None for all."""
    if item is NONE:
        return list(range(rank))
    found = [as_axis(each, rank) for each in (item if isinstance(item, tuple) else [item])]
    if len(set(found)) < len(found):
        raise Mistake("an axis is repeated")
    return found


def as_lengths(builder: Builder, item: Item) -> list[Expr]:
    parts = item if isinstance(item, tuple) else [item]
    return [as_index(as_value(builder, part), "a length") for part in parts]


def unpacked(builder: Builder, item: Item, count: int) -> Sequence[Item]:
    """The parts of a tuple, or of an array that must have this length."""
    if isinstance(item, tuple) or (isinstance(item, Value) and not item.shape):
        return item if isinstance(item, tuple) else [item]
    row = builder.freeze(as_value(builder, item))
    same = builder.require_equal(
        row.shape[0], algebra.integer(count), "cannot unpack a row's length"
    )
    row = replace(row, shape=(algebra.integer(count), *row.shape[1:]), valid=both(row.valid, same))
    return [indexing.index(builder, row, [algebra.integer(k)]) for k in range(count)]


def frozen(builder: Builder, item: Item) -> Item:
    """As it is now, whatever is stored later."""
    if isinstance(item, tuple):
        return type(item)(frozen(builder, part) for part in item)
    if isinstance(item, Selection):
        item = as_value(builder, item)
    return builder.freeze(item) if isinstance(item, Value) else item


def selection(builder: Builder, whole: Value, key: indexing.Key) -> Selection | None:
    """If the key is one mask of the array's own rank."""
    match key:
        case [Value() as mask] if mask.dtype is BOOL and len(mask.shape) == len(whole.shape):
            valid = both(
                whole.valid, mask.valid, indexing.require_mask_fits(builder, mask, whole.shape)
            )
            return Selection(replace(whole, shape=mask.shape, valid=valid), mask)
    return None


def is_same_mask(first: Value, second: Value) -> bool:
    return first.expr is second.expr and first.shape == second.shape


def on_selected(
    builder: Builder, items: Sequence[Item], compute: Callable[[list[Item]], list[Value]]
) -> list[Item]:
    """An elementwise function. Selections by one mask, and single values, give a selection."""
    masks = [item.mask for item in items if isinstance(item, Selection)]
    has_arrays = any(isinstance(item, tuple) or getattr(item, "shape", ()) for item in items)
    outer = builder.mask
    are_alike = masks and all(is_same_mask(mask, masks[0]) for mask in masks)
    if are_alike and not has_arrays and not (outer and outer.shape):
        with builder.masked(
            masks[0].holding(both(outer.expr if outer else algebra.TRUE, masks[0].expr))
        ):
            results = compute([getattr(item, "source", item) for item in items])
        return [Selection(result, masks[0]) for result in results]
    arrays = (as_value(builder, i) if isinstance(i, Selection | tuple) else i for i in items)
    return list(compute(list(arrays)))
