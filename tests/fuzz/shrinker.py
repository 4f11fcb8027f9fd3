"""Cuts a failing formula down, by dropping statements for as long as it fails in the same way."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from .runner import Failure, Subject, check


def _smaller_bodies(body: str) -> Iterator[str]:
    """The body without one statement, for each of its statements, the outer ones first."""
    tree = ast.parse(body)
    for node in list(ast.walk(tree)):
        for block in (getattr(node, "body", None), getattr(node, "orelse", None)):
            for position, statement in enumerate(block if isinstance(block, list) else []):
                if not isinstance(statement, ast.Pass):
                    block[position] = ast.Pass()
                    yield ast.unparse(tree)
                    block[position] = statement


def shrink(failure: Failure, subject: Subject) -> Failure:
    for body in _smaller_bodies(failure.formula.body):
        for smaller in check([replace(failure.formula, body=body)], subject).failures:
            # Without a variable's definition the build fails, which is no fault of the compiler.
            if smaller.kind == failure.kind and "DeclarationError" not in smaller.details:
                return shrink(smaller, subject)
    return failure
