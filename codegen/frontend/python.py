"""Turns decorated functions into a `Library`, from the document that runtime/capture.py writes.

The op's keys go through the YAML loader, so that both front ends have the same rules.
"""

import ast
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..deep_stack import with_room_to_recurse
from ..dtypes import DTYPES
from ..errors import DeclarationError, Location, counted
from ..model import (
    Constant,
    Declared,
    Dialect,
    Entity,
    Formula,
    Function,
    Library,
    Named,
    Op,
    Refused,
)
from .formula.inlining import Inliner
from .formula.tracing import Tracer
from .formula.uses import uses_of
from .loader import load_standard, load_text
from .loader.closures import lifted, mentioned_names, own_names
from .loader.formulas import PythonText
from .loader.functions import Definition, function_of, parameters_of, read_body
from .loader.libraries import name_from_file
from .loader.limits import MAX_NODES, too_many_nodes
from .loader.nodes import as_entries, read_tree
from .loader.ops import read_op
from .loader.source import Source
from .loader.sugar import whole_of
from .syntax import changed_names, dotted_name, nodes_of, rebound_names

Document = Mapping[str, Any]

_RECURSION = Refused("recursion is not supported", "use a loop")
_GROUPS = re.compile(r"\s*\([^()]*\)(\s*,\s*\([^()]*\))*\s*")


def _groups(text: str, where: Location) -> list[str]:
    if text.strip() and not _GROUPS.fullmatch(text):
        hint = 'write a group for each input, as "(n),(n, k),()"'
        raise DeclarationError(where, f"cannot read the signature '{text.strip()}'", hint)
    return [group.strip() for group in re.findall(r"\(([^()]*)\)", text)]


def _with_sizes(name: str, group: str, taken: list[str]) -> str:
    """The function sees no size, so one may have the name of an argument."""
    group = re.sub(r"[^\W\d]\w*", lambda size: size[0] + "_size" * (size[0] in taken), group)
    return f"{name}[{group}]" if group else name


def _mark_changed_arguments(formula: Formula) -> None:
    """Rewrites `f(x)` as `f(x[...])`, a store, if f stores to that argument."""
    nodes = nodes_of(formula.statements)
    alone = {node.value for node in nodes if isinstance(node, ast.Expr | ast.Assign | ast.Return)}
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        callee = formula.scope.get(dotted_name(call.func) or "")
        if not isinstance(callee, Function) or not callee.changes:
            continue

        if any(isinstance(each, ast.Starred) for each in call.args):
            cause = f"{callee.name} changes an argument, so its call cannot unpack with '*'"
            raise DeclarationError(formula.locate(call), cause, "pass each argument by itself")

        def marked(
            name: str | None, node: ast.expr, changes: frozenset[str] = callee.changes
        ) -> ast.expr:
            return whole_of(node) if name in changes else node

        call.args[: len(callee.parameters)] = map(marked, callee.parameters, call.args)
        for keyword in call.keywords:
            keyword.value = marked(keyword.arg, keyword.value)
        if call not in alone and changed_names([ast.Expr(call)]):
            cause = f"{callee.name} changes an argument, so its call must be a statement of its own"
            raise DeclarationError(formula.locate(call), cause, "assign its result to a variable")


class _Reader:
    """Of one op, with the functions that it calls."""

    def __init__(self, document: Document, library: Library, file: str) -> None:
        self._document, self._library, self._file = document, library, file
        self._functions: dict[int, Function | None] = {}
        self._updated_arrays: set[tuple[Location, str]] = set()
        self._is_unsure = False  # whether some `+=` may change an array that has a second name

    def _entity(self, described: list[Any]) -> Entity:
        match described:
            case ["named", str(name)]:
                return Named(name)
            case ["text", str(text)]:
                return text
            case ["numbers", values, shape, dtype]:
                numbers = (
                    complex(*value) if isinstance(value, list) else value for value in values
                )
                return Constant(tuple(numbers), tuple(shape), DTYPES.get(dtype))
            case ["tuple", parts]:
                return tuple(map(self._entity, parts))
            case ["function", int(number)]:
                is_open = self._functions.get(number, True) is None
                return _RECURSION if is_open else self._function(number)
            case ["op", document]:
                return _Reader(document, self._library, self._file).op()
            case ["declared", str(text), str(file), str(folder), str(name)]:
                library = load_text(text, file, Path(folder))
                return Declared(library.ops[name], library)
        return Refused(*described[1:])

    def _function(self, number: int) -> Function:
        if function := self._functions.setdefault(number, None):
            return function
        described = self._document["functions"][number]
        text = PythonText(described["source"], described["file"] or self._file, described["line"])
        tree = ast.walk(ast.parse(text.text))
        definition = next(node for node in tree if isinstance(node, ast.FunctionDef | ast.Lambda))
        scope = {name: self._entity(each) for name, each in described["scope"].items()}
        defaults = {n: ast.Name(f"{n}=") for n in parameters_of(definition) if f"{n}=" in scope}
        function = self._read(described["name"], definition, text, scope, defaults)
        self._functions[number] = function
        return function

    def _with_inner_functions(
        self, definition: Definition, text: PythonText, outer: Mapping[str, Entity]
    ) -> dict[str, Entity]:
        """What the function's global names and inner functions stand for."""
        pending, own = lifted(definition, text), own_names(definition)
        scope = {path: each for path, each in outer.items() if path.partition(".")[0] not in own}
        scope |= dict.fromkeys(pending, _RECURSION)
        while pending:
            name = min(pending, key=lambda n: not mentioned_names(pending[n]).isdisjoint(pending))
            scope[name] = self._read(name, pending.pop(name), text, scope, None)
        return scope

    def _read(
        self,
        name: str,
        definition: Definition,
        text: PythonText,
        outer: Mapping[str, Entity],
        defaults: Mapping[str, ast.expr] | None,
    ) -> Function:
        scope = self._with_inner_functions(definition, text, outer)
        formula = read_body(definition, text, Dialect.PYTHON, scope)
        _mark_changed_arguments(formula)
        used = (scope.get(dotted_name(n) or "") for n in nodes_of(formula.statements))
        bodies = (
            e.formula if isinstance(e, Function) else e.bodies[e.dtypes[0]]
            for e in used
            if isinstance(e, Function | Op)
        )
        size = formula.size + sum(getattr(body, "size", 0) for body in bodies)
        if size > MAX_NODES:
            raise too_many_nodes(formula.where, f"inlining expands '{name}'")
        updated = frozenset(each for where, each in self._updated_arrays if where == formula.where)
        formula = replace(formula, size=size, updated_arrays=updated)
        names = frozenset(parameters_of(definition))
        uses = uses_of(formula, names)
        self._is_unsure |= bool(uses.unsure)
        changes = (names & uses.changed) - set(rebound_names(formula.statements))
        return replace(function_of(name, definition, formula, defaults), changes=changes)

    def _grad(self, op: Op) -> Formula:
        """Its arguments go by name if it has the op's names, and else as those of `vjp` do."""
        function, signature = self._function(self._document["grad"]), op.signature
        cotangents = [f"d_{result.name}" for result in signature.results]
        names, offered = function.parameters, [*cotangents, *signature.defaults]
        offered += (
            result.name
            for result in signature.results
            if result.name not in names[: len(cotangents)]
        )
        by_order = [*cotangents, *(declared.name for declared in signature.inputs)]
        given = {name: name for name in names if name in offered}
        if any(name not in given and name not in function.defaults for name in names):
            given |= dict(zip(names[: function.positional_count], by_order))
        keywords = [ast.keyword(name, ast.Name(own, ast.Load())) for name, own in given.items()]
        statement = ast.fix_missing_locations(
            ast.Return(ast.Call(ast.Name("grad#", ast.Load()), [], keywords))
        )
        where = function.formula.where
        return Formula(
            function.formula.text, (statement,), where, lambda _: where, scope={"grad#": function}
        )

    def _declared(self, function: Function, results: list[str], *, is_final: bool) -> Op:
        """The op as YAML would declare it, with these results."""
        document, where, scope = self._document, function.formula.where, function.formula.scope
        inputs, names = function.parameters[: function.positional_count], list(function.parameters)
        text = document["signature"]
        groups = [""] * len(inputs) if text is None else _groups(text.partition("->")[0], where)
        if len(groups) != len(inputs):
            given, wanted = counted(len(groups), "group"), counted(len(inputs), "input")
            cause = f"the signature has {given}, for {wanted}"
            raise DeclarationError(
                where, cause, "a parameter comes after a '*', as in (x, *, window=3)"
            )

        def written(name: str, group: str = "") -> str:
            default = scope.get(f"{name}=")
            if not (
                default in (None, Named("None"))
                or (isinstance(default, Constant) and not default.shape)
            ):
                raise DeclarationError(where, f"the default of '{name}' is not a number or None")
            value = default.values[0] if isinstance(default, Constant) else None
            return _with_sizes(name, group, names) + (f"={value!r}" if default else "")

        arguments = [*map(written, inputs, groups), "*", *map(written, names[len(inputs) :])]
        shapes = _groups((text or "").partition("->")[2], where) if is_final else []
        named = ", ".join(
            map(partial(_with_sizes, taken=names), results, shapes or [""] * len(results))
        )
        keys = {key: value for key, value in document["keys"].items() if value}
        keys["types"] = {n: t for n, t in keys.get("types", {}).items() if is_final or n in names}
        keys["signature"] = f"({', '.join(arguments)})" + (
            f" -> ({named})" if len(results) > 1 or shapes else ""
        )
        keys["formula"] = "0" if results else "pass"
        try:
            source = Source(json.dumps({document["name"]: keys}, ensure_ascii=False), where.file)
            (entry,) = as_entries(read_tree(source), "the op").values()
            op = read_op(entry, is_standard=False)
        except DeclarationError as error:
            raise DeclarationError(where, error.cause, error.hint) from None
        assert isinstance(op, Op)
        signature = replace(op.signature, infers_results=True, results_are_named=bool(shapes))
        examples = tuple(replace(example, where=where) for example in op.examples)
        bodies = dict.fromkeys(op.dtypes, function.formula)
        return replace(op, where=where, signature=signature, bodies=bodies, examples=examples)

    def op(self) -> Op:
        """Only tracing shows whether `v += 1` changes an array in place. Under a second name that
        is refused at first, and the functions are then read again with this knowledge."""
        while True:
            inliner = Inliner(self._library)
            try:
                return self._op(inliner)
            except DeclarationError:
                if inliner.updated_arrays <= self._updated_arrays:
                    raise
                self._updated_arrays |= inliner.updated_arrays
                self._functions.clear()

    def _op(self, inliner: Inliner) -> Op:
        function = self._function(0)
        where, op = function.formula.where, self._declared(function, ["result"], is_final=False)
        for name in {each.name for each in op.signature.updates} & {
            *rebound_names(function.formula.statements)
        }:
            cause = f"an assignment to '{name}' makes a new variable, and changes no input"
            raise DeclarationError(where, cause, f"write '{name}[...] = ', or use '+='")
        shapes = _groups((self._document["signature"] or "").partition("->")[2], where)
        t = max(op.dtypes, key=lambda dtype: dtype.name == "float64")
        count = len(shapes)
        if self._is_unsure or not shapes:
            counted_results = Tracer(op, self._library, t, inliner=inliner).count_results()
            count = count or counted_results
        results = ["result"] if count == 1 else [f"result{k + 1}" for k in range(count)]
        op = self._declared(function, results, is_final=True)
        if self._document["grad"] is not None and op.signature.updates:
            raise DeclarationError(where, "an op with `updates` takes no `grad`")
        return op if self._document["grad"] is None else replace(op, grad=self._grad(op))


def load_functions(data: bytes, file: str | None, folder: Path) -> Library:
    document, ops, file = json.loads(data), dict[str, Op](), file or "<text>"
    library = Library(
        name_from_file(document["library"]), file, folder, "", ops, standard=load_standard()
    )
    for each in document["ops"]:
        op = with_room_to_recurse(_Reader(each, library, file).op)
        ops[op.name] = op
    return library
