"""r coth r, from which one division gives tanh; and tanh itself, in pieces."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition, Polynomial
from ..pieces import Piece, piecewise


def _pieces() -> list[Piece]:
    """The eighths of each binade of 1 + x, in the order of that float's bits."""
    eighths = [(mp.mpf(2) ** power / 8, i) for power in (1, 2, 3, 0) for i in range(8, 16)]
    return [Piece(i * width - 1, i * width - 1, (i + 1) * width - 1) for width, i in eighths]


def definitions() -> Iterator[Definition]:
    for dtype, degree, limit in ((FLOAT32, 3, 10), (FLOAT64, 8, 20)):
        yield Constant("tanh_limit", dtype, limit)  # tanh rounds to 1 from here on
        yield Constant("tanh_ln2", dtype, mp.ln2)
        yield Polynomial(
            "tanh",
            dtype,
            "(r coth r - 1) / r^2 at x = r^2, weighted for the error of r coth r.",
            lambda z: (mp.sqrt(z) * mp.coth(mp.sqrt(z)) - 1) / z,
            (0, mp.ln2**2),
            degree,
            weight=lambda z: z,
        )
        if dtype is FLOAT32:  # float64 would need degree 17
            yield from piecewise("tanh", dtype, mp.tanh, _pieces(), 5, slope=0)
