"""Parts from which tests put programs together by hand."""

from opsmith.codegen.dtypes import FLOAT32, INT64
from opsmith.codegen.ir.algebra import ZERO, constant, counter
from opsmith.codegen.ir.nodes import MAX_SIZE, Array, symbol
from opsmith.codegen.ir.statements import Program

X, Y = Array("x", FLOAT32, "input"), Array("y", FLOAT32, "result")
ROW = Array("row", FLOAT32, "scratch")
N, K = symbol("n", INT64, (0, MAX_SIZE)), symbol("k", INT64)
J = counter("j", ZERO, N)
HALF = constant(0.5, FLOAT32)


def program(*body):
    """Of the signature (x[n], *, k) -> y[n]."""
    return Program(body, (X, Y), {N: 0}, (K,), {})
