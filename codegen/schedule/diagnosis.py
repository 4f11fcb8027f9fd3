"""Derives the program that finds which check failed first, and with which values.

Lanes run together, so a vector loop learns only that one of them failed. A call that has failed
is run again by this program, whose checks stay scalar. It keeps only what they depend on.

    map i in 0..n:                      map i in 0..n:
        check within(k[i], m)               check within(k[i], m)
        y[i] = exp(x[k[i]])
"""

from dataclasses import replace

from ..ir.statements import Check, Map, Program
from ..ir.traversal import descend
from ..transforms.prune import pruned


def needs_diagnosis(program: Program) -> bool:
    maps = (statement for statement in descend(program.body) if isinstance(statement, Map))
    checks = [[s for s in descend([each]) if isinstance(s, Check)] for each in maps]
    return any(len(own) > 1 or any(check.values for check in own) for own in checks)


def diagnosis(program: Program) -> Program:
    return replace(program, body=pruned(program.body, keeps_results=False))
