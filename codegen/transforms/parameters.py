"""Adds a version of the program for when its integer parameters are positive, and not huge.

    for i in 0..n - w + 1:             if not 1 <= w <= MAX_SIZE, which is rare:
        check within(i + w - 1, n)         the program as it was
        y[i] = x[i + w - 1]            else:
                                           for i in 0..n - w + 1: y[i] = x[i + w - 1]

Arithmetic on a window or a lag then cannot wrap, so that indices can be proved in range.
"""

from dataclasses import replace

from ..dtypes import INT64
from ..ir.algebra import ONE, both, compare, integer, negation
from ..ir.nodes import MAX_SIZE, symbol, walk
from ..ir.statements import If, Let, Loop, Program
from ..ir.traversal import descend, expressions
from .prune import prune
from .split import split_loops
from .versions import with_new_counters


def _index_tests(program: Program) -> int:
    """How many would be left in its loops."""
    statements = descend(prune(split_loops(program)).body)
    loops = (statement for statement in statements if isinstance(statement, Loop))
    return sum(expr.op in ("wrap", "within") for expr in walk(expressions(loops)))


def bound_parameters(program: Program) -> Program:
    wide = (p for p in program.parameters if p.dtype is INT64 and p.span[1] > MAX_SIZE)
    bounded = {parameter: symbol(parameter.label, INT64, (1, MAX_SIZE)) for parameter in wide}

    def tests_left() -> int:
        return _index_tests(replace(program, body=with_new_counters(program.body, bounded)))

    if not bounded or (fewest := tests_left()) >= _index_tests(program):
        return program
    # One that no index rests on, such as a seed, may be anything.
    for parameter in list(bounded):
        name = bounded.pop(parameter)
        if tests_left() > fewest:
            bounded[parameter] = name
    limit = integer(MAX_SIZE)
    tests = (both(compare("less_equal", ONE, p), compare("less_equal", p, limit)) for p in bounded)
    lets = (Let(name, parameter) for parameter, name in bounded.items())
    usual = (*lets, *with_new_counters(program.body, bounded))
    return replace(program, body=(If(negation(both(*tests)), program.body, usual, is_rare=True),))
