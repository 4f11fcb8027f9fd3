"""What the front end leaves in a program for the sake of its derivatives.

A "rule" expression stands for one call of an op that declares its `grad`. Its detail is a `Rule`.

- If that `grad` is only an expression, each result is "ruled": the value itself, and the rule.
- Otherwise the results are "detached" from the op's body, and stored. A `Let` of the rule follows.
- "best" is a minimum or maximum of several values, and then those values, among which ties share.
"""

from collections.abc import Sequence
from typing import Protocol

from ..ir.nodes import Expr
from ..ir.statements import Let, Statement
from .computation import Computation, Lazy

# Each has the value of its first argument, and has its derivative only from the others.
MARKS = ("ruled", "detached", "best")


class Rule(Protocol):
    """`rule` is the expression whose detail this is."""

    def inputs(self, rule: Expr) -> list[Lazy]: ...

    def results(self, rule: Expr) -> list[Lazy]: ...

    def gradient(self, rule: Expr, cotangents: Sequence[Expr]) -> Computation:
        """Of each input. The cotangent of an array is a load of all of another."""


def rule_of(expr: Expr) -> Rule:
    found: Rule = expr.detail
    return found


def called_rule(statement: Statement) -> Expr | None:
    return statement.value if isinstance(statement, Let) and statement.value.op == "rule" else None


def unmarked(expr: Expr) -> Expr:
    return expr.args[0] if expr.op in MARKS else expr
