"""Variables of a Python function that are a single value on some paths, and an array on others.

    total = 0.0                 After the loop, `total` is a row. If the loop didn't run, that row
    for row in m:               is filled with 0.0, and `Value.filled` holds.
        total = total + row

Such a row broadcasts as the single value would. Any other use, as in a sum, checks that it is real.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...ir.algebra import FALSE, TRUE, both, negation
from ...ir.nodes import Expr
from ...ir.statements import Check
from .builder import Builder
from .items import Item, Selection
from .shapes import is_unit
from .values import Value


def is_single(value: Value) -> Expr:
    """Whether Python has one number here."""
    if value.shape:
        return value.filled or FALSE
    return TRUE if value.absent is None else negation(value.absent)


def as_real_array(builder: Builder, item: Item, name: Callable[[], str]) -> Item:
    if isinstance(item, tuple):
        parts = [as_real_array(builder, part, name) for part in item]
        return item if all(a is b for a, b in zip(parts, item)) else type(item)(parts)
    if not isinstance(item, Value) or item.filled is None:
        return item
    message = (
        f"{name()} is a single value in this call, and {item.rank_name} on another path; "
        "give it one shape on all, as with np.full"
    )
    builder.check(Check(negation(item.filled), "value", message))
    return replace(item, filled=None)


def _covers(array: Value, other: Value) -> bool:
    """Whether broadcasting with the other leaves the array's shape as it is."""
    ends = zip(reversed(array.shape), reversed(other.shape))
    return len(array.shape) >= len(other.shape) and all(
        is_unit(theirs) or not is_unit(own) for own, theirs in ends
    )


def elementwise(
    builder: Builder,
    operands: Sequence[Item],
    compute: Callable[[Sequence[Item]], Item],
    name: Callable[[], str],
) -> Item:
    """The result is filled where all the arrays that go into it are."""
    operands = [as_real_array(builder, x, name) if isinstance(x, tuple) else x for x in operands]
    arrays = [x for x in operands if isinstance(x, Value) and x.shape]
    filled = [x for x in arrays if x.filled is not None]
    if not filled:
        return compute(operands)
    real = [x for x in arrays if x.filled is None]
    has_others = any(isinstance(x, tuple | Selection) for x in operands)
    stays = not real and not has_others and all(_covers(a, b) for a in filled for b in filled)

    def plain(x: Item) -> Item:
        if isinstance(x, Value) and x in filled and (stays or any(_covers(a, x) for a in real)):
            return replace(x, filled=None)
        return as_real_array(builder, x, name)

    def marked(result: Item) -> Item:
        if isinstance(result, tuple):
            return tuple(map(marked, result))
        if isinstance(result, Value) and result.shape:
            return replace(result, filled=both(*map(is_single, filled)))
        return result

    result = compute(list(map(plain, operands)))
    return marked(result) if stays else result
