"""log(1 + e) for e in [0, 1], where e / (2 + e) is at most 1/3."""

from collections.abc import Iterator

from mpmath import mp

from ..definitions import FLOAT32, FLOAT64, Definition
from .log import atanh_series


def definitions() -> Iterator[Definition]:
    for dtype, degree in ((FLOAT32, 3), (FLOAT64, 9)):
        yield atanh_series("softplus", dtype, mp.mpf(1) / 3, degree)
