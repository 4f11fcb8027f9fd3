"""Logarithms to the bases 2 and 10."""

from .language import Fitted, Operand, Rare, Value, function, mul_add, product_plus
from .log import TABLE, Reduced, log_tabled, log_tail, logarithm

FITTED = Fitted("log2")


def _by_table(name: str, x: Value) -> Value:
    t = log_tabled(x)
    hi, lo = t.offset(name)
    small = mul_add(TABLE.polynomial(name, t.r), t.r, lo)
    return hi + mul_add(t.r, TABLE.constant(f"{name}_slope", x), small)


def _log_times(f: Value, constant: str, addend: Operand) -> Value:
    """constant log(1 + f) + addend, for a reduced f and a small addend."""
    hi, lo = FITTED.parts(constant, f)
    small, tail = mul_add(f, lo, addend), log_tail(f, -0.0)
    return product_plus(f, hi, mul_add(tail, hi, small))


def _log2_of(t: Reduced) -> Value:
    return t.k + _log_times(t.f, "log2e", -0.0)


def _log10_of(t: Reduced) -> Value:
    two_hi, two_lo = FITTED.parts("log10_2", t.k)
    return mul_add(t.k, two_hi, _log_times(t.f, "log10e", t.k * two_lo))


@function()
def log2(x: Value) -> Rare:
    """log2(x).

    Method:  x = 2^k (1 + f), and the result is k + log(1 + f) / ln 2.
             With AVX-512, it has a table and a polynomial of its own.
    Domain:  every float. -inf at either zero, NaN below.
    Error:   under 1.3 ULP. Exact at powers of 2.
    """
    return logarithm(x, _by_table("log2", x), _log2_of)


@function()
def log10(x: Value) -> Rare:
    """log10(x).

    Method:  x = 2^k (1 + f), and the result is k log10(2) + log(1 + f) / ln 10.
             With AVX-512, it has a table and a polynomial of its own.
    Domain:  every float. -inf at either zero, NaN below.
    Error:   under 1.2 ULP. Exact at powers of 10.
    """
    return logarithm(x, _by_table("log10", x), _log10_of)
