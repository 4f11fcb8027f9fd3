"""Random networks of products, masks and softmaxes, against the same text run by NumPy in float64.

`python -m fuzz.products 0:200` runs those seeds. Each op is called on one thread and on three, with
sizes on both sides of every tile, chunk and block. Its gradient is compared with a difference.
"""

import random
import re
import sys
import textwrap
import traceback
from dataclasses import dataclass

import numpy as np
import scipy.special
from support.declarations import build_op

import opsmith

WEIGHTS = "s = MASKED; e = exp(s - max(s, axis=-1, keepdims=True))"
# `h` is the value so far, of width A. A step may use the matrices w[A, B], u[B, A] and v[B, C], the
# rows a[A] and b[B], and each row's place `at`. It gives a value of the width that it is listed by.
STEPS = {
    "B": [
        "h @ w",
        "h @ u.T",
        "(h * a) @ w + b",
        "tanh(h @ (w * b) * 0.5)",
        "h @ (u * b[:, None]).T",
        "(h @ w) * tanh(h @ u.T)",
        "einsum('...a,ba->...b', h, u)",
        "h[..., ::-1] @ w[::-1]",
        "sum(h[..., None, :] * u, axis=-1)",
        "sum(h[..., None] * w, axis=-2)",
        "exp(-sum((u - h[..., None, :]) ** 2, axis=-1) / (A + 1))",
        "sum(abs(u - h[..., None, :]), axis=-1) / (A + 1)",
        "softmax(h @ w)",
        "softmax(MASKED)",
        "h @ tanh(w) + sum(u * u, axis=1)",
        "h @ w if flag else h @ u.T * 2",
    ],
    "C": [
        "softmax(SCORES) @ v",
        "softmax(MASKED) @ v",
        "tanh(softmax(MASKED) @ v)",
        "(softmax(MASKED) * b) @ v",
        f"{WEIGHTS}; (e / sum(e, axis=-1, keepdims=True)) @ v",
        f"{WEIGHTS}; e @ v / sum(e, axis=-1, keepdims=True)",
        "s = MASKED; p = softmax(s); p @ v + sum(p * b, axis=-1, keepdims=True)",
        "tanh(h @ w + b) @ v",
        "h @ (w @ v)",
    ],
    "A": [
        "h / sqrt(sum(h * h, axis=-1, keepdims=True) + 1)",
        "h + tanh(h @ w) @ u",
        "h + softmax(MASKED) @ u",
        "g = h * 1.0; for _ in range(repeats): g = tanh(g @ w) @ u + h; g",
    ],
}  # fmt: skip
SCORES = [
    "h @ u.T",
    "h @ w / sqrt(A + 1)",
    "3 * tanh(h @ u.T)",
    "h @ u.T - 0.01 * abs(at - arange(B))",
]
MASKS = [
    "arange(B) <= at",
    "at > arange(B)",
    "arange(B) >= at",
    "(arange(B) <= at) & (at - arange(B) < reach)",
    "abs(arange(B) - at) <= reach",
    "(arange(B) <= at) | flag",
    "(arange(B) < 3) | (arange(B) >= at)",
    "(arange(B) <= at) & (b > -1)",
    "b > -1",
]
MASKINGS = ["where({m}, {s}, -inf)", "where(~({m}), -inf, {s})", "{s} + where({m}, 0.0, -inf)"]
ENDINGS = ["h", "h", "h", "PICKED", "sum(h, axis=-1)", "sum(h * h)", "h * 2 + 1"]
# The first dimensions of `x`, and how each row learns its place.
FORMS = {"": "place", "m, ": "arange(m)[:, None]", "z, m, ": "(arange(m) + 5)[:, None]"}
PICKS = {"": "h[at % A]", "m, ": "h[arange(m), arange(m) % A]", "z, m, ": "h[:, :, 0]"}
WIDTHS = [1, 2, 5, 16, 31, 33, 64, 70, 130, 513, 600, 1100]
ROWS = [1, 2, 3, 7, 24, 25, 100, 200, 500]
MOST_TERMS = 3e7
NUMPY = {
    name: getattr(np, name)
    for name in ["tanh", "exp", "sqrt", "abs", "sum", "max", "where", "arange", "einsum", "inf"]
}
NUMPY["softmax"] = lambda x: scipy.special.softmax(x, axis=-1)


@dataclass
class Network:
    form: str
    dtype: str
    shapes: dict[str, tuple[str, ...]]  # of the inputs other than x, by the names of their sizes
    formula: str

    @property
    def signature(self):
        inputs = [f"{name}[{', '.join(shape)}]" for name, shape in self.shapes.items()]
        return f"(x[{self.form}n0], {', '.join(inputs)}, place, *, flag=True, reach=1, repeats=1)"

    def reference(self, sizes, arrays, parameters):
        code = f"def f():\n{textwrap.indent(self.formula, '    ')}"
        names = NUMPY | sizes | arrays | parameters
        exec(code, names)
        with np.errstate(all="ignore"):
            return names["f"]()


def _step(rng, number, width, shapes):
    """Its lines, and the width of its value."""
    kind = rng.choice(["A", "B", "B", "C", "C"])
    masked = rng.choice(MASKINGS).format(m=rng.choice(MASKS), s="SCORES")
    text = rng.choice(STEPS[kind]).replace("MASKED", masked).replace("SCORES", rng.choice(SCORES))
    sizes = {"A": width, "B": f"n{2 * number + 1}", "C": f"n{2 * number + 2}"}
    dims = {"w": "AB", "u": "BA", "v": "BC", "a": "A", "b": "B"}

    def renamed(found):
        word = found[0]
        if word in dims:
            shapes[f"{word}{number}"] = tuple(sizes[size] for size in dims[word])
        return sizes.get(word) or f"{word}{number}"

    quoted = text.split("'")
    quoted[::2] = (re.sub(r"\b[ABCwuvabsepg]\b", renamed, part) for part in quoted[::2])
    *lines, value = "'".join(quoted).split("; ")
    return [*lines, f"h = {value}"], sizes[kind]


def network(seed):
    rng = random.Random(seed)
    form, shapes, width = rng.choice(["", "", "m, ", "m, ", "z, m, "]), {}, "n0"
    lines = [f"at = {FORMS[form]}", "h = x"]
    while not shapes or (len(lines) < 5 and rng.random() < 0.5):
        own, width = _step(rng, len(lines), width, shapes)
        lines += own
    ending = rng.choice(ENDINGS).replace("PICKED", PICKS[form].replace("A", width))
    formula = "\n".join([*lines, f"return {ending}"])
    return Network(form, rng.choice(["float32", "float64"]), shapes, formula)


def _sizes(net, rng):
    names = sorted({"n0", *(size for shape in net.shapes.values() for size in shape)})
    while True:
        sizes = {name: rng.choice(WIDTHS) for name in names} | {"m": rng.choice(ROWS), "z": 2}
        largest = max(np.prod([sizes[size] for size in shape]) for shape in net.shapes.values())
        if largest * sizes["m"] < MOST_TERMS / 10:
            return sizes


def on_threads(count, function):
    before = opsmith.get_num_threads()
    opsmith.set_num_threads(count)
    try:
        return function()
    finally:
        opsmith.set_num_threads(before)


def _check_call(net, op, rng, *, with_gradient):
    sizes, values = _sizes(net, rng), np.random.default_rng(rng.getrandbits(32))
    leading = (sizes["z"], sizes["m"]) if "z" in net.form else (sizes["m"],)
    shapes = {name: [sizes[size] for size in shape] for name, shape in net.shapes.items()}
    arrays = {"x": values.standard_normal((*leading, sizes["n0"]))}
    arrays |= {
        n: values.standard_normal(s) / max(s) ** (len(s) / 2 - 0.5) for n, s in shapes.items()
    }
    arrays = {name: array.astype(net.dtype) for name, array in arrays.items()}
    place = (
        0 if net.form else values.integers(0, 700) + np.arange(sizes["m"]) * rng.choice([0, 1, 3])
    )
    parameters = {"flag": rng.random() < 0.5, "reach": rng.choice([0, 40, 600, 2**63 - 1])}
    parameters["repeats"] = rng.choice([0, 2])
    case = f"{sizes}, {parameters}"

    def reference(arrays):
        wide = {name: array.astype(np.float64) for name, array in arrays.items()}
        if net.form:
            return net.reference(sizes, wide, parameters)
        rows = ({**wide, "x": x, "place": at} for x, at in zip(wide["x"], place))
        return np.array([net.reference(sizes, row, parameters) for row in rows])

    def on_one_and_three(function):
        one, three = (on_threads(count, function) for count in (1, 3))
        for first, second in zip(one, three):
            assert first.tobytes() == second.tobytes(), f"threads change the bits: {case}"
        return one

    wanted, inputs = reference(arrays), (*arrays.values(), place)
    (found,) = on_one_and_three(lambda: [np.asarray(op(*inputs, **parameters))])
    tolerance = 2e-4 if net.dtype == "float32" else 1e-11
    scale = np.abs(np.nan_to_num(wanted)).max(initial=1)
    np.testing.assert_allclose(found, wanted, 0, tolerance * scale, err_msg=case)
    if not with_gradient or not np.isfinite(wanted).all():
        return
    cotangent = values.standard_normal(np.shape(wanted)).astype(net.dtype)
    vjp = lambda: list(map(np.asarray, op.vjp(cotangent, *inputs, **parameters)[:-1]))  # noqa: E731
    for (name, array), gradient in zip(arrays.items(), on_one_and_three(vjp), strict=True):
        step = values.standard_normal(array.shape) * 1e-8
        ends = (reference(arrays | {name: array + sign * step}) for sign in (1, -1))
        change = np.sum((next(ends) - next(ends)) * cotangent) / 2
        noise = 1e-14 * scale * cotangent.size**0.5
        room = 2e-3 * (np.linalg.norm(gradient * step) + abs(change)) + 1e-12 * scale + noise
        assert abs(np.sum(gradient * step) - change) <= room, f"the gradient of {name}: {case}"


def check(seed, calls=6, *, with_gradient=True):
    net, rng = network(seed), random.Random(seed)
    try:
        op = build_op(net.signature, net.formula, net.dtype, types={"place": "int64"})
        for call in range(calls):
            _check_call(net, op, rng, with_gradient=with_gradient and call % 2 == 0)
    except Exception as error:
        error.add_note(f"seed {seed}, {net.dtype}, {net.signature}\n{net.formula}")
        raise


def main():
    failures = 0
    for seed in range(*map(int, sys.argv[1].split(":"))):
        try:
            check(seed, with_gradient=seed % 2 == 0)
        except Exception as error:
            failures += 1
            print("".join(traceback.format_exception(error, limit=-2)), flush=True)
    sys.exit(f"{failures} failed" if failures else 0)


if __name__ == "__main__":
    main()
