"""The normal distribution's tail, Phi(-a), and the constants of its tanh approximation."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition, Polynomial
from ..remez import Real
from .erfc import tail_factor

BFLOAT16_LIMIT = 13.8  # a * Phi(-a) rounds to 0 in bfloat16 from here on


def _tail_weight(a: Real) -> Real:
    """Relative error counts up to 1; then absolute error, keeping 9 good bits for bfloat16."""
    return a * mp.ln2 * (1 if a < 1 else max(0.7 * a * mp.ncdf(-a), 4e-5))


def definitions() -> Iterator[Definition]:
    yield Constant("gelu_limit", FLOAT32, 14.5)  # a * Phi(-a) rounds to 0 from here on
    yield Polynomial(
        "gelu",
        FLOAT32,
        "log2(2 Phi(-x)) / x, weighted for the error that gelu allows.",
        lambda a: mp.log(2 * mp.ncdf(-a), 2) / a,
        (0, BFLOAT16_LIMIT),
        11,
        weight=_tail_weight,
    )
    yield from tail_factor(
        "gelu",
        FLOAT64,
        "2 Phi(-a) e^(a^2 / 2) (1 + a)",
        lambda a: 2 * mp.ncdf(-a) * mp.exp(a * a / 2) * (1 + a),
        pivot=6,
        limit=38.75,
        degree=21,
    )
    linear = mp.sqrt(8 / mp.pi) / mp.ln2  # (1 + tanh(u)) / 2 = 1 / (1 + 2^(-2u / ln 2))
    for dtype in (FLOAT32, FLOAT64):
        yield Constant("gelu_linear", dtype, linear, (dtype.bits,))
        yield Constant("gelu_cubic", dtype, linear * mp.mpf("0.044715"))
