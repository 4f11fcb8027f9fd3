"""Evaluates the statements of a formula, to lower them or to infer their types.

A statement gives the paths by which control leaves it. After a statement that may jump, the rest of
its block runs under the test that it didn't:

    if a: return x              if a: ...
    rest                        if not a: rest
                                result = x if a else ...
"""

import ast
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from ...dtypes import BOOL, INT64, UINT64
from ...errors import DeclarationError, counted
from ...ir import algebra
from ...ir.algebra import FALSE, ONE, TRUE, ZERO, counter, negation
from ...ir.nodes import Array, Expr, symbol
from ...ir.ranges import always_at_most, slope
from ...ir.statements import Check, Loop
from ...ir.traversal import writes
from ...model import Dialect
from ..syntax import label_of
from . import indexing
from .assignments import Assigner
from .carried import LoopState
from .expressions import Evaluator
from .inference import AbstractBuilder, infer_heads
from .items import Item, Listed
from .loop_facts import Head, LoopFacts
from .paths import Exit, Path, Paths, fork, is_taken, landed, only
from .regions import Branch, Region
from .values import NONE, Mistake, Type, Value, convert, count, literal, promoted, truth, weak
from .variables import HAS_RETURNED, RETURNED_VALUE, with_parts

Step = Callable[[], Paths]

_MAX_UNROLLED_ITERATIONS = 16
_MAX_UNROLLED_COPIES = 128  # of a body, over nested loops and calls
_MAX_UNROLLED_NODES = 4096
_LITERALS = (Type(INT64, weak=True), Type(UINT64, weak=True))
_ERRORS: dict[str, Literal["index", "type"]] = {"IndexError": "index", "TypeError": "type"}


class Returning(NamedTuple):
    """What `return` does. Outside YAML it gives back anything, as in Python."""

    names: Sequence[str] | None = None  # the variables that it assigns, if the results are named
    type: Type | None = None  # to which a value is cast at once


class Executor:
    def __init__(
        self, evaluator: Evaluator, loops: dict[ast.For, LoopFacts], returning: Returning
    ) -> None:
        self.evaluate, self._loops, self._returning = evaluator, loops, returning
        self.builder, self.variables = evaluator.builder, evaluator.variables
        self._assigner, self._dialect = Assigner(evaluator), evaluator.formula.dialect
        self._totals: set[str] = set()  # the running totals of the enclosing loops
        self._loop_depth = 0

    def run(self) -> None:
        steps = [partial(self._statement, node) for node in self.evaluate.formula.statements]
        with self.builder.branching():
            paths = self._sequence([*steps, self._end] if self._returning.names is None else steps)
            self.variables.join(only(paths, ~Exit.RAISE) or paths)
        self.variables.close()

    def _end(self) -> Paths:
        with self.evaluate.at(self.evaluate.formula.statements[-1]):
            if self._dialect is Dialect.YAML and "result" not in self.variables.bindings:
                hint = "end it with 'return ...', or name the results with '->'"
                raise Mistake("the formula can end without a result", hint)
            result = self.variables.read("result") if self._dialect is Dialect.YAML else NONE
            self.variables.write_returned(result, is_in_loop=False)
        return self._leave(Exit.RETURN)

    # ---- Branches and jumps ----

    def _leave(self, exit: Exit = Exit.NEXT) -> Path:
        return Path(exit, self.builder.region, self.variables.bindings)

    def _block(self, statements: Sequence[ast.stmt]) -> Paths:
        return self._sequence(partial(self._statement, node) for node in statements)

    def _sequence(self, steps: Iterable[Step]) -> Paths:
        """The parts between jumps follow one another, so that many jumps make no deep nest."""
        pending = deque(steps)
        paths = self._until_jump(pending)
        while pending and (going_on := only(paths, Exit.NEXT)):
            test, jumped = is_taken(paths, Exit.NEXT), only(paths, ~Exit.NEXT)
            if jumped and test is FALSE:
                return jumped
            self.variables.join(going_on)
            if test is TRUE:
                paths = self._until_jump(pending)
                continue
            rest = Branch(test, self.builder.region)
            with self.builder.inside(rest.chosen, test):
                paths = fork(rest, self._until_jump(pending), jumped)
        return paths

    def _until_jump(self, pending: deque[Step]) -> Paths:
        while pending:
            paths = pending.popleft()()
            if paths.exits != Exit.NEXT:
                return paths
            if not isinstance(paths, Path):
                self.variables.join(paths)
        return self._leave()

    def _branch(self, test: Expr, chosen: Step, otherwise: Step) -> Paths:
        builder, variables = self.builder, self.variables
        test, before = builder.decided(test), variables.bindings
        if test.is_constant:
            return chosen() if test is TRUE else otherwise()
        branch, paths = Branch(test, builder.region), []
        for region, holds, arm in (
            (branch.chosen, test, chosen),
            (branch.otherwise, negation(test), otherwise),
        ):
            variables.bindings = dict(before)
            with builder.inside(region, holds):
                paths.append(arm())
        both = fork(branch, *paths)
        return only(both, ~Exit.RAISE) or both

    # ---- Statements ----

    def _statement(self, node: ast.stmt) -> Paths:
        with self.evaluate.in_statement(node):
            match node:
                case ast.If(test, chosen, otherwise):
                    arms = partial(self._block, chosen), partial(self._block, otherwise)
                    return self._branch(self._condition(test), *arms)
                case ast.For():
                    return self._for(node)
                case ast.Return(source):
                    self._return(source)
                    return self._leave(Exit.RETURN)
                case ast.Raise(ast.Call(ast.Name(kind), [ast.Constant(str(text))])):
                    if self._dialect is Dialect.PRELUDE:
                        raise Mistake(text)
                    self.builder.check(Check(FALSE, _ERRORS.get(kind, "value"), _as_message(text)))
                    return self._leave(Exit.RAISE)
                case ast.Break():
                    return self._leave(Exit.BREAK)
                case ast.Continue():
                    return self._leave(Exit.CONTINUE)
            self._simple(node)
            return self._leave()

    def _simple(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign():
                self._assigner.assign(node)
            case ast.AugAssign():
                self._assigner.update(node, self._totals)
            case ast.Assert(test, message):
                self._assert(test, message)
            case ast.Expr(call):
                self.evaluate.loose(call)

    def _condition(self, node: ast.expr) -> Expr:
        test = self.evaluate.value(node)
        if test.shape:
            with self.evaluate.at(node):
                hint = "use any(...) or all(...), or 'a if test else b' for each element"
                raise Mistake(f"the test of an 'if' or a 'while' is {test.rank_name}", hint)
        return truth(test)

    def _assert(self, node: ast.expr, message: ast.expr | None) -> None:
        text = f"assertion failed: {ast.unparse(node)}"
        if isinstance(message, ast.Constant):
            text = _as_message(str(message.value))

        def check(each: list[Value]) -> list[Value]:
            self.builder.check(Check(truth(each[0]), "value", text))
            return []

        self.builder.elementwise([self.evaluate.value(node)], check)

    def _return(self, node: ast.expr | None) -> None:
        names, type = self._returning
        item = self.evaluate.loose(node) if node else NONE
        if self._dialect is not Dialect.YAML and names is None:
            self.variables.write_returned(item, is_in_loop=self._loop_depth > 0)
            return
        given: Sequence[Item] = [item] if node else []
        given = item if isinstance(item, tuple) and not isinstance(item, Listed) else given
        wanted = 1 if names is None else len(names)
        if len(given) != wanted and (given or names is None):
            hint = "" if names else "name several results in the signature: -> (low, high)"
            raise Mistake(
                f"the op has {counted(wanted, 'result')}, but this returns {len(given)}", hint
            )
        # The `grad` of a Python function returns None for an input that has no gradient.
        values = [
            self.evaluate.as_value(literal(0) if each is NONE and names else each, node)
            for each in given
            if node
        ]
        if names is None:
            value = convert(values[0], type) if type and values[0].dtype is not BOOL else values[0]
            self.variables.write_returned(value, is_in_loop=self._loop_depth > 0)
            return
        results = [self.builder.freeze(value) for value in values] if len(values) > 1 else values
        for name, value in zip(names, results, strict=False):
            self.variables.write(name, value)

    # ---- Loops ----

    def _for(self, node: ast.For) -> Paths:
        assert isinstance(node.iter, ast.Call)  # the loader leaves only `for name in range(...)`
        what, arguments = "a bound of range()", node.iter.args
        ends = [self.evaluate.integer(end, what) for end in arguments[:2]]
        ends += (self.evaluate.step(step, what) for step in arguments[2:])
        start, stop, step = (ZERO, ends[0], ONE) if len(ends) == 1 else (*ends, ONE)[:3]
        indexing.require_step(self.builder, step)
        if node not in self._loops:
            self._loops[node] = LoopFacts.of(node, self.evaluate.formula, self.evaluate.library)
        facts = self._loops[node]
        length, outer = indexing.range_length(start, stop, step), self._totals
        declared, multiplied = self.variables.results, self._assigner.multiplied
        self._assigner.multiplied = multiplied | facts.multiplied
        self.variables.widen_results(facts.summed)
        entry = ((name, self.variables.bindings.get(name)) for name in facts.summed)
        self._totals = outer | {name for name, v in entry if isinstance(v, Value) and v.type.weak}
        if length.is_constant and self._unrolls(facts, length.detail):
            self._type_integers(node, facts)
            steps = map(algebra.integer, range(length.detail))
            paths = self._unroll(node, [_nth(start, step, k) for k in steps])
        elif step is ONE:
            paths = self._loop(node, start, stop, ZERO, ONE)
        else:
            paths = self._loop(node, ZERO, length, start, step)
        self._totals, self.variables.results = outer, declared
        self._assigner.multiplied = multiplied
        return paths

    def _unrolls(self, facts: LoopFacts, length: int) -> bool:
        copies = length * self.builder.copies
        is_short = length <= _MAX_UNROLLED_ITERATIONS and copies <= _MAX_UNROLLED_COPIES
        return is_short and (length <= 1 or copies * facts.size <= _MAX_UNROLLED_NODES)

    def _iteration(self, node: ast.For, index: Expr) -> Paths:
        self._assigner.store(node.target, count(index))
        return landed(self._block(node.body), Exit.CONTINUE)

    def _type_integers(self, node: ast.For, facts: LoopFacts) -> None:
        """Gives a loop's weak integers the types that they would have if it weren't unrolled.

        Otherwise a hash's state would count as a literal, and would widen where it should wrap.
        """
        bindings = self.variables.bindings
        entry = ((name, bindings.get(name)) for name in facts.assigned)
        literals = {name: v for name, v in entry if isinstance(v, Value) and v.type in _LITERALS}
        if not literals.keys() <= facts.heads.keys():
            # The body may be valid only for literal counters.
            with suppress(DeclarationError, Mistake):
                self._abstract()._infer(node, symbol("step", INT64))
        for name, value in literals.items():
            type = promoted([value], facts.heads.setdefault(name, Head(value.type)).type)
            changing = replace(value, exact=None)
            bindings[name] = convert(changing, type) if type.dtype.is_integer else changing

    def _unroll(self, node: ast.For, indices: Sequence[Expr]) -> Paths:
        copies = self.builder.copies
        self.builder.copies *= len(indices)
        paths = self._sequence(partial(self._iteration, node, index) for index in indices)
        self.builder.copies = copies
        return landed(paths, Exit.BREAK)

    def _abstract(self) -> "Executor":
        """One that goes on from this point, but only finds types."""
        evaluator = self.evaluate.using(AbstractBuilder(self.builder))
        abstract = Executor(evaluator, self._loops, self._returning)
        abstract._totals, abstract._loop_depth = self._totals, self._loop_depth
        abstract._assigner.multiplied = self._assigner.multiplied
        return abstract

    def _assigned(self, node: ast.For) -> list[str]:
        facts = self._loops[node]
        results = self._returning.names if facts.returns else None
        return list(dict.fromkeys([*facts.assigned, *(results or ())]))

    def _infer(self, node: ast.For, index: Expr) -> tuple[LoopState, tuple[Region, Expr]]:
        iterate = partial(self._body, node, index)
        return infer_heads(self.variables, self._assigned(node), self._loops[node].heads, iterate)

    def _body(self, node: ast.For, index: Expr) -> tuple[Region, Expr]:
        """An iteration at run time, and whether it is the last."""
        self._loop_depth += 1
        self.builder.loop_depth += 1
        with self.builder.inside(body := Region()):
            paths = self._iteration(node, index)
            self.variables.join(paths)
        self._loop_depth -= 1
        self.builder.loop_depth -= 1
        if Exit.RETURN in paths.exits:
            self.variables.bindings[HAS_RETURNED] = weak(is_taken(paths, Exit.RETURN))
        return body, is_taken(paths, Exit.BREAK | Exit.RETURN)

    def _loop(self, node: ast.For, start: Expr, stop: Expr, first: Expr, step: Expr) -> Paths:
        """A loop at run time, whose variable is `first + counter * step`."""
        builder, variables = self.builder, self.variables
        position = counter(
            label_of(ast.unparse(node.target)) if step is ONE else "step", start, stop
        )
        index, earlier = _nth(first, step, position), len(builder.accesses)
        if isinstance(builder, AbstractBuilder):
            state, (body, leave) = self._infer(node, index)
        else:
            self._abstract()._infer(node, index)
            state = LoopState(variables, self._assigned(node), self._loops[node].heads)
            body, leave = self._body(node, index)
        with builder.inside(body):
            state.end_iteration(always_runs=always_at_most(start, stop, 1))
        carried = state.close({position, *body.defined})
        where = self.evaluate.formula.locate(node)
        loop = Loop(position, start, stop, body.block(), carried, leave, where)
        builder.emit(replace(loop, disjoint=_disjoint_arrays(loop, builder.accesses[earlier:])))
        returned = variables.bindings.pop(HAS_RETURNED, None)
        if not isinstance(returned, Value):
            return self._leave()
        return self._branch(returned.expr, partial(self._leave, Exit.RETURN), self._go_on)

    def _go_on(self) -> Paths:
        """After a loop that could have returned, and didn't."""
        for name in with_parts([RETURNED_VALUE], self.variables.bindings):
            self.variables.bindings.pop(name, None)
        return self._leave()


def _as_message(text: str) -> str:
    return text.replace("\0", "\\0")  # C would end the text there


def _disjoint_arrays(
    loop: Loop, accesses: Sequence[tuple[Array, Expr | None]]
) -> tuple[Array, ...]:
    """Those that the loop uses at one first index only, which moves with its counter."""
    indices: dict[Array, set[Expr | None]] = {}
    for array, index in accesses:
        indices.setdefault(array, set()).add(index)
    changing = writes([loop]) - {loop.counter} if indices else set()

    def moves(index: Expr | None) -> bool:
        if index is None or not changing.isdisjoint(index.free):
            return False
        return slope(index, loop.counter) in (1, -1) and always_at_most(ZERO, index)

    return tuple(array for array, used in indices.items() if len(used) == 1 and moves(*used))


def _nth(first: Expr, step: Expr, position: Expr) -> Expr:
    if step.is_constant and step.detail == -1:
        return algebra.subtract(first, position)
    return algebra.add(first, algebra.multiply(position, step))
