"""Runs the forward statements so that they can be undone, last first.

Before a store, what it overwrites is kept; in a loop, so is each iteration's value of each symbol.
Everything is kept, and pruning later drops what the gradient turns out not to read.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace

from ..dtypes import INT64
from ..ir import algebra
from ..ir.algebra import FALSE, ONE, ZERO, add, load, subtract
from ..ir.nodes import MAX_LENGTH, POSITION, Array, Expr, symbol
from ..ir.statements import Allocate, Block, CallC, Carried, Let, Loop, Pass, Statement, Store


@dataclass(frozen=True)
class Step:
    """A forward statement, and what brings memory back to how that found it."""

    statement: Statement
    undo: Block = ()


@dataclass(frozen=True)
class Repeat:
    """A forward loop. For any value of its counter, `kept` loads what its symbols were."""

    loop: Loop
    stop: Expr  # where the counter really ended
    steps: "list[Step | Repeat]"
    kept: dict[Expr, Expr]


@dataclass
class _Lengths:
    """Lengths that grow as the program runs. Those that a loop touches become its variables."""

    in_loop: bool = False
    now: dict[Hashable, Expr] = field(default_factory=dict)
    on_entry: dict[Hashable, Expr] = field(default_factory=dict)

    def __getitem__(self, key: Hashable) -> Expr:
        if key not in self.now and self.in_loop:
            self.now[key] = self.on_entry[key] = _length_symbol()
        return self.now.get(key, ZERO)

    def close(self, outer: "_Lengths") -> Iterator[Carried]:
        for key, inside in self.on_entry.items():
            final = _length_symbol()
            yield Carried(inside, outer[key], self.now[key], final)
            outer.now[key] = final


def _length_symbol() -> Expr:
    return symbol("taped", INT64, (0, MAX_LENGTH))


def _defined(block: Block) -> Iterator[Expr]:
    """The symbols that the statements leave behind."""
    for statement in block:
        match statement:
            case Let():
                yield statement.symbol
            case Pass():
                yield from (reduction.symbol for reduction in statement.reductions)
            case Loop():
                yield from (carried.final for carried in statement.carried)
            case CallC():
                yield from (r for r in statement.select(results=True) if isinstance(r, Expr))


class Tape:
    def __init__(self, in_loop: bool = False) -> None:
        self.statements: list[Statement] = []
        self.steps: list[Step | Repeat] = []
        self.lengths = _Lengths(in_loop)  # of each array, the most that it has had

    def run(self, block: Block) -> None:
        for statement in block:
            match statement:
                case Loop():
                    self._loop(statement)
                case Allocate(array, length):
                    self.lengths.now[array] = algebra.maximum(self.lengths[array], length)
                    self.statements.append(Allocate(array, length, keeps=True))
                case _:
                    self.steps.append(Step(statement, tuple(self._keep(statement))))
                    self.statements.append(statement)

    def _keep(self, statement: Statement) -> Iterator[Statement]:
        """Saves what the statement will overwrite, and yields what puts that back."""
        match statement:
            case Store(array, place, _, guard):
                old = symbol("overwritten", array.dtype)
                self.statements.append(Let(old, load(array, place, guard)))
                yield replace(statement, value=old)
            case Pass(length, _, stores):
                for store in stores:
                    yield self._keep_row(store, length)

    def _keep_row(self, store: Store, length: Expr) -> Pass:
        tape = Array(f"{store.array.name}_before", store.array.dtype, "scratch")
        first = self.lengths[tape]
        end = self.lengths.now[tape] = add(first, length)
        place, old = add(first, POSITION), load(store.array, store.place, store.guard)
        self.statements += [
            Allocate(tape, end, keeps=True),
            Pass(length, stores=(Store(tape, place, old),)),
        ]
        return Pass(length, stores=(replace(store, value=load(tape, place)),))

    def _loop(self, loop: Loop) -> None:
        inner = Tape(in_loop=True)
        inner.run(loop.body)
        carried = [*loop.carried, *inner.lengths.close(self.lengths)]
        first = self.lengths[loop]
        place = add(first, subtract(loop.counter, loop.start))
        kept = {}
        for name in [*(c.symbol for c in carried), *_defined(tuple(inner.statements))]:
            tape = Array(f"{name.label}_tape", name.dtype, "scratch")
            inner.statements.append(Allocate(tape, add(place, ONE), keeps=True))
            inner.statements.append(Store(tape, place, name))
            kept[name] = load(tape, place)
        stop = loop.stop
        if loop.leave is not FALSE:
            stop = symbol("reached", INT64, (loop.start.span[0], loop.counter.span[1] + 1))
            carried.append(
                Carried(symbol("reached", INT64), loop.start, add(loop.counter, ONE), stop)
            )
        self.lengths.now[loop] = add(first, algebra.maximum(subtract(stop, loop.start), ZERO))
        self.statements.append(replace(loop, body=tuple(inner.statements), carried=tuple(carried)))
        self.steps.append(Repeat(loop, stop, inner.steps, kept))
