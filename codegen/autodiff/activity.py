"""Finds what a derivative passes through: all that lies between some inputs and the results."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set

from ..ir.nodes import Array, Expr
from ..ir.statements import Block, CallC, Contract, If, Let, Loop, Map, Statement, Store
from ..ir.traversal import descend, writes
from .computation import Computation, Item, NotDerivable, holder
from .marks import MARKS, rule_of


def _definitions(statement: Statement) -> Iterator[tuple[Item, Item]]:
    """Each symbol or array that the statement sets, with something that it is set from."""
    match statement:
        case Let(_, value) if value.op == "rule":
            yield from ((holder(result.expr), value) for result in rule_of(value).results(value))
        case Let(name, value):
            yield name, value
        case Store(array, _, value):
            yield array, value
        case Map():
            yield from ((r.symbol, r.value) for r in statement.reductions)
        case Contract():
            yield statement.total, statement.term
        case Loop():
            for c in statement.carried:
                yield from ((c.symbol, c.initial), (c.symbol, c.next), (c.final, c.symbol))
        case If():
            for m in statement.merged:
                yield from ((m.symbol, m.chosen), (m.symbol, m.otherwise))
        case CallC():
            for result in statement.select(results=True):
                yield from ((result, given) for given in statement.select(results=False))


def _operands(item: Item) -> Iterable[Item]:
    if isinstance(item, Array):
        return ()
    if item.op == "rule":
        return [value.expr for value in rule_of(item).inputs(item)]
    return [item.detail] if item.op == "load" else item.args[item.op in MARKS :]


def _reached(starts: Iterable[Item], following: Callable[[Item], Iterable[Item]]) -> set[Item]:
    found = set(starts)
    stack = list(found)
    while stack:
        new = set(following(stack.pop())) - found
        found |= new
        stack += new
    return found


def find_active(computation: Computation, inputs: Iterable[Expr]) -> set[Item]:
    sources: defaultdict[Item, list[Item]] = defaultdict(list)
    for statement in descend(computation.body):
        for target, source in _definitions(statement):
            sources[target].append(source)
    users: defaultdict[Item, list[Item]] = defaultdict(list)

    def note_sources(user: Item) -> Iterator[Item]:
        for item in (*_operands(user), *sources.get(user, ())):
            if item.dtype.is_inexact or (isinstance(item, Expr) and item.op == "rule"):
                users[item].append(user)
                yield item

    results = (expr for expr, _ in computation.results if expr.dtype.is_inexact)
    return _reached(results, note_sources) & _reached(map(holder, inputs), users.__getitem__)


def active_c_body(block: Block, active: Set[Item]) -> CallC | None:
    calls = (statement for statement in descend(block) if isinstance(statement, CallC))
    return next((call for call in calls if not active.isdisjoint(writes([call]))), None)


def require_derivable(block: Block, active: Set[Item]) -> None:
    if call := active_c_body(block, active):
        raise NotDerivable(f"the C body of {call.function.op}", call.function.body.where)
