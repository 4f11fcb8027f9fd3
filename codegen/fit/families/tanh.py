"""r coth r, from which one division gives tanh."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Constant, Definition, Polynomial


def definitions() -> Iterator[Definition]:
    for dtype, degree in ((FLOAT32, 3), (FLOAT64, 8)):
        yield Constant("tanh_ln2", dtype, mp.ln2)
        yield Polynomial(
            "tanh",
            dtype,
            "(r coth r - 1) / r^2 at x = r^2, weighted for the error of r coth r.",
            lambda z: (mp.sqrt(z) * mp.coth(mp.sqrt(z)) - 1) / z,
            (0, mp.ln2**2),
            degree,
            weight=lambda z: z,
            split=dtype is FLOAT64,
        )
