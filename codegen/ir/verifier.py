"""Checks that a program is well formed. It visits an expression once in each region that uses it.

Scope
  - A symbol is used only after its definition, and only within the region that defines it.
  - No symbol is defined where it is already in scope. Disjoint regions may share symbols.
  - POSITION is used only within a `Map` or a `Contract`.
  - The `merged` value of a `Total` reads only the `earlier` and `later` symbols of its `Fold`.
Types
  - Every operation and primitive has the operand and result types of type_rules.py.
  - Indices, lengths and bounds are int64, and tests and guards are bool.
  - All the parts of a `Let`, `Carried`, `Merged` or `Total` have one type.
  - A stored value has the array's compute type. For a half array it may be float64.
  - A reduction has the type of its value, and a search has int64.
  - `Run` holds a primitive that has no value, and nothing else does.
Memory
  - An array of the role "input" or "result" is one of the program's operands.
  - Nothing stores to an input or a table.
  - Only scratch is allocated. Unless it has a capacity, an allocation comes before its first use.
  - All allocations of one array agree on `keeps`.
  - Only inputs are streamed or fetched.
Maps
  - A `Map` holds no `Map`, `Contract` or `Fold`, and one with reductions has no body.
  - A `Contract` sums floats, and stores to nothing that its term reads.
Stages
  - Before the schedule there is no `Fold`, `Run`, `Poll` or `Fetch`, no vector, no fact about the
    target, and no loop with a step.
  - After it there is no `Map` or `Contract`, and none of the operations of intrinsics.py.

What depends on values, such as whether an index is in range, is for the interpreter to check.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import NoReturn

from ..dtypes import BOOL, FLOAT64, INT64, DType
from .algebra import ONE
from .availability import Available
from .nodes import POSITION, Array, Expr, walk
from .printer import excerpt, print_block, print_expression
from .statements import (
    Allocate,
    Block,
    CallC,
    Check,
    Contract,
    Fetch,
    Fold,
    If,
    Let,
    Loop,
    Map,
    Poll,
    Program,
    Run,
    Statement,
    Store,
)
from .traversal import descend, results
from .type_rules import Mistyped, check_types, has_value
from .vectors import VectorType

_INTRINSICS = ("intrinsic", "bitcast", "truncate", "lookup")


class Stage(Enum):
    UNSCHEDULED = auto()
    SCHEDULING = auto()  # between two passes of the schedule, where anything may exist
    SCHEDULED = auto()


class InvalidProgram(Exception):
    """A fault of the compiler, never of a formula."""


def verify(program: Program, stage: Stage, after: str) -> None:
    """`after` names the pass that made the program."""
    verifier = _Verifier(program, stage)
    try:
        verifier.define(*program.sizes, *program.parameters, *program.absent)
        verifier.define(*filter(None, [program.count]), *(program.steps or ()))
        verifier.block(program.body)
    except InvalidProgram as fault:
        shown = excerpt(print_block(tuple(verifier.open_statements[-1:])))
        raise InvalidProgram(f"after the pass '{after}': {fault}, in\n{shown}") from None


def _fail(fault: str) -> NoReturn:
    raise InvalidProgram(fault)


def _require(holds: object, fault: str) -> None:
    if not holds:
        _fail(fault)


def _quoted(expr: Expr) -> str:
    return f"`{print_expression(expr).splitlines()[-1]}`"


class _Verifier:
    def __init__(self, program: Program, stage: Stage) -> None:
        self._stage, self._operands = stage, set(program.operands)
        self._checked = Available(())  # the symbols in scope, and expressions of those
        self._keeps: dict[Array, bool] = {}  # for each array that has been allocated
        self.open_statements: list[Statement] = []

    def define(self, *symbols: Expr) -> None:
        for symbol in symbols:
            if symbol.op != "symbol":
                _fail(f"{_quoted(symbol)} is defined, but is no symbol")
            _require(symbol not in self._checked, f"'{symbol}' is defined twice")
            _require(not symbol.dtype.is_half, f"'{symbol}' has a dtype that is only for memory")
            self._checked.define(symbol)

    @contextmanager
    def _region(self, *symbols: Expr) -> Iterator[None]:
        with self._checked.region():
            self.define(*symbols)
            yield

    def _use(self, root: Expr, *dtypes: DType) -> None:
        """An expression that must have a value, of one of these types."""
        self._expression(root)
        if root.op == "address" or not has_value(root):
            _fail(f"{_quoted(root)} has no value")
        if root.dtype not in dtypes:
            _fail(f"{_quoted(root)} is {root.dtype}, where {dtypes[0]} is needed")

    def _expression(self, root: Expr) -> None:
        for expr in walk([root], self._checked.lacks):
            _require(expr is not POSITION, "POSITION is used outside a map")
            if expr.op == "symbol":
                _fail(f"'{expr}' is not in scope")
            try:
                check_types(expr)
            except Mistyped as fault:
                _fail(f"{_quoted(expr)} {fault}")
            if not self._suits_stage(expr):
                _fail(f"{_quoted(expr)} can't be in a program that is {self._stage.name.lower()}")
            if isinstance(expr.detail, Array):
                self._array(expr.detail)
            self._checked.add(expr)

    def _suits_stage(self, expr: Expr) -> bool:
        if self._stage is Stage.UNSCHEDULED:
            return expr.op not in ("primitive", "target") and not isinstance(expr.dtype, VectorType)
        return self._stage is Stage.SCHEDULING or expr.op not in _INTRINSICS

    def _array(self, array: Array) -> None:
        if array.role in ("input", "result"):
            _require(array in self._operands, f"'{array.name}' is no operand of the program")
        elif array.role == "scratch" and array.capacity is None:
            _require(array in self._keeps, f"'{array.name}' is used before it is allocated")

    def _stored_array(self, array: Array) -> None:
        self._array(array)
        is_writable = array.role in ("result", "scratch")
        _require(is_writable, f"the {array.role} '{array.name}' is stored to")

    def _streamed(self, arrays: Iterable[Array]) -> None:
        for array in arrays:
            self._array(array)
            _require(array.role == "input", f"the {array.role} '{array.name}' is streamed")

    def block(self, block: Block) -> None:
        for statement in block:
            self.open_statements.append(statement)
            is_early = isinstance(statement, Fold | Run | Poll | Fetch)
            if self._stage is Stage.UNSCHEDULED and is_early:
                _fail(f"a {type(statement).__name__} comes before the schedule")
            self._statement(statement)
            self.define(*results(statement))
            self.open_statements.pop()

    def _statement(self, statement: Statement) -> None:
        match statement:
            case Let(symbol, value):
                self._use(value, symbol.dtype)
            case Store():
                self._store(statement)
            case Check():
                self._use(statement.test, BOOL)
                for value in statement.values:
                    self._use(value, INT64)
            case Allocate():
                self._allocate(statement)
            case Loop():
                self._loop(statement)
            case If():
                self._if(statement)
            case Map():
                self._map(statement)
            case Contract():
                self._contract(statement)
            case Fold():
                self._fold(statement)
            case CallC():
                self._call(statement)
            case Run(call):
                _require(not has_value(call), "only a store or a prefetch can be run")
                self._expression(call)
                if call.detail.stores:
                    self._stored_array(call.args[0].detail)
            case Poll(work):
                self._use(work, INT64)
            case Fetch(array, begin, end):
                self._streamed([array])
                self._use(begin, INT64)
                self._use(end, INT64)

    def _store(self, store: Store) -> None:
        self._stored_array(store.array)
        dtype = store.array.dtype
        self._use(store.index, INT64)
        self._use(store.value, dtype.computed, FLOAT64 if dtype.is_half else dtype)
        self._use(store.guard, BOOL)

    def _allocate(self, allocation: Allocate) -> None:
        array = allocation.array
        _require(array.role == "scratch", f"the {array.role} '{array.name}' is allocated")
        self._use(allocation.length, INT64)
        agrees = self._keeps.setdefault(array, allocation.keeps) == allocation.keeps
        _require(agrees, f"only some allocations of '{array.name}' keep its contents")

    def _loop(self, loop: Loop) -> None:
        for bound in (loop.start, loop.stop, loop.step):
            self._use(bound, INT64)
        is_early = loop.step is not ONE and self._stage is Stage.UNSCHEDULED
        _require(not is_early, "a loop has a step before the schedule")
        self._streamed(loop.streamed)
        for carried in loop.carried:
            self._use(carried.initial, carried.symbol.dtype)
        with self._region(loop.counter, *(carried.symbol for carried in loop.carried)):
            self._use(loop.counter, INT64)
            self.block(loop.body)
            self._use(loop.leave, BOOL)
            for carried in loop.carried:
                self._use(carried.symbol, carried.final.dtype)
                self._use(carried.next, carried.final.dtype)

    def _if(self, branch: If) -> None:
        self._use(branch.test, BOOL)
        with self._region():
            self.block(branch.chosen)
            for merged in branch.merged:
                self._use(merged.chosen, merged.symbol.dtype)
        with self._region():
            self.block(branch.otherwise)
            for merged in branch.merged:
                self._use(merged.otherwise, merged.symbol.dtype)

    def _map(self, each: Map) -> None:
        _require(self._stage is not Stage.SCHEDULED, "a map is left after the schedule")
        _require(not (each.body and each.reductions), "a map with reductions has a body")
        for inner in descend(each.body):
            if isinstance(inner, Map | Contract | Fold):
                _fail(f"a map can hold no {type(inner).__name__}")
        self._use(each.length, INT64)
        self._streamed(each.streamed)
        with self._region(POSITION):
            self.block((*each.body, *each.stores))
            for reduction in each.reductions:
                value, is_search = reduction.value, reduction.kind in ("argmin", "argmax")
                self._use(value, value.dtype if is_search else reduction.symbol.dtype)
                _require(not is_search or reduction.symbol.dtype is INT64, "a search gives int64")
                unfit = "bool" if reduction.kind == "sum" else "complex"
                _require(value.dtype.kind != unfit, f"{value.dtype} has no {reduction.kind}")

    def _contract(self, contract: Contract) -> None:
        _require(self._stage is not Stage.SCHEDULED, "a contraction is left after the schedule")
        _require(
            contract.columns.counter is POSITION, "POSITION must count a contraction's columns"
        )
        term, total, rows = contract.term, contract.total, contract.rows or ()
        _require(term.dtype.kind == "floating", f"a contraction sums {term.dtype}")
        _require(total.dtype in (term.dtype, FLOAT64), f"{total.dtype} can't sum {term.dtype}")
        for store in contract.stores:
            _require(store.array not in term.free, f"'{store.array.name}' is a factor and a result")
        for end in rows[1:]:
            self._use(end, INT64)
        with self._region(*rows[:1]):
            for end in (*contract.columns[1:], *contract.depth[1:]):
                self._use(end, INT64)
            with self._region(POSITION, contract.depth.counter):
                self._use(term, term.dtype)
            with self._region(POSITION, total):
                self.block(contract.stores)

    def _fold(self, fold: Fold) -> None:
        self._use(fold.length, INT64)
        self._streamed(fold.streamed)
        with self._region(fold.begin, fold.end):
            self._use(fold.begin, INT64)
            self._use(fold.end, INT64)
            self.block(fold.body)
            for total in fold.totals:
                self._use(total.partial, total.symbol.dtype)
        halves = [half for total in fold.totals for half in (total.earlier, total.later)]
        with self._region(*halves):
            for total in fold.totals:
                _require(total.merged.free <= {*halves}, "a merge reads more than the totals")
                for part in (total.earlier, total.later, total.merged):
                    self._use(part, total.symbol.dtype)

    def _call(self, call: CallC) -> None:
        self._use(call.guard, BOOL)
        variables = call.function.variables
        _require(len(variables) == len(call.arguments), "a C body has too few or many arguments")
        for variable, argument in zip(variables, call.arguments, strict=True):
            fits = isinstance(argument, Array) == variable.is_row
            _require(fits and argument.dtype is variable.dtype, f"'{variable.name}' is mistyped")
            if isinstance(argument, Array):
                (self._stored_array if variable.is_result else self._array)(argument)
            elif not variable.is_result:
                self._use(argument, variable.dtype)
