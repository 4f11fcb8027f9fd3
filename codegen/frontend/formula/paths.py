"""The ways in which control can leave a run of statements, as a tree of the branches on the way.

A path keeps its own variables until it joins others, so that types are promoted only there.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Flag, auto

from ...ir.algebra import FALSE, TRUE
from ...ir.nodes import Expr
from .regions import Branch, Region
from .values import Fixed, Several, Unset, Value


class Exit(Flag):
    NEXT = auto()  # on to the next statement
    CONTINUE = auto()
    BREAK = auto()
    RETURN = auto()
    RAISE = auto()


@dataclass(frozen=True, eq=False)
class Path:
    exits: Exit  # just one
    region: Region  # at whose end it leaves
    bindings: Mapping[str, Value | Unset | Fixed | Several]


@dataclass(frozen=True, eq=False)
class Fork:
    """The paths through each arm of a branch. A side with none is of no interest."""

    exits: Exit
    branch: Branch
    chosen: "Paths | None"
    otherwise: "Paths | None"


Paths = Path | Fork


def fork(branch: Branch, chosen: Paths | None, otherwise: Paths | None) -> Fork:
    exits = (chosen.exits if chosen else Exit(0)) | (otherwise.exits if otherwise else Exit(0))
    return Fork(exits, branch, chosen, otherwise)


def only(paths: Paths | None, exits: Exit) -> Paths | None:
    """Those that leave in one of these ways."""
    if paths is None or not paths.exits & exits:
        return None
    if isinstance(paths, Path) or paths.exits in exits:
        return paths
    return fork(paths.branch, only(paths.chosen, exits), only(paths.otherwise, exits))


def landed(paths: Paths, jump: Exit) -> Paths:
    """The same paths at the target of a jump, from where those that made it go on."""
    if jump not in paths.exits:
        return paths
    if isinstance(paths, Path):
        return replace(paths, exits=Exit.NEXT)
    chosen = paths.chosen and landed(paths.chosen, jump)
    return fork(paths.branch, chosen, paths.otherwise and landed(paths.otherwise, jump))


def leaves(paths: Paths) -> list[Path]:
    found, pending = [], [paths]
    while pending:
        tree = pending.pop()
        if isinstance(tree, Path):
            found.append(tree)
        else:
            pending += filter(None, (tree.otherwise, tree.chosen))
    return found


def is_taken(paths: Paths, exits: Exit) -> Expr:
    """Whether control leaves in one of these ways."""
    if not paths.exits & exits:
        return FALSE
    if isinstance(paths, Path) or paths.exits in exits:
        return TRUE
    chosen = is_taken(paths.chosen, exits) if paths.chosen else None
    otherwise = is_taken(paths.otherwise, exits) if paths.otherwise else None
    return paths.branch.merge(chosen, otherwise)


def merged(paths: Paths, values: Mapping[Path, Expr]) -> Expr:
    """The value of the path that control took."""
    if isinstance(paths, Path):
        return values[paths]
    chosen = merged(paths.chosen, values) if paths.chosen else None
    otherwise = merged(paths.otherwise, values) if paths.otherwise else None
    return paths.branch.merge(chosen, otherwise)


def exporter(paths: Paths) -> Callable[[Expr], Expr]:
    """For an expression that all the paths share. It may come from an arm that holds them all."""
    arms: list[tuple[Branch, Region]] = []
    while isinstance(paths, Fork) and not (paths.chosen and paths.otherwise):
        branch, inner = paths.branch, paths.chosen or paths.otherwise
        arms.append((branch, branch.chosen if paths.chosen else branch.otherwise))
        assert inner
        paths = inner

    def export(expr: Expr) -> Expr:
        for branch, arm in reversed(arms):
            expr = branch.export(arm, expr)
        return expr

    return export
