"""Runs short rows in batches, one statement at a time.

Within a row each pass waits for a reduction, a division or a root before it, and a short row has
too little work to hide that. The rows of a batch are independent, so their waits overlap, and what
lies between the passes becomes a vector loop over the rows.
"""

from dataclasses import replace

from ..dtypes import BOOL, DTYPES, INT64
from ..ir import algebra
from ..ir.algebra import ONE, ZERO, Rewriter, add, counter, integer, load, multiply
from ..ir.nodes import MAX_SIZE, POSITION, Array, Expr, symbol, walk
from ..ir.statements import (
    Allocate,
    Block,
    Check,
    Let,
    Loop,
    Pass,
    Program,
    Statement,
    Store,
    expressions,
    invariants,
    reads,
    rewrite_statement,
)
from .relocate import relocate

_MAX_ROWS = 16
_ELEMENTS = 2048  # of a batch, so that its rows stay in the first cache from pass to pass
_SHORTEST = 17  # a row that is never this long is unrolled, and needs no help
_MAX_STATEMENTS = 40


def _gains(program: Program) -> bool:
    body = program.body
    passes = [statement for statement in body if isinstance(statement, Pass)]
    if not any(each.reductions and each.length.span[1] >= _SHORTEST for each in passes):
        return False
    waits = len(passes) > 1 or any(e.op in ("sqrt", "call") for e in walk(expressions(body)))
    return waits and len(body) <= _MAX_STATEMENTS


def _can_batch(program: Program) -> bool:
    # A complex row need not start a whole number of elements after the one before.
    if any(array.dtype.kind == "complex" for array in program.operands):
        return False
    shared = {*program.sizes, *program.parameters, *program.absent}
    for statement in program.body:
        if isinstance(statement, Pass | Allocate) and not statement.length.free <= shared:
            return False
        if isinstance(statement, Allocate) and statement.array.capacity is not None:
            return False
        if isinstance(statement, Pass) and statement.body:
            return False
    return all(isinstance(s, Pass | Allocate | Check | Let | Store) for s in program.body)


class _Batch:
    def __init__(self, rows: Expr, row: Expr) -> None:
        self._rows, self._row = rows, row
        self._kept: dict[Expr, Expr] = {}
        self.statements: list[Statement] = []

    def _keep(self, expr: Expr) -> Array:
        """An array with the value of the expression for each row."""
        dtype = DTYPES["int32"] if expr.dtype is BOOL else expr.dtype
        array = Array(f"{expr.label or 'value'}_by_row", dtype, "scratch", _MAX_ROWS)
        self._kept[expr] = algebra.cast(load(array, self._row), expr.dtype)
        return array

    def _compute_together(self, exprs: list[Expr]) -> None:
        values = list(map(Rewriter(self._kept), exprs))
        across = Rewriter({self._row: POSITION})
        stores = []
        for expr, value in zip(exprs, values, strict=True):
            if self._row in value.free and value.op != "load" and value.dtype.is_inexact:
                stores.append(Store(self._keep(expr), POSITION, across(value)))
        if stores:
            self.statements.append(Pass(self._rows, (), tuple(stores)))

    def add(self, statement: Statement) -> None:
        if isinstance(statement, Pass):
            self._compute_together(invariants(statement))
        elif isinstance(statement, Store):
            self._compute_together([statement.value])
        statement = rewrite_statement(statement, Rewriter(self._kept))
        if isinstance(statement, Check) and self._row not in reads([statement]):
            self.statements.append(statement)
            return
        defined = [statement.symbol] if isinstance(statement, Let) else []
        if isinstance(statement, Pass):
            defined += (reduction.symbol for reduction in statement.reductions)
        arrays = [(self._keep(name), name) for name in defined]
        saves = (Store(array, self._row, algebra.cast(v, array.dtype)) for array, v in arrays)
        self.statements.append(Loop(self._row, ZERO, self._rows, (statement, *saves)))


def _scratch_lengths(body: Block) -> dict[Array, Expr] | None:
    """None if a scratch row changes its length."""
    allocations = [statement for statement in body if isinstance(statement, Allocate)]
    lengths = {allocation.array: allocation.length for allocation in allocations}
    return lengths if all(lengths[a.array] is a.length for a in allocations) else None


def in_batches(program: Program) -> Program:
    """A row's program as one for `count` rows, or as it is where that gains nothing."""
    is_batched = program.count is None and _gains(program) and _can_batch(program)
    lengths = _scratch_lengths(program.body) if is_batched else None
    if lengths is None:
        return program
    longest = ONE
    for statement in program.body:
        if isinstance(statement, Pass):
            longest = algebra.maximum(longest, statement.length)
    fitting = algebra.binary("floor_divide", integer(_ELEMENTS), longest)
    size = algebra.minimum(algebra.maximum(fitting, ONE), integer(_MAX_ROWS))
    count = symbol("count", INT64, (0, MAX_SIZE))
    batches = algebra.binary("floor_divide", add(count, algebra.subtract(size, ONE)), size)
    batch = counter("batch", ZERO, batches)
    first = algebra.labelled(multiply(batch, algebra.labelled(size, "batch_size")), "first")
    rows = algebra.labelled(algebra.minimum(algebra.subtract(count, first), size), "rows")
    row = counter("row", ZERO, rows)
    steps = {array: symbol(f"{array.name}_step", INT64) for array in program.operands}

    def place(array: Array, within_row: Expr) -> Expr:
        start = (
            multiply(row, lengths[array])
            if array in lengths
            else multiply(add(first, row), steps[array])
        )
        return add(algebra.labelled(start, f"{array.name}_start"), within_row)

    work = _Batch(rows, row)
    for statement in relocate(program.body, place):
        if not isinstance(statement, Allocate):
            work.add(statement)
    allocations = (Allocate(array, multiply(length, size)) for array, length in lengths.items())
    body: Block = (*allocations, Loop(batch, ZERO, batches, tuple(work.statements)))
    places = {step: program.operands.index(array) for array, step in steps.items()}
    return replace(program, body=body, count=count, steps=places)
