"""Traces the statements of a formula. Branches and jumps become conditions and selects."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..dtypes import INT64, UINT64
from ..errors import counted
from ..ir import algebra
from ..ir.algebra import FALSE, ONE, ZERO, both, counter, either, negation, select
from ..ir.nodes import MAX_LENGTH, Expr
from ..ir.ranges import always_at_most
from ..ir.statements import Check, Loop, writes
from . import indexing
from .carried import LoopState
from .expressions import Evaluator
from .names import assigned_names
from .values import Mistake, Value, literal, truth, weak
from .variables import HAS_RETURNED, RETURNED_VALUE, Bindings

_MAX_UNROLLED_ITERATIONS = 16
_MAX_UNROLLED_COPIES = 128  # of a body, over nested loops and calls

Path = tuple[Expr, Bindings]


@dataclass
class _Jumps:
    """The paths that wait for the end of a loop, of an iteration, or of the formula."""

    breaks: list[Path] = field(default_factory=list)
    continues: list[Path] = field(default_factory=list)
    returns: list[Path] = field(default_factory=list)


class Executor:
    def __init__(self, evaluator: Evaluator, results: Sequence[str]) -> None:
        """`results` are the named results, or empty if the formula returns its one result."""
        self.evaluate, self.results = evaluator, results
        self.builder, self.variables = evaluator.builder, evaluator.variables
        self._jumps = _Jumps()

    def run(self) -> None:
        entry = self.builder.guard
        self.variables.bindings[HAS_RETURNED] = literal(False)
        self._block(self.evaluate.formula.statements)
        if self.builder.guard is not FALSE and not self.results:
            self._fall_off_the_end()
        self._join(self._jumps.returns)
        self.builder.guard = entry

    def _fall_off_the_end(self) -> None:
        with self.evaluate.at(self.evaluate.formula.statements[-1]):
            if "result" not in self.variables.bindings:
                hint = "end it with 'return ...', or name the results with '->'"
                raise Mistake("the formula can end without a result", hint)
            self.variables.write(RETURNED_VALUE, self.variables.read("result"))

    def _join(self, waiting: list[Path]) -> None:
        paths = list(waiting)
        if self.builder.guard is not FALSE:
            paths.append((self.builder.guard, self.variables.bindings))
        if paths:
            self.variables.merge(paths)
        self.builder.guard = either(*(test for test, _ in paths))

    def _jump(self, waiting: list[Path]) -> None:
        waiting.append((self.builder.guard, dict(self.variables.bindings)))
        self.builder.guard = FALSE

    def _block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            if self.builder.guard is FALSE:
                return
            with self.evaluate.at(statement):
                self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets, source):
                values = self.evaluate.several(source)
                if len(values) > 1 or len(targets) > 1:
                    values = [self.builder.freeze(value) for value in values]
                for target in targets:
                    self._unpack(target, values)
            case ast.AugAssign(target, sign, source):
                old, change = self.evaluate.value(target), self.evaluate.value(source)
                self._assign(target, self.evaluate.binary(sign, old, change))
            case ast.If(test, chosen, otherwise):
                self._branch(self._condition(test), chosen, otherwise)
            case ast.For():
                self._for(node)
            case ast.Assert(test, message):
                self._assert(test, message)
            case ast.Return(source):
                self._return(source)
            case ast.Break():
                self._jump(self._jumps.breaks)
            case ast.Continue():
                self._jump(self._jumps.continues)

    def _unpack(self, target: ast.expr, values: Sequence[Value]) -> None:
        targets = target.elts if isinstance(target, ast.Tuple) else [target]
        if len(targets) > 1 and len(values) == 1 and values[0].shape:
            values = self._elements(values[0], len(targets))
        if len(targets) != len(values):
            given, wanted = counted(len(values), "value"), counted(len(targets), "target")
            raise Mistake(f"this assigns {given} to {wanted}")
        for each, value in zip(targets, values, strict=True):
            self._assign(each, value)

    def _elements(self, row: Value, count: int) -> list[Value]:
        row, builder = self.builder.freeze(row), self.builder
        builder.require_equal(row.shape[0], algebra.integer(count), "cannot unpack a row's length")
        return [indexing.index(builder, row, [algebra.integer(k)]) for k in range(count)]

    def _assign(self, target: ast.expr, value: Value) -> None:
        with self.evaluate.at(target):
            match target:
                case ast.Name(name):
                    self.variables.write(name, value)
                case ast.Subscript(ast.Name(name), key):
                    self.variables.write_part(name, self.evaluate.key(key), value)
                case ast.Subscript(ast.Subscript(ast.Name(name), row), key) if not isinstance(
                    row, ast.Slice | ast.Tuple
                ):
                    both_keys = [*self.evaluate.key(row), *self.evaluate.key(key)]
                    self.variables.write_part(name, both_keys, value)
                case _:
                    raise Mistake("only a name, an element or a slice can be assigned to")

    def _condition(self, node: ast.expr) -> Expr:
        test = self.evaluate.value(node)
        if test.shape:
            with self.evaluate.at(node):
                hint = "use any(...) or all(...), or 'a if test else b' for each element"
                raise Mistake(f"the test of an 'if' statement is {test.rank_name}", hint)
        return truth(test)

    def _branch(self, test: Expr, chosen: list[ast.stmt], otherwise: list[ast.stmt]) -> None:
        builder, variables = self.builder, self.variables
        entry, before = builder.guard, variables.bindings
        paths: list[Path] = []
        guards, jumped = [], False
        for selected, statements in ((test, chosen), (negation(test), otherwise)):
            builder.guard = start = both(entry, selected)
            variables.bindings = dict(before)
            self._block(statements)
            jumped |= builder.guard is not start
            if builder.guard is not FALSE:
                paths.append((selected, variables.bindings))
                guards.append(builder.guard)
        if paths:
            variables.merge(paths)
        builder.guard = either(*guards) if jumped else entry

    def _assert(self, node: ast.expr, message: ast.expr | None) -> None:
        text = f"assertion failed: {ast.unparse(node)}"
        if isinstance(message, ast.Constant):
            text = str(message.value)

        def check(each: list[Value]) -> list[Value]:
            self.builder.check(Check(truth(each[0]), "value", text))
            return []

        self.builder.elementwise([self.evaluate.value(node)], check)

    def _return(self, node: ast.expr | None) -> None:
        values = self.evaluate.several(node) if node else []
        names = self.results or [RETURNED_VALUE]
        if len(values) != len(names) and (values or not self.results):
            hint = "" if self.results else "name several results in the signature: -> (low, high)"
            cause = f"the op has {counted(len(names), 'result')}, but this returns {len(values)}"
            raise Mistake(cause, hint)
        if len(values) > 1:
            values = [self.builder.freeze(value) for value in values]
        for name, value in zip(names, values, strict=False):
            self.variables.write(name, value)
        self.variables.bindings[HAS_RETURNED] = literal(True)
        self._jump(self._jumps.returns)

    def _for(self, node: ast.For) -> None:
        assert isinstance(node.iter, ast.Call)  # the loader admits only `for name in range(...)`
        ends = [self.evaluate.integer(end, "a bound of range()") for end in node.iter.args]
        start, stop, step = (ZERO, ends[0], ONE) if len(ends) == 1 else (*ends, ONE)[:3]
        with self.evaluate.at(node.iter):
            indexing.require_step(self.builder, step)
        count = _count(start, stop, step)
        if count.is_constant and self._unrolls(count.detail):
            self._unroll(node, [_nth(start, step, algebra.integer(k)) for k in range(count.detail)])
        elif step is ONE:
            self._loop(node, start, stop, ZERO, ONE)
        else:
            self._loop(node, ZERO, count, start, step)

    def _unrolls(self, count: int) -> bool:
        copies = count * self.builder.copies
        return count <= _MAX_UNROLLED_ITERATIONS and copies <= _MAX_UNROLLED_COPIES

    def _iteration(self, node: ast.For, index: Expr) -> None:
        self._jumps.continues = []
        self._assign(node.target, weak(index))
        entry, ended = self.builder.guard, len(self._jumps.breaks) + len(self._jumps.returns)
        self._block(node.body)
        self._join(self._jumps.continues)
        if len(self._jumps.breaks) + len(self._jumps.returns) == ended:
            self.builder.guard = entry

    def _unroll(self, node: ast.For, indices: Sequence[Expr]) -> None:
        outer, copies = self._jumps, self.builder.copies
        entry, returned = self.builder.guard, len(outer.returns)
        self._jumps, self.builder.copies = _Jumps(returns=outer.returns), copies * len(indices)
        for index in indices:
            if self.builder.guard is not FALSE:
                self._iteration(node, index)
        self._join(self._jumps.breaks)
        if len(outer.returns) == returned:
            self.builder.guard = entry
        self._jumps, self.builder.copies = outer, copies

    def _loop(self, node: ast.For, start: Expr, stop: Expr, first: Expr, step: Expr) -> None:
        """A loop at run time, whose variable is `first + counter * step`."""
        builder, variables = self.builder, self.variables
        outer = self._jumps
        index = counter(ast.unparse(node.target) if step is ONE else "step", start, stop)
        returns = any(isinstance(inner, ast.Return) for inner in ast.walk(node))
        assigned = [*assigned_names([node]), *(self.results if returns else ())]
        state = LoopState(variables, list(dict.fromkeys(assigned)))
        self._jumps = jumps = _Jumps()
        with builder.nested() as body:
            self._iteration(node, _nth(first, step, index))
            leave = either(*(test for test, _ in jumps.breaks + jumps.returns))
            self._join(jumps.breaks + jumps.returns)
        self._jumps = outer
        carried = state.close(always_at_most(start, stop, 1), {index, *writes(body)})
        where = self.evaluate.formula.locate(node)
        end = select(builder.guard, stop, start)
        builder.statements.append(Loop(index, start, end, tuple(body), carried, leave, where))
        returned = variables.read(HAS_RETURNED).expr
        if returned is not FALSE:
            with builder.under(returned):
                self._jump(outer.returns)
            builder.guard = both(builder.guard, negation(returned))
            variables.bindings[HAS_RETURNED] = literal(False)


def _nth(first: Expr, step: Expr, position: Expr) -> Expr:
    if step.is_constant and step.detail == -1:
        return algebra.subtract(first, position)
    return algebra.add(first, algebra.multiply(position, step))


def _count(start: Expr, stop: Expr, step: Expr) -> Expr:
    """The length of a range with any bounds."""
    if max(map(abs, algebra.subtract(stop, start).span)) <= 2 * MAX_LENGTH:
        return indexing.count_steps(start, stop, step)
    backward = algebra.compare("less", step, ZERO)
    low, high = select(backward, stop, start), select(backward, start, stop)
    distance = algebra.cast(algebra.subtract(algebra.subtract(high, low), ONE), UINT64)
    stride = algebra.cast(algebra.unary("abs", step), UINT64)
    whole = algebra.binary("floor_divide", distance, stride)
    whole = algebra.minimum(whole, algebra.constant(INT64.limits[1] - 1, UINT64))
    return select(
        algebra.compare("less", low, high), algebra.add(algebra.cast(whole, INT64), ONE), ZERO
    )
