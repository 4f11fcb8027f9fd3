"""The interpreter must trap on each planted fault, and run its harmless twin."""

from dataclasses import replace

import numpy as np
import pytest
from support.ir import HALF, ROW, J, K, N, X, Y, program

from opsmith.codegen.dtypes import FLOAT32, INT64
from opsmith.codegen.ir.algebra import (
    ONE,
    ZERO,
    add,
    binary,
    cast,
    compare,
    counter,
    integer,
    load,
    select,
    subtract,
    within,
)
from opsmith.codegen.ir.interpreter import Call, NotInterpretable, Target, Trap, interpret
from opsmith.codegen.ir.nodes import POSITION, symbol
from opsmith.codegen.ir.primitives import address, apply
from opsmith.codegen.ir.statements import (
    Allocate,
    Check,
    Fetch,
    Fold,
    If,
    Let,
    Loop,
    Map,
    Poll,
    Run,
    Store,
    Total,
)
from opsmith.codegen.ir.vectors import lane_count

S, T, U = (symbol(name, FLOAT32) for name in "stu")
BEGIN, END = symbol("begin", INT64), symbol("end", INT64)
SMALL, POSITIVE = symbol("small", INT64, (0, 3)), symbol("positive", INT64, (1, 9))
IS_INSIDE, IS_LARGE = within(K, N), compare("less", integer(3), K)
LEFT = subtract(N, J)


def run(*body, n=5, k=0, vector_bytes=16, **options):
    x, y = np.arange(n, dtype=np.float32), np.empty(n, np.float32)
    outcome = interpret(program(*body), Call([x, y], [n], [k]), Target(vector_bytes), **options)
    return y.tolist(), outcome


def fill(value, array=Y, length=N):
    return Map(length, (), (Store(array, POSITION, value),))


def strips(*body):
    return Loop(J, ZERO, N, body, step=lane_count(32))


def store_tail(value):
    return Run(apply("store_first_f32xN", address(Y, J), value, LEFT))


def load_tail(array):
    return apply("load_first_f32xN", address(array, J), LEFT)


def streaming(offset):
    each = Loop(J, BEGIN, END, (Store(Y, J, load(X, subtract(J, offset), within(K, J))),))
    return Fold(N, BEGIN, END, (each,), (), 1, (X,))


def test_a_load_is_protected_by_its_test_or_its_region_but_not_by_a_select():
    assert run(fill(load(X, K, IS_INSIDE)), k=5)[0] == [0] * 5
    assert run(fill(HALF), If(IS_INSIDE, (fill(load(X, K)),)), k=5)[0] == [0.5] * 5
    with pytest.raises(Trap, match=r"a load of x\[5\] is outside its 5 elements") as caught:
        run(fill(select(IS_INSIDE, load(X, K), HALF)), k=5)
    assert "y[i] = x[k] if 0 <= k < n else 0.5" in caught.value.__notes__[0]


@pytest.mark.parametrize("k", [-1, 5])
def test_a_store_outside_its_array(k):
    assert run(fill(HALF), Store(Y, K, HALF, IS_INSIDE), k=k)[0] == [0.5] * 5
    with pytest.raises(Trap, match="a store of y"):
        run(fill(HALF), Store(Y, K, HALF), k=k)


def test_the_gap_between_rows_is_outside_the_array():
    x, y = np.zeros((2, 4), np.float32)[:, :3], np.zeros(1, np.float32)
    reads = program(Store(Y, ZERO, load(X, K)))
    assert interpret(reads, Call([x, y], [3], [4]), Target()).failed is None
    with pytest.raises(Trap, match=r"x\[3\]"):
        interpret(reads, Call([x, y], [3], [3]), Target())


@pytest.mark.parametrize("vector_bytes", [16, 32, 64])
def test_a_tail_needs_its_mask(vector_bytes):
    assert run(strips(store_tail(load_tail(X))), n=21, vector_bytes=vector_bytes)[0] == [*range(21)]
    whole = apply("load_f32xN", address(X, J))
    with pytest.raises(Trap, match=r"a load of x\[21\]"):
        run(strips(store_tail(whole)), n=21, vector_bytes=vector_bytes)


def test_memory_that_was_never_written_must_not_reach_a_result():
    body = Allocate(ROW, N), fill(select(IS_LARGE, add(load(ROW, POSITION), HALF), HALF))
    assert run(*body, k=0)[0] == [0.5] * 5
    with pytest.raises(Trap, match=r"y\[0\] depends on memory of 'row' that was never written"):
        run(*body, k=4)


def test_taint_is_followed_lane_by_lane():
    first = Allocate(ROW, integer(8)), fill(HALF, ROW)
    lanes = apply("load_f32xN", address(ROW, J))
    kept = apply("select_f32xN", apply("first_m32xN", LEFT), lanes, apply("splat_f32xN", HALF))
    assert run(*first, strips(store_tail(apply("add_f32xN", lanes, lanes))))[0] == [1] * 5
    assert run(*first, strips(fill(apply("total_f32xN", kept))))[0] == [2] * 5
    with pytest.raises(Trap, match="never written"):
        run(*first, strips(fill(apply("total_f32xN", lanes))))


def test_every_element_of_a_result_must_be_written():
    with pytest.raises(Trap, match=r"y\[4\] depends on memory of 'y'"):
        run(fill(HALF, length=subtract(N, ONE)))


def test_scratch_that_grows_loses_its_contents_unless_it_keeps_them():
    def grown(keeps):
        first, second = Allocate(ROW, N, keeps), Allocate(ROW, add(N, ONE), keeps)
        return run(first, fill(HALF, ROW), second, fill(load(ROW, POSITION)))[0]

    assert grown(keeps=True) == [0.5] * 5
    with pytest.raises(Trap, match="never written"):
        grown(keeps=False)


def test_a_value_outside_its_span_traps_only_where_it_matters():
    unused = select(IS_LARGE, HALF, cast(SMALL, FLOAT32))
    assert run(Let(SMALL, K), fill(unused), k=4)[0] == [0.5] * 5
    with pytest.raises(Trap, match="'small', which is 4 but has the span 0..=3"):
        run(Let(SMALL, K), fill(load(X, SMALL)), k=4)
    with pytest.raises(Trap, match="a branch depends on 'small'"):
        run(Let(SMALL, K), If(compare("less", SMALL, N), ()), k=4)


def test_a_counter_must_keep_the_bounds_that_proofs_use():
    short = counter("short", ZERO, subtract(N, ONE))
    with pytest.raises(Trap, match="'short', which is 4 but has the bounds 0..=3"):
        run(Loop(short, ZERO, N, (Store(Y, short, HALF),)))


def test_a_divisor_of_zero_traps_if_its_span_excludes_that():
    assert run(fill(cast(binary("floor_divide", N, K), FLOAT32)), k=0)[0] == [0] * 5
    quotient = cast(binary("floor_divide", N, POSITIVE), FLOAT32)
    with pytest.raises(Trap, match="a divisor is 0"):
        run(Let(POSITIVE, K), fill(select(IS_LARGE, quotient, HALF)), k=0)


def test_a_streamed_input_is_read_only_near_its_window():
    assert run(streaming(integer(16)), n=2050, k=15)[0][-1] == 2033
    with pytest.raises(Trap, match=r"x\[2031\] is outside its window 2032..2066"):
        run(streaming(integer(17)), n=2050, k=16)


def test_a_window_ends_with_its_block():
    fetching = If(IS_INSIDE, (Fetch(X, K, N), Store(Y, ZERO, load(X, K))))
    assert run(fill(HALF), fetching, n=5000, k=4500)[0][0] == 4500
    with pytest.raises(Trap, match="outside its window 0..4096"):
        run(fill(HALF), fetching, Store(Y, ONE, load(X, K)), n=5000, k=4500)


@pytest.mark.parametrize(
    "store",
    [
        Store(Y, ZERO, load(X, POSITION)),
        Store(Y, POSITION, load(Y, ZERO)),
        Store(Y, POSITION, load(Y, integer(4))),
    ],
    ids=["two stores", "a load after a store", "a store after a load"],
)
def test_the_iterations_of_a_map_must_not_collide(store):
    assert run(fill(HALF), fill(add(load(Y, POSITION), HALF)))[0] == [1] * 5
    with pytest.raises(Trap, match="iterations of a map collide"):
        run(fill(HALF), Map(N, (), (store,)))


def test_a_result_may_be_an_input():
    twice = fill(add(load(X, POSITION), HALF))
    x = np.zeros(3, np.float32)
    interpret(program(twice, replace(twice)), Call([x, x], [3], [0]), Target())
    assert x.tolist() == [1] * 3


def test_the_first_failed_check_is_given_with_its_values():
    check = Check(compare("less", J, K), "index", "too far", "%lld", (J,))
    outcome = run(Loop(J, ZERO, N, (check,)), k=3)[1]
    assert (outcome.failed, outcome.values) == (check, (3,))


def test_a_fold_merges_in_the_tree_of_its_length():
    """Subtraction shows the tree: five blocks merge as ((0 - 1) - (2 - 3)) - 4."""
    block = cast(binary("floor_divide", BEGIN, integer(2048)), FLOAT32)
    fold = Fold(K, BEGIN, END, (), (Total(S, block, T, U, subtract(T, U)),), 3)
    y, outcome = run(fold, fill(S), Loop(J, ZERO, N, (Poll(integer(7)),)), k=9000)
    assert (y[0], outcome.work) == (-4, 9000 * 3 + 5 * 7)


def test_an_endless_loop_runs_out_of_steps():
    with pytest.raises(NotInterpretable, match="more than 1000 steps"):
        run(Loop(symbol("j", INT64), ZERO, K, ()), k=2**62, max_steps=1000)
