"""Refuses a Python function whose result would rest on two names sharing an array.

A kernel copies where NumPy makes a view, but for the names in `Uses.views`. That shows only if the
array is changed through one name and then read through another:

    last = u[1:]
    u[0] = 0        # from here on, `last` may not be read
"""

import ast
from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass, field

from ...errors import DeclarationError
from ...model import Dialect, Formula
from ..syntax import VIEW_ATTRIBUTES, changed_names, indexed_name, measured_names, nodes_of
from .boxes import boxes_in, updated_arguments
from .expressions import Observed

_GIVE_VIEWS = frozenset(
    {
        "asarray",
        "ascontiguousarray",
        "broadcast_to",
        "diag",
        "diagonal",
        "einsum",
        "expand_dims",
        "flip",
    }
    | {
        "imag",
        "matrix_transpose",
        "moveaxis",
        "permute_dims",
        "ravel",
        "real",
        "reshape",
        "squeeze",
    }
    | {"swapaxes", "transpose"}
)
_TWINS = "#twins"  # starts the name of the memory that the results of one call share


def _given(name: str) -> str:
    """The caller's own name for an argument, or the module's for a constant."""
    return f"<{name}>"


def _as_written(name: str) -> str:
    if name.endswith("()"):
        return f"an argument of {name}"
    name = name.partition("##")[0]
    return f"'{name}'" if name.isidentifier() else "what a loop runs over"


def views_read_late(node: ast.Assign, gathers: Set[ast.AST]) -> set[ast.expr]:
    """In `p[0], p[1] = p[1], p[0]`, NumPy reads each view only when it is stored."""
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(sources)) if len(targets) == len(sources):
            if not any(isinstance(source, ast.Starred) for source in sources):
                return {
                    source
                    for target, source in zip(targets, sources, strict=True)
                    if isinstance(target, ast.Subscript)
                    and indexed_name(source)
                    and gathers.isdisjoint(ast.walk(source))
                }
    return set()


def _is_list(node: ast.expr) -> bool:
    sides = [node.left, node.right] if isinstance(node, ast.BinOp) else [node]
    return any(isinstance(side, ast.List) for side in sides)


def _check_lists(formula: Formula, views: Mapping[str, str]) -> None:
    """A list that is stored to becomes an array, whose slices and operators mean other things."""
    nodes = nodes_of(formula.statements)
    stored = changed_names(formula.statements)
    stored |= {views[name] for name in stored & views.keys()}
    assignments = (node for node in nodes if isinstance(node, ast.Assign) and _is_list(node.value))
    lists = stored & {ast.unparse(target) for node in assignments for target in node.targets}
    for node in nodes if lists else ():
        operands: Sequence[ast.expr] = ()
        match node:
            case ast.Subscript(whole, ast.Slice()) | ast.AugAssign(whole):
                operands = [whole]
            case ast.BinOp(left, ast.Add() | ast.Mult(), right) | ast.Compare(left, _, [right]):
                operands = [left, right]
        for name in lists.intersection(map(ast.unparse, operands)):
            cause = f"'{name}' is a list that is changed, so it has no slices and no operators"
            raise DeclarationError(formula.locate(node), cause, "make it with np.array([...])")


@dataclass
class _State:
    pairs: set[frozenset[str]] = field(default_factory=set)  # of names that may share memory
    stale: dict[str, str] = field(default_factory=dict)  # with the name through which it changed

    def copy(self) -> "_State":
        return _State(set(self.pairs), dict(self.stale))

    def include(self, other: "_State") -> None:
        self.pairs |= other.pairs
        self.stale = other.stale | self.stale

    def sharing(self, names: Set[str]) -> set[str]:
        return set(names).union(*(pair for pair in self.pairs if not pair.isdisjoint(names)))


@dataclass(frozen=True)
class Giving:
    """The functions checked so far, by what they may return."""

    views: set[Formula] = field(default_factory=set)  # part of an argument
    boxes: set[Formula] = field(default_factory=set)
    twins: set[Formula] = field(default_factory=set)  # several results that share memory


class _Analysis:
    def __init__(
        self,
        formula: Formula,
        observed: Observed,
        views: Mapping[str, str],
        giving: Giving,
    ) -> None:
        self._formula, self._observed, self._views = formula, observed, views
        self._giving = giving
        self._boxes = boxes_in(formula, observed, giving.boxes)
        self._arrays = observed.arrays | self._boxes
        self._measured = measured_names(nodes_of(formula.statements))
        self._jumps: list[_State] = []  # of the innermost loop
        self.writable: Collection[str] = ()

    def _owner(self, name: str) -> str:
        return self._owner(self._views[name]) if name in self._views else name

    def _gives_view(self, call: ast.Call, name: str) -> bool:
        """Some functions give the array itself if they have nothing to do."""
        may_skip = name in ("conj", "conjugate", "diff") or "copy" in (k.arg for k in call.keywords)
        return name in _GIVE_VIEWS or (may_skip and call in self._observed.idle_calls)

    def _sources(self, node: ast.expr) -> set[str]:
        """The variables whose memory the value of the expression may be."""
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            node = node.value  # an argument, marked as one that its function changes
        if node not in self._arrays or node in self._observed.gathers:
            return set()
        parts: Sequence[ast.expr] = ()
        unnamed = set[str]()
        match node:
            case ast.Name(name):
                return {_given(name) if name in self._formula.scope else self._owner(name)}
            case ast.Subscript(whole):
                parts = [whole]
            case ast.Attribute(whole, name) if name in (*VIEW_ATTRIBUTES, "flat"):
                parts = [whole]
            case ast.Tuple() | ast.List():
                parts = node.elts
            case ast.BoolOp(_, operands):
                parts = operands
            case ast.IfExp():
                parts = [node.body, node.orelse]
            case ast.Call(function, arguments, keywords) if callee := self._observed.callees.get(
                node
            ):
                body = callee.function and callee.function.formula
                is_own = body and body.dialect is Dialect.PYTHON
                if body in self._giving.twins:
                    unnamed.add(f"{_TWINS}{node.lineno}:{node.col_offset}")
                if body in self._giving.views if is_own else self._gives_view(node, callee.name):
                    parts = [
                        getattr(function, "value", function),
                        *arguments,
                        *(k.value for k in keywords),
                    ]
        return unnamed.union(*map(self._sources, parts))

    def _belongs_to_caller(self, node: ast.expr, given: str) -> DeclarationError:
        cause = f"this would change '{given[1:-1]}', which belongs to the caller"
        hint = "change a copy, as in 'y = x.copy()', or list an input under `updates`"
        return DeclarationError(self._formula.locate(node), cause, hint)

    def _change(self, node: ast.expr, state: _State) -> None:
        name = self._owner(str(indexed_name(node)))
        for other in sorted(state.sharing({name}) - {name}):
            if other.startswith("<") and not (other == _given(name) and name in self.writable):
                raise self._belongs_to_caller(node, other)
            state.stale[other] = name

    def _evaluate(self, root: ast.AST, state: _State) -> None:
        nodes = list(ast.walk(root))
        for node in nodes:
            is_read = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
            if isinstance(node, ast.Name) and is_read and node not in self._measured:
                self._require_fresh(node, state)
        for node in nodes:
            if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
                if indexed_name(node):
                    self._change(node, state)
            elif isinstance(node, ast.Call) and self._lend_copies(node, state):
                for other in (each for each in nodes if each not in ast.walk(node)):
                    if isinstance(other, ast.Name) and isinstance(other.ctx, ast.Load):
                        self._require_fresh(other, state)

    def _lend_copies(self, call: ast.Call, state: _State) -> bool:
        """Whether a function changes a copy where NumPy has a view: of a box, or of `a.ravel()`."""
        callee = self._observed.callees.get(call)
        given = updated_arguments(call, callee.function) if callee and callee.function else ()
        copied = (node for node in given if node in self._boxes or not indexed_name(node))
        names = state.sharing(set().union(*map(self._sources, copied)))
        for name in sorted(names):
            if name.startswith("<"):
                raise self._belongs_to_caller(call, name)
            state.stale[name] = f"{ast.unparse(call.func)}()"
        return bool(names)

    def _require_fresh(self, node: ast.Name, state: _State) -> None:
        if other := state.stale.get(self._owner(node.id)):
            name, changed = _as_written(node.id), _as_written(other)
            cause = f"{name} shares its memory with {changed}, which has been changed since"
            hint = "index the array itself, or take a .copy()"
            if node in self._boxes:
                hint = "an array of no dimensions is shared too; make it a number with float()"
            raise DeclarationError(self._formula.locate(node), cause, hint)

    def _assign(self, node: ast.Assign, state: _State) -> None:
        shared: dict[str, set[str]] = {}
        fresh = f"#{node.lineno}:{node.col_offset}"  # the memory of a new array with several names
        stored, late = set[str](), views_read_late(node, self._observed.gathers)
        for target in node.targets:
            parts, sources = getattr(target, "elts", [target]), getattr(node.value, "elts", [])
            is_paired = target not in parts and len(sources) == len(parts)
            for part, source in zip(parts, sources if is_paired else [node.value] * len(parts)):
                is_array = source in self._arrays
                changed = state.sharing(stored) - (stored if source in late else set())
                if not changed.isdisjoint(self._sources(source)):
                    cause = f"{ast.unparse(source)} is a view, which an earlier target here changes"
                    raise DeclarationError(self._formula.locate(source), cause, "take a .copy()")
                if isinstance(part, ast.Subscript):
                    stored.add(self._owner(str(indexed_name(part))))
                for name in (
                    n.id
                    for n in ast.walk(part)
                    if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
                ):
                    if name not in self._views:
                        shared[name] = state.sharing(self._sources(source))
                        shared[name] |= {fresh} if is_array and len(node.targets) > 1 else set()
        state.pairs = {pair for pair in state.pairs if pair.isdisjoint(shared)}
        for name, others in shared.items():
            state.stale.pop(name, None)
            together = {n for n, own in shared.items() if not own.isdisjoint(others) and n != name}
            state.pairs |= {
                frozenset((name, n)) for n in (others - {fresh} - shared.keys()) | together
            }

    def _loop(self, loop: ast.For, state: _State) -> None:
        self._evaluate(loop.iter, state)
        outer, before = self._jumps, None
        while before != state:
            before, inside, self._jumps = state.copy(), state.copy(), []
            self.run(loop.body, inside)
            for end in (inside, *self._jumps):
                state.include(end)
        self._jumps = outer

    def run(self, block: Sequence[ast.stmt], state: _State) -> None:
        for node in block:
            if isinstance(node, ast.For):
                self._loop(node, state)
            elif isinstance(node, ast.If):
                self._evaluate(node.test, state)
                self.run(node.orelse, otherwise := state.copy())
                self.run(node.body, state)
                state.include(otherwise)
            else:
                self._simple(node, state)

    def _return(self, value: ast.expr, state: _State) -> None:
        parts = [state.sharing(self._sources(part)) for part in getattr(value, "elts", [value])]
        names = [name for part in parts for name in part]
        if any(name.startswith("<") for name in names):
            self._giving.views.add(self._formula)
        if len(set(names)) < len(names) or any(name.startswith(_TWINS) for name in names):
            self._giving.twins.add(self._formula)

    def _simple(self, node: ast.stmt, state: _State) -> None:
        self._evaluate(node, state)
        match node:
            case ast.Assign():
                self._assign(node, state)
            case ast.AugAssign(ast.Name() as target) if target in self._arrays:
                self._require_fresh(target, state)
                self._change(target, state)
            case ast.Break() | ast.Continue():
                self._jumps.append(state.copy())
            case ast.Return(value):
                if value:
                    self._return(value, state)
                state.pairs, state.stale = set(), {}


def check_aliases(
    formula: Formula,
    observed: Observed,
    views: Mapping[str, str],
    arguments: Mapping[str, bool],
    giving: Giving,
) -> None:
    """`arguments` says of each array that is passed whether it may be changed."""
    _check_lists(formula, views)
    analysis = _Analysis(formula, observed, views, giving)
    analysis.writable = [name for name, may_change in arguments.items() if may_change]
    analysis.run(
        formula.statements, _State({frozenset((name, _given(name))) for name in arguments})
    )
