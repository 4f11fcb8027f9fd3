"""Writes nests of loops and branches that overwrite their variables, and differentiates them.

`python -m fuzz.tapes 0:500` runs them in the interpreter, with tapes so short that each loop has
checkpoints. Every formula is smooth and bounded, so the first two derivatives can be compared with
differences. With `--compiled`, the kernels must also agree with the interpreter.
"""

import argparse
import random
import sys
import textwrap
import traceback

import numpy as np
from support.declarations import library, op
from support.derivatives import Interpreted, assert_derivatives, directions_for, short_tapes

import opsmith
from opsmith.codegen.frontend.loader import load_text
from opsmith.runtime.gradient import backward, forward

from .__main__ import seed_range

SIGNATURE = "(x[n], w[n, n], c, p[n], *, k=3) -> (y[n], z)"
HELPERS = {
    "_ramp": op(
        "(v[m]) -> r[m]",
        "total = 0.0\nfor i in range(m):\n    total = total / 2 + sin(v[i])\n    r[i] = total",
        grad="d = 0.0\nfor i in range(m - 1, -1, -1):\n    d = d / 2 + d_r[i]\n"
        "    d_v[i] = d * cos(v[i])",
    ),
    "_fixed": op(
        "(v) -> e",
        "e = v\nfor _ in range(40):\n    e = v + sin(e) / 4",
        grad="assert e == e\nd_v = d_e / (1 - cos(e) / 4)",
    ),
}
_START = "a, b, s, t, j = x * 1, cos(x), c, 0.25, 0\nm, g = w * 1, x[:1] * 1\n"
_END = "y[:] = y + a * sin(b) + m[0]\nz = s + sin(t) + sum(g) + m[-1, -1]"

# S is a single value, R a row, I an index, and B a block. `#` makes a name that is new.
_SINGLES = (
    *("s", "t", "c", "a[I]", "b[I]", "x[I]", "y[I]", "m[I, I]", "g[-1]"),
    *("sin(S)", "S * cos(S)", "(S + S) / 2", "mean(R)", "max(R + arange(n))", "_fixed(S)"),
    *("(S if I < 1 else S)", "S / (2 + sin(S))", "tanh(R @ R)"),
)
_ROWS = (
    *("a", "b", "x", "y", "m[I]", "m[:, I]", "a[::-1]", "b[p]", "w[I]"),
    *("sin(R)", "R * cos(S)", "(R + R) / 2", "tanh(m @ R)", "tanh(R @ w)", "softmax(R)"),
    *("cumsum(R) / n", "_ramp(R) / 2", "where(arange(n) < I, R, S)", "R * sin(R)"),
)
_STORES = (
    *(
        "s = S",
        "t = S",
        "t += S / 4",
        "s, t = S, S",
        "j = (j + 1) % n",
        "a[I] = S",
        "b[I] += S / 4",
    ),
    *("y[I] = S", "m[I, I] = S", "a = R", "b[:] = R", "a, b = R, R", "m[I] = R", "y[:] = R"),
    *("a[1:] = (R)[:-1]", "b[p] = R", "m = sin(m) * cos(S)", "m = tanh(m @ w)", "g = (R)[: I + 1]"),
    *("u# = R + 0\nu#[I] = S\nt = sum(sin(u#)) / n", "u# = zeros(I + 1)\nu#[-1] = S\ns = sum(u#)"),
)
_BLOCKS = (
    *("for i# in range(n):\nB", "for i# in range(k):\nB", "for i# in range(I):\nB"),
    *("for i# in range(1, n, 2):\nB", "for i# in range(n - 1, I, -1):\nB"),
    *("for i# in range(9):\nB\n    if i# >= I: break", "i# = 0\nwhile i# < I + 2:\n    i# += 1\nB"),
    *("if I < 1:\nB", "if I % 2:\nB\nelse:\nB", "if x[I] > 0:\nB"),
    "for i# in range(n):\n    if x[i#] > 0.5: continue\nB",
    "for i# in range(n):\n    q# = a[i#]\n    a[i#] = S * sin(b[i#])\n    b[i#] = q# * cos(a[i#])",
    "q# = 0.0\nfor i# in range(n):\n    q# += sin(x[i#] * s) * b[i#]\n"
    "    y[i#] = exp(-s * s)\nt = q# / n",
    "for i# in range(n):\n    q# = s\n    for h# in range(k):\n"
    "        q# = sin(q# * y[i#] + x[h# % n])\n        y[i#] = cos(q#)\n    b[i#] = q#",
    "for i# in range(n):\n    u# = R * S\n    y[i#] = sum(sin(u# * u#[I])) / n",
)


class _Writer:
    def __init__(self, seed: int) -> None:
        self._rng, self._names = random.Random(seed), 0

    def _filled(self, form: str, depth: int, counters: list[str]) -> str:
        choose, text = self._rng.choice, ""
        for letter in form:
            if letter == "I":
                letter = choose(
                    ["0", "j", "(n - 1)", "p[j]", *(f"({i} % n)" for i in counters * 3)]
                )
            elif letter in "SR":
                forms = _SINGLES if letter == "S" else _ROWS
                letter = (
                    f"({self._filled(choose(forms[: None if depth else 9]), depth - 1, counters)})"
                )
            text += letter
        return text

    def block(self, depth: int, counters: list[str]) -> str:
        lines = []
        for _ in range(self._rng.randint(1, 3)):
            self._names += 1
            is_block = depth and self._rng.random() < 0.55
            form = self._rng.choice(_BLOCKS if is_block else _STORES).replace("#", str(self._names))
            inside = [*counters, *[f"i{self._names}"] * ("i" + str(self._names) in form)]
            for line in self._filled(form, 2, counters).splitlines():
                is_hole = line == "B"
                lines.append(
                    textwrap.indent(self.block(depth - 1, inside), "    ") if is_hole else line
                )
        return "\n".join(lines)


def written(seed: int) -> str:
    return f"{_START}{_Writer(seed).block(1 + seed % 3, [])}\n{_END}"


def _check_kernels(interpreted, kernel, inputs, rng) -> None:
    """On enough rows to run them in step, of which the last is the one that is interpreted."""
    direction, (k,) = directions_for(inputs, rng), interpreted.parameters
    cotangents = [rng.normal(size=each.shape) for each in interpreted(*inputs)]

    def rows(arrays, others=lambda x: np.roll(x, 1) if x.ndim else x / 2):
        stacked = (x if x is None else np.stack([others(x)] * 18 + [x]) for x in arrays)
        return [x if x is None else opsmith.asarray(x) for x in stacked]

    needed, given = [x.dtype.kind == "f" for x in inputs], (rows(inputs), {"k": k})
    pairs = (
        (forward(kernel, *given, [rows(direction)]), interpreted.derivative(inputs, direction)),
        (
            backward(kernel, rows(cotangents), *given, needed),
            interpreted.derivative(inputs, cotangents=cotangents),
        ),
    )
    for found, wanted in pairs:
        for ours, theirs in zip([d for d in found if d is not None], wanted, strict=True):
            np.testing.assert_allclose(np.asarray(ours)[-1], theirs, rtol=1e-8, atol=1e-10)


def check(seed: int, *, is_compiled: bool = False) -> None:
    text = library(**HELPERS, f=op(SIGNATURE, written(seed), types={"p": "int64"}))
    declared, rng = load_text(text), np.random.default_rng(seed)
    n = 2 + seed % 3
    inputs = [*(rng.uniform(-1, 1, shape) for shape in (n, (n, n), ())), rng.permutation(n)]
    interpreted = Interpreted(declared.ops["f"], declared, (int(rng.integers(0, 5)),))
    with short_tapes(is_wanted=seed % 4 > 0):
        assert_derivatives(interpreted, list(map(np.asarray, inputs)), order=1 + (seed % 5 == 0))
        if is_compiled:
            _check_kernels(
                interpreted, opsmith.build(text=text).f, list(map(np.asarray, inputs)), rng
            )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m fuzz.tapes", description=__doc__)
    parser.add_argument("seeds", type=seed_range, help="N, or N:STOP")
    parser.add_argument("--compiled", action="store_true")
    options, failed = parser.parse_args(), []
    for seed in options.seeds:
        try:
            check(seed, is_compiled=options.compiled)
        except Exception:
            failed.append(seed)
            print(f"seed {seed}:\n{written(seed)}\n{traceback.format_exc(limit=-3)}", flush=True)
    print(f"{len(options.seeds)} formulas, {len(failed)} failures", *failed)
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
