"""The inputs on which an op is called."""

from typing import NamedTuple

import numpy as np


class Case(NamedTuple):
    n: int
    k: int
    b: int
    c: int = 2  # the op's parameter
    twist: str = ""
    draw: int = 0

    def inputs(self) -> list[np.ndarray]:
        """x, m, u, p and w. Quarters make ties, and keep most arithmetic exact."""
        n, k, b = self[:3]
        rng = np.random.default_rng([n, k, b, self.draw])
        x, m, u, w = (rng.integers(-8, 9, shape) / 4 for shape in [n, (n, k), (b, n, k), (n, k)])
        p = rng.integers(-min(n, k), max(min(n, k), 1), n)
        if self.twist == "NaN":
            for array in (x, m, u):
                array[rng.random(array.shape) < 0.15] = np.nan
        elif self.twist:
            p[self.draw % n] = int(self.twist)
        return [x, m, u, p, w]


USUAL = [Case(5, 7, 4), Case(37, 19, 3, c=3)]
SMALL = [Case(1, 1, 1, c=1), Case(2, 3, 1), Case(3, 0, 2), Case(0, 2, 2), Case(4, 1, 2, c=0)]
WITH_NAN = [Case(5, 7, 4, twist="NaN"), Case(4, 3, 2, twist="NaN")]
OUT_OF_RANGE = [
    Case(5, 7, 4, twist="5", draw=1),
    Case(5, 7, 4, twist="-8"),
    Case(37, 19, 3, twist="19", draw=36),
    Case(37, 19, 3, twist="-1000", draw=20),
]
# These go into one call too, as its rows.
BATCH = [Case(6, 6, 6, draw=draw) for draw in range(11)]
