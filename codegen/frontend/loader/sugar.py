"""Rewrites the statements that are short for others, so that later stages know only a few.

    while x > 1:                 for step#1 in range(2**63 - 1):
        x /= 2                       if not x > 1: break
                                     x /= 2

    for i, v in enumerate(x):    for item#1 in range(len(x)):
        ...                          i = item#1; v = x[item#1]; ...

A name with a `#` is one that no formula can write.
"""

import ast
import itertools
from collections.abc import Callable, Collection, Iterator, Sequence
from copy import deepcopy
from typing import NamedTuple

from ..syntax import indexed_name, rebound_names

_ENDLESS = 2**63 - 1
_NDINDEX = ("ndindex", "np.ndindex", "numpy.ndindex")
Refuse = Callable[[ast.AST, str], Exception]


def _load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _assign(target: ast.expr | str, value: ast.expr) -> ast.Assign:
    return ast.Assign([ast.Name(target, ast.Store()) if isinstance(target, str) else target], value)


def _builtin(name: str, *arguments: ast.expr) -> ast.Call:
    """A call that no variable can hide."""
    return ast.Call(ast.Attribute(_load("builtin"), name, ast.Load()), list(arguments), [])


def _placed(statements: Sequence[ast.stmt], origin: ast.AST) -> list[ast.stmt]:
    return [ast.fix_missing_locations(ast.copy_location(each, origin)) for each in statements]


def whole_of(array: ast.expr) -> ast.Subscript:
    """`array[...]`, as something to store to."""
    return ast.copy_location(
        ast.Subscript(array, ast.copy_location(ast.Constant(...), array), ast.Store()), array
    )


class _Items(NamedTuple):
    length: ast.expr
    at: Callable[[ast.expr], ast.expr]


def _own_blocks(block: list[ast.stmt]) -> Iterator[list[ast.stmt]]:
    """Those in which `break` leaves the loop that has this body."""
    pending = [block]
    for each in pending:
        yield each
        for node in each:
            if isinstance(node, ast.If | ast.For | ast.While):
                pending += [node.orelse, node.body] if isinstance(node, ast.If) else [node.orelse]


def _unpacking(target: ast.expr, value: ast.expr) -> list[ast.stmt]:
    if (
        isinstance(target, ast.Tuple)
        and isinstance(value, ast.Tuple)
        and len(target.elts) == len(value.elts)
    ):
        return [each for pair in zip(target.elts, value.elts) for each in _unpacking(*pair)]
    return _placed([_assign(target, value)], target)


def _is_apart(names: ast.Tuple, parts: ast.Tuple) -> bool:
    """Whether `a, b = x[i], x[j]` means the same as one assignment after the other."""
    targets = {each.id for each in names.elts if isinstance(each, ast.Name)}
    read = {each.id for each in ast.walk(parts) if isinstance(each, ast.Name)}
    return (
        len(targets) == len(names.elts) == len(parts.elts)
        and targets.isdisjoint(read)
        and all(isinstance(part, ast.Subscript) for part in parts.elts)
    )


def _is_counting(loop: ast.For) -> bool:
    """Whether it is one that was made here."""
    return isinstance(loop.target, ast.Name) and "#" in loop.target.id


class Desugarer:
    def __init__(self, python_name: Callable[[ast.expr], str], refuse: Refuse) -> None:
        """`python_name` says which function of Python's own an expression is, if any."""
        self._python_name, self._refuse = python_name, refuse
        self._numbers = itertools.count(1)
        self.has_else = False

    def _new_name(self, word: str) -> str:
        return f"{word}#{next(self._numbers)}"

    def _named(self, word: str, value: ast.expr, before: list[ast.stmt]) -> str:
        name = self._new_name(word)
        before.append(_assign(name, value))
        return name

    def _items(self, node: ast.expr, rebound: Collection[str], before: list[ast.stmt]) -> _Items:
        """`before` gains what must run once, ahead of the loop."""
        kind = self._python_name(node.func) if isinstance(node, ast.Call) else ""
        given, named = (
            getattr(node, "args", []),
            {k.arg: k.value for k in getattr(node, "keywords", [])},
        )
        if (
            kind == "enumerate"
            and given
            and len(given) + len(named) <= 2
            and named.keys() <= {"start"}
        ):
            inner, start = self._items(given[0], rebound, before), [*given[1:], *named.values()]
            first = self._named("start", start[0] if start else ast.Constant(0), before)
            return _Items(
                inner.length,
                lambda k: ast.Tuple(
                    [ast.BinOp(k, ast.Add(), _load(first)), inner.at(k)], ast.Load()
                ),
            )
        if kind == "zip" and given and named.keys() <= {"strict"}:
            parts = [self._items(each, rebound, before) for each in given]
            length = parts[0].length
            for part in parts[1:]:
                same = ast.Compare(length, [ast.Eq()], [part.length])
                for strict in named.values():
                    test = ast.BoolOp(ast.Or(), [ast.UnaryOp(ast.Not(), strict), same])
                    before.append(
                        ast.Assert(test, ast.Constant("zip() has rows of unequal lengths"))
                    )
                length = _builtin("minimum", length, part.length)
            return _Items(length, lambda k: ast.Tuple([part.at(k) for part in parts], ast.Load()))
        if kind == "reversed" and len(given) == 1 and not named:
            inner = self._items(given[0], rebound, before)
            last = self._named("last", ast.BinOp(inner.length, ast.Sub(), ast.Constant(1)), before)
            return _Items(inner.length, lambda k: inner.at(ast.BinOp(_load(last), ast.Sub(), k)))
        if kind in _NDINDEX and not named:
            grid = self._named("grid", _builtin("grid", *given), before)
            size = _builtin("grid_size", _load(grid))
            return _Items(size, lambda k: _builtin("grid_point", _load(grid), k))
        if kind in ("enumerate", "zip", "reversed"):
            raise self._refuse(node, f"`{kind}` doesn't take these arguments")
        node = _builtin("arange", *self._bounds(node)) if kind == "range" else node
        is_stable = isinstance(node, ast.Name) and node.id not in rebound
        name = (
            node.id
            if isinstance(node, ast.Name) and is_stable
            else self._named("items", node, before)
        )
        return _Items(
            _builtin("len", _load(name)), lambda k: ast.Subscript(_load(name), k, ast.Load())
        )

    def _bounds(self, call: ast.expr) -> list[ast.expr]:
        assert isinstance(call, ast.Call)
        if (
            call.keywords
            or not 1 <= len(call.args) <= 3
            or any(isinstance(a, ast.Starred) for a in call.args)
        ):
            raise self._refuse(call, "`range` takes one to three arguments, without names")
        return call.args

    def _counting(self, word: str, length: ast.expr, body: list[ast.stmt]) -> ast.For:
        return ast.For(ast.Name(word, ast.Store()), _builtin("range", length), body, [])

    def _without_else(self, loop: ast.For | ast.While) -> list[ast.stmt]:
        finished, otherwise, self.has_else = self._new_name("finished"), loop.orelse, True
        for block in _own_blocks(loop.body):
            for place in reversed(
                [k for k, node in enumerate(block) if isinstance(node, ast.Break)]
            ):
                block[place:place] = _placed([_assign(finished, ast.Constant(False))], block[place])
        loop.orelse = []
        first, last = _placed(
            [_assign(finished, ast.Constant(True)), ast.If(_load(finished), otherwise, [])], loop
        )
        return [first, *self._plain(loop), last]

    def _as_nest(self, loop: ast.For) -> list[ast.stmt] | None:
        """`for i, j in ndindex(...)` as a loop for each axis, unless a `break` must end all."""
        match loop:
            case ast.For(ast.Tuple([_, *_] as targets), ast.Call(function, given, [])):
                jumps = (node for block in _own_blocks(loop.body) for node in block)
                if self._python_name(function) not in _NDINDEX or any(
                    isinstance(node, ast.Break) for node in jumps
                ):
                    return None
                lengths = [self._new_name("length") for _ in targets]
                counters = [self._new_name("item") for _ in targets]
                names = ast.Tuple([ast.Name(name, ast.Store()) for name in lengths], ast.Store())
                body = [*map(_assign, targets, map(_load, counters)), *loop.body]
                for counter, length in zip(reversed(counters), reversed(lengths), strict=True):
                    body = [self._counting(counter, _load(length), body)]
                return _placed([_assign(names, _builtin("grid", *given)), *body], loop)
        return None

    def _for(self, loop: ast.For) -> list[ast.stmt]:
        if _is_counting(loop):
            return [loop]
        if nest := self._as_nest(loop):
            return nest
        is_range = isinstance(loop.iter, ast.Call) and self._python_name(loop.iter.func) == "range"
        if is_range and isinstance(loop.target, ast.Name):
            self._bounds(loop.iter)
            return [loop]
        if is_range:
            raise self._refuse(loop.target, "the counter of a loop must be one name")
        before, counter = list[ast.stmt](), self._new_name("item")
        items = self._items(loop.iter, rebound_names([loop]), before)
        body = [*_unpacking(loop.target, items.at(_load(counter))), *loop.body]
        counting = self._counting(counter, items.length, body)
        counting.iter = ast.copy_location(counting.iter, loop.iter)
        return [*_placed(before, loop.iter), *_placed([counting], loop)]

    def _plain(self, node: ast.stmt) -> list[ast.stmt]:
        match node:
            case ast.For(orelse=[_, *_]) | ast.While(orelse=[_, *_]):
                return self._without_else(node)
            case ast.For():
                return self._for(node)
            case ast.While(test, body):
                ends = _placed([ast.If(ast.UnaryOp(ast.Not(), test), [ast.Break()], [])], test)
                return _placed(
                    [self._counting(self._new_name("step"), ast.Constant(_ENDLESS), ends + body)],
                    node,
                )
            case ast.Assign([ast.Tuple() as names], ast.Tuple() as parts) if _is_apart(
                names, parts
            ):
                return _unpacking(names, parts)  # so that each name can be a view
            case ast.AnnAssign(target, _, value):
                return _placed([_assign(target, value) if value else ast.Pass()], node)
            case ast.Expr(ast.Constant(str())):
                return _placed([ast.Pass()], node)
            case ast.Expr(ast.Call() as call) if store := in_place_call(call):
                return _placed([store], node)
            case ast.Raise(ast.Name() as kind) | ast.Raise(ast.Call(ast.Name() as kind)):
                said = getattr(node.exc, "args", [])
                text = kind.id if not said else getattr(said[0], "value", None)
                text = text if isinstance(text, str) else ast.unparse(said[0])
                return _placed([ast.Raise(ast.Call(kind, [ast.Constant(text)], []))], node)
        return [node]

    def run(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        pending = [statements]
        for block in pending:
            block[:] = [made for node in block for made in self._plain(node)]
            pending += (
                b
                for node in block
                if isinstance(node, ast.If | ast.For)
                for b in (node.body, node.orelse)
            )
        return statements


def in_place_call(call: ast.Call) -> ast.Assign | None:
    """The assignment that `x.sort()`, `x.fill(0)` or `np.add(a, b, out=x)` stands for."""
    outs = [keyword.value for keyword in call.keywords if keyword.arg == "out"]
    if outs and indexed_name(outs[0]):
        others = [keyword for keyword in call.keywords if keyword.arg != "out"]
        return _assign(whole_of(outs[0]), ast.Call(call.func, call.args, others))
    match call:
        case ast.Call(ast.Attribute(array, "fill"), [value], []) if indexed_name(array):
            return _assign(whole_of(array), value)
        case ast.Call(ast.Attribute(array, "sort"), []) if indexed_name(array):
            return _assign(whole_of(deepcopy(array)), call)
    return None


def _read_unset(block: Sequence[ast.stmt], assigned: set[str], found: set[str]) -> bool:
    """Follows the block. Says whether control can reach its end."""
    for node in block:
        head = getattr(node, "iter", None) or (node.test if isinstance(node, ast.If) else node)
        names = [each for each in ast.walk(head) if isinstance(each, ast.Name)]
        updated = node.target if isinstance(node, ast.AugAssign) else None
        found |= {n.id for n in names if isinstance(n.ctx, ast.Load) or n is updated} - assigned
        assigned |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
        if isinstance(node, ast.For):
            _read_unset(node.body, assigned | {ast.unparse(node.target)}, found)
        elif isinstance(node, ast.If):
            arms = [(arm, set(assigned)) for arm in (node.body, node.orelse)]
            ends = [own for arm, own in arms if _read_unset(arm, own, found)]
            if not ends:
                return False
            assigned |= set.intersection(*ends)
        elif isinstance(node, ast.Return | ast.Raise | ast.Break | ast.Continue):
            return False
    return True


def with_unset_as_none(statements: list[ast.stmt], given: Collection[str]) -> list[ast.stmt]:
    """Starts as None each variable that may be read before it is set. Only the run can tell."""
    found = set[str]()
    _read_unset(statements, set(given), found)
    names = sorted(found & set(rebound_names(statements)))
    return [
        *_placed([_assign(name, ast.Constant(None)) for name in names], statements[0]),
        *statements,
    ]
