"""Runs the forward statements so that they can be undone, last first.

Before a store, what it overwrites is kept; in a loop, so is each iteration's value of each symbol.
An `If` passes its arms' symbols out as results. Everything is kept, and pruning later drops what
the gradient turns out not to read.

A loop of independent rows around a product keeps nothing. Each row is run again just before its
reverse, so that attention never holds its table of scores.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Self

from ...dtypes import INT64
from ...ir import algebra
from ...ir.algebra import FALSE, ONE, ZERO, add, load, subtract
from ...ir.footprints import slabs
from ...ir.nodes import MAX_LENGTH, POSITION, Array, Expr, symbol
from ...ir.renaming import with_own_scratch
from ...ir.statements import (
    Allocate,
    Block,
    Carried,
    Contract,
    If,
    Let,
    Loop,
    Map,
    Merged,
    Statement,
    Store,
)
from ...ir.traversal import (
    allocated_in,
    contracts,
    descend,
    mentions,
    reads,
    results,
    written_arrays,
)
from ..formula.predication import new_result, placeholder


@dataclass(frozen=True)
class Step:
    """A forward statement, and what brings memory back to how that found it."""

    statement: Statement
    undo: Block = ()
    is_first: bool = False  # in a replayed row: whether nothing has used what it stores to


@dataclass(frozen=True)
class Repeat:
    """A forward loop. For any value of its counter, `kept` loads what its symbols were."""

    loop: Loop
    stop: Expr  # where the counter really ended
    steps: "list[Taped]"
    kept: dict[Expr, Expr]


@dataclass(frozen=True)
class Decision:
    """A forward `If`. After it, `kept` has what the symbols of the arm that ran were."""

    branch: If
    chosen: "list[Taped]"
    otherwise: "list[Taped]"
    kept: dict[Expr, Expr]


@dataclass(frozen=True)
class Replay:
    """A forward loop, and the tape of one iteration."""

    loop: Loop
    tape: "Tape"


Taped = Step | Repeat | Decision | Replay


@dataclass
class _History:
    """What the statements so far have done."""

    everywhere: Counter[Array]  # the mentions of each array, later ones too
    read: set[Expr | Array] = field(default_factory=set)
    stored: set[Expr | Array] = field(default_factory=set)
    begun: set[Array] = field(default_factory=set)  # whose first store is in a replayed row

    def note(self, statement: Statement) -> None:
        self.read |= reads([statement])
        self.stored |= {each.array for each in descend([statement]) if isinstance(each, Store)}

    def can_replay(self, loop: Loop) -> bool:
        if loop.carried or loop.leave is not FALSE or not contracts(loop.body):
            return False
        private, own = set(allocated_in(loop.body)), mentions([loop])
        shared = written_arrays(loop.body) - private
        if not shared <= {*loop.disjoint, *slabs(loop.counter, loop.body)}:
            return False
        # What it overwrites is lost. Neither an earlier statement nor the replay may need that.
        is_needed = shared & (self.read | (self.stored & reads([loop])))
        return not is_needed and all(own[array] == self.everywhere[array] for array in private)


@dataclass
class _Lengths:
    """Lengths that grow as the program runs. Those that a loop touches become its variables."""

    in_loop: bool = False
    now: dict[Hashable, Expr] = field(default_factory=dict)
    on_entry: dict[Hashable, Expr] = field(default_factory=dict)

    def __getitem__(self, key: Hashable) -> Expr:
        if self.in_loop and key not in self.now and key not in self.on_entry:
            self.on_entry[key] = _length_symbol()
        return self.now.get(key) or self.on_entry.get(key, ZERO)

    def for_arm(self) -> "_Lengths":
        return replace(self, now=dict(self.now))

    def merge(self, chosen: "_Lengths", otherwise: "_Lengths") -> Iterator[Merged]:
        for key in chosen.now | otherwise.now:
            if chosen[key] is not otherwise[key]:
                yield (merged := Merged(_length_symbol(), chosen[key], otherwise[key]))
                self.now[key] = merged.symbol
            else:
                self.now[key] = chosen[key]

    def close(self, outer: "_Lengths") -> Iterator[Carried]:
        for key, inside in self.on_entry.items():
            final = _length_symbol()
            yield Carried(inside, outer[key], self[key], final)
            outer.now[key] = final


def _length_symbol() -> Expr:
    return symbol("taped", INT64, (0, MAX_LENGTH))


class Tape:
    def __init__(self, history: _History, lengths: _Lengths, *, is_replayed: bool = False) -> None:
        self._history, self._is_replayed = history, is_replayed
        self.allocated: dict[Array, None] = {}  # other than by the loops that are replayed
        self.statements: list[Statement] = []
        self.steps: list[Taped] = []
        self.lengths = lengths  # of each array, the most that it has had

    @classmethod
    def of(cls, block: Block, outputs: Iterable[Array]) -> Self:
        tape = cls(_History(mentions(block) + Counter(outputs)), _Lengths())
        tape.run(block)
        return tape

    def is_only_a_result(self, array: Array) -> bool:
        """Whether one replayed statement fills it, and no statement reads it."""
        mentions_of_one = 3  # its allocation, that store, and its use as a result
        return array in self._history.begun and self._history.everywhere[array] == mentions_of_one

    def _inner(self, lengths: _Lengths, block: Block) -> "Tape":
        inner = Tape(self._history, lengths)
        inner.run(block)
        self.allocated |= inner.allocated
        return inner

    @property
    def defined(self) -> list[Expr]:
        return [name for statement in self.statements for name in results(statement)]

    def run(self, block: Block) -> None:
        for statement in block:
            match statement:
                case Loop() if not self.lengths.in_loop and self._history.can_replay(statement):
                    self._replay(statement)
                case Loop():
                    self._loop(statement)
                case If():
                    self._branch(statement)
                case Allocate(array, length):
                    self.allocated[array] = None
                    self.lengths.now[array] = algebra.maximum(self.lengths[array], length)
                    self.statements.append(Allocate(array, length, keeps=True))
                case _:
                    self._step(statement)
            self._history.note(statement)

    def _step(self, statement: Statement) -> None:
        used = self._history.read | self._history.stored | reads([statement])
        stored = written_arrays([statement])
        is_first = self._is_replayed and used.isdisjoint(stored)
        self._history.begun |= stored if is_first else set()
        undo = () if is_first else tuple(self._keep(statement))
        self.steps.append(Step(statement, undo, is_first))
        self.statements.append(statement)

    def _replay(self, loop: Loop) -> None:
        tape = Tape(self._history, _Lengths(), is_replayed=True)
        tape.run(loop.body)
        # An array that is allocated only once never grows, and then its rows can be blocked.
        counts = Counter(s.array for s in descend(loop.body) if isinstance(s, Allocate))
        tape.statements = [
            replace(s, keeps=False) if isinstance(s, Allocate) and counts[s.array] == 1 else s
            for s in tape.statements
        ]
        self.statements += with_own_scratch((loop,))
        self.steps.append(Replay(loop, tape))

    def _keep(self, statement: Statement) -> Iterator[Statement]:
        """Saves what the statement will overwrite, and yields what puts that back."""
        match statement:
            case Store(array, index, _, guard):
                old = symbol("overwritten", array.dtype)
                self.statements.append(Let(old, load(array, index, guard)))
                yield replace(statement, value=old)
            case Map(length, _, stores) | Contract(columns=(_, _, length), stores=stores):
                for store in stores:
                    yield self._keep_row(store, length)

    def _keep_row(self, store: Store, length: Expr) -> Map:
        tape = Array(f"{store.array.name}_before", store.array.dtype, "scratch")
        first = self.lengths[tape]
        end = self.lengths.now[tape] = add(first, length)
        index, old = add(first, POSITION), load(store.array, store.index, store.guard)
        self.statements += [
            Allocate(tape, end, keeps=True),
            Map(length, stores=(Store(tape, index, old),)),
        ]
        return Map(length, stores=(replace(store, value=load(tape, index)),))

    def _branch(self, branch: If) -> None:
        chosen = self._inner(self.lengths.for_arm(), branch.chosen)
        otherwise = self._inner(self.lengths.for_arm(), branch.otherwise)
        kept = {name: new_result(name, placeholder(name)) for name in chosen.defined}
        kept |= {name: new_result(placeholder(name), name) for name in otherwise.defined}
        lengths = self.lengths.merge(chosen.lengths, otherwise.lengths)
        arms = tuple(chosen.statements), tuple(otherwise.statements)
        self.statements.append(If(branch.test, *arms, (*branch.merged, *kept.values(), *lengths)))
        symbols = {name: merged.symbol for name, merged in kept.items()}
        self.steps.append(Decision(branch, chosen.steps, otherwise.steps, symbols))

    def _loop(self, loop: Loop) -> None:
        inner = self._inner(_Lengths(in_loop=True), loop.body)
        carried = [*loop.carried, *inner.lengths.close(self.lengths)]
        first = self.lengths[loop]
        index = add(first, subtract(loop.counter, loop.start))
        kept = {}
        for name in [*(c.symbol for c in carried), *inner.defined]:
            tape = Array(f"{name.label}_tape", name.dtype, "scratch")
            inner.statements.append(Allocate(tape, add(index, ONE), keeps=True))
            inner.statements.append(Store(tape, index, name))
            kept[name] = load(tape, index)
        stop = loop.stop
        if loop.leave is not FALSE:
            latest = max(loop.counter.span[1] + 1, loop.start.span[1])  # it may never run
            stop = symbol("reached", INT64, (loop.start.span[0], latest))
            carried.append(
                Carried(symbol("reached", INT64), loop.start, add(loop.counter, ONE), stop)
            )
        self.lengths.now[loop] = add(first, algebra.maximum(subtract(stop, loop.start), ZERO))
        self.statements.append(replace(loop, body=tuple(inner.statements), carried=tuple(carried)))
        self.steps.append(Repeat(loop, stop, inner.steps, kept))
