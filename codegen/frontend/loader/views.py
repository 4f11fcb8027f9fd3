"""Splits a name that is one view after another, since a view is followed only under its own name.

for i in range(n):              for i in range(n):
    row = a[i]; row /= 2            row = a[i]; row /= 2
row = b[0]; row += 1            row##1 = b[0]; row##1 += 1
"""

import ast
from collections import defaultdict
from collections.abc import Collection, Sequence

from ..syntax import blocks_of, indexed_name, nodes_of


def _names_in(statements: Sequence[ast.stmt]) -> list[ast.Name]:
    return [node for node in nodes_of(statements) if isinstance(node, ast.Name)]


def _lifetimes(statements: Sequence[ast.stmt]) -> dict[str, list[list[ast.Name]]]:
    """The mentions from each `name = a[...]` to the next, or to the end of its block."""
    found = defaultdict[str, list[list[ast.Name]]](list)
    for block in blocks_of(statements):
        current: dict[str, list[ast.Name]] = {}
        for statement in block:
            match statement:
                case ast.Assign([ast.Name(name)], part) if indexed_name(part):
                    if all(getattr(node, "id", "") != name for node in ast.walk(part)):
                        current[name] = []
                        found[name].append(current[name])
            for node in _names_in([statement]) if current else ():
                current.get(node.id, []).append(node)
    return found


def split_views(statements: Sequence[ast.stmt], given: Collection[str]) -> None:
    for name, lifetimes in _lifetimes(statements).items():
        if len(lifetimes) == 1 or name in given:
            continue
        mentions = [node for lifetime in lifetimes for node in lifetime]
        everywhere = {node for node in _names_in(statements) if node.id == name}
        if len(mentions) == len(everywhere) and everywhere == set(mentions):
            for number, lifetime in enumerate(lifetimes[1:], 1):
                for node in lifetime:
                    node.id = f"{name}##{number}"
