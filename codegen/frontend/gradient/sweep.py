"""Walks the forward statements from last to first, and writes those of the gradient.

The adjoint of an expression stays an expression, which is passed on only when the walk leaves the
scope of one of its symbols. The adjoint of an array is another array.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import replace

from ...dtypes import FLOAT64, DType
from ...ir import algebra
from ...ir.algebra import FALSE, ONE, TRUE, ZERO, Rewriter, cast, constant, load
from ...ir.contractions import is_along_depth
from ...ir.nodes import POSITION, Array, Expr, symbol, walk
from ...ir.statements import Carried, Contract, Let, Loop, Map, Reduction, Store
from ...ir.traversal import rewrite, rewrite_loop
from ...model import Library, Op
from ..formula.names import standard_of
from ..formula.regions import Branch, Region
from ..formula.shapes import axes, view
from ..formula.values import Type, Value
from .activity import Item
from .adjoints import Adjoint, is_best, pass_on, split_factor
from .products import is_plain_product, reversed_product
from .refusal import NotDerivable
from .rules import Call, Recorder, as_value
from .tape import Decision, Repeat, Replay, Step, Tape, Taped

Seeds = Sequence[tuple[Expr, Adjoint]]


def _reads_scratch(expr: Expr) -> bool:
    return any(array.role != "input" for array in expr.arrays)


def _plus(array: Array, source: Expr, adjoint: Adjoint) -> Store:
    """Adds to the array where the load `source` reads."""
    index, valid = source.args
    return Store(array, index, algebra.add(load(array, index, valid), adjoint.masked), valid)


class Sweep:
    def __init__(self, recorder: Recorder, library: Library, active: set[Item]) -> None:
        self._recorder, self._builder, self._standard = (
            recorder,
            recorder.builder,
            standard_of(library),
        )
        self._active = active
        self._arrays: dict[Array, Array] = {}  # the adjoint of each active array
        self._pending: dict[Expr, Adjoint] = {}
        self._replays = 0  # that are under way
        self._length: Expr | None = None  # of the map that is being reversed
        # Outside loops, additions to an input's gradient wait, to be made in one last map.
        self._waiting: dict[tuple[Expr, Expr], Adjoint] | None = {}

    def run_forward(self, tape: Tape) -> None:
        self._builder.emit(*tape.statements)
        self._builder.mutable.update(tape.allocated)
        for array in (a for a in tape.allocated if a in self._active and a not in self._arrays):
            adjoint, shape = replace(array, name=f"d_{array.name}"), (tape.lengths[array],)
            self._builder.allocate(adjoint, shape)
            self.start_from_zero(array, view(adjoint, shape, Type(array.dtype)))

    def start_from_zero(self, array: Array, adjoint: Value) -> None:
        """`adjoint` is all of the array in which this one's gradient is to add up."""
        self._builder.fill(adjoint, constant(0, adjoint.expr.dtype))
        self._arrays[array] = adjoint.expr.detail
        self._builder.mutable.add(adjoint.expr.detail)

    def read_adjoint_from(self, array: Array, cotangent: Array) -> None:
        """For a result to whose adjoint nothing is added, which then needs no memory."""
        self._arrays[array] = cotangent

    def seed(self, value: Value, adjoint: Adjoint) -> None:
        """Adds to the adjoint of a single value or an array."""
        if value.expr not in self._active:
            return
        if len(value.shape) > 1:
            row = algebra.counter("row", ZERO, value.shape[0])
            at = Rewriter({axes(len(value.shape))[0]: row})
            with self._looping(Loop(row, ZERO, value.shape[0], ())):
                adjoint = Adjoint(at(adjoint.value), at(adjoint.live))
                self._activate(value.expr, at)
                self.seed(Value(at(value.expr), value.type, value.shape[1:]), adjoint)
        elif value.shape:
            self._along(value.shape[0], [(value.expr, adjoint)])
        else:
            self._add(value.expr, adjoint)

    def _activate(self, root: Expr, change: Rewriter) -> None:
        """What an active expression becomes is active too."""
        self._active |= {change(expr) for expr in walk([root], self._active.__contains__)}

    def finish(self, leaves: Sequence[Expr]) -> list[Expr]:
        """Completes the adjoints of the input arrays, and gives those of single inputs."""
        self._propagate(lambda expr: expr not in leaves)
        for (length, source), adjoint in (self._waiting or {}).items():
            self._builder.for_each((length,), [_plus(self._arrays[source.detail], source, adjoint)])
        return [self._take(leaf).masked for leaf in leaves]

    # ---- Expressions ----

    def _add(self, expr: Expr, adjoint: Adjoint) -> None:
        if expr not in self._active or adjoint.live is FALSE:
            return
        if self._length is None:
            adjoint = Adjoint(self._builder.pin(adjoint.value), self._builder.pin(adjoint.live))
        self._pending[expr] = self._pending[expr] + adjoint if expr in self._pending else adjoint

    def _take(self, expr: Expr) -> Adjoint:
        return self._pending.pop(expr, None) or Adjoint(constant(0, expr.dtype), FALSE)

    def _propagate(self, ends: Callable[[Expr], bool]) -> None:
        """Passes on the adjoints of the expressions whose scope `ends`, down to the symbols."""

        def enter(expr: Expr) -> bool:
            return expr in self._active and bool(expr.args) and (expr.op == "rule" or ends(expr))

        ruled: defaultdict[Expr, dict[int, Adjoint]] = defaultdict(dict)
        for expr in reversed(list(walk(self._pending, enter))):
            if expr in ruled:
                self._apply_rule(expr, ruled[expr])
            elif expr in self._pending and expr.op == "ruled":
                ruled[expr.args[1]][expr.detail] = self._take(expr)
            elif expr in self._pending:
                self._differentiate(expr, self._take(expr))

    def _close(self, symbols: Set[Item]) -> None:
        self._propagate(lambda expr: not symbols.isdisjoint(expr.free))

    def _differentiate(self, expr: Expr, adjoint: Adjoint) -> None:
        if any(part.dtype.kind == "complex" for part in (expr, *expr.args)):
            raise NotDerivable("complex numbers")
        if expr.op == "load":
            self._scatter(expr, adjoint)
        elif (shares := pass_on(expr, adjoint)) is not None:
            for arg, share in shares:
                self._add(arg, share)
        else:
            self._apply_rule(self._builtin_rule(expr), {0: adjoint})

    def _builtin_rule(self, expr: Expr) -> Expr:
        """A builtin has the gradient of the standard op of its name."""
        name = expr.detail.name if expr.op == "call" else expr.op
        op = self._standard.ops.get(name)
        if not isinstance(op, Op) or not op.grad:
            raise NotDerivable(f"builtin.{name}")
        inputs = [Value(arg, Type(arg.dtype)) for arg in expr.args]
        return Call(
            self._recorder.frame(op, self._standard, Type(expr.dtype), inputs, ())
        ).as_rule()

    def _scatter(self, source: Expr, adjoint: Adjoint) -> None:
        length, waiting = self._length, self._waiting
        store = _plus(self._arrays[source.detail], source, adjoint)
        if length is None:
            self._builder.emit(store)
        elif algebra.stride(store.index, POSITION) in (None, ZERO):  # elements may share a place
            self._builder.in_order((length,), store)
        elif (
            waiting is not None
            and source.detail.role == "input"
            and self._builder.mutable.isdisjoint(adjoint.masked.arrays)
        ):
            key = length, source
            waiting[key] = waiting[key] + adjoint if key in waiting else adjoint
        else:
            self._builder.for_each((length,), [store])

    def _apply_rule(self, rule: Expr, adjoints: Mapping[int, Adjoint]) -> None:
        """Runs the `grad` of an op on elements, given the adjoints of its results by index."""
        call, builder = Call.of(rule), self._builder
        live = algebra.either(*(adjoint.live for adjoint in adjoints.values()))
        types = list(map(call.frame.result_type, call.frame.op.signature.results))
        given = [constant(0, type.dtype.computed) for type in types]
        for slot, adjoint in adjoints.items():
            given[slot] = adjoint.value if adjoint.live is live else adjoint.masked

        def compute(elements: list[Value]) -> list[Value]:
            test, *parts = (element.expr for element in elements)
            frame = Call.of(rule, parts[len(types) :]).frame
            cotangents = list(map(Value, parts, types))
            return builder.when(test, lambda: self._recorder.run_grad(frame, cotangents))

        arguments = [as_value(expr, self._length) for expr in (live, *given, *rule.args)]
        for value, d in zip(call.inputs, builder.elementwise(arguments, compute), strict=True):
            self._add(value.expr, Adjoint(d.expr, live).holding(d.expr))

    # ---- Maps ----

    def _along(self, length: Expr, seeds: Seeds) -> None:
        """Passes on the adjoints of a row's elements. A value that all of them use gets the sum."""
        outer, self._pending, self._length = self._pending, {}, length
        for element, adjoint in seeds:
            self._add(element, adjoint)
        self._close({POSITION})
        shared, self._pending, self._length = self._pending, outer, None
        for expr, adjoint in shared.items():
            element, factor = split_factor(adjoint.value)
            wide = cast(Adjoint(element, adjoint.live).masked, FLOAT64)
            total = Adjoint.stored(self._builder.reduce("sum", wide, length))
            self._add(expr, total.holding(cast(algebra.multiply(total.value, factor), expr.dtype)))

    def _take_row(self, target: Value, *, is_first: bool = False) -> Value:
        """Moves out the adjoint of a view of an array, whose elements are set here."""
        builder, source = self._builder, target.expr
        held = replace(target, expr=load(self._arrays[source.detail], source.args[0]))
        if is_first:  # nothing earlier will read this adjoint, or add to it
            return held
        taken = builder.copy(held, held.expr.detail.name)
        builder.fill(held, constant(0, source.dtype))
        return taken

    def _reduction_seed(self, reduction: Reduction, length: Expr) -> tuple[Expr, Adjoint]:
        adjoint, element = self._take(reduction.symbol), reduction.value
        if reduction.kind == "sum":
            return element, adjoint
        wins = is_best(element, reduction.symbol)
        ties = self._builder.reduce("sum", cast(wins, length.dtype), length)
        share = algebra.binary("divide", adjoint.value, cast(ties, element.dtype))
        return element, Adjoint(share, adjoint.live).where(wins)

    def _reverse_map(self, each: Map, step: Step) -> None:
        reductions = [r for r in each.reductions if r.symbol in self._pending]
        seeds = [self._reduction_seed(reduction, each.length) for reduction in reductions]
        for store in each.stores:
            if store.array in self._arrays:
                target = Value(
                    load(store.array, store.index), Type(store.array.dtype), (each.length,)
                )
                taken = self._take_row(target, is_first=step.is_first)
                seeds.append((store.value, Adjoint.stored(taken.expr)))
        self._builder.emit(*step.undo)
        self._along(each.length, seeds)

    def _reverse_contract(self, contract: Contract, step: Step) -> None:
        (store,), builder, dtype = contract.stores, self._builder, contract.term.dtype
        if store.array not in self._arrays:
            builder.emit(*step.undo)
            return
        target = Value(
            load(store.array, store.index), Type(store.array.dtype), (contract.columns.stop,)
        )
        taken = self._take_row(target, is_first=step.is_first)
        builder.emit(*step.undo)
        d_total = cast(taken.expr, dtype)
        if is_plain_product(contract):
            is_live = builder.any_selected(_nonzero(taken))
            builder.emit(*reversed_product(contract, d_total, is_live, self._arrays))
            return
        # Any other term is reversed as a map in a loop. The map is along the matrix's dense axis.
        (outer, _, count), length, at = contract.depth, contract.columns.stop, Rewriter({})
        if is_along_depth(contract):
            outer, count, length = algebra.counter("column", ZERO, length), length, count
            at = Rewriter({POSITION: outer, contract.depth.counter: POSITION})
        self._activate(contract.term, at)
        with self._looping(Loop(outer, ZERO, count, ())):
            self._along(length, [(at(contract.term), Adjoint.stored(at(d_total)))])

    def _replay(self, replay: Replay) -> None:
        self._replays += 1
        with self._looping(replace(replay.loop, disjoint=())):
            self.run_forward(replay.tape)
            self.reverse(replay.tape.steps)
        self._replays -= 1

    def _reverse_call(self, call: Call) -> None:
        """Runs the `grad` of an op on rows."""
        builder, cotangents, lives = self._builder, [], []
        self._close({result.expr for result in call.results})
        for result in call.results:
            if result.shape and result.expr.detail in self._arrays:
                cotangents.append(self._take_row(result))
                # In attention, this test would read the part of the row that the mask hides.
                lives.append(
                    TRUE if self._replays else builder.any_selected(_nonzero(cotangents[-1]))
                )
            else:
                adjoint = self._take(result.expr)
                cotangents.append(Value(adjoint.masked, result.type, result.shape))
                lives.append(adjoint.live)
        gradients = self._recorder.run_grad(call.frame, cotangents)
        live = algebra.either(*lives)
        # Elements of a row may be dead while others live, and then the `grad` gives zeros for them.
        may_be_partial = any(result.shape for result in call.results)
        for value, d in zip(call.inputs, gradients, strict=True):
            adjoint = Adjoint.stored(d.expr) if may_be_partial else Adjoint(d.expr)
            self.seed(value, adjoint.where(live))

    # ---- Statements ----

    def reverse(self, steps: Sequence[Taped]) -> None:
        for step in reversed(steps):
            self._propagate(_reads_scratch)
            match step:
                case Repeat():
                    self._reverse_loop(step)
                case Replay():
                    self._replay(step)
                case Step(Contract() as contract):
                    self._reverse_contract(contract, step)
                case Decision():
                    self._reverse_branch(step)
                case Step(Let(_, value)) if value.op == "rule":
                    if value in self._active:
                        self._reverse_call(Call.of(value))
                case Step(Let(name, value)):
                    self._close({name})
                    self._add(value, self._take(name))
                case Step(Store() as store):
                    self._reverse_store(store, step)
                case Step(Map() as each):
                    self._close({reduction.symbol for reduction in each.reductions})
                    self._reverse_map(each, step)
        self._propagate(_reads_scratch)

    def _reverse_store(self, store: Store, step: Step) -> None:
        builder = self._builder
        builder.emit(*step.undo)
        if store.array in self._arrays:
            array = self._arrays[store.array]
            taken = builder.pin(load(array, store.index, store.guard))
            if not step.is_first:
                builder.emit(Store(array, store.index, constant(0, taken.dtype), store.guard))
            self._add(store.value, Adjoint.stored(taken))

    def _reverse_branch(self, decision: Decision) -> None:
        """An `If` on the same test. Its results are the adjoints of what the arms read outside."""
        builder, forward = self._builder, decision.branch
        self._close({merged.symbol for merged in forward.merged})
        given = {merged: self._take(merged.symbol) for merged in forward.merged}
        outer, start = (self._pending, self._waiting), builder.mark()
        branch = Branch(forward.test, builder.region)

        def reverse_arm(
            region: Region, steps: Sequence[Taped], seeds: Seeds
        ) -> dict[Expr, Adjoint]:
            self._pending, self._waiting = {}, None
            with builder.inside(region):
                for value, adjoint in seeds:
                    self._add(value, adjoint)
                self.reverse(steps)
                self._close(decision.kept.keys())
            return self._pending

        arms = (
            reverse_arm(branch.chosen, decision.chosen, [(m.chosen, d) for m, d in given.items()]),
            reverse_arm(
                branch.otherwise, decision.otherwise, [(m.otherwise, d) for m, d in given.items()]
            ),
        )
        self._pending, self._waiting = outer
        # The arms are written with the forward arms' symbols, for which the tape has others.
        kept, results = Rewriter(decision.kept), {}
        for expr in arms[0] | arms[1]:
            parts = [arm.get(expr) for arm in arms]
            value = branch.merge(*(kept(part.value) if part else None for part in parts))
            live = branch.merge(*(kept(part.live) if part else FALSE for part in parts))
            results[expr] = Adjoint(value, live)
        builder.emit(*rewrite(builder.take(start), kept))
        for expr, adjoint in results.items():
            self._add(expr, adjoint)

    def _reverse_loop(self, repeat: Repeat) -> None:
        loop = repeat.loop
        self._close({carried.final for carried in loop.carried})
        step = algebra.counter("step", loop.start, repeat.stop)
        index = algebra.subtract(
            algebra.subtract(repeat.stop, ONE), algebra.subtract(step, loop.start)
        )
        names = {old: symbol(old.label, old.dtype, old.span) for old in repeat.kept}
        backward = Loop(step, loop.start, repeat.stop, ())
        variables = [carried for carried in loop.carried if carried.symbol in self._active]
        with self._looping(backward, variables, {loop.counter: index, **names}):
            self._builder.emit(*(Let(names[old], kept) for old, kept in repeat.kept.items()))
            self.reverse(repeat.steps)

    @contextmanager
    def _looping(
        self,
        loop: Loop,
        variables: Sequence[Carried] = (),
        renamed: Mapping[Expr, Expr] | None = None,
    ) -> Iterator[None]:
        """Builds the body of a loop that carries the adjoints of the forward loop's `variables`.

        The body is written with that loop's own symbols, which are then `renamed`.
        """
        starts = [self._take(variable.final).masked for variable in variables]
        outer, self._pending, self._waiting = (self._pending, self._waiting), {}, None
        carried, results = [], []

        def carry(target: Expr, inside: Expr, start: Expr, following: Expr) -> None:
            final = symbol(inside.label, inside.dtype)
            carried.append(Carried(inside, start, following, final))
            results.append((target, Adjoint.stored(final).holding(cast(final, target.dtype))))

        with self._builder.inside(body := Region()):
            names = [_adjoint_symbol(variable.symbol) for variable in variables]
            for variable, name in zip(variables, names, strict=True):
                self._add(variable.next, Adjoint.stored(name))
            yield
            self._close({loop.counter, *(renamed or ())})
        for variable, name, start in zip(variables, names, starts, strict=True):
            carry(variable.initial, name, start, self._take(variable.symbol).masked)
        for expr, adjoint in self._pending.items():
            total = _adjoint_symbol(expr, FLOAT64)
            carry(
                expr, total, constant(0, FLOAT64), algebra.add(total, cast(adjoint.masked, FLOAT64))
            )
        loop = replace(loop, body=body.block(), carried=tuple(carried))
        self._builder.emit(rewrite_loop(loop, Rewriter(renamed or {})))
        self._pending, self._waiting = outer
        for target, adjoint in results:
            self._add(target, adjoint)


def _adjoint_symbol(expr: Expr, dtype: DType | None = None) -> Expr:
    return symbol(f"d_{expr.label or 'value'}", dtype or expr.dtype)


def _nonzero(row: Value) -> Value:
    return row.holding(Adjoint.stored(row.expr).live)
