"""Moves a map inside the loops that it holds, for a wide block of its positions at a time.

    map j in 0..count:                  for each block of columns:
        total = 0.0                         map j: total[j] = 0.0
        for i in 0..n:                      for i in 0..n:
            total += x[i * step + j]            map j: total[j] += x[i * step + first + j]
        y[j] = total                        map j: y[first + j] = total[j]

Memory is then read in long runs. A value that outlives a map waits in an array.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..ir import algebra
from ..ir.algebra import TRUE, ZERO, Rewriter, counter, load
from ..ir.nodes import POSITION, Array, Expr, walk
from ..ir.statements import Block, Check, If, Let, Loop, Map, Statement, Store
from ..ir.traversal import invariants, rewrite_statement
from .divergence import Varying

_MAX_NBYTES = 2**17  # of all the values of a block, which should stay in the second cache


class _Interchange:
    def __init__(self, varying: Varying, first: Expr, length: Expr, width: int) -> None:
        self._varying, self._length, self._width = varying, length, width
        self._values = {POSITION: algebra.add(first, POSITION)}
        self._stores: list[Store] = []
        self._statements: list[Statement] = []
        self.nbytes = 0

    def _now(self, exprs: Sequence[Expr]) -> list[Expr]:
        """The expressions at each position, seeing all that has been stored."""
        exprs = list(map(Rewriter(self._values), exprs))
        stored = {load(s.array, s.index): s.value for s in self._stores if s.guard is TRUE}
        changed = [store.array for store in self._stores]
        loads = [e for e in walk(exprs) if e.op == "load" and e.detail in changed]
        is_exact = not any(e.detail.dtype.is_half for e in loads)  # a store of a half rounds
        if is_exact and all(e in stored and changed.count(e.detail) == 1 for e in loads):
            return list(map(Rewriter(stored), exprs))
        self._flush()
        return exprs

    def _buffer(self, name: Expr) -> Expr:
        self.nbytes += self._width * name.dtype.bits // 8
        array = Array(name.label or "value", name.dtype, "scratch", self._width)
        return load(array, POSITION)

    def _store(self, buffers: Iterable[Expr], values: Sequence[Expr]) -> None:
        for buffer, value in zip(buffers, self._now(values), strict=True):
            self._stores.append(Store(buffer.detail, POSITION, value))

    def _keep(self, name: Expr, value: Expr) -> Expr:
        buffer = self._buffer(name)
        self._store([buffer], [value])
        self._values[name] = buffer
        return buffer

    def _flush(self) -> None:
        if self._stores:
            self._statements.append(Map(self._length, (), tuple(self._stores)))
        self._stores = []

    def region(
        self, block: Block, buffers: Sequence[Expr] = (), values: Sequence[Expr] = ()
    ) -> Block:
        """The block, and then the values stored in the buffers."""
        self._flush()
        outer, outer_values, self._statements = self._statements, dict(self._values), []
        for statement in block:
            self._add(statement)
        self._store(buffers, values)
        self._flush()
        made, self._statements, self._values = tuple(self._statements), outer, outer_values
        return made

    def _add(self, statement: Statement) -> None:
        match statement:
            case Let(name, value) if name in self._varying:
                self._keep(name, value)
            case Store(array, index, value, guard):
                moved = Store(array, *self._now([index, value, guard]))
                self._stores.append(moved)
            case Loop():
                self._loop(statement)
            case If():
                self._branch(statement)
            case Let() | Check():
                self._statements.append(rewrite_statement(statement, Rewriter(self._values)))

    def _loop(self, loop: Loop) -> None:
        for expr in invariants(loop):
            is_computed = expr.dtype.is_inexact and expr.args and expr.op != "load"
            if is_computed and expr in self._varying and not expr.arrays:
                self._keep(expr, expr)
        own = [carried for carried in loop.carried if carried.symbol in self._varying]
        buffers = [self._keep(carried.symbol, carried.initial) for carried in own]
        body = self.region(loop.body, buffers, [carried.next for carried in own])
        shared = tuple(carried for carried in loop.carried if carried not in own)
        self._statements.append(replace(loop, body=body, carried=shared))
        self._values.update(zip((carried.final for carried in own), buffers, strict=True))

    def _branch(self, branch: If) -> None:
        own = [merged for merged in branch.merged if merged.symbol in self._varying]
        buffers = [self._buffer(merged.symbol) for merged in own]
        chosen = self.region(branch.chosen, buffers, [merged.chosen for merged in own])
        otherwise = self.region(branch.otherwise, buffers, [merged.otherwise for merged in own])
        shared = tuple(merged for merged in branch.merged if merged not in own)
        self._statements.append(If(branch.test, chosen, otherwise, shared))
        self._values.update(zip((merged.symbol for merged in own), buffers, strict=True))


def interchanged(body: Block, varying: Varying, length: Expr, width: int) -> Loop | None:
    """For a body whose control flow and checks are uniform. None if it needs too much memory."""
    size = algebra.integer(width)
    blocks = algebra.binary("floor_divide", algebra.add(length, algebra.integer(width - 1)), size)
    block = counter("block", ZERO, blocks)
    first = algebra.labelled(algebra.multiply(block, size), "first")
    columns = algebra.maximum(algebra.minimum(algebra.subtract(length, first), size), ZERO)
    interchange = _Interchange(varying, first, algebra.labelled(columns, "columns"), width)
    loop = Loop(block, ZERO, blocks, interchange.region(body))
    return loop if interchange.nbytes <= _MAX_NBYTES else None
