"""The verifier must name each broken invariant, which these programs have on purpose."""

from dataclasses import replace

import pytest
from support.ir import HALF, ROW, J, K, N, X, Y, program

from opsmith.codegen.dtypes import BOOL, FLOAT32, FLOAT64, INT64
from opsmith.codegen.ir.algebra import ONE, TRUE, ZERO, add, cast, integer, load
from opsmith.codegen.ir.intrinsics import intrinsic
from opsmith.codegen.ir.nodes import POSITION, Array, node, symbol
from opsmith.codegen.ir.primitives import address, apply
from opsmith.codegen.ir.statements import (
    Allocate,
    Carried,
    Check,
    Fetch,
    Fold,
    If,
    Let,
    Loop,
    Map,
    Merged,
    Poll,
    Reduction,
    Run,
    Store,
    Total,
)
from opsmith.codegen.ir.verifier import InvalidProgram, Stage, verify

S, T, U = (symbol(name, FLOAT32) for name in "stu")
BEGIN, END = symbol("begin", INT64), symbol("end", INT64)
COPY = Map(N, (), (Store(Y, POSITION, load(X, POSITION)),))
LANES = apply("load_f32xN", address(X, ZERO))
TEST = node("less", (K, N), BOOL)


def loop(*body, **more):
    return Loop(J, ZERO, N, body, **more)


def fold(partial=HALF, merged=T):
    return Fold(N, BEGIN, END, (), (Total(S, partial, T, U, merged),), 1)


def store(value):
    return Store(Y, ZERO, value)


FAULTS = {
    "'s' is not in scope": [store(S), Let(S, HALF)],
    "'j' is not in scope": [loop(store(load(X, J))), store(load(X, J))],
    "'t' is not in scope": [If(TEST, (Let(T, HALF),), (), (Merged(S, T, T),))],
    "'u' is not in scope": [loop(carried=(Carried(S, HALF, U, U),))],
    "'s' is defined twice": [Let(S, HALF), loop(Let(S, HALF))],
    "'n' is defined twice": [Let(N, ONE)],
    "POSITION is used outside a map": [COPY, store(load(X, POSITION))],
    "a merge reads more than the totals": [fold(merged=add(T, cast(N, FLOAT32)))],
    "takes [float32, float32], but is given [float32, int64]": [
        store(node("add", (HALF, N), FLOAT32))
    ],
    "gives bool, but is typed float32": [store(node("less", (K, N), FLOAT32))],
    "can't be of float32": [store(node("xor", (HALF, HALF), FLOAT32))],
    "is no known operation": [store(node("cube", (HALF,), FLOAT32))],
    "takes [f64xN], but is given [f32xN]": [Let(symbol("v", FLOAT64), apply("total_f64xN", LANES))],
    "is for memory of float64": [Run(apply("store_f64xN", address(Y, ZERO), LANES))],
    "needs an address first": [Run(apply("store_f32xN", ZERO, LANES))],
    "takes an address as a number": [Poll(add(address(X, ZERO), K))],
    "has no value": [Check(apply("store_f32xN", address(Y, ZERO), LANES), "value", "")],
    "only a store or a prefetch can be run": [Run(LANES)],
    "`k` is int64, where float32 is needed": [store(K)],
    "`k` is int64, where bool is needed": [If(K, ())],
    "`0.5` is float32, where int64 is needed": [Store(Y, HALF, HALF)],
    "`j` is int64, where float32 is needed": [loop(carried=(Carried(S, HALF, J, T),))],
    "`1` is int64, where float32 is needed": [If(TEST, (), (), (Merged(S, HALF, ONE),))],
    "`end` is int64, where float32 is needed": [fold(partial=END)],
    "a search gives int64": [Map(N, reductions=(Reduction("argmax", S, HALF),))],
    "the input 'x' is stored to": [Store(X, ZERO, HALF)],
    "'x' is stored to": [Run(apply("store_f32xN", address(X, ZERO), LANES))],
    "'z' is no operand": [store(load(Array("z", FLOAT32, "input"), ZERO))],
    "'row' is used before it is allocated": [Store(ROW, ZERO, HALF), Allocate(ROW, N)],
    "the result 'y' is allocated": [Allocate(Y, N)],
    "only some allocations of 'row' keep": [Allocate(ROW, N), Allocate(ROW, N, keeps=True)],
    "the result 'y' is streamed": [Fetch(Y, ZERO, N)],
    "a map can hold no Map": [Map(N, (loop(COPY),))],
    "a map with reductions has a body": [Map(N, (Let(T, HALF),), (), (Reduction("sum", S, T),))],
}
OUT_OF_STAGE = [
    (Stage.UNSCHEDULED, Poll(ONE), "a Poll comes before the schedule"),
    (Stage.UNSCHEDULED, fold(), "a Fold comes before the schedule"),
    (Stage.UNSCHEDULED, loop(step=integer(2)), "a loop has a step"),
    (Stage.UNSCHEDULED, store(apply("total_f32xN", LANES)), "that is unscheduled"),
    (Stage.SCHEDULED, COPY, "a map is left"),
    (Stage.SCHEDULED, store(intrinsic("floor", HALF)), "that is scheduled"),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named(fault):
    with pytest.raises(InvalidProgram) as caught:
        verify(program(*FAULTS[fault]), Stage.SCHEDULING, "fuse")
    assert fault in str(caught.value)


@pytest.mark.parametrize(("stage", "statement", "fault"), OUT_OF_STAGE)
def test_a_stage_limits_what_may_exist(stage, statement, fault):
    verify(program(statement), Stage.SCHEDULING, "fuse")
    with pytest.raises(InvalidProgram, match=fault):
        verify(program(statement), stage, "fuse")


def test_an_error_names_the_pass_and_shows_the_statement():
    with pytest.raises(InvalidProgram) as caught:
        verify(program(COPY, loop(Store(Y, J, add(load(X, J), S)))), Stage.UNSCHEDULED, "fuse")
    shown = "after the pass 'fuse': 's' is not in scope, in\n    y[j] = x[j] + s"
    assert str(caught.value) == shown


def test_versions_of_a_loop_share_symbols_only_in_disjoint_regions():
    version = loop(Let(T, load(X, J)), carried=(Carried(S, HALF, add(S, T), U),))
    verify(program(If(TEST, (version,), (version,))), Stage.UNSCHEDULED, "version")
    with pytest.raises(InvalidProgram, match="'u' is defined twice"):
        verify(program(version, If(TRUE, (version,))), Stage.UNSCHEDULED, "version")


def test_a_shared_expression_is_visited_once():
    """As a tree, this has 2**5000 nodes. The fault lies at the very bottom."""
    value = S
    for _ in range(5000):
        value = add(value, value)
    valid = program(Let(S, HALF), store(value))
    verify(valid, Stage.UNSCHEDULED, "trace")
    with pytest.raises(InvalidProgram, match="'s' is not in scope"):
        verify(replace(valid, body=valid.body[1:]), Stage.UNSCHEDULED, "trace")
