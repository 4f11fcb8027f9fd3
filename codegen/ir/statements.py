"""Statements: all that has an order.

`Map`, `Contract`, `Loop`, `If` and `Fold` hold regions. A symbol that a region defines ends with
it, and leaves only through the statement's own results. The schedule replaces every `Map` and
`Contract`, and only it makes `Fold`, `Run`, `Poll` and `Fetch`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..dtypes import DType
from ..errors import Location
from ..model import CBody
from .algebra import FALSE, ONE, TRUE
from .nodes import Array, Expr, symbol


@dataclass(frozen=True, eq=False)
class Let:
    """Computes a value here, whatever is stored later."""

    symbol: Expr
    value: Expr


@dataclass(frozen=True, eq=False)
class Bound(Let):
    """An end of the range in which a row has work. The results are the same for a wider range, so
    rows that run together may all take the least start and the greatest stop among them."""

    kind: Literal["min", "max"]
    is_uniform: bool = False  # for a whole block of rows; otherwise for ROW_GROUP of them


@dataclass(frozen=True, eq=False)
class Store:
    array: Array
    index: Expr
    value: Expr  # of the array's compute type, or wider for a half array, to round only once
    guard: Expr = TRUE


@dataclass(frozen=True, eq=False)
class Check:
    """Ends the call with an error unless `test` holds."""

    test: Expr
    error: Literal["value", "index", "type"]
    message: str
    detail: str = ""  # a printf format for the values
    values: tuple[Expr, ...] = ()
    protects_rows: bool = False  # later maps would leave their arrays if it were skipped
    needs_no_data: bool = False  # it also fails a call that has no rows at all


@dataclass(frozen=True, eq=False)
class Allocate:
    """Gives a scratch array at least this length. If it grows, its contents may be lost."""

    array: Array
    length: Expr
    keeps: bool = False  # its contents even then; the same for every allocation of one array


@dataclass(frozen=True, eq=False)
class Carried:
    """A variable of a loop: `symbol` within an iteration, and `final` after the last."""

    symbol: Expr
    initial: Expr
    next: Expr
    final: Expr


@dataclass(frozen=True, eq=False)
class Loop:
    """Iterations in order. After each, the variables move on, and `leave` may end the loop."""

    counter: Expr
    start: Expr
    stop: Expr
    body: "Block"
    carried: tuple[Carried, ...] = ()
    leave: Expr = FALSE
    where: Location | None = None  # of the `for` that it stands for
    step: Expr = ONE  # positive; only the schedule sets another
    streamed: tuple[Array, ...] = ()  # inputs that it reads in order, and so can fetch in parts
    is_independent: bool = False  # it was a map, and stays scalar
    disjoint: tuple[Array, ...] = ()  # arrays in which no iteration touches another's elements
    shared_work: Expr | None = None  # of an iteration, if threads may share the iterations
    is_counted: bool = False  # its work is bounded, and has a `Poll` already


@dataclass(frozen=True, eq=False)
class Merged:
    """A result of an `If`. Each value is computed at the end of its own arm."""

    symbol: Expr
    chosen: Expr
    otherwise: Expr


@dataclass(frozen=True, eq=False)
class If:
    test: Expr
    chosen: "Block"
    otherwise: "Block" = ()
    merged: tuple[Merged, ...] = ()
    is_rare: bool = False  # whether the test seldom holds


# Over bools, `min` is all and `max` is any.
ReductionKind = Literal["sum", "min", "max", "argmin", "argmax"]


@dataclass(frozen=True, eq=False)
class Reduction:
    kind: ReductionKind
    symbol: Expr
    value: Expr


@dataclass(frozen=True, eq=False)
class Map:
    """Independent iterations, with POSITION from 0 to `length`: what becomes a vector loop.

    An iteration runs `body`, which holds no map, and then computes all that it stores and reduces
    before it does the first of its `stores`. A map with reductions has no body.
    """

    length: Expr
    body: "Block" = ()
    stores: tuple[Store, ...] = ()
    reductions: tuple[Reduction, ...] = ()
    streamed: tuple[Array, ...] = ()  # as in a loop
    places: tuple[Location, ...] = ()  # of the statements that it stands for


class Range(NamedTuple):
    counter: Expr
    start: Expr
    stop: Expr  # not less than `start`


ROW_GROUP = 24  # a multiple of the height of every register tile
MAX_BLOCK_ROWS = 480  # of a `Contract`; route.c stages as many at a time


@dataclass(frozen=True, eq=False)
class Contract:
    """A matrix product, or another sum over pairs. It becomes a register-tiled kernel.

    For each of `rows` and `columns`, whose counter is POSITION, `total` is the sum of `term` over
    `depth`, in any order and maybe with fused multiplies. Then come the `stores`, which touch no
    element that another row or column does, and nothing that `term` reads.

    Without `rows` it is a row times a matrix. With them, the other two ranges may depend on the
    row, but are the same within each ROW_GROUP from `rows.start` on.
    """

    columns: Range
    depth: Range
    term: Expr  # a float
    total: Expr  # of the term's type, or float64 for a sum that must not drift
    stores: tuple[Store, ...]
    rows: Range | None = None
    places: tuple[Location, ...] = ()


@dataclass(frozen=True, eq=False)
class Total:
    """A result of a `Fold`."""

    symbol: Expr
    partial: Expr  # of one block, computed at the end of the body
    earlier: Expr  # symbols for the totals of two neighbouring runs of blocks
    later: Expr
    merged: Expr  # of both runs; it reads only `earlier` and `later` symbols


@dataclass(frozen=True, eq=False)
class Fold:
    """Runs `body` on blocks of 0 to `length`, from `begin` to `end`, maybe on several threads.

    A block has at most FOLD_BLOCK elements, and a length of 0 is one empty block. Their totals
    merge in pairs, in a tree that the length alone fixes.
    """

    length: Expr
    begin: Expr
    end: Expr
    body: "Block"
    totals: tuple[Total, ...]
    work: int  # for each element, as in `Poll`
    streamed: tuple[Array, ...] = ()
    is_inlined: bool = False  # whether a short row has a copy of the body, to spare a call


FOLD_BLOCK = 2048  # OPSMITH_FOLD_BLOCK


@dataclass(frozen=True, eq=False)
class Run:
    """A primitive that has no value: a vector store or a prefetch, at its first argument."""

    call: Expr


@dataclass(frozen=True, eq=False)
class Poll:
    """Counts work, in the units of opsmith/poll.h, and ends the call if it was told to stop."""

    work: Expr


@dataclass(frozen=True, eq=False)
class Fetch:
    """For the rest of its block, a streamed input is read only near `begin` to `end`."""

    array: Array
    begin: Expr
    end: Expr


@dataclass(frozen=True)
class CVariable:
    name: str
    dtype: DType
    is_row: bool = False
    is_result: bool = False


@dataclass(frozen=True)
class CFunction:
    """The `c` body of an op for one T."""

    op: str
    t: DType
    body: CBody
    variables: tuple[CVariable, ...]


@dataclass(frozen=True, eq=False)
class CallC:
    """Runs a `c` body if `guard` holds. An element result's argument is the symbol it defines."""

    function: CFunction
    arguments: tuple[Expr | Array, ...]
    guard: Expr = TRUE

    def select(self, *, results: bool) -> list[Expr | Array]:
        pairs = zip(self.function.variables, self.arguments, strict=True)
        return [argument for variable, argument in pairs if variable.is_result == results]


Statement = (
    Let | Store | Check | Allocate | Loop | If | Map | Contract | CallC | Fold | Run | Poll | Fetch
)
Block = tuple[Statement, ...]


def named(label: str, value: Expr, block: list[Statement]) -> Expr:
    """Adds a `Let` to the block, and returns its symbol."""
    if not value.args:
        return value
    let = Let(symbol(label, value.dtype, value.span), value)
    block.append(let)
    return let.symbol


@dataclass(frozen=True, eq=False)
class Program:
    """One kernel: a row of a row op, or `count` elements of an elementwise one."""

    body: Block
    operands: tuple[Array, ...]  # the inputs, then the results; an element is an array of one
    sizes: Mapping[Expr, int]  # symbols, with their places in the call's sizes
    parameters: tuple[Expr, ...]
    absent: Mapping[Expr, int]  # symbols that tell whether the input in that place is None
    count: Expr | None = None  # the number of elements or rows; None if it does one row
    steps: Mapping[Expr, int] | None = None  # of an `across` kernel's operands, in elements
    updates: bool = False  # whether some results come filled, so that it must run only once
