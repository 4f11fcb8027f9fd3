"""Names that are legal in a declaration, but mean something to C, to Python or to a generator."""

import random

ODD_NAMES = (
    *("P", "S", "X1", "TMP", "I", "N", "NULL", "EOF", "NAN", "INFINITY", "M_PI", "INT64_MAX"),
    *("double", "static", "restrict", "goto", "switch", "const", "void", "char", "do", "asm"),
    *("errno", "j0", "y1", "signgam", "memcpy", "malloc", "free", "main", "linux", "unix"),
    *("int64_t", "size_t", "true", "null", "no", "on", "self", "cls", "count", "index", "fields"),
    *("call", "status", "sizes", "params", "scratch", "args", "data", "lane", "block", "start"),
    *("opsmith", "opsmith_x", "OPSMITH_TARGET", "x_memory", "f_float64_pass1", "t0", "v1", "i0"),
    *("größe", "Δt", "σ", "长度", "é", "É", "a_", "a__b", "Value", "VALUE", "value", "np"),  # noqa: RUF001
)
# An op with one of these names would be private.
UNDERSCORED_NAMES = ("_", "_x", "_Bool", "__func__", "__LINE__", "_0")


def op_name(seed: int) -> str:
    """An odd name comes again only after more seeds than a library has."""
    return f"f{seed}" if seed % 3 else ODD_NAMES[seed // 3 % len(ODD_NAMES)]


class Names:
    """Gives out the names inside one op, each of them once."""

    def __init__(self, rng: random.Random, op: str, dtype: str) -> None:
        self._rng = rng
        self._odd_share = rng.choice([0, 0, 0.3, 0.9])
        self._stems = [op, f"{op}_{dtype}"]
        self._taken: list[str] = []

    def new(self, plain: str) -> str:
        name = self._odd() if self._rng.random() < self._odd_share else plain
        if name in self._taken:
            name = f"{plain}{len(self._taken)}"
        while name in self._taken:
            name += "_"
        self._taken.append(name)
        return name

    def _odd(self) -> str:
        if self._rng.random() < 0.75:
            return self._rng.choice(ODD_NAMES + UNDERSCORED_NAMES)
        pattern = self._rng.choice(["{}_memory", "{}_pass1", "{}_", "{}_1", "{}_size", "d_{}"])
        return pattern.format(self._rng.choice(self._stems + self._taken))
