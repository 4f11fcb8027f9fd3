"""What is left of erfc(a) once e^(-a^2) / (1 + 2a) is divided out: a factor near 1."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition, Format, Polynomial
from ..remez import Function, Real


def tail_factor(
    name: str, dtype: Format, doc: str, factor: Function, pivot: int, limit: float, degree: int
) -> Iterator[Definition]:
    """Fits `factor(a) = 1 + u * p(2u - 1)` for a in [0, limit], where `u = a / (a + pivot)`."""

    def excess(x: Real) -> Real:
        u = (x + 1) / 2
        return (factor(pivot * u / (1 - u)) - 1) / u

    yield Constant(f"{name}_pivot", dtype, pivot)
    yield Constant(f"{name}_limit", dtype, limit)
    yield Polynomial(
        name,
        dtype,
        f"({doc} - 1) / u at x = 2u - 1, where u = a / (a + {pivot}).",
        excess,
        (-1, (limit - pivot) / (limit + pivot)),
        degree,
        weight=lambda x: (x + 1) / 2,
        split=dtype is FLOAT64,
    )


def definitions() -> Iterator[Definition]:
    # erfc rounds to 0 from the limit on.
    for dtype, pivot, limit, degree in ((FLOAT32, 2, 10.125, 8), (FLOAT64, 4, 27.25, 21)):
        yield from tail_factor(
            "erfc",
            dtype,
            "erfc(a) e^(a^2) (1 + 2a)",
            lambda a: mp.erfc(a) * mp.exp(a * a) * (1 + 2 * a),
            pivot,
            limit,
            degree,
        )
