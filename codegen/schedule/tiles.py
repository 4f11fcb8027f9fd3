"""Turns a contraction over a block of rows into a packed, register-tiled matrix product.

    for each chunk of the depth, in up to 4,096 columns:
        pack the left factor, unless it can be read where it lies
        for each panel of columns:                 # threads share these
            pack the panel of the right factor     # it stays in the second cache
            for each group of rows:
                for each tile of the group: add up the chunk in registers
                after the last chunk: do the contraction's stores

Each element adds its terms in order within a chunk, and chunks lie at fixed places. So its bits
don't depend on its tile, its block or its thread.
"""

from ..dtypes import FLOAT64, INT64
from ..ir import algebra
from ..ir.algebra import (
    ONE,
    TRUE,
    ZERO,
    Rewriter,
    add,
    both,
    cast,
    compare,
    counter,
    either,
    integer,
    load,
    maximum,
    minimum,
    multiply,
    select,
    subtract,
)
from ..ir.contractions import column_stores, factors
from ..ir.lengths import distance, padded, pieces, quotient, rounded_up
from ..ir.nodes import MAX_LENGTH, POSITION, Array, Expr, symbol
from ..ir.statements import (
    MAX_BLOCK_ROWS,
    ROW_GROUP,
    Allocate,
    Block,
    Carried,
    Contract,
    If,
    Loop,
    Poll,
    Range,
    Statement,
    named,
)
from ..ir.traversal import rewrite
from .panels import Axis, packed
from .register_tiles import Group, panel_width
from .shape import NotVectorisable

_CHUNK = 512
_WIDENED_CHUNK = 128  # of a sum, whose error must not grow with its length
_MAX_COLUMNS = integer(4096)  # at a time, which bounds the totals that wait for the next chunk
_GROUP, _LINE = integer(ROW_GROUP), integer(16)
_TERMS_PER_UNIT = 8  # of work, as opsmith/poll.h counts it


def _when(test: Expr, *statements: Statement) -> Block:
    return statements if test is TRUE else (If(test, statements),)


def _overlap(axis: Axis, start: Expr, stop: Expr, block: list[Statement]) -> Axis:
    first = named("first", maximum(axis.first, start), block)
    last = minimum(add(axis.first, axis.length), stop)
    return Axis(axis.counter, first, named("count", distance(first, last, axis.length), block))


class _Product:
    def __init__(self, contract: Contract, rows: Range) -> None:
        self._contract, self._rows, self._dtype = contract, rows, contract.term.dtype
        self._height = distance(rows.start, rows.stop, integer(MAX_BLOCK_ROWS))
        self._width = panel_width(self._dtype.bits)
        self._chunk = integer(_CHUNK if contract.total.dtype is self._dtype else _WIDENED_CHUNK)
        self._sums = Array("sums", contract.total.dtype, "scratch")
        right = factors(contract.term, POSITION, rows.counter)
        if any(factor.dtype is not self._dtype for factor in right):
            raise NotVectorisable
        self._panels = {factor: Array("panel", self._dtype, "scratch") for factor in right}
        left = factors(contract.term, rows.counter, POSITION)
        copied = (factor for factor in left if self._needs_packing(factor))
        self._lefts = {factor: Array("packed", self._dtype, "scratch") for factor in copied}
        self._before: list[Statement] = []
        self._all_columns, self._depth = map(self._hull, (contract.columns, contract.depth))
        left_edge = counter("edge", *self._all_columns[1:])
        right_edge = minimum(add(left_edge, _MAX_COLUMNS), self._all_columns.stop)
        self._columns = Range(POSITION, left_edge, right_edge)
        self._longest = distance(*self._depth[1:], self._chunk)

    def _needs_packing(self, factor: Expr) -> bool:
        step = self._contract.depth.counter
        if step not in factor.free or factor.dtype is not self._dtype:
            return False
        if factor.op != "load" or factor.args[1] is not TRUE or factor.detail.dtype.is_half:
            return True
        return algebra.stride(factor.args[0], step) is not ONE

    def _is_per_row(self, extent: Range) -> bool:
        return self._rows.counter in extent.start.free | extent.stop.free

    def _hull(self, extent: Range) -> Range:
        """The least range that holds those of all the rows."""
        if not self._is_per_row(extent):
            return extent
        in_first_row = Rewriter({self._rows.counter: self._rows.start})
        carried = []
        for label, end, combine in (
            ("first", extent.start, minimum),
            ("last", extent.stop, maximum),
        ):
            so_far, final = (symbol(label, INT64, (0, MAX_LENGTH)) for _ in range(2))
            carried.append(Carried(so_far, in_first_row(end), combine(so_far, end), final))
        self._before.append(Loop(*self._rows, (), tuple(carried), step=_GROUP))
        return Range(extent.counter, carried[0].final, carried[1].final)

    def statements(self) -> Block:
        _, start, stop = self._depth
        # Where rows differ, chunks start at multiples of their length, whichever rows are together.
        is_aligned = self._is_per_row(self._contract.depth)
        origin = multiply(quotient(start, self._chunk), self._chunk) if is_aligned else start
        # An empty sum has one chunk too, in which the stores are done.
        end = add(stop, ONE) if is_aligned else maximum(stop, add(start, ONE))
        begin = counter("begin", origin, end)
        chunk: list[Statement] = []
        steps = _overlap(Axis(self._depth.counter, begin, self._chunk), start, stop, chunk)
        has_chunks = compare("less", add(origin, self._chunk), stop)
        # The totals of one group are enough, unless they must last from chunk to chunk.
        kept = select(has_chunks, rounded_up(self._height, _GROUP), _GROUP)
        columns = distance(*self._columns[1:], _MAX_COLUMNS)
        pitch, rows = padded(self._longest), Axis(*self._rows[:2], self._height)
        chunk += (packed(f, rows, steps, array, pitch) for f, array in self._lefts.items())
        chunk.append(self._each_panel(begin, steps, has_chunks, kept))
        body: Block = (
            Allocate(self._sums, multiply(rounded_up(columns, self._width), kept)),
            *(
                Allocate(a, multiply(rounded_up(self._height, _LINE), pitch))
                for a in self._lefts.values()
            ),
            Loop(begin, origin, end, tuple(chunk), step=self._chunk),
        )
        edges = self._columns.start, *self._all_columns[1:]
        return (*self._before, Loop(*edges, body, step=_MAX_COLUMNS))

    def _each_panel(self, begin: Expr, steps: Axis, has_chunks: Expr, kept: Expr) -> Loop:
        _, start, stop = self._columns
        panels = pieces(distance(start, stop, _MAX_COLUMNS), self._width)
        panel = counter("panel", ZERO, panels)
        names: list[Statement] = []
        first = named("column", add(start, multiply(panel, self._width)), names)
        columns = Axis(POSITION, first, named("width", distance(first, stop, self._width), names))
        top = counter("top", ZERO, self._height)
        place = multiply(add(multiply(panel, kept), select(has_chunks, top, ZERO)), self._width)
        size = multiply(rounded_up(self._longest, _LINE), self._width)
        group = self._group(begin, steps, columns, top, place)
        terms = multiply(multiply(self._height, self._width), add(steps.length, _LINE))
        work = quotient(terms, integer(_TERMS_PER_UNIT))
        body = (
            *names,
            *(Allocate(array, size) for array in self._panels.values()),
            *(packed(f, steps, columns, array, self._width) for f, array in self._panels.items()),
            Loop(top, ZERO, self._height, group, step=_GROUP, is_counted=True),
            Poll(work),
        )
        return Loop(panel, ZERO, panels, body, shared_work=cast(work, FLOAT64))

    def _packed_term(self, steps: Axis) -> Expr:
        """The term as it reads the packed factors of a chunk."""
        step = subtract(steps.counter, steps.first)
        row = multiply(subtract(self._rows.counter, self._rows.start), padded(self._longest))
        in_panel = add(multiply(step, self._width), POSITION)
        loads = {factor: load(array, in_panel) for factor, array in self._panels.items()}
        loads |= {factor: load(array, add(row, step)) for factor, array in self._lefts.items()}
        return algebra.substitute(self._contract.term, loads)

    def _group(self, begin: Expr, steps: Axis, panel: Axis, top: Expr, place: Expr) -> Block:
        """One chunk of one panel, for the rows from `top` on. `place` is that of their totals."""
        contract, end = self._contract, add(begin, self._chunk)
        first_row = add(self._rows.start, top)
        in_group = Rewriter({self._rows.counter: first_row})
        start, stop, left, right = map(in_group, (*contract.depth[1:], *contract.columns[1:]))
        is_first, is_last = compare("less_equal", begin, start), compare("less_equal", stop, end)
        block: list[Statement] = []
        tests, own_steps, columns = list[Expr](), steps, panel
        if self._is_per_row(contract.depth):
            tests += (compare("less", start, end), either(is_first, compare("less", begin, stop)))
            own_steps = _overlap(steps, start, stop, block)
        if self._is_per_row(contract.columns):
            beyond = add(panel.first, panel.length)
            tests += (compare("less", left, beyond), compare("less", panel.first, right))
            columns = _overlap(panel, left, right, block)
        place = named("place", place, block)
        rows = Axis(
            self._rows.counter, first_row, named("rows", distance(top, self._height, _GROUP), block)
        )
        used = add(subtract(columns.first, panel.first), columns.length)
        width = named("used", minimum(used, self._width), block)
        term = self._packed_term(steps)
        block.append(Group(term, rows, width, own_steps, self._sums, place, is_first).tiles())
        row = counter("row", ZERO, rows.length)
        at = add(add(place, multiply(row, self._width)), subtract(columns.first, panel.first))
        total = load(self._sums, add(POSITION, at))
        stores = column_stores(contract, columns.first, columns.length, total)
        in_row = rewrite([stores], Rewriter({rows.counter: add(first_row, row)}))
        return _when(both(*tests), *block, *_when(is_last, Loop(row, ZERO, rows.length, in_row)))


def tiled(contract: Contract) -> Block:
    """It may raise `NotVectorisable`."""
    assert contract.rows
    return _Product(contract, contract.rows).statements()
