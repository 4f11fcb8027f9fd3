"""Runs statements.

Each is first turned into actions: Python functions that read and set the values of expressions. An
expression is computed where the C would: once, before its first use, and in both arms of a select.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..availability import Available
from ..contractions import as_loops
from ..nodes import POSITION, Array, Expr, walk
from ..printer import excerpt, print_block
from ..statements import (
    FOLD_BLOCK,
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
from ..traversal import arguments, descend, regions, results, writes
from .calls import Call, Outcome
from .expressions import Action, Evaluator, has_span, in_span
from .lanes import Target
from .memory import STREAM_HEAD, STREAM_MARGIN, Memory
from .reductions import Reducer, reduce_in_order
from .scalars import scalar
from .taint import Tainted, Trap, Value, first_cause, plain, trusted


class NotInterpretable(Exception):
    """The program took more steps than it was allowed, or came to a `c` body."""


class _Refusal(Exception):
    """Leaves all regions, once a check has failed."""


@dataclass
class _Region:
    actions: list[Action] = field(default_factory=list)
    statements: dict[Action, Statement] = field(default_factory=dict)  # to blame for a trap

    def run(self) -> None:
        try:
            for action in self.actions:
                action()
        except Trap as trap:
            if not hasattr(trap, "__notes__"):
                trap.add_note(f"in\n{excerpt(print_block((self.statements[action],)))}")
            raise


def interpret(
    program: Program,
    call: Call,
    target: Target,
    max_steps: int = 10**7,
    reducer: Reducer = reduce_in_order,
) -> Outcome:
    """Fills in the call's results, unless a check fails. A step is about one operation."""
    with np.errstate(all="ignore"):
        return _Interpreter(program, call, target, max_steps, reducer).run()


class _Interpreter:
    def __init__(
        self, program: Program, call: Call, target: Target, max_steps: int, reducer: Reducer
    ) -> None:
        self._program, self._call = program, call
        self._max_steps, self._reducer = max_steps, reducer
        self._memories: dict[Array, Memory] = {}
        self._evaluator = Evaluator(target, self._memory)
        self._values = self._evaluator.values
        self._available = Available(program.body, call.aliases(program))
        self._regions = [_Region()]
        self._open_statements: list[Statement] = []
        self._outcome = Outcome()

    def run(self) -> Outcome:
        call = self._call
        for symbol, value in call.symbols(self._program).items():
            self._define(symbol)
            self._set(symbol, scalar(value, symbol.dtype))
        self._take_operands(call)
        self._block(self._program.body)
        try:
            self._regions[0].run()
        except _Refusal:
            return self._outcome
        for array, operand in zip(self._program.operands, call.operands, strict=True):
            if array.role == "result" and call.wants_results:
                self._memory(array).write_result(operand)
        return self._outcome

    def _take_operands(self, call: Call) -> None:
        for array, operand in zip(self._program.operands, call.operands, strict=True):
            self._memory(array).read_operand(operand)
        for result, owner in call.aliases(self._program).items():
            self._memory(result).elements = self._memory(owner).elements
        for statement in descend(self._program.body):
            for array in _fetched_by(statement) if call.count == 1 else ():
                self._memory(array).window = range(STREAM_HEAD)

    def _memory(self, array: Array) -> Memory:
        if array not in self._memories:
            self._memories[array] = Memory(array)
        return self._memories[array]

    def _set(self, symbol: Expr, value: Value) -> None:
        self._values[symbol] = in_span(symbol, value) if has_span(symbol) else value

    def _spend(self, steps: int) -> None:
        self._outcome.steps += steps
        if self._outcome.steps > self._max_steps:
            raise NotInterpretable(f"it takes more than {self._max_steps} steps")

    def _poll(self, work: int) -> None:
        self._outcome.work += work

    def _add(self, action: Action, depth: int = -1) -> None:
        self._regions[depth].actions.append(action)
        self._regions[depth].statements[action] = self._open_statements[-1]

    def _compute(self, *roots: Expr) -> None:
        """Adds the actions after which these have values."""
        for expr in walk(roots, self._available.lacks):
            depth = self._available.add(expr)
            if action := self._evaluator.prepare(expr):
                self._add(action, depth)

    def _region(
        self, symbols: Sequence[Expr], body: Block, results: Sequence[Expr] = ()
    ) -> Callable[[], list[Value]]:
        """A function that runs it, once the symbols are set, and returns its results."""
        self._regions.append(_Region())
        with self._available.region():
            self._define(*symbols)
            self._block(body)
            self._compute(*results)
        region, values = self._regions.pop(), self._values
        fetched = [self._memory(s.array) for s in body if isinstance(s, Fetch)]

        def run() -> list[Value]:
            self._spend(len(region.actions) + 1)
            windows = [memory.window for memory in fetched]
            region.run()
            for memory, window in zip(fetched, windows, strict=True):
                memory.window = window
            return [values[result] for result in results]

        return run

    def _define(self, *symbols: Expr) -> None:
        for symbol in symbols:
            self._available.define(symbol)

    def _block(self, block: Block) -> None:
        for statement in (as_loops(s) if isinstance(s, Contract) else s for s in block):
            self._open_statements.append(statement)
            self._compute(*arguments(statement))
            if isinstance(statement, Loop | Map | Fold):
                self._available.forget_readers(statement)
            self._add(self._action(statement))
            self._available.forget_readers(statement)
            self._define(*results(statement))
            self._open_statements.pop()

    def _action(self, statement: Statement) -> Action:
        values = self._values
        match statement:
            case Let(symbol, value):
                return lambda: self._set(symbol, values[value])
            case Store():
                return lambda: self._store(statement)
            case Check():
                return lambda: self._check(statement)
            case Allocate():
                return lambda: self._allocate(statement)
            case Loop():
                return self._loop(statement)
            case If():
                return self._if(statement)
            case Map():
                return self._map(statement)
            case Contract():
                raise AssertionError("it runs as its loops")
            case Fold():
                return self._fold(statement)
            case CallC():
                return lambda: self._call_c(statement)
            case Run():
                return lambda: None  # computing its primitive has done it
            case Poll(work):
                return lambda: self._poll(trusted(values[work], "the work that is counted"))
            case Fetch(array, begin, end):
                return lambda: self._fetch(array, self._bound(begin), self._bound(end))

    def _bound(self, expr: Expr) -> int:
        bound: int = trusted(self._values[expr], "a length or bound")
        return bound

    def _store(self, store: Store) -> None:
        index, value, guard = (self._values[part] for part in arguments(store))
        if trusted(guard, "the guard of a store"):
            self._memory(store.array).store(trusted(index, "the index of a store"), value)

    def _check(self, check: Check) -> None:
        if not trusted(self._values[check.test], "a check"):
            self._outcome.failed = check
            self._outcome.values = tuple(plain(self._values[value]) for value in check.values)
            raise _Refusal

    def _allocate(self, allocation: Allocate) -> None:
        array, length = allocation.array, self._bound(allocation.length)
        if length < 0 or length > (array.capacity or length):
            raise Trap(f"'{array.name}' can't have the length {length}")
        memory = self._memory(array)
        self._spend(max(length - len(memory.elements), 0))
        memory.allocate(length, keeps=allocation.keeps)

    def _call_c(self, call: CallC) -> None:
        if trusted(self._values[call.guard], "the guard of a C body"):
            raise NotInterpretable(f"the body of '{call.function.op}' is C")
        for symbol in results(call):
            self._set(symbol, scalar(0, symbol.dtype))

    def _fetch(self, array: Array, begin: int, end: int) -> None:
        memory = self._memory(array)
        if memory.window is not None:
            memory.window = range(begin - STREAM_MARGIN, end + STREAM_MARGIN)

    def _counter_bounds(self, counter: Expr) -> Sequence[Expr]:
        """Proofs rest on these as they do on spans. A pass may have left them out of scope."""
        bounds: Sequence[Expr] = counter.detail or ()
        free = (item for bound in bounds for item in bound.free)
        if not all(isinstance(item, Expr) and item in self._available for item in free):
            return ()
        self._compute(*bounds)
        return bounds

    def _loop(self, loop: Loop) -> Action:
        values, counter, bounds = self._values, loop.counter, self._counter_bounds(loop.counter)
        variables = [carried.symbol for carried in loop.carried]
        nexts = [carried.next for carried in loop.carried]
        iterate = self._region([counter, *variables], loop.body, [loop.leave, *nexts])

        def run() -> None:
            start, stop, step = map(self._bound, (loop.start, loop.stop, loop.step))
            if step <= 0:
                raise Trap(f"a loop has the step {step}")
            low, high = [plain(values[bound]) for bound in bounds] or (start, stop)
            state = [values[carried.initial] for carried in loop.carried]
            for index in range(start, stop, step):
                self._set(counter, index)
                if not low <= index <= high:
                    cause = f"'{counter}', which is {index} but has the bounds {low}..={high}"
                    values[counter] = Tainted(index, cause)
                for variable, value in zip(variables, state, strict=True):
                    self._set(variable, value)
                leaves, *state = iterate()
                if trusted(leaves, "the end of a loop"):
                    break
            for carried, value in zip(loop.carried, state, strict=True):
                self._set(carried.final, value)

        return run

    def _if(self, branch: If) -> Action:
        chosen, otherwise = (self._region((), *region) for region in regions(branch))

        def run() -> None:
            arm = chosen if trusted(self._values[branch.test], "a branch") else otherwise
            for merged, value in zip(branch.merged, arm(), strict=True):
                self._set(merged.symbol, value)

        return run

    def _map(self, each: Map) -> Action:
        values, terms = self._values, [reduction.value for reduction in each.reductions]
        stored = [part for store in each.stores for part in arguments(store)]
        iterate = self._region([POSITION], each.body, [*terms, *stored])
        # An array that is allocated within a map belongs to one iteration.
        private = {s.array for s in descend(each.body) if isinstance(s, Allocate)}
        shared = [self._memory(a) for a in writes([each]) - private if isinstance(a, Array)]

        def run() -> None:
            rows = []
            for position in range(self._bound(each.length)):
                values[POSITION] = position
                for memory in shared:
                    memory.iteration = position
                for array in private:
                    self._memory(array).discard()
                rows.append(iterate()[: len(terms)])
                for store in each.stores:
                    self._store(store)
            for memory in shared:
                memory.end_map()
            for place, reduction in enumerate(each.reductions):
                column = [row[place] for row in rows]
                total = self._reducer(reduction.kind, terms[place].dtype, [*map(plain, column)])
                cause = first_cause(*column)
                self._set(reduction.symbol, Tainted(total, cause) if cause else total)

        return run

    def _fold(self, fold: Fold) -> Action:
        totals = fold.totals
        block = self._region([fold.begin, fold.end], fold.body, [t.partial for t in totals])
        halves = [*(total.earlier for total in totals), *(total.later for total in totals)]
        merge = self._region(halves, (), [total.merged for total in totals])
        streamed = [self._memory(array) for array in fold.streamed]

        def reduce_range(begin: int, end: int) -> list[Value]:
            if end - begin <= FOLD_BLOCK:
                self._set(fold.begin, begin)
                self._set(fold.end, end)
                for array in fold.streamed:
                    self._fetch(array, begin, end)
                self._poll((end - begin) * fold.work)
                return block()
            middle = begin + (1 << (end - begin - 1).bit_length() - 1)
            found = reduce_range(begin, middle) + reduce_range(middle, end)
            for half, value in zip(halves, found, strict=True):
                self._set(half, value)
            return merge()

        def run() -> None:
            windows = [memory.window for memory in streamed]
            for total, value in zip(totals, reduce_range(0, self._bound(fold.length)), strict=True):
                self._set(total.symbol, value)
            for memory, window in zip(streamed, windows, strict=True):
                memory.window = window

        return run


def _fetched_by(statement: Statement) -> Sequence[Array]:
    if isinstance(statement, Fetch):
        return [statement.array]
    return statement.streamed if isinstance(statement, Fold) else ()
