"""Proofs about int64 indices, by which most bounds checks never reach the C."""

from ..dtypes import INT64
from .nodes import Expr

# A sum of expressions times integers; the key None holds the constant term.
Linear = dict[Expr | None, int]

_SEARCH_DEPTH = 6
_MAX_TERMS = 64


def _add(total: Linear, expr: Expr, factor: int) -> Linear:
    """`total + factor * expr`, looking only through arithmetic that cannot wrap."""
    total, pending = dict(total), [(expr, factor)]
    budget = _MAX_TERMS
    while pending:
        expr, factor = pending.pop()
        budget -= 1
        op = expr.op if expr.span != INT64.limits and budget > 0 else ""
        if expr.is_constant:
            total[None] = total.get(None, 0) + factor * expr.detail
        elif op in ("add", "subtract"):
            pending += [(expr.args[0], factor), (expr.args[1], factor if op == "add" else -factor)]
        elif op == "negate":
            pending.append((expr.args[0], -factor))
        elif op == "multiply" and expr.args[1].is_constant:
            pending.append((expr.args[0], factor * expr.args[1].detail))
        else:
            total[expr] = total.get(expr, 0) + factor
    return {term: factor for term, factor in total.items() if factor}


def _is_nonnegative(total: Linear, depth: int) -> bool:
    terms = [term for term in total if term is not None]
    if total.get(None, 0) + sum(total[t] * t.span[total[t] < 0] for t in terms) >= 0:
        return True
    if not depth:
        return False
    # A term's bounds are older than it is, so the newest goes first.
    for term in sorted(terms, key=lambda t: -t.serial):
        factor = total[term]
        rest = {other: value for other, value in total.items() if other is not term}
        if term.op in ("maximum", "minimum", "select"):
            cases = (_is_nonnegative(_add(rest, a, factor), depth - 1) for a in term.args[-2:])
            one_is_enough = term.op == ("maximum" if factor > 0 else "minimum")
            return any(cases) if one_is_enough else all(cases)
        if term.op == "symbol" and term.detail:
            return _is_nonnegative(_add(rest, term.detail[factor < 0], factor), depth - 1)
        if term.op == "floor_divide" and factor < 0 and term.args[1].is_constant:
            divisor = term.args[1].detail
            if divisor > 0 and factor % divisor == 0:
                return _is_nonnegative(_add(rest, term.args[0], factor // divisor), depth - 1)
        if term.op == "remainder" and factor < 0 and term.args[1].span[0] > 0:
            rest[None] = rest.get(None, 0) - factor
            return _is_nonnegative(_add(rest, term.args[1], factor), depth - 1)
    return False


def always_at_most(left: Expr, right: Expr, margin: int = 0) -> bool:
    """Whether `left + margin <= right` is certain, for integers of one dtype."""
    if left.span[1] + margin <= right.span[0]:
        return True
    if left.dtype is not INT64:
        return False
    return _is_nonnegative(_add(_add({None: -margin}, right, 1), left, -1), _SEARCH_DEPTH)


def always_equal(left: Expr, right: Expr) -> bool:
    return left is right or (always_at_most(left, right) and always_at_most(right, left))


def offset_between(left: Expr, right: Expr) -> int | None:
    """`right - left`, if that is a constant."""
    difference = _add(_add({}, right, 1), left, -1)
    return None if difference.keys() - {None} else difference.get(None, 0)


def slope(expr: Expr, counter: Expr) -> int | None:
    """How much `expr` grows, modulo 2**64, when `counter` grows by 1; None if that varies."""
    total, pending = 0, [(expr, 1)]
    for _ in range(_MAX_TERMS):
        if not pending:
            return total
        expr, factor = pending.pop()
        if expr is counter:
            total += factor
        elif counter not in expr.free:
            continue
        elif expr.op in ("add", "subtract"):
            sign = 1 if expr.op == "add" else -1
            pending += [(expr.args[0], factor), (expr.args[1], sign * factor)]
        elif expr.op == "negate":
            pending.append((expr.args[0], -factor))
        elif expr.op == "multiply" and expr.args[1].is_constant:
            pending.append((expr.args[0], factor * expr.args[1].detail))
        else:
            break
    return None
