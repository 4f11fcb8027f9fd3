"""Statements: all that has an order. Each symbol is defined once, by one of them or by the call."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from ..dtypes import DType
from ..errors import Location
from ..model import CBody
from .algebra import FALSE, TRUE
from .nodes import POSITION, Array, Expr, walk


@dataclass(frozen=True, eq=False)
class Let:
    """Pins a value that reads memory which may change."""

    symbol: Expr
    value: Expr


@dataclass(frozen=True, eq=False)
class Store:
    array: Array
    place: Expr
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
    protects_rows: bool = False  # later passes would leave their arrays if it were skipped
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


# Over bools, `min` is all and `max` is any.
ReductionKind = Literal["sum", "min", "max", "argmin", "argmax"]


@dataclass(frozen=True, eq=False)
class Reduction:
    kind: ReductionKind
    symbol: Expr
    value: Expr


@dataclass(frozen=True, eq=False)
class Pass:
    """Independent iterations, with POSITION from 0 to `length`: what becomes a vector loop.

    An iteration runs `body`, which holds no pass, and does all its loads before its stores.
    """

    length: Expr
    body: "Block" = ()
    stores: tuple[Store, ...] = ()
    reductions: tuple[Reduction, ...] = ()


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


Statement = Let | Store | Check | Allocate | Loop | Pass | CallC
Block = tuple[Statement, ...]


@dataclass(frozen=True, eq=False)
class Program:
    """One kernel: a row of a row op, or `count` elements of an elementwise one."""

    body: Block
    operands: tuple[Array, ...]  # the inputs, then the results; an element is an array of one
    sizes: Mapping[Expr, int]  # symbols, with their places in the call's sizes
    parameters: tuple[Expr, ...]
    absent: Mapping[Expr, int]  # symbols that tell whether the input in that place is None
    count: Expr | None = None  # the number of elements; None for a row op
    steps: Mapping[Expr, int] | None = None  # of an `across` kernel's operands, in elements


def children(statement: Statement) -> Block:
    match statement:
        case Loop():
            return statement.body
        case Pass():
            return statement.body + statement.stores
    return ()


def descend(block: Iterable[Statement]) -> Iterator[Statement]:
    """Every statement, at any depth."""
    for statement in block:
        yield statement
        yield from descend(children(statement))


def own_expressions(statement: Statement) -> list[Expr]:
    match statement:
        case Let():
            return [statement.value]
        case Store():
            return [statement.place, statement.value, statement.guard]
        case Check():
            return [statement.test, *statement.values]
        case Allocate():
            return [statement.length]
        case Loop():
            ends = (end for c in statement.carried for end in (c.initial, c.next))
            return [statement.start, statement.stop, statement.leave, *ends]
        case Pass():
            return [statement.length, *(reduction.value for reduction in statement.reductions)]
        case CallC():
            given = statement.select(results=False)
            return [statement.guard, *(item for item in given if isinstance(item, Expr))]


def expressions(block: Iterable[Statement]) -> list[Expr]:
    return [expr for statement in descend(block) for expr in own_expressions(statement)]


def writes(block: Iterable[Statement]) -> set[Expr | Array]:
    """The symbols that the statements define, and the arrays that they change."""
    found: set[Expr | Array] = set()
    for statement in descend(block):
        match statement:
            case Let():
                found.add(statement.symbol)
            case Store() | Allocate():
                found.add(statement.array)
            case Loop():
                found.add(statement.counter)
                found.update(end for c in statement.carried for end in (c.symbol, c.final))
            case Pass():
                found.update(reduction.symbol for reduction in statement.reductions)
            case CallC():
                found.update(statement.select(results=True))
    return found


def reads(block: Iterable[Statement]) -> set[Expr | Array]:
    found: set[Expr | Array] = set()
    for statement in descend(block):
        found.update(*(expr.free for expr in own_expressions(statement)))
        if isinstance(statement, CallC):
            found.update(item for item in statement.arguments if isinstance(item, Array))
    return found


def invariants(statement: Loop | Pass) -> list[Expr]:
    """The largest expressions inside it that are the same in every iteration."""
    changing = writes([statement])
    inside = expressions(children(statement))
    if isinstance(statement, Pass):
        inside += [reduction.value for reduction in statement.reductions]
    else:
        inside += [statement.leave, *(carried.next for carried in statement.carried)]
    # Below a pass, POSITION is bound outside the loop and so is invariant.
    if any(isinstance(inner, Pass) for inner in descend([statement])):
        changing.add(POSITION)
    varying = walk(inside, lambda expr: not changing.isdisjoint(expr.free))
    used = [*inside, *(arg for expr in varying for arg in expr.args)]
    fixed = (expr for expr in used if changing.isdisjoint(expr.free) and not expr.is_constant)
    return list(dict.fromkeys(fixed))


def rewrite_store(store: Store, change: Callable[[Expr], Expr]) -> Store:
    return Store(store.array, change(store.place), change(store.value), change(store.guard))


def rewrite_statement(statement: Statement, change: Callable[[Expr], Expr]) -> Statement:
    """The statement with every expression that it uses changed, at any depth."""
    match statement:
        case Let():
            return Let(statement.symbol, change(statement.value))
        case Store():
            return rewrite_store(statement, change)
        case Check():
            values = tuple(map(change, statement.values))
            return replace(statement, test=change(statement.test), values=values)
        case Allocate():
            return replace(statement, length=change(statement.length))
        case Loop():
            return rewrite_loop(statement, change)
        case Pass():
            return rewrite_pass(statement, change)
        case CallC():
            arguments = tuple(change(a) if isinstance(a, Expr) else a for a in statement.arguments)
            return CallC(statement.function, arguments, change(statement.guard))


def rewrite_loop(loop: Loop, change: Callable[[Expr], Expr]) -> Loop:
    return replace(
        loop,
        start=change(loop.start),
        stop=change(loop.stop),
        body=rewrite(loop.body, change),
        carried=tuple(
            replace(c, initial=change(c.initial), next=change(c.next)) for c in loop.carried
        ),
        leave=change(loop.leave),
    )


def rewrite_pass(each: Pass, change: Callable[[Expr], Expr]) -> Pass:
    return Pass(
        change(each.length),
        rewrite(each.body, change),
        tuple(rewrite_store(store, change) for store in each.stores),
        tuple(replace(r, value=change(r.value)) for r in each.reductions),
    )


def rewrite(block: Iterable[Statement], change: Callable[[Expr], Expr]) -> Block:
    return tuple(rewrite_statement(statement, change) for statement in block)
