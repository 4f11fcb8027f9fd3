"""Blocks under construction, and the branches between them.

A branch stays open after its arms are lowered. A jump out of an arm joins other paths only later,
and that join may add statements to the arm and results to the branch.
"""

from ...ir import algebra
from ...ir.nodes import Expr
from ...ir.statements import Block, Merged, Statement
from ...ir.traversal import results
from .predication import conditional, is_predicable, new_result, placeholder


class Region:
    def __init__(self, parent: "Region | None" = None) -> None:
        """Only the arm of a branch has a `parent`."""
        self.parent = parent
        self.items: list[Statement | Branch] = []
        self.defined: set[Expr] = set()  # the symbols that end with it
        self.needs_if = False  # whether it holds a statement that a guard alone cannot skip

    def note(self, statement: Statement) -> None:
        """Takes account of a statement that runs here."""
        self.defined.update(results(statement))
        region = None if is_predicable(statement) else self
        while region and not region.needs_if:
            region.needs_if, region = True, region.parent

    def block(self, start: int = 0) -> Block:
        """Its statements, from the item at `start` on."""
        statements: list[Statement] = []
        for item in self.items[start:]:
            statements += item.block() if isinstance(item, Branch) else [item]
        return tuple(statements)

    def owns(self, expr: Expr) -> bool:
        """Whether the expression is to be computed inside it, and not by a select after it."""
        return not self.defined.isdisjoint(expr.free) or (self.needs_if and bool(expr.arrays))

    def symbols_in(self, expr: Expr) -> list[Expr]:
        return sorted(self.defined & expr.free, key=lambda symbol: symbol.serial)

    def if_skipped(self, expr: Expr) -> Expr:
        """Some value for the expression, where the region has not run."""
        return algebra.substitute(expr, {s: placeholder(s) for s in self.symbols_in(expr)})


class Branch:
    def __init__(self, test: Expr, parent: Region) -> None:
        self.test, self._parent = test, parent
        self.chosen, self.otherwise = Region(parent), Region(parent)
        self._merged: dict[tuple[Expr, Expr], Merged] = {}
        parent.items.append(self)

    def merge(self, chosen: Expr | None, otherwise: Expr | None) -> Expr:
        """The value of the arm that ran. None is for an arm after which nothing uses the value."""
        given = chosen or otherwise
        assert given
        if chosen is otherwise:
            return given
        if (chosen and self.chosen.owns(chosen)) or (otherwise and self.otherwise.owns(otherwise)):
            key = chosen or placeholder(given), otherwise or placeholder(given)
            if key not in self._merged:
                self._merged[key] = new_result(*key)
                self._parent.defined.add(self._merged[key].symbol)
            return self._merged[key].symbol
        return algebra.select(self.test, chosen, otherwise) if chosen and otherwise else given

    def export(self, arm: Region, expr: Expr) -> Expr:
        """An arm's expression, for use after the branch where that arm ran. It may be a row's."""
        outside = {
            symbol: self.merge(symbol, None) if arm is self.chosen else self.merge(None, symbol)
            for symbol in arm.symbols_in(expr)
        }
        return algebra.substitute(expr, outside) if outside else expr

    def block(self) -> Block:
        arms = self.chosen.block(), self.otherwise.block()
        return conditional(self.test, *arms, tuple(self._merged.values()))
