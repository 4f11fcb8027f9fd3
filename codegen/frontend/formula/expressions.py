"""Traces the expressions of a formula."""

import ast
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ...dtypes import BOOL, FLOAT64, DType
from ...errors import DeclarationError
from ...ir import algebra
from ...ir.algebra import FALSE, TRUE, negation
from ...ir.nodes import Expr
from ...model import MAX_RANK, Dialect, Formula, Library
from ..syntax import SHAPE_ATTRIBUTES, as_written, assigned_names, dotted_name, indexed_name
from . import filling, indexing, operators
from .attributes import attribute
from .builder import Builder
from .calls import Caller, Inliner, takes_whole_rows
from .choice import choose
from .items import (
    Callee,
    Item,
    Listed,
    Selection,
    as_number,
    as_value,
    describe,
    frozen,
    on_selected,
    selection,
)
from .names import method, resolve, standard_of
from .products import matrix_product
from .values import NONE, Mistake, Type, Value, as_index, convert, literal, truth, weak
from .variables import Variables

_SIGNS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.MatMult: "@",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.USub: "-",
    ast.UAdd: "+",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Invert: "~",
}
_DECLARED_OPERATORS = {
    "//": "floor_divide",
    "%": "remainder",
    "**": "pow",
    "<<": "bitwise_left_shift",
    ">>": "bitwise_right_shift",
}
_EXACT: dict[type[ast.AST], Callable[[int, int], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Pow: operator.pow,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
_MAX_LITERAL_BITS = 1000
_MAX_REPEATED = 256


@dataclass(frozen=True)
class Observed:
    """What tracing has shown of the expressions of a Python function, for `aliases.py`."""

    arrays: set[ast.AST] = field(default_factory=set)
    gathers: set[ast.AST] = field(default_factory=set)  # the subscripts that make a copy
    idle_calls: set[ast.AST] = field(default_factory=set)  # that give their first argument back
    callees: dict[ast.AST, Callee] = field(default_factory=dict)


def _exactly(sign: ast.operator, left: Value, right: Value) -> Value | None:
    """Arithmetic on integer literals, or on names for them, as Python does it."""
    a, b = left.exact, right.exact
    if a is None or b is None or type(sign) not in _EXACT:
        return None
    if isinstance(sign, ast.Pow | ast.LShift) and abs(b) > _MAX_LITERAL_BITS:
        return None
    try:
        exact = _EXACT[type(sign)](a, b)
    except (ArithmeticError, ValueError):  # a division by zero, or a negative shift
        return None
    return literal(exact) if abs(exact) < 2**_MAX_LITERAL_BITS else None


def _is_test(node: ast.expr) -> bool:
    is_not = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
    return is_not or isinstance(node, ast.Compare | ast.BoolOp)


def _is_compared(value: Value) -> bool:
    return value.expr.op in ("less", "less_equal", "equal", "not_equal")


class Evaluator:
    def __init__(
        self,
        inliner: Inliner,
        formula: Formula,
        library: Library,
        t: DType,
        default_dtype: DType,
        variables: Variables,
    ) -> None:
        self.inliner, self.builder, self.variables = inliner, inliner.builder, variables
        self.formula, self.library, self.t, self.default_dtype = formula, library, t, default_dtype
        self.observed = Observed()
        self._caller = Caller(inliner, self, standard_of(library))

    def using(self, builder: Builder) -> "Evaluator":
        """One that goes on from this point with another builder, and its own variables."""
        inliner, variables = self.inliner.using(builder), self.variables.copy(builder)
        return Evaluator(inliner, self.formula, self.library, self.t, self.default_dtype, variables)

    @contextmanager
    def at(self, node: ast.AST) -> Iterator[None]:
        try:
            yield
        except Mistake as mistake:
            where = self.formula.locate(node)
            raise DeclarationError(where, mistake.cause, mistake.hint) from None

    def note_site(self, node: ast.expr) -> None:
        """An index inside the standard library fails at the user's call of it."""
        if not self.library.is_standard:
            locate = self.formula.locate
            self.builder.site = lambda: f" in {as_written(node)}, at line {locate(node).line}"

    @contextmanager
    def in_statement(self, node: ast.stmt) -> Iterator[None]:
        """What a function of the language builds counts as the user's statement that calls it."""
        outer, locate = self.builder.places, self.formula.locate
        if not self.library.is_standard and self.formula.dialect is not Dialect.PRELUDE:
            self.builder.places = lambda: (locate(node),)
        with self.at(node):
            yield
        self.builder.places = outer

    def item(self, node: ast.expr) -> Item:
        return self.as_real_array(self.loose(node), node)

    def _named(self, node: ast.expr) -> str:
        return f"'{as_written(node)}', at line {self.formula.locate(node).line},"

    def as_real_array(self, item: Item, node: ast.expr) -> Item:
        return filling.as_real_array(self.builder, item, partial(self._named, node))

    def _elementwise(
        self, operands: Sequence[Item], compute: Callable[[Sequence[Item]], Item], node: ast.expr
    ) -> Item:
        def name() -> str:
            return f"an operand of {self._named(node)}"

        return filling.elementwise(self.builder, operands, compute, name)

    def loose(self, node: ast.expr) -> Item:
        """As `item`, but an array may stand for a single value, as filling.py explains."""
        with self.at(node):
            item = self._item(node)
            if len(getattr(item, "shape", ())) > MAX_RANK:
                raise Mistake(f"this has more than the limit of {MAX_RANK} dimensions")
        if isinstance(item, tuple) or getattr(item, "shape", None):
            self.observed.arrays.add(node)
        return item

    def value(self, node: ast.expr) -> Value:
        return self.as_value(self.item(node), node)

    def as_value(self, item: Item, node: ast.expr) -> Value:
        with self.at(node):
            if item is NONE and isinstance(node, ast.Constant):
                raise Mistake("expected a number or an array, not None")
            return as_value(self.builder, item, getattr(node, "id", ""))

    def operand(self, node: ast.expr) -> Item:
        """As `value`, but loose, and a selection or a tuple stays one."""
        item = self.loose(node)
        return item if isinstance(item, Selection | tuple) else self.as_value(item, node)

    def integer(self, node: ast.expr, what: str) -> Expr:
        with self.at(node):
            return as_index(self.value(node), what)

    def step(self, node: ast.expr, what: str) -> Expr:
        """Only a literal 0 is a mistake. The call may never get to a counter that is 0."""
        with self.at(node):
            value = self.value(node)
            if value.exact == 0:
                raise Mistake("a step cannot be 0")
            return as_index(value, what)

    def _item(self, node: ast.expr) -> Item:
        match node:
            case ast.Constant(int() | float() | complex() as number):
                return literal(number)
            case ast.Constant(None | str() as other):
                return NONE if other is None else other
            case ast.Name(name):
                return self._name(name)
            case ast.Tuple(parts) | ast.List(parts):
                return (Listed if isinstance(node, ast.List) else tuple)(self._spread(parts))
            case ast.Attribute(whole, name):
                if (found := self._resolved(node)) is not None:
                    return found
                owner = self._measured(whole) if name in SHAPE_ATTRIBUTES else self.item(whole)
                return attribute(self.builder, owner, name)
            case ast.BinOp(left, ast.Pow() as sign, ast.UnaryOp(ast.USub()) as right):
                base, exponent = (self.as_value(self.loose(n), n) for n in (left, right))
                if exact := _exactly(sign, base, exponent):
                    return exact
                if base.type.weak and exponent.type.weak and base.dtype.is_integer:
                    base = convert(base, Type(FLOAT64, weak=True))  # as Python has `2**-i`
                return self.binary(sign, base, exponent, (), node)
            case ast.BinOp(left, sign, right):
                with self._scope(takes_rows=isinstance(sign, ast.MatMult)):
                    return self.binary(
                        sign, self.operand(left), self.operand(right), (left, right), node
                    )
            case ast.UnaryOp(sign, operand):
                return self._on_values(partial(self._unary, sign), node, self.operand(operand))
            case ast.Compare(left, signs, rights):
                return self._compare(self.loose(left), left, signs, rights)
            case ast.BoolOp(sign, operands):
                return self._connect(isinstance(sign, ast.And), operands)
            case ast.IfExp(test, chosen, otherwise):
                return self._choose(
                    self.value(test), *(partial(self.loose, n) for n in (chosen, otherwise))
                )
            case ast.Subscript():
                return self._subscript(node)
            case ast.Call():
                return self._call(node)
        raise Mistake(f"expected a number or an array, not '{ast.unparse(node)}'")

    def _spread(self, nodes: Sequence[ast.expr]) -> list[Item]:
        items: list[Item] = []
        for node in nodes:
            item = self.loose(node.value if isinstance(node, ast.Starred) else node)
            if not isinstance(node, ast.Starred):
                items.append(item)
            elif isinstance(item, tuple):
                items += item
            else:
                raise Mistake(f"'*' unpacks a tuple, not {describe(item)}", "index the array")
        return items

    def _scope(self, *, takes_rows: bool) -> AbstractContextManager[None]:
        return self.builder.whole_rows() if takes_rows else nullcontext()

    # ---- Names ----

    def _resolved(self, node: ast.expr) -> Item | None:
        """What a dotted name means, unless it starts with a variable."""
        path = dotted_name(node)
        root = path and path.partition(".")[0]
        if path is None or (root in self.variables.bindings and not path.startswith("builtin.")):
            return None
        if (
            path == "T"
            and self.formula.dialect is not Dialect.PYTHON
            and path not in self.library.ops
        ):
            return self.t
        return resolve(path, self.formula, self.library)

    def _name(self, name: str) -> Item:
        if name not in self.variables.bindings:
            found = self._resolved(ast.Name(name))
            is_number = isinstance(found, Value) or self.formula.dialect is not Dialect.YAML
            if found is not None and (
                is_number or name not in assigned_names(self.formula.statements)
            ):
                return found
        item = self.variables.read_item(name)
        self.variables.note_access(item)
        return item

    def _measured(self, node: ast.expr) -> Item:
        """An array of which only the shape is wanted, so that this is no access to it."""
        if isinstance(node, ast.Name) and node.id in self.variables.bindings:
            with self.at(node):
                return self.as_real_array(self.variables.read_item(node.id), node)
        return self.item(node)

    # ---- Indices ----

    def key(self, node: ast.expr) -> indexing.Key:
        def part(node: ast.expr) -> indexing.Part:
            if isinstance(node, ast.Slice):
                what = "a slice's bound"
                start, stop = (self._bound(end, what) for end in (node.lower, node.upper))
                return indexing.Slice(
                    start, stop, self.step(node.step, what) if node.step else None
                )
            if isinstance(node, ast.Constant) and node.value is ...:
                return ...
            return index(self.item(node), node)

        def index(item: Item, node: ast.expr) -> indexing.Part:
            if item is NONE:
                return None
            with self.at(node):
                value = self.as_value(item, node)
                return value if value.shape else as_index(value, "an index")

        if isinstance(node, ast.Tuple | ast.Slice | ast.Constant):
            return [part(each) for each in getattr(node, "elts", [node])]
        item = self.item(node)
        return [index(each, node) for each in (item if type(item) is tuple else [item])]

    def _bound(self, node: ast.expr | None, what: str) -> Expr | None:
        if node is None or (isinstance(node, ast.Constant) and node.value is None):
            return None
        return self.integer(node, what)

    def _subscript(self, node: ast.Subscript) -> Item:
        with self.builder.whole_rows():
            whole, key = self._measured(node.value), self.key(node.slice)
            self.observed.arrays.add(node.value)
            if isinstance(whole, tuple) and (part := _part_of_tuple(whole, key)) is not None:
                return part
            value = self.as_value(whole, node.value)
            if isinstance(node.value, ast.Name):
                self.variables.note_access(value, key)
            self.note_site(node)
            if not indexing.is_gather(key):
                return indexing.index(self.builder, value, key)
            self.observed.gathers.add(node)
            if selected := selection(self.builder, value, key):
                return selected
        # Here an index is checked only if its own element is selected.
        with self._scope(takes_rows=len(value.shape) > 1 or len(key) > 1):
            return indexing.index(self.builder, value, key)

    # ---- Operators ----

    def _each(self, function: Callable[..., Value], *arguments: Value) -> Value:
        return self.builder.elementwise(arguments, lambda each: [function(*each)])[0]

    def _on_values(self, function: Callable[..., Value], node: ast.expr, *items: Item) -> Item:
        def compute(given: list[Item]) -> list[Value]:
            return [function(*(as_value(self.builder, item) for item in given))]

        return self._elementwise(items, lambda x: on_selected(self.builder, x, compute)[0], node)

    def binary(
        self, sign: ast.operator, left: Item, right: Item, written: Sequence[ast.expr], at: ast.expr
    ) -> Item:
        if isinstance(sign, ast.MatMult):
            factors = map(self.as_real_array, (left, right), written)
            return matrix_product(self.builder, *(as_value(self.builder, x) for x in factors))
        if (joined := _sequence_arithmetic(sign, left, right)) is not None:
            return joined
        return self._on_values(partial(self._arithmetic, sign, written), at, left, right)

    def _arithmetic(
        self, node: ast.operator, written: Sequence[ast.expr], left: Value, right: Value
    ) -> Value:
        sign = _SIGNS[type(node)]
        exact = _exactly(node, left, right)
        if exact and not self._starts_a_hash(exact, written):
            return exact
        if sign in _DECLARED_OPERATORS:
            return self._caller.standard(_DECLARED_OPERATORS[sign], left, right)
        is_of_tests = any(map(_is_test, written)) or _is_compared(left) or _is_compared(right)
        bools_count = self.t is not BOOL or is_of_tests
        if self.formula.dialect is Dialect.PYTHON and sign == "+" and (left.shape or right.shape):
            bools_count = False  # NumPy adds masks as `or`
        return self._each(partial(operators.binary, sign, bools_count=bools_count), left, right)

    def _starts_a_hash(self, exact: Value, written: Sequence[ast.expr]) -> bool:
        """Where T is unsigned, named constants wrap past 64 bits instead of becoming a float."""
        if self.t.kind != "unsigned" or exact.dtype is not FLOAT64:
            return False
        return any(isinstance(part, ast.Name) for node in written for part in ast.walk(node))

    def _unary(self, node: ast.unaryop, operand: Value) -> Value:
        if isinstance(node, ast.Not):
            return operand.holding(negation(truth(operand)), Type(BOOL, operand.type.weak))
        if isinstance(node, ast.USub) and operand.exact is not None:
            return literal(-operand.exact)
        return operators.unary(_SIGNS[type(node)], operand)

    def _compare(
        self, first: Item, left: ast.expr, signs: Sequence[ast.cmpop], rights: Sequence[ast.expr]
    ) -> Item:
        if isinstance(signs[0], ast.Is | ast.IsNot):  # the loader admits only `is None`
            absent = getattr(first, "absent", None) or FALSE
            return weak(absent if isinstance(signs[0], ast.Is) else negation(absent))
        sign = _SIGNS[type(signs[0])]
        first = self.as_value(first, left) if isinstance(first, Value) else first
        second = self.loose(rights[0])
        second = self.as_value(second, rights[0]) if isinstance(second, Value) else second
        test: Item
        if sign in ("==", "!=") and (same := self._are_same(first, second)) is not None:
            test = weak(same if sign == "==" else negation(same))
        elif isinstance(first, tuple) and isinstance(second, tuple):
            raise Mistake("tuples and lists have no order here", "compare their items")
        else:
            test = self._on_values(
                partial(self._each, partial(operators.comparison, sign)), left, first, second
            )
        if len(signs) == 1:
            return test
        known = as_value(self.builder, self.as_real_array(test, left))
        rest = partial(self._compare, second, rights[0], signs[1:], rights[1:])
        return self._choose(known, rest, lambda: known.holding(FALSE))

    def _are_same(self, first: Item, second: Item) -> Expr | None:
        """For what `==` compares as a whole: strings, dtypes and shapes."""
        if isinstance(first, str | DType) or isinstance(second, str | DType):
            names = {getattr(item, "name", item) for item in (first, second)}
            return algebra.constant(len(names) == 1, BOOL)
        if not (isinstance(first, tuple) and isinstance(second, tuple)):
            return None
        parts = [[as_value(self.builder, part) for part in pair] for pair in zip(first, second)]
        if any(part.shape for pair in parts for part in pair):
            raise Mistake("tuples of arrays cannot be compared")
        tests = (operators.comparison("==", *pair).expr for pair in parts)
        return algebra.both(algebra.constant(len(first) == len(second), BOOL), *tests)

    def _choose(
        self, test: Value, chosen: Callable[[], Item], otherwise: Callable[[], Item]
    ) -> Item:
        # In YAML, an arm that is never selected has a say in the type.
        if self.formula.dialect is not Dialect.YAML and not test.shape and test.expr.is_constant:
            return chosen() if truth(test) is TRUE else otherwise()

        def marked(arm: Callable[[], Item]) -> Value:
            value = as_value(self.builder, arm())
            is_single = self.formula.dialect is Dialect.PYTHON and not value.shape
            return replace(value, filled=TRUE) if is_single else value

        return choose(self.builder, test, partial(marked, chosen), partial(marked, otherwise))

    def _connect(self, is_and: bool, operands: Sequence[ast.expr]) -> Item:
        """`and` and `or` give one of their operands, as in Python."""
        first = self.value(operands[0])
        if len(operands) == 1:
            return first
        decided = first.holding(FALSE if is_and else TRUE) if first.dtype is BOOL else first
        arms = [lambda: self._connect(is_and, operands[1:]), lambda: decided]
        return self._choose(first, *(arms if is_and else arms[::-1]))

    # ---- Calls ----

    def _callee(self, node: ast.expr) -> tuple[Item, list[ast.expr]]:
        """What is called, and the array whose method that is."""
        found = self._resolved(node)
        if found is None and isinstance(node, ast.Attribute):
            if isinstance(function := self._resolved(node.value), Callee):
                if node.attr == "outer" and not takes_whole_rows(function, 1):
                    return replace(function, is_outer=True), []
                hint = "write it with broadcasting, a reduction or a loop"
                raise Mistake(f"the language has no function '{ast.unparse(node)}'", hint)
            return method(node.attr, self.library), [node.value]
        callee = self.item(node) if found is None else found
        if isinstance(node, ast.Name) and isinstance(callee, Value):
            raise Mistake(
                f"'{node.id}' is a value here, and cannot be called", "rename the variable"
            )
        return callee, []

    def _argument(self, node: ast.expr) -> Item:
        """The loader marks as a store what a function is given in order to change it."""
        if not (isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)):
            return self.loose(node)
        if name := indexed_name(node):
            self.variables.writable(name)
        item = self.item(node.value)
        # `a.copy()` and `a[indices]` still read the memory of `a`, which the function must not get.
        is_view = name and self.observed.gathers.isdisjoint(ast.walk(node))
        return item if is_view else frozen(self.builder, item)

    def _call(self, node: ast.Call) -> Item:
        callee, owner = self._callee(node.func)
        if isinstance(callee, Callee):
            self.observed.callees[node] = callee
        nodes = [*owner, *node.args]
        name = callee.name if isinstance(callee, Callee) and not callee.op else ""
        with self._scope(takes_rows=takes_whole_rows(callee, len(nodes))):
            if any(isinstance(each, ast.Starred) for each in nodes):
                given = self._spread(nodes)
            else:
                is_length = name in ("len", "builtin.len")
                given = list(map(self._measured if is_length else self._argument, nodes))
            named = {str(keyword.arg): self._argument(keyword.value) for keyword in node.keywords}
            # As in `zeros(n, k)` and `x.reshape(n, k)`.
            lengths = given[len(owner) :]
            are_lengths = len(lengths) > 1 and all(
                isinstance(n, Value) and n is not NONE for n in lengths
            )
            if are_lengths and name in (("reshape", "transpose") if owner else ("zeros",)):
                given[len(owner) :] = [tuple(lengths)]
            self.note_site(node)
            result = self._apply(callee, given, named, node)
        if given and isinstance(result, Value) and result.expr is getattr(given[0], "expr", None):
            self.observed.idle_calls.add(node)
        return result

    def _apply(
        self, callee: Item, given: Sequence[Item], named: Mapping[str, Item], node: ast.Call
    ) -> Item:
        def call(items: Sequence[Item]) -> Item:
            keywords = dict(zip(named, items[len(given) :], strict=True))
            return self._caller.call(callee, items[: len(given)], keywords)

        items = [*given, *named.values()]
        function = callee.function if isinstance(callee, Callee) else None
        if function and function.formula.dialect is Dialect.PYTHON:
            return call(items)
        if not takes_whole_rows(callee, len(given)):
            return self._elementwise(items, call, node)

        def name() -> str:
            return f"an argument of {self._named(node)}"

        return call([filling.as_real_array(self.builder, item, name) for item in items])


def _part_of_tuple(parts: tuple[Item, ...], key: indexing.Key) -> Item | None:
    """None unless the key is known, in which case the parts may be of any kinds."""
    match key:
        case [Expr() as place] if place.is_constant and -len(parts) <= place.detail < len(parts):
            return parts[int(place.detail)]
        case [indexing.Slice(start, stop, step)]:
            if all(end is None or end.is_constant for end in (start, stop, step)):
                ends: list[int | None] = [e.detail if e else None for e in (start, stop, step)]
                return type(parts)(parts[ends[0] : ends[1] : ends[2]])
    return None


def _sequence_arithmetic(sign: ast.operator, left: Item, right: Item) -> Item | None:
    """Python's, unless the other side is an array."""
    if isinstance(sign, ast.Add) and isinstance(left, tuple) and isinstance(right, tuple):
        return type(left)((*left, *right))
    parts, times = (left, right) if isinstance(left, tuple) else (right, left)
    if not (isinstance(sign, ast.Mult) and isinstance(parts, tuple) and isinstance(times, Value)):
        return None
    if times.shape or not times.type.weak or not times.dtype.is_integer:
        return None
    if not times.expr.is_constant or len(parts) * times.expr.detail > _MAX_REPEATED:
        raise Mistake("a list is repeated only a few times", "write full(n, value)")
    return type(parts)(parts * as_number(times, "a count"))
