"""How a formula uses each of its variables, which decides where an array is kept."""

import ast
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache

from ...model import Dialect, Formula
from ..syntax import blocks_of, changed_names, indexed_name, measured_names, nodes_of, rebound_names


@dataclass(frozen=True)
class Uses:
    changed: Set[str]  # in part, and so need memory of their own
    reused: Set[str]  # read more than once
    views: Mapping[str, str]  # that may stay a view of another variable, as in NumPy
    unsure: Set[str] = frozenset()  # that `+=` would change in part, if they were arrays


def _reads(statements: Sequence[ast.stmt]) -> Counter[str]:
    nodes = nodes_of(statements)
    ignored = measured_names(nodes)
    names = (node for node in nodes if isinstance(node, ast.Name) and node not in ignored)
    return Counter(name.id for name in names if isinstance(name.ctx, ast.Load))


def _reused(statements: Sequence[ast.stmt]) -> set[str]:
    found = {name for name, count in _reads(statements).items() if count > 1}
    for loop in (node for node in nodes_of(statements) if isinstance(node, ast.For)):
        found |= _reads(loop.body).keys() - set(rebound_names(loop.body))
    return found


def _views(statements: Sequence[ast.stmt], arguments: Set[str]) -> dict[str, str]:
    """`row = y[i]`, where neither name means anything else while `row` is in use."""
    bound, views = Counter([*rebound_names(statements), *arguments]), {}
    mentions = Counter(node.id for node in nodes_of(statements) if isinstance(node, ast.Name))
    for block in blocks_of(statements):
        later, rebound = Counter[str](), set[str]()
        for statement in reversed(block):
            later.update(node.id for node in ast.walk(statement) if isinstance(node, ast.Name))
            rebound.update(rebound_names([statement]))
            match statement:
                case ast.Assign([ast.Name(name)], source) if base := indexed_name(source):
                    is_stable = bound[base] and base not in rebound
                    if is_stable and bound[name] == 1 and later[name] == mentions[name]:
                        views[name] = base
    return views


def updated_names(statements: Sequence[ast.stmt]) -> list[ast.Name]:
    """The variables that `+=` or its kind changes."""
    targets = (node.target for node in nodes_of(statements) if isinstance(node, ast.AugAssign))
    return [target for target in targets if isinstance(target, ast.Name)]


def _evident_arrays(statements: Sequence[ast.stmt]) -> set[str]:
    """The variables that the text alone shows to be arrays."""
    arrays = set[str]()
    for node in nodes_of(statements):
        match node:
            case ast.Subscript(ast.Name(name)):
                arrays.add(name)
            case ast.Assign([ast.Name(name)], ast.Subscript(_, key)):
                arrays |= {name for k in getattr(key, "elts", [key]) if isinstance(k, ast.Slice)}
    return arrays


@lru_cache(maxsize=1024)
def uses_of(formula: Formula, arguments: frozenset[str]) -> Uses:
    statements = formula.statements
    changed = changed_names(statements)
    if formula.dialect is not Dialect.PYTHON:
        return Uses(changed, _reused(statements), {})
    views = _views(statements, arguments)
    shared = {name.id for name in updated_names(statements)} & {*views, *views.values(), *arguments}
    for name in changed | (shared & (_evident_arrays(statements) | formula.updated_arrays)):
        changed.add(name)
        while name in views and views[name] not in changed:
            changed.add(name := views[name])
    return Uses(changed, _reused(statements), views, shared - changed)
