"""`random.*` in float64, by the Threefry of `opsmith test`, which no kernel uses."""

from functools import partial

import numpy as np

from opsmith.codegen.dtypes import FLOAT64
from opsmith.devtools.by_numpy import threefry


def _draw(function, seed, counter):
    if any(np.asarray(number).dtype.kind not in "iu" for number in (seed, counter)):
        raise TypeError("a seed and a counter are integers")
    return function(seed, counter)


bits = partial(_draw, threefry.bits)
uniform = partial(_draw, partial(threefry.uniform, FLOAT64))
normal = partial(_draw, partial(threefry.normal, FLOAT64))
