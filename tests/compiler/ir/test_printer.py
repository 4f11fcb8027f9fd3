import textwrap

from support.ir import HALF, ROW, J, K, N, X, Y, program

from opsmith.codegen.dtypes import FLOAT32, INT64
from opsmith.codegen.ir.algebra import (
    ONE,
    ZERO,
    add,
    compare,
    constant,
    labelled,
    load,
    multiply,
    subtract,
    unary,
    within,
)
from opsmith.codegen.ir.nodes import POSITION, symbol
from opsmith.codegen.ir.primitives import address, apply
from opsmith.codegen.ir.printer import print_block, print_expression, print_program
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
from opsmith.codegen.ir.vectors import lane_count

S, T, U = (symbol(name, FLOAT32) for name in "stu")


def text(indented):
    return textwrap.dedent(indented).lstrip("\n")


def test_the_statements_of_the_front_end():
    tenth = constant(0.1, FLOAT32)
    scale = labelled(unary("sqrt", add(multiply(S, S), tenth)), "scale")
    final, picked = symbol("t", FLOAT32), load(X, K, within(K, N))
    body = (
        Check(compare("less", ZERO, N), "value", "it is empty"),
        Allocate(ROW, N),
        Map(N, (), (Store(ROW, POSITION, picked),), (Reduction("max", S, load(X, POSITION)),)),
        Loop(
            J,
            ZERO,
            N,
            (Store(Y, J, multiply(T, scale), compare("less", K, J)),),
            (Carried(T, HALF, add(T, load(ROW, J)), final),),
            leave=compare("less", S, T),
        ),
        If(compare("less", K, N), (Store(Y, ZERO, S),), (), (Merged(U, final, HALF),)),
    )
    assert print_program(program(*body), "f") == text("""
        def f(x: float32[], y: float32[], n, k: int64) -> y:
            scratch row: float32[]
            check 0 < n, 'it is empty'
            allocate row[n]
            map i in 0..n:
                reduce s: float32 = max(x[i])
                row[i] = x[k, if 0 <= k < n]
            var t: float32 = 0.5
            scale = sqrt(s * s + 0.1)
            for j in 0..n:
                if k < j: y[j] = t * scale
                next t = t + row[j]
                break if s < t
            if k < n:
                y[0] = s
                let u: float32 = t
            else:
                let u: float32 = 0.5
    """)


def test_the_statements_of_the_schedule():
    begin, end = symbol("begin", INT64), symbol("end", INT64)
    lanes = apply("load_first_f32xN", address(X, J), subtract(N, J))
    store = Run(apply("store_f32xN", address(Y, J), apply("negate_f32xN", lanes)))
    body = (
        Fold(N, begin, end, (), (Total(S, load(X, begin), T, U, add(T, U)),), 1, (X,)),
        Loop(J, ZERO, N, (Fetch(X, J, add(J, ONE)), store, Poll(ONE)), step=lane_count(32)),
    )
    assert print_block(body) == text("""
        fold begin..end in 0..n:  # streams x
            partial s: float32 = x[begin]
            merge s = earlier.s + later.s
        for j in 0..n by LANES32:
            fetch x[j..j + 1]
            store_f32xN(&y[j], -load_first_f32xN(&x[j], n - j))
            poll 1
    """)


def test_brackets_keep_the_order_of_rounding():
    assert print_expression(add(add(S, T), U)) == "s + t + u\n"
    assert print_expression(add(S, add(T, U))) == "s + (t + u)\n"
    assert print_expression(multiply(subtract(S, T), unary("negate", U))) == "(s - t) * -u\n"


def test_a_named_load_is_written_again_after_a_store():
    value = add(multiply(load(Y, ZERO), load(Y, ONE)), HALF)
    assert print_block((Let(S, value), Store(Y, ZERO, value), Let(T, value))) == text("""
        t1 = y[0] * y[1] + 0.5
        let s: float32 = t1
        y[0] = t1
        t2 = y[0] * y[1] + 0.5
        let t: float32 = t2
    """)


def test_the_text_grows_linearly():
    def length(depth):
        value = S
        for _ in range(depth):
            value = multiply(add(value, HALF), value)
        return len(print_expression(value))

    assert length(4000) < 2.3 * length(2000)
