"""Turns the statements of one body into a function that runs them."""

import ast
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import INT64
from opsmith.codegen.model import Signature
from opsmith.runtime.tools.lookup import augmented_value
from opsmith.runtime.tools.reference import terms
from opsmith.runtime.tools.reference.expressions import Expressions
from opsmith.runtime.tools.reference.numbers import Type, Unavailable, promoted
from opsmith.runtime.tools.reference.terms import Frame, Term, truth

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


class Statements:
    """One pass over a body. It widens `types`, and is final if it had nothing to widen."""

    def __init__(self, expressions: Expressions, signature: Signature) -> None:
        self.expressions, self.types = expressions, expressions.types
        self.results = [result.name for result in signature.results]
        self.results_are_named = signature.results_are_named
        self.returned: list[Type] = []

    def block(self, statements: Sequence[ast.stmt]) -> Action:
        actions = []
        for statement in statements:
            actions.append(self._statement(statement))
            if isinstance(statement, ast.Return | ast.Break | ast.Continue):
                break
        return lambda frame: next(filter(None, (action(frame) for action in actions)), None)

    def body(self, statements: Sequence[ast.stmt]) -> Action:
        """A formula that ends without a `return` gives its variable `result`."""
        action = self.block(statements)
        if self.results_are_named or "result" not in self.types:
            return action
        ending = self._return([self.expressions.one(ast.Name("result"))])
        return lambda frame: action(frame) or ending(frame)

    def _statement(self, node: ast.stmt) -> Action:
        match node:
            case ast.Assign(targets, value):
                return self._assignment(targets, self.expressions.several(value))
            case ast.AugAssign(target):
                return self._assignment([target], self.expressions.several(augmented_value(node)))
            case ast.If(test, chosen, otherwise):
                holds = truth(self.expressions.one(test))
                arms = self.block(chosen), self.block(otherwise)
                return lambda frame: arms[not holds.run(frame)](frame)
            case ast.For(ast.Name(counter), ast.Call(args=bounds), body):
                return self._loop(counter, bounds, body)
            case ast.Assert(test):
                return self._assertion(truth(self.expressions.one(test)))
            case ast.Return(value):
                return self._return(self.expressions.several(value) if value else ())
            case ast.Break():
                return lambda _: Jump.BREAK
            case ast.Continue():
                return lambda _: Jump.CONTINUE
        return lambda _: None

    @staticmethod
    def _assertion(holds: Term) -> Action:
        def run(frame: Frame) -> None:
            if not np.all(holds.run(frame)):
                raise ValueError("an assert failed")

        return run

    def _loop(self, counter: str, nodes: Sequence[ast.expr], body: Sequence[ast.stmt]) -> Action:
        bounds = [self.expressions.one(node) for node in nodes]
        position = Term(Type(INT64, weak=True), lambda frame: frame.values[counter])
        advance = self._assignment([ast.Name(counter)], [position])
        turn = self.block(body)

        def run(frame: Frame) -> Jump | None:
            for frame.values[counter] in range(*(bound.run(frame) for bound in bounds)):
                frame.arithmetic.spend()
                jump = advance(frame) or turn(frame)
                if jump in (Jump.BREAK, Jump.RETURN):
                    return None if jump is Jump.BREAK else jump
            return None

        return run

    def _return(self, values: Sequence[Term]) -> Action:
        if self.results_are_named:
            names = ast.Tuple([ast.Name(name) for name in self.results])
            assign = self._assignment([names] if values else [], values)
            return lambda frame: assign(frame) or Jump.RETURN
        (value,) = values
        self.returned.append(value.type)

        def run(frame: Frame) -> Jump:
            frame.values["return"] = value.run(frame)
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
        if not is_result:
            joined = promoted([self.types.get(name, value.type), value.type])
            self.types[name] = joined if keys else joined._replace(ndim=value.type.ndim)
        if is_result and self.types[name].ndim and not keys:
            keys.append(lambda _: slice(None))

        def store(frame: Frame, stored: Any) -> None:
            if not keys:
                frame.values[name] = stored
                frame.absent -= {name}
                return
            whole = frame.values[name]
            for key in keys[:-1]:
                whole = whole[key(frame)]
            _copy_into(whole, keys[-1](frame), stored)

        return terms.converted(value, self.types[name]), store
