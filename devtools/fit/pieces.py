"""Tables that fill two AVX-512 registers each: 32 float32 or 16 float64."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mpmath import mp

from .definitions import Definition, Format, Table
from .remez import Function, Real, minimax, rounded

CANDIDATES = 200


class Piece(NamedTuple):
    low: Real
    centre: Real
    high: Real


def table_length(dtype: Format) -> int:
    return 1024 // dtype.width


def nearly_exact_point(function: Function, low: Real, high: Real, dtype: Format) -> Real:
    """A float in the interval at which the function is very nearly a float too (Gal's method)."""

    def rounding_error(x: Real) -> Real:
        value = function(x)
        return abs(rounded(value, dtype.bits) - value)

    spread = (low + (high - low) * mp.frac(i * mp.phi) for i in range(CANDIDATES))
    return min((rounded(x, dtype.bits) for x in spread), key=rounding_error)


def piecewise(
    name: str, dtype: Format, function: Function, pieces: Sequence[Piece], degree: int, slope: int
) -> Iterator[Definition]:
    """Fits `function(centre + t) = value + slope t + t p(t)`, for its relative error."""

    def fit(piece: Piece) -> tuple[list[Real], Real]:
        value = function(piece.centre)
        return minimax(
            lambda t: (function(piece.centre + t) - value) / t - slope,
            lambda t: t / function(piece.centre + t),
            (piece.low - piece.centre, piece.high - piece.centre),
            degree - 1,
            dtype.bits,
        )

    rows, errors = zip(*map(fit, pieces))
    doc = f"At each centre. The pieces' error is 2^{float(mp.log(max(errors), 2)):.1f}."
    yield Table(f"{name}_value", dtype, doc, [function(piece.centre) for piece in pieces])
    for power, column in enumerate(zip(*rows)):
        yield Table(f"{name}_{power}", dtype, f"The coefficient of t^{power} in p.", column)
