"""What can be read off the tree of a formula, without knowing any type."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence

VIEW_ATTRIBUTES = ("T", "mT", "real", "imag")
SHAPE_ATTRIBUTES = ("shape", "size", "ndim", "dtype")


def nodes_of(statements: Iterable[ast.stmt]) -> list[ast.AST]:
    return [node for statement in statements for node in ast.walk(statement)]


def blocks_of(statements: Sequence[ast.stmt]) -> Iterator[Sequence[ast.stmt]]:
    yield statements
    for node in nodes_of(statements):
        if isinstance(node, ast.If | ast.For):
            yield from (node.body, node.orelse)


def dotted_name(node: ast.AST) -> str | None:
    """`np.linalg.norm`, for a name and any attributes after it."""
    parts: list[str] = []
    while isinstance(node, ast.Attribute):
        parts.insert(0, node.attr)
        node = node.value
    return ".".join([node.id, *parts]) if isinstance(node, ast.Name) else None


def indexed_name(node: ast.expr) -> str | None:
    """`m`, for `m`, `m[i]`, `m[i][j]` and `m.T[i]`."""
    while isinstance(node, ast.Subscript) or getattr(node, "attr", "") in ("T", "mT"):
        node = getattr(node, "value", node)
    return node.id if isinstance(node, ast.Name) else None


def assigned_names(statements: Iterable[ast.stmt]) -> list[str]:
    """The variables that the statements bind, in order."""
    names = (node for node in nodes_of(statements) if isinstance(node, ast.Name))
    return list(dict.fromkeys(name.id for name in names if isinstance(name.ctx, ast.Store)))


def rebound_names(statements: Iterable[ast.stmt]) -> list[str]:
    """The same, once for each assignment. `+=` doesn't count, as it changes an array in place."""
    nodes = nodes_of(statements)
    updated = {node.target for node in nodes if isinstance(node, ast.AugAssign)}
    names = (node for node in nodes if isinstance(node, ast.Name) and node not in updated)
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def changed_names(statements: Iterable[ast.stmt]) -> set[str]:
    """The variables to a part of which the statements assign."""
    parts = (node for node in nodes_of(statements) if isinstance(node, ast.Subscript))
    return {name for p in parts if isinstance(p.ctx, ast.Store) and (name := indexed_name(p))}


def measured_names(nodes: Iterable[ast.AST]) -> set[ast.AST]:
    """The mentions that ask only for an array's shape or dtype."""
    found = set[ast.AST]()
    for node in nodes:
        match node:
            case ast.Attribute(value, name) if name in SHAPE_ATTRIBUTES:
                found.add(value)
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), [array, *_]):
                if name == "len" or name.endswith("_like"):
                    found.add(array)
    return found


def as_written(node: ast.expr) -> str:
    """For a message. A variable that was split in several has its first name again."""
    return re.sub(r"##\d+", "", ast.unparse(node))[:80]


def label_of(name: str) -> str:
    """The word in a name of our own making, such as `<result>`, `item#2` or `pair[0]`."""
    return name.strip("<").replace(">", "#").replace("[", "#").partition("#")[0]
