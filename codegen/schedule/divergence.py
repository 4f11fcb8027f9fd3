"""Which values differ from lane to lane. The others are uniform, and stay scalar."""

from collections.abc import Iterable, Iterator

from ..dtypes import FLOAT32, DType
from ..ir import algebra
from ..ir.algebra import ZERO
from ..ir.nodes import POSITION, Array, Expr, walk
from ..ir.statements import Block, If, Let, Loop, Statement, Store
from ..ir.traversal import descend, own_expressions

_SAFE_BOUND = 2**62  # two ends within this can be subtracted


class Varying:
    """`expr in varying` says whether the expression may differ between lanes.

    It may if it rests on POSITION, or on a private array: one of which each lane has its own.
    """

    def __init__(self, block: Block, roots: Iterable[Expr | Array]) -> None:
        self._roots = set(roots)
        statements, known = list(descend(block)), -1
        while known != len(self._roots):
            known = len(self._roots)
            for statement in statements:
                self._roots.update(self._defined_by(statement))

    def __contains__(self, item: Expr | Array) -> bool:
        if isinstance(item, Array):
            return item in self._roots
        return not self._roots.isdisjoint(item.free)

    def add(self, *symbols: Expr) -> None:
        self._roots.update(symbols)

    def _defined_by(self, statement: Statement) -> Iterator[Expr]:
        match statement:
            case Let() if statement.value in self:
                yield statement.symbol
            case If():
                for merged in statement.merged:
                    if any(e in self for e in (statement.test, merged.chosen, merged.otherwise)):
                        yield merged.symbol
            case Loop():
                if statement.start in self:
                    yield statement.counter
                diverges = self.diverges(statement)
                for carried in statement.carried:
                    if diverges or carried.initial in self or carried.next in self:
                        yield from (carried.symbol, carried.final)

    def stride(self, index: Expr) -> Expr | None:
        """How much the integer grows from one lane to the next, if that is uniform."""
        is_linear = self._roots & index.free <= {POSITION}
        return algebra.stride(index, POSITION) if is_linear else None

    def trip_count(self, loop: Loop) -> Expr | None:
        """`stop - start` if it is the same for all lanes, as it is for a sliding window."""
        ends = loop.start, loop.stop
        strides = {self.stride(end) for end in ends}
        if None in strides or len(strides) > 1:
            return None
        may_wrap = any(max(map(abs, end.span)) > _SAFE_BOUND for end in ends)
        if may_wrap and any(end in self for end in ends):
            return None
        return algebra.substitute(algebra.subtract(loop.stop, loop.start), {POSITION: ZERO})

    def diverges(self, loop: Loop) -> bool:
        """Whether lanes may leave it at different times."""
        return loop.leave in self or self.trip_count(loop) is None

    def operands(self, expr: Expr) -> tuple[Expr, ...]:
        """The arguments that are needed in registers. An index with a stride is not."""
        is_addressed = expr.op == "load" and self._is_addressed(expr.detail, expr.args[0])
        return expr.args[1:] if is_addressed else expr.args

    def _is_addressed(self, array: Array, index: Expr) -> bool:
        return index not in self if array in self else self.stride(index) is not None

    def dtypes(self, block: Block, results: Iterable[Expr] = ()) -> set[DType]:
        """Of all that the block and the results need in registers."""
        roots = list(results)
        found = {root.dtype for root in roots}
        for statement in descend(block):
            if isinstance(statement, Store):
                is_addressed = self._is_addressed(statement.array, statement.index)
                roots += (statement.value, statement.guard, *[statement.index] * (not is_addressed))
                found.add(FLOAT32 if statement.array.dtype.is_half else statement.value.dtype)
            elif isinstance(statement, Loop) and not self.diverges(statement):
                roots += (e for c in statement.carried for e in (c.symbol, c.initial, c.next))
            else:
                roots += own_expressions(statement)
                if isinstance(statement, Loop):
                    roots += (carried.symbol for carried in statement.carried)
                elif isinstance(statement, If):
                    roots += (merged.symbol for merged in statement.merged)
        return found | {expr.dtype for expr in walk(roots, self.__contains__, self.operands)}
