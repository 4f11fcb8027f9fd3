"""`random.*`, from the definition of Threefry-2x32 by Salmon, Moraes, Dror and Shaw (2011)."""

from typing import Any

import numpy as np

from opsmith.codegen.dtypes import FLOAT64, DType
from opsmith.devtools.by_numpy.values import as_value, cast, computed, converted

_ROTATIONS = (13, 15, 26, 6, 17, 29, 16, 24)
_PARITY = 0x1BD11BDA
_ROUNDS = 20


def _words(number: Any) -> list[Any]:
    whole = converted(as_value(number), np.dtype(np.uint64))
    return [np.uint32(whole & 0xFFFFFFFF), np.uint32(whole >> 32)]


def bits(seed: Any, counter: Any) -> Any:
    keys = _words(seed)
    keys.append(keys[0] ^ keys[1] ^ _PARITY)
    low, high = (word + key for word, key in zip(_words(counter), keys))
    for turn in range(_ROUNDS):
        rotation = _ROTATIONS[turn % len(_ROTATIONS)]
        low = low + high
        high = (high << rotation | high >> 32 - rotation) ^ low
        if turn % 4 == 3:
            step = turn // 4 + 1
            low, high = low + keys[step % 3], high + keys[(step + 1) % 3] + step
    return np.uint64(high) << 32 | np.uint64(low)


def _share(number: Any, bit_count: int) -> Any:
    """The middle of that one of the equal steps of (0, 1)."""
    return (number + 0.5) / 2**bit_count


def uniform(t: DType, seed: Any, counter: Any) -> Any:
    dtype = t if t.kind == "floating" else FLOAT64
    least, greatest = 2.0 ** (2 - dtype.max_exponent), 1 - 2.0**-dtype.significand
    return cast(np.clip(_share(bits(seed, counter) >> 12, 52), least, greatest), dtype)


def normal(t: DType, seed: Any, counter: Any) -> Any:
    """The high 40 bits give the radius, and the others an angle within half a turn."""
    dtype, drawn = t if t.kind == "floating" else FLOAT64, bits(seed, counter)
    share = converted(_share(drawn >> 24, 40), computed(dtype))
    angle = np.pi * (_share(drawn & 0xFFFFFF, 24) - 0.5)
    return cast(np.sqrt(-2 * np.log(share, dtype=float)) * np.sin(angle), dtype)
