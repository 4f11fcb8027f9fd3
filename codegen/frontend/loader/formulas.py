"""Parses a body, and refuses whatever is outside the language's subset of Python."""

import ast
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

from ...errors import DeclarationError, Location
from ...model import Dialect, Entity, Formula, Named
from ..syntax import dotted_name, indexed_name, nodes_of
from .excerpt import Excerpt
from .limits import MAX_CHAIN, MAX_NESTING, MAX_NODES, too_deep, too_long_a_chain, too_many_nodes
from .nodes import Scalar
from .sugar import Desugarer, in_place_call, with_unset_as_none
from .views import split_views

_USE_AN_OP = "declare a private op, such as `_helper`, and call that"
_USE_ROWS = "use an expression on whole arrays, or fill one in a `for` loop"
_USE_ASSERT = 'use `assert test, "message"`'
_UNSUPPORTED: dict[tuple[type[ast.AST], ...], tuple[str, str]] = {
    (ast.FunctionDef, ast.AsyncFunctionDef): ("`def`", _USE_AN_OP),
    (ast.Lambda,): ("`lambda`", _USE_AN_OP),
    (ast.ClassDef,): ("`class`", ""),
    (ast.Import, ast.ImportFrom): ("`import`", "np, math and special need none"),
    (ast.Try, ast.TryStar): ("`try`", _USE_ASSERT),
    (ast.Raise,): ("`raise`", _USE_ASSERT),
    (ast.With, ast.AsyncWith): ("`with`", "a kernel raises no warnings, so it needs no `errstate`"),
    (ast.Match,): ("`match`", "use `if` and `elif`"),
    (ast.Delete,): ("`del`", "leave it out"),
    (ast.Global,): ("`global`", "return the value"),
    (ast.Nonlocal,): ("`nonlocal`", "return the value"),
    (ast.AsyncFor, ast.Await): ("`async` or `await`", ""),
    (ast.Yield, ast.YieldFrom): ("`yield`", "assign to the elements of a row result"),
    (ast.AnnAssign,): ("an annotation", "cast the value, as in `total = float64(0)`"),
    (ast.NamedExpr,): ("`:=`", "assign in a statement of its own"),
    (ast.ListComp, ast.SetComp, ast.DictComp): ("a comprehension", _USE_ROWS),
    (ast.GeneratorExp,): ("a generator expression", _USE_ROWS),
    (ast.Dict,): ("a dict", "index an array by small integers"),
    (ast.Set,): ("a set", "mark its members in an array of bools"),
    (ast.JoinedStr,): ("an f-string", "the message of an `assert` is plain text"),
    (ast.Starred,): ("unpacking with `*`", "index the array"),
}
_PYTHON_HINTS = {
    _USE_AN_OP: "write a plain `def` as a statement of its own",
    "np, math and special need none": "import it outside this function",
}
_ALWAYS_SUPPORTED = (
    ast.Name,
    ast.BinOp,
    ast.UnaryOp,
    ast.BoolOp,
    ast.IfExp,
    ast.If,
    ast.Return,
    ast.Pass,
)


class Text(Protocol):
    """The source of a formula, which knows where in its file each node stands."""

    @property
    def text(self) -> str: ...

    @property
    def where(self) -> Location: ...

    def locate(self, node: ast.AST) -> Location: ...


@dataclass(frozen=True)
class PythonText:
    text: str
    file: str
    first_line: int

    @property
    def where(self) -> Location:
        return Location(self.file, self.first_line, 1, self.text.partition("\n")[0])

    def locate(self, node: ast.AST) -> Location:
        number, nbytes = getattr(node, "lineno", 1), getattr(node, "col_offset", 0)
        line = self.text.split("\n")[number - 1]
        column = len(line.encode()[:nbytes].decode(errors="ignore")) + 1
        return Location(self.file, self.first_line + number - 1, column, line)


def _is_none(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _is_mark(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and (node.value is None or node.value is ...)


def _children(node: ast.AST) -> list[ast.AST]:
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr | ast.stmt)]


def _continues_chain(node: ast.AST, child: ast.AST) -> bool:
    """Whether the child is written beside its parent, not inside it."""
    if isinstance(node, ast.stmt) and isinstance(child, ast.expr):
        return True
    match node, child:
        case ast.BinOp(left), ast.BinOp():
            return child is left
        case ast.IfExp(orelse=otherwise), ast.IfExp():
            return child is otherwise
        case ast.If(orelse=[otherwise]), ast.If():
            return child is otherwise and child.col_offset == node.col_offset
    return False


class _Place(NamedTuple):
    node: ast.AST
    nesting: int = 0
    depth: int = 0
    in_loop: bool = False


class _Checker:
    """Each `_check` method refuses a node, or gives those of its children that need checking."""

    def __init__(self, text: Text, dialect: Dialect) -> None:
        self.excerpt, self.is_yaml = text, dialect is Dialect.YAML

    def mistake(self, node: ast.AST, cause: str, hint: str = "") -> DeclarationError:
        return DeclarationError(self.excerpt.locate(node), cause, hint)

    def _unsupported(self, node: ast.AST, what: str, hint: str = "") -> DeclarationError:
        hint = hint if self.is_yaml else _PYTHON_HINTS.get(hint, hint)
        return self.mistake(
            node, f"{what} is not supported in {'a formula' if self.is_yaml else 'an op'}", hint
        )

    def walk(self, statements: list[ast.stmt]) -> Iterator[_Place]:
        pending = [_Place(statement) for statement in reversed(statements)]
        while pending:
            node, nesting, depth, in_loop = place = pending.pop()
            yield place
            children = self._check(node, in_loop)
            if children and nesting >= MAX_NESTING:
                raise too_deep(self.excerpt.locate(node))
            # Each link of `a and b and ...` or `a < b < ...` is evaluated within the one before.
            is_flat_chain = isinstance(node, ast.BoolOp | ast.Compare)
            if depth + (len(children) - 2) * is_flat_chain > MAX_CHAIN:
                raise too_long_a_chain(self.excerpt.locate(node))
            body = set(node.body) if isinstance(node, ast.For | ast.While) else ()
            for child in reversed(children):
                level = nesting + (not _continues_chain(node, child))
                pending.append(_Place(child, level, depth + 1, in_loop or child in body))

    def _check(self, node: ast.AST, in_loop: bool) -> list[ast.AST]:
        if isinstance(node, _ALWAYS_SUPPORTED):
            return [] if isinstance(node, ast.Name) else _children(node)
        match node:
            case ast.Constant():
                self._check_constant(node)
                return []
            case ast.Call():
                return self._check_call(node)
            case ast.Attribute(whole):
                return [] if dotted_name(node) else [whole]
            case ast.Tuple(parts) | ast.List(parts):
                return [part.value if isinstance(part, ast.Starred) else part for part in parts]
            case ast.Subscript(whole, key):
                parts = key.elts if isinstance(key, ast.Tuple) else [key]
                return [whole, *(part for part in parts if not _is_mark(part))]
            case ast.Slice():
                return [end for end in _children(node) if not _is_none(end) or end is node.step]
            case ast.Compare():
                return self._check_comparison(node)
            case ast.Assign() | ast.AugAssign() | ast.For() | ast.While():
                for target in getattr(node, "targets", None) or filter(
                    None, [getattr(node, "target", None)]
                ):
                    self._check_target(target)
                return _children(node)
            case ast.Break() | ast.Continue():
                if not in_loop:
                    raise self.mistake(node, f"`{type(node).__name__.lower()}` is outside a loop")
                return []
            case ast.Assert(test, None | ast.Constant(str())):
                return [test]
            case ast.Assert(test, ast.expr() as message):
                if self.is_yaml:
                    raise self.mistake(message, "the message of an `assert` must be plain text")
                return [test]
            case ast.AnnAssign(target, _, value) if not self.is_yaml:
                self._check_target(target)
                return [target, value] if value else []
            case ast.Raise(ast.Name() | ast.Call(ast.Name())) if not self.is_yaml:
                return []
            case ast.Expr(ast.Constant(str())) if not self.is_yaml:
                return []
            case ast.Expr(ast.Call() as call) if not self.is_yaml or in_place_call(call):
                return [call]
            case ast.Expr(value):
                self._check(value, in_loop)
                hint = "assign it or `return` it; only a lone expression is its own `return`"
                if isinstance(self.excerpt, Excerpt) and self.excerpt.continues_on_a_new_line(node):
                    hint = "put brackets around an expression that runs over several lines"
                raise self.mistake(node, "the value of this expression is not used", hint)
        known = (words for kinds, words in _UNSUPPORTED.items() if isinstance(node, kinds))
        raise self._unsupported(node, *next(known, ("this statement", "")))

    def _check_constant(self, node: ast.Constant) -> None:
        match node.value:
            case int(value) if value >= 2**64:
                cause = "this integer is larger than the limit of 2**64 - 1"
                raise self.mistake(node, cause, "write it as a float")
            case int() | float() | complex():
                return
            case None | str() if not self.is_yaml:
                return
            case None:
                cause = "`None` can only be an argument or an index, or be tested with `is None`"
                raise self.mistake(node, cause)
            case str() | bytes():
                raise self._unsupported(node, "a string", "a comment starts with '#'")
        raise self._unsupported(node, "`...`")

    def _check_call(self, node: ast.Call) -> list[ast.AST]:
        if not isinstance(node.func, ast.Name | ast.Attribute):
            self._check(node.func, in_loop=False)
            raise self.mistake(
                node.func, "only an op can be called, by its name", "to multiply, write '*'"
            )
        seen = set()
        for keyword in node.keywords:
            if keyword.arg is None:
                raise self._unsupported(keyword, "unpacking with `**`")
            if keyword.arg in seen:
                raise self.mistake(keyword, f"repeated argument '{keyword.arg}'")
            seen.add(keyword.arg)
        given = (each.value if isinstance(each, ast.Starred) else each for each in node.args)
        values = [*given, *(keyword.value for keyword in node.keywords)]
        is_word = [isinstance(v, ast.Constant) and isinstance(v.value, str | None) for v in values]
        owner = [] if dotted_name(node.func) else [node.func]
        return [*owner, *(value for value, skipped in zip(values, is_word) if not skipped)]

    def _check_comparison(self, node: ast.Compare) -> list[ast.AST]:
        match node:
            case ast.Compare(ast.Name() as name, [ast.Is() | ast.IsNot()], [ast.Constant(None)]):
                return [name]
        for operator in node.ops:
            if isinstance(operator, ast.In):
                raise self._unsupported(node, "`in`", "for a row, use `any(row == x)`")
            if isinstance(operator, ast.NotIn):
                raise self._unsupported(node, "`not in`", "for a row, use `all(row != x)`")
            if isinstance(operator, ast.Is | ast.IsNot):
                cause = "`is` only tests a name against `None`"
                raise self.mistake(node, cause, "compare numbers with '==' or '!='")
        return _children(node)

    def _check_target(self, target: ast.expr) -> None:
        parts = [target]
        for part in parts:
            if isinstance(part, ast.Tuple | ast.List):
                parts += part.elts
            elif not isinstance(part, ast.Name | ast.Subscript) or not indexed_name(part):
                self._check(part, in_loop=False)
                raise self.mistake(
                    part, "only a name, or an element or slice of one, can be assigned to"
                )


def check_depth(root: ast.AST, excerpt: Excerpt) -> None:
    """The limit on nesting, for Python that is not a formula."""
    level = [root]
    for _ in range(MAX_NESTING):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise too_deep(excerpt.where)


def read_formula(
    excerpt: Excerpt, what: str = "the formula", given: Collection[str] = ()
) -> Formula:
    statements = excerpt.parse(what)
    match statements:
        case []:
            raise DeclarationError(excerpt.where, f"{what} is empty", excerpt.yaml_hint)
        case [ast.Expr(value) as lone]:
            statements = [ast.copy_location(ast.Return(value), lone)]
    return formula_of(statements, excerpt, what, given=given)


def _python_name(dialect: Dialect, scope: Mapping[str, Entity], node: ast.expr) -> str:
    path = dotted_name(node) or ""
    if dialect is not Dialect.PYTHON:
        return path
    found = scope.get(path)
    return found.name.removeprefix("python.") if isinstance(found, Named) else ""


def _check_sorts(statements: list[ast.stmt], scope: Mapping[str, Entity], text: Text) -> None:
    """The method gives None, and sorts in place. Only `in_place_call` makes it do so."""
    nodes = nodes_of(statements)
    alone = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        is_method = getattr(call.func, "attr", "") == "sort" and dotted_name(call.func) not in scope
        if is_method and not (call in alone and in_place_call(call)):
            cause = "the method sort() gives None, and can sort only a variable or a part of one"
            hint = "write 'x.sort(axis=...)' as a statement of its own, or use np.sort(x)"
            raise DeclarationError(text.locate(call), cause, hint)


def formula_of(
    statements: list[ast.stmt],
    text: Text,
    what: str,
    dialect: Dialect = Dialect.YAML,
    scope: Mapping[str, Entity] | None = None,
    given: Collection[str] = (),
) -> Formula:
    """`given` are the variables that have a value from the start."""
    size, deepest, checker = 0, 0, _Checker(text, dialect)
    scope, calls, assigned = {} if scope is None else scope, [], set()
    for node, _, depth, _ in checker.walk(statements):
        size, deepest = size + 1, max(deepest, depth)
        if size > MAX_NODES:
            raise too_many_nodes(text.where, f"{what} is")
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            assigned.add(node.id)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            calls.append(node.func)
    if dialect is Dialect.PYTHON:
        _check_sorts(statements, scope, text)
    desugarer = Desugarer(partial(_python_name, dialect, scope), checker.mistake)
    statements = desugarer.run(statements)
    if dialect is Dialect.PYTHON:
        split_views(statements, given)
    if dialect is Dialect.PYTHON or desugarer.has_else:
        statements = with_unset_as_none(statements, given)
    called = tuple(name for name in calls if name.id not in assigned)
    return Formula(
        text.text, tuple(statements), text.where, text.locate, size, deepest, called, dialect, scope
    )


def read_formula_body(scalar: Scalar, given: Collection[str], what: str = "the formula") -> Formula:
    excerpt = Excerpt.of(scalar)
    excerpt.check_limits(what)
    excerpt.check_comments()
    return read_formula(excerpt, what, given)
