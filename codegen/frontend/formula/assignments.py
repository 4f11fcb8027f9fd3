"""Assignments to variables, to tuples of them, and to parts of arrays."""

import ast
from collections.abc import Set
from dataclasses import replace

from ...dtypes import UINT64
from ...errors import counted
from ...model import Dialect
from ..loader.sugar import whole_of
from ..syntax import indexed_name, label_of
from . import indexing
from .aliases import views_read_late
from .attributes import attribute
from .choice import choose
from .expressions import Evaluator
from .items import Item, Selection, as_value, frozen, is_same_mask, selection, unpacked
from .values import Mistake, Type, Value, as_summand, convert, rounded_hash


def _in_type_of(array: Value, updated: Value) -> Value:
    """NumPy's `+=` keeps an array's dtype, and raises if the sum is of another kind."""
    keeps_type = not array.type.weak and array.filled is None
    is_same_kind = array.dtype.kind == updated.dtype.kind or (
        array.dtype.kind == "signed" and updated.dtype.is_integer
    )
    return convert(updated, array.type) if keeps_type and is_same_kind else updated


class Assigner:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluate, self._builder = evaluator, evaluator.builder
        self._variables = evaluator.variables
        self.multiplied: Set[str] = frozenset()  # by the enclosing loops; see LoopFacts

    def assign(self, node: ast.Assign) -> None:
        evaluate, (first, *others) = self._evaluate, node.targets
        item = evaluate.loose(node.value)
        if isinstance(item, Value) and evaluate.formula.dialect is Dialect.YAML:
            item = (
                item
                if isinstance(node.value, ast.Constant)
                else evaluate.as_value(item, node.value)
            )
        is_view = evaluate.observed.gathers.isdisjoint(ast.walk(node.value))
        if isinstance(first, ast.Name) and first.id in self._variables.uses.views and is_view:
            self._variables.write_view(first.id, item)
            return
        late = views_read_late(node, evaluate.observed.gathers)
        if late and isinstance(item, tuple) and evaluate.formula.dialect is Dialect.PYTHON:
            pairs = zip(item, getattr(node.value, "elts", ()), strict=True)
            item = tuple(x if source in late else frozen(self._builder, x) for x, source in pairs)
        elif isinstance(item, tuple) or others:
            item = frozen(self._builder, item)
        for target in node.targets:
            self.store(target, item)

    def update(self, node: ast.AugAssign, totals: Set[str]) -> None:
        """`+=` and its kind. `totals` are the variables that add as `sum` does."""
        evaluate, target = self._evaluate, node.target
        old = evaluate.operand(target)
        change = evaluate.operand(node.value)
        name = target.id if isinstance(target, ast.Name) else ""
        if name in totals and isinstance(old, Value) and old.dtype is not UINT64:
            change = as_summand(
                as_value(self._builder, change)
            )  # int64 would make a uint64 a float
        variables = self._variables
        if name in variables.views:
            old = evaluate.as_real_array(old, target)
        new = evaluate.binary(node.op, old, change, [target, node.value], target)
        if not (name and isinstance(old, Value) and old.shape):
            self.store(target, new)
            return
        evaluate.observed.arrays.add(target)
        is_shared = name in variables.uses.changed or name in variables.views
        is_in_place = evaluate.formula.dialect is Dialect.PYTHON and is_shared
        if evaluate.formula.dialect is Dialect.PYTHON and isinstance(new, Value):
            new = _in_type_of(old, new)
        self.store(whole_of(target) if is_in_place else target, new)
        if is_in_place and old.filled is not None:
            filled = getattr(new, "filled", None)
            variables.bindings[name] = replace(variables.read(name), filled=filled)

    def store(self, target: ast.expr, item: Item) -> None:
        with self._evaluate.at(target):
            self._refuse_rounded_hash(target, item)
            match target:
                case ast.Name(name):
                    self._variables.write(name, item)
                case ast.Tuple(targets) | ast.List(targets):
                    parts = unpacked(self._builder, item, len(targets))
                    if len(targets) != len(parts):
                        given, wanted = (
                            counted(len(parts), "value"),
                            counted(len(targets), "target"),
                        )
                        raise Mistake(f"this assigns {given} to {wanted}")
                    for each, part in zip(targets, parts, strict=True):
                        self.store(each, part)
                case ast.Subscript():
                    self._store_part(target, item)

    def _refuse_rounded_hash(self, target: ast.expr, item: Item) -> None:
        name = indexed_name(target) or ""
        if name in self.multiplied and isinstance(item, Value) and item.type.mixed:
            held = self._variables.bindings.get(name)
            if isinstance(held, Value) and held.dtype is UINT64:
                raise rounded_hash(f"'{label_of(name)}'")

    def _store_part(self, target: ast.Subscript, item: Item) -> None:
        builder, name = self._builder, str(indexed_name(target))
        key = self._evaluate.key(target.slice)
        value = item.source if isinstance(item, Selection) else as_value(builder, item)
        whole = self._variables.writable(name, value)
        is_result = name in self._variables.results
        if not whole.shape and isinstance(target.value, ast.Name):
            if is_result and key in ([], [...], [indexing.Slice()]):
                self._variables.write(name, item)
                return
            if key in ([], [...]) and not value.shape:
                self._variables.write(name, convert(value, Type(whole.dtype)))
                return
        if not whole.shape:
            indexing.locate(builder, whole, key)  # which refuses most keys, with a hint
            raise Mistake(f"'{name}' is a single value, so it has no part to store to")
        if isinstance(target.value, ast.Name):
            self._variables.note_access(whole, key)
        whole = self._view(target.value, whole)
        self._evaluate.note_site(target)
        selected = selection(builder, whole, key)
        is_alike = (
            selected and isinstance(item, Selection) and is_same_mask(item.mask, selected.mask)
        )
        if selected and (is_alike or not value.shape):
            kept, new = selected.source, convert(value, Type(whole.dtype))
            value = choose(builder, selected.mask, lambda: new, lambda: convert(kept, new.type))
            indexing.assign(builder, kept, (), value)
        else:
            indexing.assign(
                builder,
                whole,
                key,
                as_value(builder, item) if isinstance(item, Selection) else value,
            )

    def _view(self, node: ast.expr, whole: Value) -> Value:
        """The part of a variable that `m[i]` or `m.T` picks, before a last index."""
        if isinstance(node, ast.Attribute):
            self._variables.note_access(whole)
            return as_value(
                self._builder, attribute(self._builder, self._view(node.value, whole), node.attr)
            )
        if not isinstance(node, ast.Subscript):
            return whole
        key = self._evaluate.key(node.slice)
        if indexing.is_gather(key):
            raise Mistake(
                f"this store is lost: {ast.unparse(node)} is a copy", "use one index, as m[rows, j]"
            )
        if isinstance(node.value, ast.Name):
            self._variables.note_access(whole, key)
        outer = self._view(node.value, whole)
        self._evaluate.note_site(node)
        return indexing.locate(self._builder, outer, key)
