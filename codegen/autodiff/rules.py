"""Applies a declared `grad`, so that a zero cotangent adds exactly zero as it does elsewhere."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from ..dtypes import BOOL, DType
from ..ir.algebra import Rewriter, cast, compare, either, load, select
from ..ir.lengths import element_count
from ..ir.nodes import POSITION, Expr, node, symbol
from ..ir.statements import Map, Reduction
from .activity import active_c_body, find_active
from .computation import Computation, Lazy, NotDerivable, zero
from .marks import Rule, rule_of
from .scaling import is_zero, refolded, scale, scale_down
from .slopes import Differential


def _unless_all_zero(gradient: Computation, cotangents: Sequence[Lazy]) -> Computation:
    """For a `grad` that hands its cotangent to a C body, whose arithmetic is out of reach."""
    body, tests = list(gradient.body), []
    for expr, shape in cotangents:
        test = compare(
            "not_equal", load(expr.detail, POSITION) if shape else expr, zero(expr.dtype)
        )
        tests.append(symbol("is_used", BOOL) if shape else test)
        if shape:
            body.append(Map(element_count(shape), reductions=(Reduction("max", tests[-1], test),)))
    results = (
        Lazy(select(either(*tests), d, zero(d.dtype)), shape) for d, shape in gradient.results
    )
    return Computation(tuple(body), tuple(results))


def declared_gradient(rule: Expr, cotangents: Sequence[Lazy]) -> Computation:
    """Each cotangent is a symbol, a load of a single input, all of an array, or a zero."""
    gradient = rule_of(rule).gradient(rule, [each.expr for each in cotangents])
    given = [each for each in cotangents if not each.expr.is_constant]
    linear = find_active(gradient, [each.expr for each in given])

    def is_linear(expr: Expr) -> bool:
        return is_zero(expr) or not linear.isdisjoint(expr.free)  # a cotangent may fold to zero

    def scaled(expr: Expr) -> Expr:
        if expr.dtype.kind != "floating":
            return expr
        if expr.op == "multiply" and any(map(is_linear, expr.args)):
            return scale(*expr.args)
        return scale_down(*expr.args) if expr.op == "divide" and is_linear(expr.args[0]) else expr

    made = gradient.rewritten(Rewriter({}, scaled))
    return _unless_all_zero(made, given) if active_c_body(gradient.body, linear) else made


@lru_cache(maxsize=512)
def _in_symbols(
    detail: Rule, arguments: tuple[Expr | DType, ...]
) -> tuple[tuple[Expr, ...], list[Expr], list[Expr]]:
    """A rule's arguments, cotangents and gradients. Only constant arguments can change the last."""
    names = tuple(symbol("", each) if isinstance(each, DType) else each for each in arguments)
    rule = node("rule", names, BOOL, detail)
    cotangents = [symbol("", result.expr.dtype) for result in detail.results(rule)]
    gradient = declared_gradient(rule, list(map(Lazy, cotangents)))
    if gradient.body:
        raise NotDerivable("a `grad` that has loops or checks only for some constants")
    return names, cotangents, [d for d, _ in gradient.results]


def by_expression(rule: Expr, given: Mapping[int, Differential]) -> list[Differential]:
    """For the rule of "ruled" results: what their cotangents, by index, give each input."""
    kinds = tuple(arg if arg.is_constant else arg.dtype for arg in rule.args)
    names, cotangents, gradients = _in_symbols(rule.detail, kinds)
    live, values = either(*(each.live for each in given.values())), dict(zip(names, rule.args))
    for slot, name in enumerate(cotangents):
        each = given.get(slot, Differential.none(name.dtype))
        values[name] = cast(each.value if each.live is live else each.masked, name.dtype)
    filled_in = Rewriter(values, refolded)
    return [Differential.of(filled_in(d), live) for d in gradients]
