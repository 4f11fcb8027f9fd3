"""Writes a program as text, for people and for tests.

    def kernel(x: float32[], result: float32[], n) -> result:
        map i in 0..n:
            reduce total: float64 = sum(float64(x[i]))
        var s: float32 = 0.0
        for i in 0..n:
            t1 = x[i] / float32(total)
            result[i] = t1 * t1 + s
            next s = t1

`let` and `var` define symbols. A bare `t1 = ...` is no statement: it only names an expression that
is long or shared. One that reads memory is written again in each region that computes it, and after
a store to its array. `x[k, if test]` is a load that gives 0 unless the test holds. A loop's `next`
and `break` lines all see the variables as the iteration found them.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from .algebra import FALSE, ONE, TRUE
from .availability import Available
from .nodes import POSITION, Array, Expr, walk
from .notation import Precedence, Text, write_operation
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
from .traversal import descend, expressions

# In characters. Both keep the text linear in the size of the program.
_LONGEST_REPEATED = 16
_LONGEST_UNNAMED = 72
_EXCERPT_LINES = 24


def print_program(program: Program, name: str = "kernel") -> str:
    printer = _Printer(program.body, indent=1)
    operands = (f"{printer.names[a]}: {_array_type(a)}" for a in program.operands)
    counts = [*program.sizes, *filter(None, [program.count]), *(program.steps or ())]
    given = [*operands, *(printer.names[symbol] for symbol in counts)]
    given += (f"{printer.names[s]}: {s.dtype}" for s in (*program.parameters, *program.absent))
    results = ", ".join(printer.names[a] for a in program.operands if a.role == "result")
    printer.declare_scratch(program.body)
    printer.block(program.body)
    return f"def {name}({', '.join(given)}) -> {results}:\n{printer.text()}"


def print_block(block: Block) -> str:
    printer = _Printer(block)
    printer.block(block)
    return printer.text()


def print_expression(expr: Expr) -> str:
    printer = _Printer((Poll(expr),))  # any statement will do, to count the uses in it
    value = printer.value(expr)
    return f"{printer.text()}{value}\n"


def excerpt(text: str) -> str:
    """The start of a printed statement, for a message."""
    lines = text.splitlines()
    shown = lines if len(lines) <= _EXCERPT_LINES else [*lines[:_EXCERPT_LINES], "..."]
    return "\n".join(f"    {line}" for line in shown)


def _array_type(array: Array) -> str:
    return f"{array.dtype}[{array.capacity or ''}]"


class _Names:
    """Gives each symbol and array its label, with a number after it if that is taken."""

    def __init__(self) -> None:
        self._given: dict[Expr | Array, str] = {}
        self._taken: set[str] = set()
        self._numbers: Counter[str] = Counter()

    def __getitem__(self, item: Expr | Array) -> str:
        if item not in self._given:
            self._given[item] = self.fresh(item.name if isinstance(item, Array) else item.label)
        return self._given[item]

    def __setitem__(self, symbol: Expr, name: str) -> None:
        self._given[symbol] = name

    def fresh(self, label: str) -> str:
        name = label
        while not name or name in self._taken:
            self._numbers[label] += 1
            name = f"{label}_{self._numbers[label] + 1}" if label else f"t{self._numbers[label]}"
        self._taken.add(name)
        return name

    def pass_on(self, variable: Expr, final: Expr) -> None:
        """A loop's result keeps its variable's name. A later version of the loop gets a new one."""
        self._given[final] = self._given.pop(variable, "") or self[final]

    def release(self, counter: Expr) -> None:
        """Lets the next loop use the name of one that has ended."""
        name = self._given.pop(counter, "")
        self._taken.discard(name)
        if name != counter.label and counter.label:
            self._numbers[counter.label] = 0


class _Printer:
    def __init__(self, block: Block, indent: int = 0) -> None:
        roots = expressions(block)
        self._uses = Counter([*roots, *(arg for expr in walk(roots) for arg in expr.args)])
        self.names = _Names()
        self._indent = indent
        self._lines: list[list[str]] = [[]]  # of each open region
        self._available = Available(block)
        self._texts: dict[Expr, Text] = {}

    def text(self) -> str:
        return "".join(f"{line}\n" for line in self._lines[0])

    def _line(self, text: str, depth: int | None = None) -> None:
        depth = self._available.depth if depth is None else depth
        self._lines[depth].append("    " * (self._indent + depth) + text)

    @contextmanager
    def _region(
        self, header: str, symbols: Iterable[Expr] = (), into: list[str] | None = None
    ) -> Iterator[None]:
        """Its lines join the outer region's only at its end, so names can still go before it."""
        self._lines.append([])
        with self._available.region():
            for symbol in symbols:
                self._bind(symbol)
            yield
            if not self._lines[-1]:
                self._line("pass")
        body = self._lines.pop()
        lines = self._lines[-1] if into is None else into
        lines += ["    " * (self._indent + self._available.depth) + header, *body]

    def _bind(self, symbol: Expr) -> None:
        self._available.define(symbol)
        self._texts[symbol] = Text(self.names[symbol])

    def _declare(self, symbol: Expr) -> str:
        self._bind(symbol)
        return f"{self.names[symbol]}: {symbol.dtype}"

    def declare_scratch(self, block: Block) -> None:
        filled = (s.array for s in descend(block) if isinstance(s, Allocate | Store))
        addressed = (e.detail for e in walk(expressions(block)) if isinstance(e.detail, Array))
        for array in dict.fromkeys([*filled, *addressed]):
            if array.role in ("scratch", "table"):
                self._line(f"{array.role} {self.names[array]}: {_array_type(array)}")

    def _write(self, root: Expr) -> Text:
        for expr in walk([root], self._available.lacks):
            depth = self._available.add(expr)
            if expr.op == "symbol":  # defined outside the block, or nowhere
                self._texts[expr] = Text(self.names[expr])
                continue
            array = self.names[expr.detail] if isinstance(expr.detail, Array) else ""
            text = write_operation(expr, [self._texts[arg] for arg in expr.args], array)
            if self._deserves_name(expr, text, is_root=expr is root):
                name = self.names.fresh(expr.label)
                self._line(f"{name} = {text.text}", depth)
                text = Text(name)
            self._texts[expr] = text
        return self._texts[root]

    def _deserves_name(self, expr: Expr, text: Text, *, is_root: bool) -> bool:
        if not expr.args or expr.op == "address" or len(text.text) <= _LONGEST_REPEATED:
            return False
        is_wanted = bool(expr.label) or len(text.text) > _LONGEST_UNNAMED
        return self._uses[expr] > 1 or (is_wanted and not is_root)

    def value(self, expr: Expr) -> str:
        return self._write(expr).text

    def _range(self, *ends: Expr) -> str:
        return "..".join(self._write(end).at_least(Precedence.SUM) for end in ends)

    def _guard(self, guard: Expr) -> str:
        return "" if guard is TRUE else f"if {self.value(guard)}: "

    def _notes(self, streamed: Iterable[Array], **flags: bool) -> str:
        notes = [flag for flag, is_set in flags.items() if is_set]
        notes += (f"streams {self.names[array]}" for array in streamed)
        return f"  # {', '.join(notes)}" if notes else ""

    def block(self, block: Block) -> None:
        for statement in block:
            self._statement(statement)
            self._available.forget_readers(statement)

    def _statement(self, statement: Statement) -> None:
        match statement:
            case Let(symbol, value):
                text = self.value(value)
                self._line(f"let {self._declare(symbol)} = {text}")
            case Store():
                self._store(statement)
            case Check():
                self._line(f"check {self.value(statement.test)}, {statement.message!r}")
            case Allocate(array, length, keeps):
                verb = "extend" if keeps else "allocate"
                self._line(f"{verb} {self.names[array]}[{self.value(length)}]")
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
                self._line(self.value(call))
            case Poll(work):
                self._line(f"poll {self.value(work)}")
            case Fetch(array, begin, end):
                self._line(f"fetch {self.names[array]}[{self._range(begin, end)}]")

    def _store(self, store: Store) -> None:
        target = f"{self.names[store.array]}[{self.value(store.index)}]"
        self._line(f"{self._guard(store.guard)}{target} = {self.value(store.value)}")

    def _loop(self, loop: Loop) -> None:
        bounds = self._range(loop.start, loop.stop)
        step = "" if loop.step is ONE else f" by {self.value(loop.step)}"
        initials = [self.value(carried.initial) for carried in loop.carried]
        for carried, initial in zip(loop.carried, initials, strict=True):
            self._line(f"var {self.names[carried.symbol]}: {carried.symbol.dtype} = {initial}")
        self._available.forget_readers(loop)
        is_shared = loop.shared_work is not None
        notes = self._notes(loop.streamed, independent=loop.is_independent, shared=is_shared)
        header = f"for {self.names[loop.counter]} in {bounds}{step}:{notes}"
        with self._region(header, [loop.counter, *(carried.symbol for carried in loop.carried)]):
            self.block(loop.body)
            leave = self.value(loop.leave)
            nexts = [self.value(carried.next) for carried in loop.carried]
            for carried, value in zip(loop.carried, nexts, strict=True):
                self._line(f"next {self.names[carried.symbol]} = {value}")
            if loop.leave is not FALSE:
                self._line(f"break if {leave}")
        self.names.release(loop.counter)
        for carried in loop.carried:
            self.names.pass_on(carried.symbol, carried.final)
            self._bind(carried.final)

    def _if(self, branch: If) -> None:
        header = f"if {self.value(branch.test)}:{self._notes((), rare=branch.is_rare)}"
        arms = [(header, branch.chosen, [merged.chosen for merged in branch.merged])]
        if branch.otherwise or branch.merged:
            arms.append(("else:", branch.otherwise, [merged.otherwise for merged in branch.merged]))
        lines: list[str] = []  # held back, since the second arm may put a name before both
        for title, body, values in arms:
            with self._region(title, into=lines):
                self.block(body)
                for merged, text in zip(branch.merged, [*map(self.value, values)], strict=True):
                    self._line(f"let {self._declare(merged.symbol)} = {text}")
        self._lines[-1] += lines
        for merged in branch.merged:
            self._bind(merged.symbol)

    def _map(self, each: Map) -> None:
        length = self._range(each.length)
        self._available.forget_readers(each)
        header = f"map {self.names[POSITION]} in 0..{length}:{self._notes(each.streamed)}"
        with self._region(header, [POSITION]):
            self.block(each.body)
            for reduction in each.reductions:
                value = f"{reduction.kind}({self.value(reduction.value)})"
                self._line(f"reduce {self._declare(reduction.symbol)} = {value}")
            for store in each.stores:
                self._store(store)
        self.names.release(POSITION)
        for reduction in each.reductions:
            self._bind(reduction.symbol)

    def _contract(self, contract: Contract) -> None:
        self._available.forget_readers(contract)
        (index, *ends), rows = contract.depth, contract.rows
        header = f" {self.names[rows.counter]} in {self._range(*rows[1:])}" if rows else ""
        with self._region(f"contract{header}:", rows[:1] if rows else ()):
            columns, depth = self._range(*contract.columns[1:]), self._range(*ends)
            with self._region(f"for {self.names[POSITION]} in {columns}:", [POSITION, index]):
                terms = f"{self.value(contract.term)} for {self.names[index]} in {depth}"
                self._line(f"let {self._declare(contract.total)} = sum({terms})")
                for store in contract.stores:
                    self._store(store)
        for counter in (POSITION, index, *(rows or ())[:1]):
            self.names.release(counter)

    def _fold(self, fold: Fold) -> None:
        length = self._range(fold.length)
        self._available.forget_readers(fold)
        notes = self._notes(fold.streamed, inlined=fold.is_inlined)
        header = f"fold {self.names[fold.begin]}..{self.names[fold.end]} in 0..{length}:{notes}"
        with self._region(header, [fold.begin, fold.end]):
            self.block(fold.body)
            for total in fold.totals:
                partial = self.value(total.partial)
                self._line(f"partial {self._declare(total.symbol)} = {partial}")
            for total in fold.totals:
                self.names[total.earlier] = f"earlier.{self.names[total.symbol]}"
                self.names[total.later] = f"later.{self.names[total.symbol]}"
                self._bind(total.earlier)
                self._bind(total.later)
            for total in fold.totals:
                self._line(f"merge {self.names[total.symbol]} = {self.value(total.merged)}")
        self.names.release(fold.begin)
        self.names.release(fold.end)
        for total in fold.totals:
            self._bind(total.symbol)

    def _call(self, call: CallC) -> None:
        guard, arguments = self._guard(call.guard), []
        for variable, argument in zip(call.function.variables, call.arguments, strict=True):
            if isinstance(argument, Array):
                arguments.append(self.names[argument])
            elif variable.is_result:
                arguments.append(f"let {self._declare(argument)}")
            else:
                arguments.append(self.value(argument))
        self._line(f"{guard}c {call.function.op}({', '.join(arguments)})")
