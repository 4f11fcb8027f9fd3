"""Turns scalar expressions into the registers that hold them for every lane."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce

from ..dtypes import BOOL, DTYPES
from ..ir import algebra
from ..ir.algebra import ZERO, labelled
from ..ir.cost import is_expensive
from ..ir.nodes import Array, Expr, node, symbol, walk
from ..ir.primitives import address, apply
from ..ir.statements import Let, Statement
from ..ir.vectors import MASKS, VECTORS
from ..scoped import Scoped
from .conversions import bits_as, converted, resized_integer, resized_mask, splat, wrapped
from .divergence import Varying
from .shape import NotVectorisable, Parts, Shape, halves

_COMPARISONS = ("less", "less_equal", "equal", "not_equal")
_MAY_WRAP = ("add", "subtract", "multiply", "negate", "invert", "abs", "shift_left")


def lane_wise(family: str, *operands: Parts) -> Parts:
    """The primitive for the type of the last operand, on each register."""
    register = operands[-1][0].dtype
    return tuple(apply(f"{family}_{register}", *each) for each in zip(*operands, strict=True))


def any_lane(mask: Parts) -> Expr:
    union = reduce(lambda left, right: apply(f"or_{left.dtype}", left, right), mask)
    return apply(f"any_{union.dtype}", union)


class Registers:
    """The vector form of each expression, and the statements of the block that is being built."""

    def __init__(self, shape: Shape, varying: Varying, load: Callable[[Expr], Parts]) -> None:
        self.shape, self._varying, self._load = shape, varying, load
        self.statements: list[Statement] = []
        self._known = Scoped[Expr, Parts]()
        self._readers: defaultdict[Array, list[Expr]] = defaultdict(list)

    @contextmanager
    def region(self) -> Iterator[list[Statement]]:
        outer, self.statements = self.statements, []
        with self._known.scope():
            yield self.statements
        self.statements = outer

    def bind(self, expr: Expr, parts: Parts) -> None:
        self._known[expr] = parts
        for array in expr.arrays:
            self._readers[array].append(expr)

    def forget(self, changed: Iterable[Expr | Array]) -> None:
        """Drops what was loaded from arrays that change."""
        for array in (item for item in changed if isinstance(item, Array)):
            for expr in self._readers.pop(array, ()):
                self._known.pop(expr, None)

    def symbols(self, like: Expr) -> Parts:
        """New names for the registers of a value."""
        register = self.shape.register(like.dtype)
        count = len(self.shape.offsets(register.bits)) * (2 if like.dtype.kind == "complex" else 1)
        return tuple(symbol(like.label, register) for _ in range(count))

    def pinned(self, parts: Parts, label: str = "") -> Parts:
        """The registers, computed now and one after the other."""
        names = {p: symbol(label or p.label, p.dtype) for p in parts if p.op != "symbol"}
        self.statements += (Let(name, part) for part, name in names.items())
        return tuple(names.get(part, part) for part in parts)

    def uniform(self, value: Expr) -> Expr:
        """A name for a scalar that comes from registers, so that it isn't taken for varying."""
        name = symbol(value.label, value.dtype)
        self.statements.append(Let(name, value))
        return name

    def of(self, root: Expr) -> Parts:
        """A bool is a mask of the shape's own width."""
        if root.dtype is BOOL:
            return self.mask(root, self.shape.bits)
        return self._computed(root) if root in self._varying else self._spread(root)

    def mask(self, test: Expr, bits: int) -> Parts:
        if test not in self._varying:
            return (splat(test, MASKS[bits]),) * len(self.shape.offsets(bits))
        return resized_mask(self._computed(test), bits)

    def _spread(self, uniform: Expr) -> Parts:
        if uniform.dtype.kind == "complex":
            real, imag = (self._spread(algebra.unary(part, uniform)) for part in ("real", "imag"))
            return real + imag
        register = self.shape.register(uniform.dtype)
        spread = splat(algebra.cast(uniform, register.element), register)
        return (spread,) * len(self.shape.offsets(register.bits))

    def _computed(self, root: Expr) -> Parts:
        def is_new(expr: Expr) -> bool:
            return expr not in self._known and expr in self._varying

        for expr in walk([root], is_new, self._varying.operands):
            parts = self._load(expr) if expr.op == "load" else self._operation(expr)
            # A long function's copies follow one another, so that the CPU can overlap them.
            if len(parts) > 1 and is_expensive(expr):
                parts = self.pinned(parts, expr.label or expr.detail.name)
            self.bind(expr, tuple(labelled(part, expr.label) for part in parts))
        return self._known[root]

    def _operation(self, expr: Expr) -> Parts:
        op, args = expr.op, expr.args
        if op == "call":
            return self._call(expr)
        if op in _COMPARISONS and args[0].dtype is not BOOL:
            return self._comparison(op, *args)
        if op == "select":
            mask = self.mask(args[0], self.shape.register(expr.dtype).bits)
            masks = mask * (2 if expr.dtype.kind == "complex" else 1)
            return lane_wise("select", masks, *map(self.of, args[1:]))
        if expr.dtype is BOOL:
            return self._logic(op, args)
        register = self.shape.register(expr.dtype)
        match op:
            case "cast":
                return self._cast(expr)
            case "truncate":
                return converted(self.of(args[0]), register)
            case "bitcast":
                return bits_as(self.of(args[0]), register)
            case "real" | "imag":
                return halves(self.of(args[0]))[op == "imag"]
            case "complex":
                return self.of(args[0]) + self.of(args[1])
            case "round_to":
                return lane_wise(f"round_to_{expr.detail}", self.of(args[0]))
            case "lookup":
                table = address(expr.detail, ZERO)
                return tuple(apply(f"lookup_{register}", table, at) for at in self.of(args[0]))
        family = expr.detail if op == "intrinsic" else op
        operands = list(map(self.of, args))
        if family == "divide" and expr.dtype.is_integer and args[1] in self._varying:
            # A proof that the divisor isn't 0 may not hold in a lane whose loop has finished.
            operands[1] = lane_wise("max", operands[1], self.of(algebra.constant(1, expr.dtype)))
        parts = lane_wise(family, *operands)
        may_wrap = family in _MAY_WRAP and expr.span == expr.dtype.limits
        return wrapped(parts, expr.dtype, register) if may_wrap else parts

    def _comparison(self, op: str, left: Expr, right: Expr) -> Parts:
        masks = lane_wise(op, self.of(left), self.of(right))
        if left.dtype.kind == "complex":
            return lane_wise("and" if op == "equal" else "or", *halves(masks))
        return masks

    def _logic(self, op: str, args: Sequence[Expr]) -> Parts:
        """Tests of 64-bit values stay that wide, since they mostly go on to select such values."""
        bits = min(self._computed(arg)[0].dtype.bits for arg in args if arg in self._varying)
        masks = [self.mask(arg, bits) for arg in args]
        match op:
            case "not_equal":
                return lane_wise("xor", *masks)
            case "equal":
                return lane_wise("not", lane_wise("xor", *masks))
            case "less" | "less_equal":
                family = "and" if op == "less" else "or"
                return lane_wise(family, lane_wise("not", masks[0]), masks[1])
        return lane_wise(op, *masks)

    def _cast(self, expr: Expr) -> Parts:
        (value,), dtype = expr.args, expr.dtype
        register = self.shape.register(dtype)
        if value.dtype is BOOL:
            one, zero = (self.of(algebra.constant(number, dtype)) for number in (1, 0))
            return lane_wise("select", self.mask(value, register.bits), one, zero)
        parts = self.of(value)
        if dtype.is_integer:
            parts = resized_integer(parts, register)
            fits = dtype.limits[0] <= value.span[0] and value.span[1] <= dtype.limits[1]
            return parts if fits else wrapped(parts, dtype, register)
        if value.dtype.is_integer and value.dtype.bits < 32:  # signed lanes convert faster
            parts = bits_as(parts, VECTORS[DTYPES["int32"]])
        return converted(parts, register)

    def _call(self, expr: Expr) -> Parts:
        function = expr.detail
        if not function.vector_forms:
            raise NotVectorisable
        operands = [self.of(arg) for arg in expr.args]
        if function.dtype.kind == "complex":
            operands = [half for operand in operands for half in halves(operand)]
        takes = operands[0][0].dtype
        gives = MASKS[takes.bits] if expr.dtype is BOOL else self.shape.register(expr.dtype)
        suffixes = (".real", ".imag") if expr.dtype.kind == "complex" else ("",)
        parts: list[Expr] = []
        for form, suffix in zip(function.vector_forms, suffixes, strict=True):
            vector = replace(
                function,
                name=function.name + suffix,
                dtype=takes,
                returns=gives,
                arity=len(operands),
                vector_forms=(form,),
            )
            parts += (node("call", each, gives, vector) for each in zip(*operands, strict=True))
        return tuple(parts)
