"""Calls in a formula: of an op, of a plain function, and of what the compiler provides."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Protocol

from ...dtypes import DType
from ...errors import counted, did_you_mean
from ...model import Dialect, Function, Library, Op
from ..loader.prelude import prelude_function
from . import builtins, operators
from .binding import Argument
from .builder import Builder
from .forms import ELEMENTWISE_FORMS, FORMS, Context, with_kept_axes
from .items import Callee, Item, Selection, as_axes, as_dtype, as_value, describe, on_selected
from .leading import over_leading_axes
from .reducing import REDUCTIONS
from .shaping import as_last_axis, moved, raveled, with_new_axis
from .values import NONE, Mistake, Value, convert, join, literal, truth

_KEYWORD_SYNONYMS = {"dim": "axis", "keepdim": "keepdims", "out": ""}
_TUPLES = ("axis", "shape")  # the prelude's other arguments take a list as an array


class Inliner(Protocol):
    builder: Builder

    def call(
        self, op: Op, owner: Library, given: Sequence[Argument], named: Mapping[str, Argument]
    ) -> list[Value]: ...

    def call_function(
        self, function: Function, arguments: Mapping[str, Item], caller: Context
    ) -> Item: ...

    def using(self, builder: Builder) -> "Inliner": ...


def takes_whole_rows(callee: Item, count: int) -> bool:
    """Whether an element of its result may rest on any element of its `count` arguments."""
    if not isinstance(callee, Callee) or (callee.pairs and count > 1):
        return False
    if callee.is_outer:
        return True
    if callee.op and isinstance(callee.op.op, Op):
        return any(declared.dims for declared in callee.op.op.signature.inputs)
    if callee.function:
        return not callee.function.cores or any(callee.function.cores)
    if callee.name in FORMS:
        return callee.name not in ELEMENTWISE_FORMS
    return callee.name.removeprefix("builtin.") in REDUCTIONS


def _one_or_all(results: Sequence[Item]) -> Item:
    return results[0] if len(results) == 1 else tuple(results)


def _fits(op: Op, given: Sequence[Item], named: Mapping[str, Item]) -> bool:
    """Whether the op takes these arguments as they are."""
    signature = op.signature
    keywords = {*signature.defaults, *(["dtype"] if signature.has_dtype else [])}
    required = sum(
        declared.required and declared.name not in named for declared in signature.inputs
    )
    if not required <= len(given) <= len(signature.inputs) or not named.keys() <= keywords:
        return False
    rows = (item for declared, item in zip(signature.inputs, given) if declared.dims)
    return all(isinstance(row, Value) and len(row.shape) <= 1 for row in rows)


class Caller:
    def __init__(self, inliner: Inliner, context: Context, standard: Library) -> None:
        self._inliner, self._builder = inliner, inliner.builder
        self._context, self._standard = context, standard

    def call(self, callee: Item, given: Sequence[Item], named: Mapping[str, Item]) -> Item:
        if isinstance(callee, DType):
            if len(given) != 1 or named:
                raise Mistake(f"'{callee}' is written {callee}(x)")
            return self._form("astype", [given[0], callee], {})
        if not isinstance(callee, Callee):
            raise Mistake(f"{describe(callee)} cannot be called", "to multiply, write '*'")
        if callee.is_outer:
            return self._outer(callee, given, named)
        if callee.pairs == "python" and not named:
            match given:
                case [tuple() as several] if len(several) > 1:
                    return self.call(callee, several, {})
                case [Value(shape=[_]) as row] if row.dtype.kind == "floating":
                    function = prelude_function(f"python.{callee.name}_of_row")
                    assert function
                    return self._function(function, given, {})
            if len(given) > 1 and any(isinstance(item, tuple) for item in given):
                raise Mistake("tuples and lists have no order here", "compare their items")
        if callee.pairs and len(given) > 1 and not named:
            return self._extreme(callee, [as_value(self._builder, item) for item in given])
        if callee.op:
            if not isinstance(op := callee.op.op, Op):
                raise Mistake(f"'{callee.name}' is not a kernel op, so a formula cannot call it")
            # NumPy reduces a single value too. In YAML that is a slip in the signature.
            is_python = self._context.formula.dialect is Dialect.PYTHON
            match given:
                case [Value(shape=()) as one] if is_python and op.signature.axis is None:
                    given = given if named else [raveled(self._builder, one)]
            if not callee.function or _fits(op, given, named):
                return self._op(op, callee.op.library, given, named)
        if callee.function:
            return self._function(callee.function, given, named)
        return self._form(callee.name, given, named)

    def standard(self, name: str, *arguments: Value) -> Value:
        op = self._standard.ops[name]
        assert isinstance(op, Op)
        return self._inliner.call(op, self._standard, arguments, {})[0]

    def _outer(self, callee: Callee, given: Sequence[Item], named: Mapping[str, Item]) -> Item:
        if len(given) != 2:
            raise Mistake(f"'{callee.name}.outer' takes two arrays")
        left, right = (as_value(self._builder, item) for item in given)
        for _ in right.shape if left.shape else ():
            left = with_new_axis(left, len(left.shape))
        return self.call(replace(callee, is_outer=False), [left, right], named)

    def _extreme(self, callee: Callee, given: Sequence[Value]) -> Value:
        assert callee.op
        is_least = callee.op.op.name == "min"
        typed = [value for value in given if not value.type.weak]
        if len(given) > 2 and typed:  # pair by pair, the type would depend on the order
            joint = join(value.type for value in given)
            given = [convert(value, joint) if value in typed else value for value in given]
        if callee.pairs == "python" and any(value.dtype.is_inexact for value in given):

            def better(best: Value, other: Value) -> Value:  # so a NaN wins only if it is first
                wins = operators.comparison("<" if is_least else ">", other, best)
                return operators.choose(truth(wins), other, best)

            return self._builder.elementwise(given, lambda each: [reduce(better, each)])[0]
        name = "minimum" if is_least else "maximum"
        return self._builder.best_of(reduce(lambda a, b: self.standard(name, a, b), given), given)

    def _form(self, name: str, given: Sequence[Item], named: Mapping[str, Item]) -> Item:
        if name not in FORMS:
            if named:
                raise Mistake(f"{name} takes no keyword arguments")
            values = [as_value(self._builder, item) for item in given]
            return builtins.call(self._builder, name.removeprefix("builtin."), values)
        form = FORMS[name]
        try:
            inspect.signature(form).bind(self._context, *given, **named)
        except TypeError as error:
            arguments = ", ".join(list(inspect.signature(form).parameters)[1:])
            raise Mistake(f"{name}: {error}", f"'{name}' is written {name}({arguments})") from None
        if name not in ELEMENTWISE_FORMS:
            return form(self._context, *given, **named)

        def compute(items: list[Item]) -> list[Value]:
            return [as_value(self._builder, form(self._context, *items, **named))]

        return on_selected(self._builder, given, compute)[0]

    # ---- Ops ----

    def _argument(self, key: int | str, item: Item) -> Argument:
        if item is NONE:
            return None
        if key == "dtype" and not isinstance(item, Value):
            return as_dtype(item)
        return item if isinstance(item, Value | DType) else as_value(self._builder, item)

    def _op(self, op: Op, owner: Library, given: Sequence[Item], named: Mapping[str, Item]) -> Item:
        signature = op.signature
        if signature.updates:
            raise Mistake(f"{op.name} changes its inputs, so a formula cannot call it")
        if any(declared.dims for declared in signature.inputs):
            return _one_or_all(self._along_axis(op, owner, list(given), dict(named)))

        def compute(items: list[Item]) -> list[Value]:
            keywords = {
                key: self._argument(key, item) for key, item in zip(named, items[len(given) :])
            }
            positional = [self._argument(0, item) for item in items[: len(given)]]
            return self._inliner.call(op, owner, positional, keywords)

        return _one_or_all(on_selected(self._builder, [*given, *named.values()], compute))

    def _along_axis(
        self, op: Op, owner: Library, given: list[Item], named: dict[str, Item]
    ) -> list[Value]:
        """A call of an op on rows or matrices, with `axis` and broadcasting as from Python."""
        builder, signature = self._builder, op.signature
        has_axis = max(len(declared.dims) for declared in signature.inputs) == 1
        axis: Item = NONE if signature.axis is None else literal(signature.axis)
        keepdims: Item = literal(False)
        if has_axis:
            axis = (
                given.pop()
                if owner.is_standard and len(given) == 2 == len(signature.inputs) + 1
                else axis
            )
            axis, keepdims = named.pop("axis", axis), named.pop("keepdims", keepdims)
        keyed: list[tuple[int | str, Item]] = [*enumerate(given), *named.items()]
        arguments = {key: self._argument(key, item) for key, item in keyed}
        ranks = {key: len(d.dims) for k, d in enumerate(signature.inputs) for key in (k, d.name)}
        values = {key: v for key, v in arguments.items() if key in ranks and isinstance(v, Value)}
        rank = max((len(value.shape) for key, value in values.items() if ranks[key]), default=0)
        along = as_axes(axis, rank) if has_axis and rank else []
        for key, value in values.items():
            if has_axis and ranks[key] and len(value.shape) > 1:
                values[key] = as_last_axis(builder, value, as_axes(axis, len(value.shape)))

        def compute(parts: list[Value]) -> list[Value]:
            own = arguments | dict(zip(values, parts, strict=True))
            positional = [own[place] for place in range(len(given))]
            return self._inliner.call(op, owner, positional, {key: own[key] for key in named})

        cores = [ranks[key] for key in values]
        leading = max((len(v.shape) - core for v, core in zip(values.values(), cores)), default=0)
        results = over_leading_axes(builder, list(values.values()), cores, compute)
        for place, result in enumerate(results):
            last = len(result.shape) - 1
            if last < leading:
                results[place] = with_kept_axes(result, along, keepdims)
            elif len(along) == 1 and last == leading and rank > 1:
                results[place] = moved(result, last, as_axes(axis, last + 1)[0])
        return results

    # ---- Functions ----

    def _function(
        self, function: Function, given: Sequence[Item], named: Mapping[str, Item]
    ) -> Item:
        builder, arguments = self._builder, _by_name(function, given, named)
        if function.formula.dialect is Dialect.PRELUDE and not function.name.startswith("_"):
            lists = (n for n, item in arguments.items() if isinstance(item, tuple))
            arguments |= {n: as_value(builder, arguments[n]) for n in lists if n not in _TUPLES}
        first = function.parameters[0] if function.parameters else ""
        selected = arguments.get(first)
        is_reduction = (
            function.formula.dialect is Dialect.PRELUDE and "where" in function.parameters
        )
        if (
            is_reduction
            and isinstance(selected, Selection)
            and arguments.keys() <= {first, "ddof", "dtype"}
        ):
            arguments |= {first: selected.source, "where": selected.mask}
        names = [name for name in function.parameters[: len(function.cores)] if name in arguments]
        if not names:
            return self._inliner.call_function(function, arguments, self._context)

        def compute(parts: list[Value]) -> list[Value]:
            own = arguments | dict(zip(names, parts, strict=False))
            result = self._inliner.call_function(function, own, self._context)
            return [
                as_value(builder, r) for r in (result if isinstance(result, tuple) else [result])
            ]

        def each_element(items: list[Item]) -> list[Value]:
            return builder.elementwise([as_value(builder, item) for item in items], compute)

        if not any(function.cores):
            return _one_or_all(
                on_selected(builder, [arguments[name] for name in names], each_element)
            )
        values = [as_value(builder, arguments[name]) for name in names]
        for name, value, core in zip(names, values, function.cores):
            if len(value.shape) < core:
                cause = f"{function.name.strip('_')} takes {counted(core, 'dimension')} in '{name}'"
                raise Mistake(f"{cause}, not {value.rank_name}")
        if any(len(value.shape) > core > 0 for value, core in zip(values, function.cores)):
            return _one_or_all(over_leading_axes(builder, values, function.cores, compute))
        # Only elements are broadcast, and they may then run side by side in vectors.
        arguments |= dict(zip(names, values, strict=True))
        names = [name for name, core in zip(names, function.cores) if not core]
        return _one_or_all(each_element([arguments[name] for name in names]))


def _by_name(
    function: Function, given: Sequence[Item], named: Mapping[str, Item]
) -> dict[str, Item]:
    name, usage = function.name, f"{function.name}({', '.join(function.parameters)})"
    if len(given) > function.positional_count:
        cause = f"{name} takes {counted(function.positional_count, 'argument')}, not {len(given)}"
        raise Mistake(cause, usage)
    arguments = dict(zip(function.parameters, given, strict=False))
    for key, item in named.items():
        if key in arguments:
            raise Mistake(f"'{key}' is given twice")
        if key not in function.parameters:
            suggestion = did_you_mean(key, function.parameters, _KEYWORD_SYNONYMS)
            raise Mistake(f"{name} takes no argument '{key}'{suggestion}", usage)
        arguments[key] = item
    for key in function.parameters:
        if key not in arguments and key not in function.defaults:
            raise Mistake(f"{name} needs its argument '{key}'", usage)
    return arguments
