"""erf: in pieces; or a polynomial in x^2 below 1, and the fourth root of erfc above."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition, Format, Polynomial, Table
from ..pieces import Piece, nearly_exact_point, piecewise, table_length
from ..remez import rounded


def _even_pieces(dtype: Format, limit: int, degree: int) -> Iterator[Definition]:
    count = table_length(dtype)
    density = rounded((count - 0.51) / limit, dtype.bits)
    width = 1 / density
    pieces = [Piece(0, 0, width / 2)]
    for middle in (i * width for i in range(1, count)):
        # A centre at or below the middle is at most twice any x, so that x - centre is exact.
        centre = nearly_exact_point(mp.erf, middle - width / 16, middle, dtype)
        pieces.append(Piece(middle - width / 2, centre, middle + width / 2))
    centres = [piece.centre for piece in pieces]
    yield Constant("erf_density", dtype, density)
    yield Table("erf_centre", dtype, "Of the piece numbered round(x density).", centres)
    # Taking out a slope of 1 leaves a small p in the first pieces, where it weighs most.
    yield from piecewise("erf", dtype, mp.erf, pieces, degree, slope=1)


def definitions() -> Iterator[Definition]:
    for dtype, near_degree, far_degree, limit in ((FLOAT32, 6, 8, 4), (FLOAT64, 11, 20, 6)):
        yield Constant("erf_limit", dtype, limit)  # erf rounds to 1 from here on
        yield from _even_pieces(dtype, limit, 5 if dtype is FLOAT32 else 12)
        yield Polynomial(
            "erf_near",
            dtype,
            "erf(a) / a - 1 at x = a^2, weighted for the relative error of erf(a).",
            lambda x: mp.erf(mp.sqrt(x)) / mp.sqrt(x) - 1,
            (0, 1),
            near_degree,
            weight=lambda x: mp.sqrt(x) / mp.erf(mp.sqrt(x)),
        )
        yield Polynomial(
            "erf_far",
            dtype,
            "erfc(1 + x)^(1/4), weighted for the absolute error of erf(1 + x).",
            lambda x: mp.erfc(1 + x) ** 0.25,
            (0, limit - 1),
            far_degree,
            weight=lambda x: 4 * mp.erfc(1 + x) ** 0.75,
        )
