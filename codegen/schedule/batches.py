"""Runs rows in batches, one statement at a time.

    total = sum x[i] over 0..n            for r in batch: total[r] = sum x[r, i] over 0..n
    map i: y[i] = x[i] / sqrt(total)      map r in batch: root[r] = sqrt(total[r])
                                          for r in batch: map i: y[r, i] = x[r, i] / root[r]

Within a row each map waits for a reduction, a division or a root before it, and a row of a few
vectors has too little work to hide that. The rows of a batch are independent, so their waits
overlap, and what lies between the maps is itself vectorised.
"""

from dataclasses import replace

from ..dtypes import BOOL, DTYPES, INT64
from ..ir import algebra
from ..ir.algebra import ONE, ZERO, Rewriter, add, counter, integer, load, multiply
from ..ir.nodes import MAX_SIZE, POSITION, Array, Expr, symbol, walk
from ..ir.renaming import relocate
from ..ir.statements import (
    Allocate,
    Block,
    CallC,
    Check,
    Contract,
    If,
    Loop,
    Map,
    Program,
    Statement,
    Store,
)
from ..ir.traversal import (
    children,
    descend,
    expressions,
    invariants,
    reads,
    results,
    rewrite_statement,
    written_arrays,
)

_MAX_ROWS = 16
_ELEMENTS = 2048  # of a batch, so that its rows stay in the first cache from map to map
_SHORTEST = 17  # a row that is never this long is unrolled, and needs no help
_MAX_STATEMENTS = 40


def _gains(program: Program) -> bool:
    body = program.body
    maps = [statement for statement in descend(body) if isinstance(statement, Map)]
    if not any(each.reductions and each.length.span[1] >= _SHORTEST for each in maps):
        return False
    waits = len(maps) > 1 or any(e.op in ("sqrt", "call") for e in walk(expressions(body)))
    return waits and len(body) <= _MAX_STATEMENTS


def _can_batch(program: Program) -> bool:
    # A complex row need not start a whole number of elements after the one before.
    if any(array.dtype.kind == "complex" for array in program.operands):
        return False
    shared = {*program.sizes, *program.parameters, *program.absent}
    for statement in program.body:
        if isinstance(statement, Map | Allocate) and not statement.length.free <= shared:
            return False
        if isinstance(statement, Allocate) and statement.array.capacity is not None:
            return False
        if isinstance(statement, Map) and statement.body:
            return False
    # With checks in two statements, a later row's error could come before an earlier row's.
    checks = ([c for c in descend([s]) if isinstance(c, Check)] for s in program.body)
    if sum(any(not check.test.free <= shared for check in own) for own in checks) > 1:
        return False
    inside = descend(inner for s in program.body if isinstance(s, If) for inner in children(s))
    if any(isinstance(statement, Allocate) for statement in inside):
        return False
    return not any(isinstance(s, Loop | Contract | CallC) for s in descend(program.body))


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
            if self._row in value.free and value.op != "load" and value.dtype.kind == "floating":
                stores.append(Store(self._keep(expr), POSITION, across(value)))
        if stores:
            self.statements.append(Map(self._rows, (), tuple(stores)))

    def add(self, statement: Statement) -> None:
        if isinstance(statement, Map):
            # A load may be safe only if the map runs.
            self._compute_together([expr for expr in invariants(statement) if not expr.arrays])
        elif isinstance(statement, Store):
            self._compute_together([statement.value])
        statement = rewrite_statement(statement, Rewriter(self._kept))
        if isinstance(statement, Check) and self._row not in reads([statement]):
            self.statements.append(statement)
            return
        # What was computed from an array is out of date once that is stored to.
        changed = written_arrays([statement])
        self._kept = {e: kept for e, kept in self._kept.items() if changed.isdisjoint(e.free)}
        defined = results(statement)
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
        if isinstance(statement, Map):
            longest = algebra.maximum(longest, statement.length)
    fitting = algebra.binary("floor_divide", integer(_ELEMENTS), longest)
    size = algebra.minimum(algebra.maximum(fitting, ONE), integer(_MAX_ROWS))
    count = symbol("count", INT64, (0, MAX_SIZE))
    batches = algebra.binary("floor_divide", add(count, algebra.subtract(size, ONE)), size)
    batch = counter("batch", ZERO, batches)
    first = algebra.labelled(multiply(batch, algebra.labelled(size, "batch_size")), "first")
    left = algebra.maximum(algebra.subtract(count, first), ZERO)
    rows = algebra.labelled(algebra.minimum(left, size), "rows")
    row = counter("row", ZERO, rows)
    steps = {array: symbol(f"{array.name}_step", INT64) for array in program.operands}

    def moved(array: Array, within_row: Expr) -> tuple[Array, Expr]:
        start = (
            multiply(row, lengths[array])
            if array in lengths
            else multiply(add(first, row), steps[array])
        )
        return array, add(algebra.labelled(start, f"{array.name}_start"), within_row)

    work = _Batch(rows, row)
    for statement in relocate(program.body, moved):
        if isinstance(statement, Allocate):  # it stays behind the check of its length
            work.statements.append(replace(statement, length=multiply(statement.length, size)))
        else:
            work.add(statement)
    body = (Loop(batch, ZERO, batches, tuple(work.statements)),)
    places = {step: program.operands.index(array) for array, step in steps.items()}
    return replace(program, body=body, count=count, steps=places)
