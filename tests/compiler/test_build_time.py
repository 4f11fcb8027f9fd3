"""Formulas whose build could take exponential time. Each is built in a child with little of it."""

import pytest
from support.children import run
from support.declarations import library, op

pytestmark = pytest.mark.slow


def nested(depth, bound, body, signature="(x, *, k=1)"):
    loops = "".join(f"{' ' * level}for i{level} in range({bound}):\n" for level in range(depth))
    return library(f=op(signature, f"s = 0.0\n{loops}{' ' * depth}{body}\nreturn s"))


def calling(depth, body):
    ops = {f"_f{k}": op("(x[n])", body.format(f"_f{k - 1}(x)")) for k in range(1, depth)}
    return library(_f0=op("(x[n])", "x * 2"), **ops, f=op("(x[n])", f"sum(_f{depth - 1}(x))"))


def one(formula, signature="(x)"):
    return library(f=op(signature, formula))


STEPS = "".join(f"        s = s * x + {k % 2}\n" for k in range(3000))
ROW = "np.ones(2**16)"

# The declaration, the argument, and the result.
CASES = {
    "loops on a parameter": (nested(40, "k", "s = s * 0.5 + x"), "3.0", 3),
    "loops on a size": (nested(40, "n", "s += x[i0]", "(x[n])"), "np.ones(1)", 1),
    "loops on the data": (nested(40, "int64(x)", "s += x"), "1.0", 1),
    "literal loops": (nested(20, "2", "s += x"), "1.0", 2**20),
    "calls with scratch rows": (calling(20, "r = {}\nr[0] = 1\nreturn r"), ROW, 2**17 - 1),
    "calls that widen": (
        calling(20, "r = 0\nfor i in range(n):\n    r = {}\nreturn r"),
        "[1.0]",
        2,
    ),
    "halving": (
        one("r = x\nfor i in range(16):\n    r = r[::2] + r[1::2]\nreturn r[0]", "(x[n])"),
        ROW,
        2**16,
    ),
    "slices of slices": (
        one("r = x\n" + "r = r[k:-k:k]\n" * 40 + "return r", "(x[n], *, k=1)"),
        "np.ones(81)",
        1,
    ),
    "unrolling": (
        one(f"s = x\nfor i in range(16):\n    for j in range(8):\n{STEPS}return s"),
        "1.0",
        1 + 128 * 1500,
    ),
    "and": (one(" and ".join(f"x != {k}" for k in range(990))), "0.5", 1),
    "and on indices": (one(" and ".join(f"x[{k}]" for k in range(300)), "(x[n])"), ROW, 1),
    "functions": (one("s = x\n" + "s = sin(s) + x\n" * 1000 + "return s"), "0.0", 0),
}


@pytest.mark.parametrize("name", CASES)
def test_a_formula_within_the_limits_builds_in_seconds(name):
    text, argument, expected = CASES[name]
    assert float(run(f"print(opsmith.build(text=text).f({argument}).sum())", text)) == expected
