"""Takes any derivative: forward mode for each direction, and then reverse mode at most once."""

from collections.abc import Sequence

from ..ir.algebra import Rewriter
from ..ir.nodes import Expr
from ..ir.statements import Loop, Statement, named
from ..transforms.prune import pruned
from ..transforms.row_dependence import with_uniform_first
from ..transforms.rows import with_rows_fused
from .activity import find_active
from .computation import Computation, Item, Lazy, assignment, new_array
from .distribution import distributed
from .forward import forward
from .marks import called_rule, rule_of, unmarked
from .reverse import reverse
from .rules import declared_gradient
from .scaling import refolded
from .sharing import store_expensive_rows


def _outputs(computation: Computation) -> frozenset[Item]:
    return frozenset[Item]().union(*(root.free for root in computation.roots))


def _set_aside(values: Sequence[Lazy], body: list[Statement]) -> list[Lazy]:
    """Copies of them, since the reverse turns memory back."""
    kept = []
    for expr, shape in values:
        if shape:
            allocation, copy = new_array("value", expr.dtype, shape)
            body += allocation, *assignment(copy, expr)
        kept.append(copy if shape else Lazy(named("value", expr, body)))
    return kept


def _as_declared(
    call: Computation, cotangents: Sequence[Expr], inputs: Sequence[Lazy]
) -> Computation:
    """For the call of an op whose `grad` has statements. That can write each gradient in place."""
    rule = called_rule(call.body[-1])
    assert rule
    given = [Lazy(d, shape) for d, (_, shape) in zip(cotangents, call.results, strict=True)]
    gradient, arguments = declared_gradient(rule, given), rule_of(rule).inputs(rule)
    results = tuple(gradient.results[arguments.index(each)] for each in inputs)
    return Computation((*call.body, *gradient.body), results)


def _is_one_call(computation: Computation, inputs: Sequence[Lazy]) -> bool:
    """Whether it only hands inputs, as they are, to an op whose `grad` has statements."""
    rule = called_rule(computation.body[-1]) if computation.body else None
    if not rule or tuple(rule_of(rule).results(rule)) != computation.results:
        return False
    arguments = rule_of(rule).inputs(rule)
    others = tuple(each for each in arguments if each not in inputs)
    is_constant = not find_active(Computation(computation.body, others), [e for e, _ in inputs])
    return is_constant and all(arguments.count(each) == 1 for each in inputs)


def differentiate(
    computation: Computation,
    directions: Sequence[Sequence[tuple[Expr, Expr]]],
    cotangents: Sequence[Expr],
    wrt: Sequence[Lazy] | None,
    *,
    with_values: bool,
    takes_rows: bool,
) -> Computation:
    """The results are the values if they are asked for, and then the derivatives."""
    values = list(computation.results) if with_values else []
    for tangents in directions:
        computation = forward(computation, tangents)
    if wrt is not None and _is_one_call(computation, wrt):
        computation = _as_declared(computation, cotangents, wrt)
    elif wrt is not None:
        body = list(computation.body)
        if takes_rows and body and isinstance(body[-1], Loop):
            body[-1:] = with_uniform_first(body[-1])
        values = _set_aside(values, body)
        outputs = _outputs(Computation((), (*values, *computation.results)))
        fused = with_rows_fused(distributed(tuple(body), outputs), outputs)
        computation = Computation(fused, computation.results)
        computation = reverse(computation, cotangents, wrt, values)
    computation = Computation(computation.body, (*values, *computation.results))
    computation = computation.rewritten(Rewriter({}, lambda expr: refolded(unmarked(expr))))
    # What is never read must go now, or an element would seem to need rows of its own.
    needed = pruned(computation.body, _outputs(computation))
    return Computation(store_expensive_rows(needed), computation.results)
