"""Takes the inner functions out of a Python function. What they read of it becomes arguments.

def f(x, a):                    def f(x, a):
    def scaled(v):                  return scaled(x, a=a)
        return a * v
    return scaled(x)            def scaled(v, *, a):
                                    return a * v
"""

import ast
from collections import Counter
from collections.abc import Iterator

from ...errors import DeclarationError
from ..syntax import assigned_names, nodes_of
from .formulas import Text
from .functions import Definition, parameters_of


def _body(definition: Definition) -> list[ast.stmt]:
    return definition.body if isinstance(definition.body, list) else [ast.Expr(definition.body)]


def own_names(definition: Definition) -> set[str]:
    return {*parameters_of(definition), *assigned_names(_body(definition))}


def mentioned_names(definition: Definition) -> set[str]:
    return {node.id for node in nodes_of(_body(definition)) if isinstance(node, ast.Name)}


def _taken_out(block: list[ast.stmt]) -> Iterator[tuple[str, Definition]]:
    for place, node in enumerate(block):
        match node:
            case ast.FunctionDef(name, decorator_list=[]):
                yield name, node
            case ast.Assign([ast.Name(name)], ast.Lambda() as function):
                yield name, function
            case ast.If() | ast.For() | ast.While():
                yield from (*_taken_out(node.body), *_taken_out(node.orelse))
                continue
            case _:
                continue
        block[place] = ast.copy_location(ast.Pass(), node)


def _captured(inner: dict[str, Definition], variables: set[str], text: Text) -> dict[str, set[str]]:
    """The variables that each reads, also through the others that it calls."""
    captured = {name: (mentioned_names(f) & variables) - own_names(f) for name, f in inner.items()}
    for _ in inner:
        for name, function in inner.items():
            for callee in sorted(mentioned_names(function) & inner.keys()):
                for hidden in sorted(captured[callee] & own_names(function)):
                    cause = (
                        f"{name} has its own '{hidden}', and calls {callee}, which reads another"
                    )
                    raise DeclarationError(text.locate(function), cause, "rename one of them")
                captured[name] |= captured[callee]
    return captured


def _pass_on(nodes: list[ast.AST], captured: dict[str, set[str]], text: Text) -> None:
    calls = {node.func: node for node in nodes if isinstance(node, ast.Call)}
    for node in nodes:
        if isinstance(node, ast.Name) and (names := sorted(captured.get(node.id, ()))):
            if node not in calls:
                cause = f"{node.id} reads '{names[0]}' from around it, so it can only be called"
                raise DeclarationError(text.locate(node), cause, "pass that as an argument")
            calls[node].keywords += (ast.keyword(n, ast.Name(n, ast.Load())) for n in names)
            ast.fix_missing_locations(calls[node])


def lifted(definition: Definition, text: Text) -> dict[str, Definition]:
    """The inner functions by name. The definition is changed to do without them."""
    found = list(_taken_out(_body(definition)))
    inner, variables = dict(found), own_names(definition)
    counts = Counter([*(name for name, _ in found), *variables])
    counts.update(name for function in inner.values() for name in own_names(function))
    for name, function in found:
        if counts[name] > 1:
            cause = f"'{name}' names an inner function, and something else too"
            raise DeclarationError(text.locate(function), cause, "rename one of them")
        for default in filter(None, (*function.args.defaults, *function.args.kw_defaults)):
            if any(getattr(node, "id", "") in variables for node in ast.walk(default)):
                cause = "the default of an inner function must be a constant"
                raise DeclarationError(text.locate(default), cause, "pass it in each call")
    captured = _captured(inner, variables, text)
    for function in (definition, *inner.values()) if inner else ():
        _pass_on(nodes_of(_body(function)), captured, text)
    for name, function in inner.items():
        function.args.kwonlyargs += map(ast.arg, sorted(captured[name]))
        function.args.kw_defaults += [None] * len(captured[name])
    return inner
