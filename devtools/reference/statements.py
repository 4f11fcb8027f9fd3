"""Turns the statements of one body into a function that runs them."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import UINT64
from opsmith.codegen.model import Signature
from opsmith.devtools.lookup import OPERATOR_NAMES, augmented_value, changed_names
from opsmith.devtools.reference import terms
from opsmith.devtools.reference.expressions import Expressions
from opsmith.devtools.reference.joins import Join, Variables, joined_variables
from opsmith.devtools.reference.numbers import Unavailable
from opsmith.devtools.reference.terms import Frame, Term, truth
from opsmith.devtools.reference.types import COUNT, Type, joined, widened

Jump = Enum("Jump", ["BREAK", "CONTINUE", "RETURN"])
Action = Callable[[Frame], Jump | None]
Store = Callable[[Frame, Any], None]


def _copy_into(whole: Any, key: Any, value: Any) -> None:
    if isinstance(value, np.ndarray):
        terms.check_lengths(whole[key].shape, value.shape)
    whole[key] = value


def _unpacked(row: Term, count: int) -> list[Term]:
    def element(position: int) -> Term:
        def run(frame: Frame) -> Any:
            values = row.run(frame)
            terms.check_lengths(values.shape[:1], [count])
            return values[position]

        return Term(row.type._replace(ndim=row.type.ndim - 1), run)

    return [element(position) for position in range(count)]


def _in_turn(*actions: Action) -> Action:
    return lambda frame: next(filter(None, (action(frame) for action in actions)), None)


def _with_counts(types: Variables, changed: set[str]) -> Variables:
    """An integer that a loop changes, and that stays weak, can grow as a counter does."""
    counts = {name for name in changed if types[name].weak and types[name].dtype.is_integer}
    return {**types, **{name: types[name]._replace(is_count=True) for name in counts}}


@dataclass
class _Loop:
    totals: set[str]  # the running totals, also those of the loops around it
    start: Join = field(default_factory=Join)  # of an iteration
    end: Join = field(default_factory=Join)


class Statements:
    """Reads a body from top to bottom. `types` holds the variables at the statement in hand."""

    def __init__(self, expressions: Expressions, signature: Signature) -> None:
        self.expressions, self.types = expressions, expressions.types
        self.results = [result.name for result in signature.results]
        self.results_are_named = signature.results_are_named
        self.returned: dict[ast.AST | None, Type] = {}  # by statement; None is the body's end
        self.is_reached = True
        self.loops: list[_Loop] = []
        # Without this record, the time to type nested loops would double with each level.
        self.loop_starts: dict[object, Variables] = {}

    def block(self, statements: Sequence[ast.stmt]) -> Action:
        return _in_turn(*(self._statement(each) for each in statements if self.is_reached))

    def body(self, statements: Sequence[ast.stmt]) -> Action:
        """A formula that ends without a `return` gives its variable `result`."""
        action = self.block(statements)
        if self.results_are_named or not self.is_reached or "result" not in self.types:
            return action
        return _in_turn(action, self._return(None, [self.expressions.one(ast.Name("result"))]))

    def _resume(self, types: Variables) -> None:
        self.types.clear()
        self.types.update(types)
        self.is_reached = True

    def _leave_for(self, join: Join, jump: Jump | None = None) -> Action:
        if not self.is_reached:
            return lambda _: None
        self.is_reached = False
        return _in_turn(join.arrive(self.types), lambda _: jump)

    def _resume_after(self, join: Join) -> None:
        if join.paths:
            self._resume(joined_variables(*join.paths))
            join.settle(self.types)

    def _statement(self, node: ast.stmt) -> Action:
        match node:
            case ast.Assign(targets, value):
                return self._assignment(targets, self.expressions.several(value))
            case ast.AugAssign(ast.Name(name)) if self.loops and name in self.loops[-1].totals:
                return self._assignment([node.target], [self._added_to_total(node)])
            case ast.AugAssign(target):
                return self._assignment([target], self.expressions.several(augmented_value(node)))
            case ast.If(test, chosen, otherwise):
                return self._branch(truth(self.expressions.one(test)), chosen, otherwise)
            case ast.For(ast.Name(counter), ast.Call(args=bounds)):
                return self._loop(node, counter, list(map(self.expressions.one, bounds)))
            case ast.Assert(test):
                return self._assertion(truth(self.expressions.one(test)))
            case ast.Return(value):
                return self._return(node, self.expressions.several(value) if value else ())
            case ast.Break():
                return self._leave_for(self.loops[-1].end, Jump.BREAK)
            case ast.Continue():
                return self._leave_for(self.loops[-1].start, Jump.CONTINUE)
        return lambda _: None

    @staticmethod
    def _assertion(holds: Term) -> Action:
        def run(frame: Frame) -> None:
            if not frame.arithmetic.smooth and not np.all(holds.run(frame)):
                raise ValueError("an assert failed")

        return run

    def _added_to_total(self, node: ast.AugAssign) -> Term:
        total, step = self.expressions.one(node.target), self.expressions.one(node.value)
        if not step.type.weak and total.type.dtype is not UINT64:
            step = terms.converted(step, Type(widened(step.type.dtype)))
        name, site = OPERATOR_NAMES[type(node.op)], self.expressions.site(node)
        return terms.apply(name, [total, step], site)

    def _branch(self, holds: Term, *blocks: Sequence[ast.stmt]) -> Action:
        before, end, arms = dict(self.types), Join(), []
        for block in blocks:
            self._resume(before)
            arms.append(_in_turn(self.block(block), self._leave_for(end)))
        self._resume_after(end)
        return lambda frame: arms[not holds.run(frame)](frame)

    def _loop(self, node: ast.For, counter: str, bounds: Sequence[Term]) -> Action:
        changed, summed = changed_names(node)
        before = {
            name: type._replace(constant=None) if name in changed else type
            for name, type in self.types.items()
        }
        totals = {name for name in summed & before.keys() if before[name].weak}
        totals |= self.loops[-1].totals if self.loops else set()
        key = (node, *before.items(), frozenset(totals))
        start, assumed = self.loop_starts.get(key, before), None
        while start != assumed:  # until an iteration leaves the types that it started with
            assumed, loop = start, _Loop(totals)
            self._resume(start)
            self.types[counter] = COUNT
            self.loops.append(loop)
            turn = _in_turn(self.block(node.body), self._leave_for(loop.start))
            self.loops.pop()
            start = joined_variables(start, *loop.start.paths)
            if start == assumed:
                start = _with_counts(start, changed & before.keys())
        self.loop_starts[key] = start
        enter, finish = loop.start.arrive(before), loop.end.arrive(start)
        loop.start.settle(start)
        self._resume_after(loop.end)

        def run(frame: Frame) -> Jump | None:
            positions = range(*(bound.run(frame) for bound in bounds))
            enter(frame)
            for frame.values[counter] in positions:
                frame.arithmetic.spend()
                jump = turn(frame)
                if jump in (Jump.BREAK, Jump.RETURN):
                    return None if jump is Jump.BREAK else jump
            finish(frame)
            return None

        return run

    def _return(self, node: ast.AST | None, values: Sequence[Term]) -> Action:
        self.is_reached = False
        if self.results_are_named:
            names = ast.Tuple([ast.Name(name) for name in self.results])
            return _in_turn(
                self._assignment([names] if values else [], values), lambda _: Jump.RETURN
            )
        (value,) = values
        self.returned[node] = value.type

        def run(frame: Frame) -> Jump:
            frame.values["return"], frame.ended_at = value.run(frame), node
            return Jump.RETURN

        return run

    def _assignment(self, targets: Sequence[ast.expr], values: Sequence[Term]) -> Action:
        if len(values) == 1 and isinstance(targets[0], ast.Tuple) and values[0].type.ndim:
            values = _unpacked(values[0], len(targets[0].elts))
        pairs = [
            self._target(part, value)
            for target in targets
            for part, value in zip(getattr(target, "elts", [target]), values, strict=True)
        ]

        def run(frame: Frame) -> None:
            computed = [value.run(frame) for value, _ in pairs]
            copies = [each.copy() if isinstance(each, np.ndarray) else each for each in computed]
            for (_, store), value in zip(pairs, copies):
                store(frame, value)

        return run

    def _target(self, node: ast.expr, value: Term) -> tuple[Term, Store]:
        """The value in the type of its place, and what stores it there."""
        keys: list[Callable[[Frame], Any]] = []
        while isinstance(node, ast.Subscript):
            keys.insert(0, self.expressions.index(node.slice)[0])
            node = node.value
        if not isinstance(node, ast.Name):
            raise Unavailable(f"it can't assign to '{ast.unparse(node)}'")
        name = node.id
        is_result = self.results_are_named and name in self.results
        widen = None
        if keys and not is_result:
            held = terms.variable(name, self.types[name])
            self.types[name] = joined(
                [held.type, value.type._replace(ndim=held.type.ndim, is_count=False)]
            )
            if self.types[name].dtype is not held.type.dtype:
                widen = terms.converted(held, self.types[name])
        elif not is_result:
            self.types[name] = value.type
        if is_result and self.types[name].ndim and not keys:
            keys.append(lambda _: slice(None))

        def store(frame: Frame, stored: Any) -> None:
            if not keys:
                frame.values[name] = stored
                frame.absent -= {name}
                return
            if widen:
                frame.values[name] = widen.run(frame)
            whole = frame.values[name]
            for key in keys[:-1]:
                whole = whole[key(frame)]
            _copy_into(whole, keys[-1](frame), stored)

        return terms.converted(value, self.types[name]), store
