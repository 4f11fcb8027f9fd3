"""Parses a body, and refuses whatever is outside the language's subset of Python."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..errors import DeclarationError
from ..model import CBody, Formula
from .excerpt import Excerpt
from .limits import MAX_CHAIN, MAX_NESTING, MAX_NODES, too_deep, too_long_a_chain, too_many_nodes
from .nodes import Scalar

_USE_AN_OP = "declare a private op, such as `_helper`, and call that"
_USE_ROWS = "use an expression on whole rows, or a `for` loop over `range`"
_USE_ASSERT = 'use `assert test, "message"`'
_UNSUPPORTED: dict[tuple[type[ast.AST], ...], tuple[str, str]] = {
    (ast.While,): ("a `while` loop", "use `for _ in range(limit)` and `break`"),
    (ast.FunctionDef, ast.AsyncFunctionDef): ("`def`", _USE_AN_OP),
    (ast.Lambda,): ("`lambda`", _USE_AN_OP),
    (ast.ClassDef,): ("`class`", ""),
    (ast.Import, ast.ImportFrom): ("`import`", "call functions by their bare names, as `sqrt(x)`"),
    (ast.Try, ast.TryStar): ("`try`", _USE_ASSERT),
    (ast.Raise,): ("`raise`", _USE_ASSERT),
    (ast.With, ast.AsyncWith): ("`with`", ""),
    (ast.Match,): ("`match`", "use `if` and `elif`"),
    (ast.Delete,): ("`del`", ""),
    (ast.Global,): ("`global`", ""),
    (ast.Nonlocal,): ("`nonlocal`", ""),
    (ast.AsyncFor, ast.Await): ("`async` or `await`", ""),
    (ast.Yield, ast.YieldFrom): ("`yield`", "assign to the elements of a row result"),
    (ast.AnnAssign,): ("an annotation", "cast the value, as in `total = float64(0)`"),
    (ast.NamedExpr,): ("`:=`", "assign in a statement of its own"),
    (ast.ListComp, ast.SetComp, ast.DictComp): ("a comprehension", _USE_ROWS),
    (ast.GeneratorExp,): ("a generator expression", _USE_ROWS),
    (ast.List,): ("a list", "make a row with `zeros(n)`, and assign its elements"),
    (ast.Dict,): ("a dict", ""),
    (ast.Set,): ("a set", ""),
    (ast.JoinedStr,): ("an f-string", "the message of an `assert` is plain text"),
    (ast.Starred,): ("unpacking with `*`", ""),
}
_ALWAYS_SUPPORTED = (
    *(ast.Name, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.IfExp, ast.Subscript, ast.Slice),
    *(ast.Tuple, ast.If, ast.Return, ast.Pass),
)


def _unsupported(excerpt: Excerpt, node: ast.AST, what: str, hint: str = "") -> DeclarationError:
    return excerpt.mistake(node, f"{what} is not supported in a formula", hint)


def _is_none(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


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

    def __init__(self, excerpt: Excerpt) -> None:
        self.excerpt = excerpt

    def walk(self, statements: list[ast.stmt]) -> Iterator[_Place]:
        pending = [_Place(statement) for statement in reversed(statements)]
        while pending:
            node, nesting, depth, in_loop = place = pending.pop()
            yield place
            children = self._check(node, in_loop)
            if children and nesting >= MAX_NESTING:
                raise too_deep(self.excerpt.locate(node))
            if depth > MAX_CHAIN:
                raise too_long_a_chain(self.excerpt.locate(node))
            for child in reversed(children):
                level = nesting + (not _continues_chain(node, child))
                pending.append(_Place(child, level, depth + 1, in_loop or type(node) is ast.For))

    def _check(self, node: ast.AST, in_loop: bool) -> list[ast.AST]:
        if isinstance(node, _ALWAYS_SUPPORTED):
            return [] if isinstance(node, ast.Name) else _children(node)
        match node:
            case ast.Constant():
                self._check_constant(node)
                return []
            case ast.Call():
                return self._check_call(node)
            case ast.Compare():
                return self._check_comparison(node)
            case ast.Assign() | ast.AugAssign():
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    self._check_target(target)
                return _children(node)
            case ast.For():
                return self._check_loop(node)
            case ast.Break() | ast.Continue():
                if not in_loop:
                    word = type(node).__name__.lower()
                    raise self.excerpt.mistake(node, f"`{word}` is outside a loop")
                return []
            case ast.Assert(test, None | ast.Constant(str())):
                return [test]
            case ast.Assert(_, ast.expr() as message):
                raise self.excerpt.mistake(message, "the message of an `assert` must be plain text")
            case ast.Expr(value):
                self._check(value, in_loop)
                hint = "assign it or `return` it; only a lone expression is its own `return`"
                raise self.excerpt.mistake(node, "the value of this expression is not used", hint)
            case ast.Attribute(_, name):
                hint = f"call a function by its bare name, as `{name}(x)`"
                hint = f"write `{name}` alone" if name in ("pi", "inf", "nan") else hint
                hint = "use a size of the signature" if name in ("shape", "size") else hint
                raise _unsupported(self.excerpt, node, f"the attribute '.{name}'", hint)
        known = (words for kinds, words in _UNSUPPORTED.items() if isinstance(node, kinds))
        raise _unsupported(self.excerpt, node, *next(known, ("this statement", "")))

    def _check_constant(self, node: ast.Constant) -> None:
        match node.value:
            case int(value) if value >= 2**64:
                cause = "this integer is larger than the limit of 2**64 - 1"
                raise self.excerpt.mistake(node, cause, "write it as a float")
            case int() | float() | complex():
                return
            case None:
                cause = "`None` can only be passed to an op, or tested with `is None`"
                raise self.excerpt.mistake(node, cause)
            case str() | bytes():
                raise _unsupported(self.excerpt, node, "a string", "a comment starts with '#'")
        raise _unsupported(self.excerpt, node, "`...`")

    def _check_call(self, node: ast.Call) -> list[ast.AST]:
        match node.func:
            case ast.Name() | ast.Attribute(ast.Name("builtin")):
                pass
            case other:
                self._check(other, in_loop=False)
                hint = "to multiply, write '*'"
                raise self.excerpt.mistake(other, "only an op can be called, by its name", hint)
        seen = set()
        for keyword in node.keywords:
            if keyword.arg is None:
                raise _unsupported(self.excerpt, keyword, "unpacking with `**`")
            if keyword.arg in seen:
                raise self.excerpt.mistake(keyword, f"repeated argument '{keyword.arg}'")
            seen.add(keyword.arg)
        values = [*node.args, *(keyword.value for keyword in node.keywords)]
        return [value for value in values if not _is_none(value)]

    def _check_comparison(self, node: ast.Compare) -> list[ast.AST]:
        match node:
            case ast.Compare(ast.Name() as name, [ast.Is() | ast.IsNot()], [ast.Constant(None)]):
                return [name]
        for operator in node.ops:
            if isinstance(operator, ast.In | ast.NotIn):
                raise _unsupported(self.excerpt, node, "`in`", "for a row, use `any(row == x)`")
            if isinstance(operator, ast.Is | ast.IsNot):
                cause = "`is` only tests a name against `None`"
                raise self.excerpt.mistake(node, cause, "compare numbers with '=='")
        return _children(node)

    def _check_target(self, target: ast.expr) -> None:
        for part in target.elts if isinstance(target, ast.Tuple) else [target]:
            while isinstance(part, ast.Subscript):
                part = part.value
            if not isinstance(part, ast.Name):
                self._check(part, in_loop=False)
                cause = "only a name, or an element or slice of one, can be assigned to"
                raise self.excerpt.mistake(part, cause)

    def _check_loop(self, node: ast.For) -> list[ast.AST]:
        match node.iter:
            case ast.Call(ast.Name("range"), bounds, keywords):
                if keywords or not 1 <= len(bounds) <= 3:
                    cause = "`range` takes one to three arguments, without names"
                    raise self.excerpt.mistake(node.iter, cause)
            case other:
                hint = "write `for i in range(n)`, and index the row"
                raise self.excerpt.mistake(other, "a `for` loop must run over `range`", hint)
        if not isinstance(node.target, ast.Name):
            raise self.excerpt.mistake(node.target, "the counter of a loop must be one name")
        if node.orelse:
            raise _unsupported(self.excerpt, node.orelse[0], "`else` after a `for` loop")
        return [node.target, *bounds, *node.body]


def check_depth(root: ast.AST, excerpt: Excerpt) -> None:
    """The limit on nesting, for Python that is not a formula."""
    level = [root]
    for _ in range(MAX_NESTING):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise too_deep(excerpt.where)


def read_formula(excerpt: Excerpt, what: str = "the formula") -> Formula:
    statements = excerpt.parse(what)
    match statements:
        case []:
            raise DeclarationError(excerpt.where, f"{what} is empty")
        case [ast.Expr(value) as lone]:
            statements = [ast.copy_location(ast.Return(value), lone)]
    size, deepest = 0, 0
    calls, assigned = [], set()
    for node, _, depth, _ in _Checker(excerpt).walk(statements):
        size, deepest = size + 1, max(deepest, depth)
        if size > MAX_NODES:
            raise too_many_nodes(excerpt.where, f"{what} is")
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            assigned.add(node.id)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            calls.append(node.func)
    called = tuple(name for name in calls if name.id not in assigned)
    return Formula(
        excerpt.text, tuple(statements), excerpt.where, excerpt.locate, size, deepest, called
    )


def read_c_body(scalar: Scalar) -> CBody:
    excerpt = Excerpt.of(scalar)
    if not excerpt.text:
        raise DeclarationError(scalar.where, "the C body is empty")
    lines = []
    for start, line in zip(excerpt.line_starts, excerpt.text.split("\n"), strict=True):
        first = excerpt.at(start)
        indent = len(line) - len(line.lstrip())
        lines.append(replace(first, column=max(first.column - indent, 1)))
    return CBody(excerpt.text, excerpt.where, tuple(lines))
