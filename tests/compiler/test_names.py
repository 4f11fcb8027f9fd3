"""No name that a user may write collides with one of ours, or with one of C's."""

import numpy as np
import pytest
from support.children import run
from support.declarations import library, op

import opsmith
from opsmith.codegen.frontend.loader import load_text
from opsmith.codegen.generate import render_library

MACROS = ["NULL", "INT64_MAX", "I", "M_PI", "errno", "OPSMITH_OK", "P", "TMP", "X1"]
OURS = ["opsmith", "opsmith_call", "opsmith_out", "call", "status", "total", "done", "given"]
DERIVED = ["P_memory", "x_step", "rows_float64_pass1", "rows_float64_loop_row", "in_c_body1"]
NAMES = [*MACROS, *OURS, *DERIVED, "int", "int64_t", "main", "é", "u00e9", "_", "__real__", "self"]
TOTAL = " + ".join(NAMES)
IN_C = [*MACROS, *OURS, *DERIVED]


@pytest.fixture(scope="module")
def lib():
    scratch = "".join(f"{name} = x\n{name}[0] = 2 * {name}[1]\n" for name in NAMES)
    sized = ", ".join(f"x{k}[{name}]" for k, name in enumerate(NAMES))
    ops = {
        "rows": op(f"({', '.join(f'{name}[n]' for name in NAMES)})", f"sum({TOTAL})"),
        "parameters": op(f"(x, *, {', '.join(NAMES)})", f"x + {TOTAL}", "float16"),
        "results": op(f"(x) -> ({', '.join(NAMES)})", f"{' = '.join(NAMES)} = x"),
        "sizes": op(f"({sized}) -> y[{TOTAL}]", "y[0] = 1"),
        "scratch": op("(x[n])", f"{scratch}return sum({TOTAL})"),
        "in_c": {
            "signature": f"({', '.join(IN_C)}) -> out_",
            "dtypes": "complex128",
            "c": f"out_ = {' + '.join(IN_C)};",
        },
        "f": op("(x, y)", "x * y", shortcuts={"y": [2]}),
        "f_shortcut1": op("(x)", "x + 1"),
    }
    return opsmith.build(text=library(**ops))


def test_any_name_in_any_role(lib):
    x, count = np.ones(40), len(NAMES)
    assert lib.rows(**dict.fromkeys(NAMES, x)) == 40 * count
    assert lib.parameters(np.float16(1), **dict.fromkeys(NAMES, 2.0)) == 1 + 2 * count
    assert list(lib.results(3.0)) == [3] * count
    assert len(lib.sizes(*[x] * count)) == 40 * count
    assert lib.scratch(x) == 41 * count
    assert lib.in_c(*[1j] * len(IN_C)) == 1j * len(IN_C)


def test_an_op_may_be_named_like_another_s_shortcut_or_gradient(lib):
    assert (lib.f(3.0, 2), lib.f_shortcut1(3.0)) == (6, 4)
    files = render_library(load_text(library(f=op("(x)", "x * x"), f__vjp=op("(x)", "x"))))
    assert {"c/kernels/f.vjp.c", "c/kernels/f__vjp.c"} <= files.keys()


def test_a_taped_variable_may_have_a_capital_name():
    formula = "P = x\nfor i in range(20):\n    P = P * x\nreturn P"
    code = "print(opsmith.build(text=text).f.vjp(1.0, 1.0)[0])"
    assert run(code, library(f=op("(x)", formula))) == "21.0"
