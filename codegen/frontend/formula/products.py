"""`@` and einsum."""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import combinations

from ...ir import algebra
from ...ir.algebra import both
from ...ir.cost import is_expensive, is_slow
from ...ir.nodes import Expr
from . import operators
from .builder import Builder
from .contraction import contracted
from .reducing import reduced
from .shapes import axes, is_unit, rearranged
from .shaping import moved, with_new_axis
from .values import Mistake, Value, convert, promoted


def _contracted(builder: Builder, factors: Sequence[Value], count: int) -> Value:
    """The sum, over their last `count` axes, of the factors' product."""
    terms = builder.elementwise(
        factors, lambda each: [reduce(partial(operators.binary, "*"), each)]
    )[0]
    rank = len(terms.shape)
    totals = contracted(builder, terms, count, terms.type)
    return totals or convert(reduced(builder, "sum", terms, range(rank - count, rank)), terms.type)


def _is_computed(part: Expr) -> bool:
    return is_slow(part) or (part.op != "load" and part.dtype.is_inexact)


def matrix_product(builder: Builder, left: Value, right: Value) -> Value:
    if not left.shape or not right.shape:
        raise Mistake("'@' multiplies rows and matrices, not single values", "use '*'")
    has_rows, has_columns = len(left.shape) > 1, len(right.shape) > 1
    left = builder.materialise(left, _is_computed) if has_columns else left
    # Plain arithmetic on the right is done as it is packed, so the matrix is never copied whole.
    right = builder.materialise(right, is_expensive) if has_rows else right
    if has_columns:
        right = moved(right, len(right.shape) - 2, len(right.shape))
    same = builder.require_equal(left.shape[-1], right.shape[-1], "'@' needs equal inner lengths")
    right = Value(
        right.expr, right.type, (*right.shape[:-1], left.shape[-1]), both(right.valid, same)
    )
    if has_rows and has_columns:
        left = with_new_axis(left, len(left.shape) - 1)
        right = with_new_axis(right, len(right.shape) - 2)
    return _contracted(builder, [left, right], 1)


def _subscripts(text: str, operands: Sequence[Value]) -> tuple[list[str], str]:
    """The letters of each operand and of the result, with digits in place of '...'."""
    inputs, arrow, output = text.replace(" ", "").partition("->")
    written = inputs.split(",")
    if len(written) != len(operands):
        raise Mistake(
            f"einsum has subscripts for {len(written)} arrays, but is given {len(operands)}"
        )
    digits, terms = "76543210", []
    for term, operand in zip(written, operands, strict=True):
        letters = term.replace("...", "", 1)
        terms.append(term.replace("...", digits[len(digits) - len(operand.shape) + len(letters) :]))
        if len(terms[-1]) != len(operand.shape) or not all(map(str.isalpha, letters)):
            raise Mistake(f"einsum has the subscripts '{term}' for {operand.rank_name}")
    used = "".join(terms)
    if not arrow:
        output = "..." + "".join(sorted(c for c in used if c.isalpha() and used.count(c) == 1))
    output = output.replace("...", "".join(digit for digit in digits if digit in used))
    if len(set(output)) < len(output) or not set(output) <= set(used):
        raise Mistake("each subscript of einsum's result must be there once, and be an array's")
    return terms, output


def _cheapest_pair(terms: Sequence[str], output: str) -> tuple[tuple[int, int], str]:
    """Of the pairs of operands that sum a letter, that which leaves the fewest; and those."""

    def kept(pair: tuple[int, int]) -> str:
        needed = output + "".join(term for k, term in enumerate(terms) if k not in pair)
        return "".join(dict.fromkeys(c for k in pair for c in terms[k] if c in needed))

    def cost(pair: tuple[int, int]) -> tuple[bool, int]:
        letters = {*terms[pair[0]], *terms[pair[1]]}
        return len(kept(pair)) == len(letters), len(kept(pair))

    pair = min(combinations(range(len(terms)), 2), key=cost)
    return pair, kept(pair)


def einsum(builder: Builder, text: str, operands: Sequence[Value]) -> Value:
    """Floats are multiplied two at a time, or 'ij,jk,kl' would take n**4 steps."""
    terms, output = _subscripts(text, operands)
    type = promoted(operands)
    while len(terms) > 2 and type.dtype.is_inexact:
        pair, kept = _cheapest_pair(terms, output)
        factors = [convert(operands[k], type) for k in pair]
        product = _summed(builder, [terms[k] for k in pair], kept, factors)
        others = [k for k in range(len(terms)) if k not in pair]
        terms, operands = (
            [kept, *(terms[k] for k in others)],
            [product, *(operands[k] for k in others)],
        )
    return _summed(builder, terms, output, operands)


def _summed(
    builder: Builder, terms: Sequence[str], output: str, operands: Sequence[Value]
) -> Value:
    letters = list(dict.fromkeys(output + "".join(terms)))
    symbols, factors = dict(zip(letters, axes(len(letters)), strict=True)), []
    # A size of the op says more than the length of a slice, which must equal it anyway.
    pairs = (pair for term, x in zip(terms, operands, strict=True) for pair in zip(term, x.shape))
    sizes = {letter: length for letter, length in pairs if not length.args and not is_unit(length)}
    for term, operand in zip(terms, operands, strict=True):
        lengths, valid = dict[str, Expr](), operand.valid
        for letter, length in zip(term, operand.shape, strict=True):
            plain = sizes.get(letter, length) if length.args and not is_unit(length) else length
            first = lengths.setdefault(letter, plain)
            valid = both(valid, builder.require_equal(first, length, f"'{letter}' has two lengths"))
        shape = tuple(lengths.get(letter, algebra.ONE) for letter in letters)
        factor = rearranged(operand, [symbols[letter] for letter in term])
        factors.append(Value(factor.expr, factor.type, shape, valid))
    return _contracted(builder, factors, len(letters) - len(output))
