"""Finds assignments that were meant for a result, and never reach it."""

import ast
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NoReturn

from ...errors import DeclarationError
from ...model import Formula, Signature
from ..syntax import (
    assigned_names,
    blocks_of,
    changed_names,
    indexed_name,
    measured_names,
    nodes_of,
)


def _start(node: ast.stmt | ast.expr) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _end(node: ast.stmt) -> tuple[int, int]:
    return node.end_lineno or node.lineno, node.end_col_offset or 0


def _targets(node: ast.Assign | ast.AugAssign) -> list[ast.expr]:
    whole = node.targets if isinstance(node, ast.Assign) else [node.target]
    return [part for each in whole for part in getattr(each, "elts", [each])]


class _Uses:
    """Where each variable is changed in place, and where it is read for any other purpose."""

    def __init__(self, formula: Formula) -> None:
        self._stores: defaultdict[str | None, list[ast.expr]] = defaultdict(list)
        self._reads: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        nodes = nodes_of(formula.statements)
        ignored = measured_names(nodes)
        for node in nodes:
            match node:
                case ast.Assign() | ast.AugAssign():
                    targets = _targets(node)
                    is_update = isinstance(node, ast.AugAssign)
                    parts = [t for t in targets if is_update or isinstance(t, ast.Subscript)]
                    for part in parts:
                        self._stores[indexed_name(part)].append(part)
                    # What the statement reads may reach its other targets.
                    names = {indexed_name(part) for part in parts}
                    if len(names) == 1 and parts == targets:
                        ignored |= {n for n in ast.walk(node) if getattr(n, "id", "") in names}
                    ignored |= {_root(part) for part in parts}
                case ast.Name(name, ast.Load()) if node not in ignored:
                    self._reads[name].append(_start(node))

    def lost_stores(self, name: str, block: Sequence[ast.stmt], index: int) -> list[ast.expr]:
        """Those after the last read, if every read follows the statement at `index`."""
        reads, start, end = self._reads[name], _end(block[index]), _end(block[-1])
        if not all(start <= read < end for read in reads):
            return []
        if reads:  # a loop that reads and stores may read what it stored
            start = _end(block[bisect_right(block, max(reads), key=_start) - 1])
        return [store for store in self._stores[name] if start <= _start(store) < end]


def _root(node: ast.expr) -> ast.expr:
    return _root(node.value) if isinstance(node, ast.Subscript) else node


def _is_row(source: ast.expr, ranks: Mapping[str, int]) -> bool:
    """Whether that is certain from the text, and from the ranks of the results."""
    match source:
        case ast.Name(name):
            return ranks.get(name, 0) > 0
        case ast.Subscript(whole, key):
            keys = key.elts if isinstance(key, ast.Tuple) else [key]
            rank = ranks.get(whole.id, 0) if isinstance(whole, ast.Name) else 0
            return len(keys) < rank or any(isinstance(each, ast.Slice) for each in keys)
    return False


def _written_directly(source: ast.expr, store: ast.expr) -> str:
    """`y[i, j]`, for `row = y[i]` and `row[j]`."""
    if not isinstance(store, ast.Subscript):
        return ast.unparse(source)
    match source:
        case ast.Name():
            return ast.unparse(ast.Subscript(source, store.slice))
        case ast.Subscript(ast.Name(), row) if not isinstance(row, ast.Slice | ast.Tuple):
            return ast.unparse(ast.Subscript(source.value, ast.Tuple([row, store.slice])))
    return f"{indexed_name(source)}[...]"


def _check_copies(formula: Formula, signature: Signature) -> None:
    results = signature.operands[len(signature.inputs) :]
    uses, ranks = _Uses(formula), {result.name: len(result.dims) for result in results}
    writable = {*ranks, *assigned_names(formula.statements)}
    for block in blocks_of(formula.statements):
        for index, statement in enumerate(block):
            match statement:
                case ast.Assign([ast.Name(name)], source) if name not in ranks:
                    is_copy = indexed_name(source) in writable
                    for store in uses.lost_stores(name, block, index) if is_copy else ():
                        # In NumPy too, `+=` on a single value changes only the variable.
                        if isinstance(store, ast.Subscript) or _is_row(source, ranks):
                            _refuse(formula, name, source, store)


def _refuse(formula: Formula, name: str, source: ast.expr, store: ast.expr) -> NoReturn:
    cause = f"this store is lost: '{name}' is a copy of {ast.unparse(source)}"
    hint = f"write {_written_directly(source, store)} = ..."
    raise DeclarationError(formula.locate(store), cause, hint)


def _is_written(name: str) -> bool:
    """By the author, and not as a name that is meant to go unused."""
    return name.isidentifier() and not name.startswith("_")


def _check_results(formula: Formula, signature: Signature) -> None:
    nodes = nodes_of(formula.statements)
    if any(isinstance(node, ast.Return) and node.value for node in nodes):
        return
    names = [node for node in nodes if isinstance(node, ast.Name)]
    stored = [name for name in names if isinstance(name.ctx, ast.Store)]
    assigned = {*(name.id for name in stored), *changed_names(formula.statements)}
    unassigned = [result.name for result in signature.results if result.name not in assigned]
    used = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    used |= {result.name for result in signature.results} | {x.name for x in signature.updates}
    used |= {ast.unparse(node.target) for node in nodes if isinstance(node, ast.For)}
    for node in nodes:  # unpacking a row or a call needs a name for every part
        if isinstance(node, ast.Assign) and not isinstance(node.value, ast.Tuple):
            tuples = (target for target in node.targets if isinstance(target, ast.Tuple))
            used |= {ast.unparse(part) for target in tuples for part in target.elts}
    unused = [name for name in stored if name.id not in used and _is_written(name.id)]
    if unassigned and unused:
        cause = f"the result '{unassigned[0]}' is never assigned, and '{unused[0].id}' never read"
        raise DeclarationError(formula.locate(unused[0]), cause)


def check_writes(formula: Formula, signature: Signature) -> None:
    _check_copies(formula, signature)
    if signature.results_are_named:
        _check_results(formula, signature)
