"""Arrays inside a formula. The expected value is the same text, run by NumPy."""

import math
import re
from textwrap import indent

import numpy as np
import pytest
from scipy import special
from support.declarations import library, op
from support.programs import TARGETS, Runner

from opsmith.codegen.dtypes import FLOAT64
from opsmith.codegen.frontend.loader import load_text
from opsmith.codegen.inspection import gradient_history, history

RNG = np.random.default_rng(0)
INPUTS = {
    "x": RNG.normal(size=7),
    "y": np.array([2.0, np.nan, -1.0, 2.0, 0.5, np.nan, -3.0]),
    "m": RNG.normal(size=(5, 7)),
    "a": RNG.normal(size=(5, 5)),
    "p": RNG.normal(size=(5, 3)),
    "u": RNG.normal(size=(2, 5, 7)),
    "k": np.array([6, -1, 0, 3, 3]),
}
SIZES = {"x": "w_", "y": "w_", "m": "h, w_", "a": "h, h", "p": "h, 3", "u": "d, h, w_", "k": "h"}

FORMULAS = """
m.T
u.T * 2
u.mT + x[:, None]
m.size + m.ndim + m.shape[0] * u.shape[-1] + len(u)
u[..., 1:4:2]
u[1, None, ::-1, 2]
m[:, None, :] - m[None, :, :]
m[:, :1] * x
np.einsum('ij,jk,kl->il', a, m, m.T)
np.einsum('dhw,whk->dk', u, u.T)
np.where(~(np.arange(len(x)) <= np.arange(len(m))[:, None]), m, 0)
m[1:2] + m
x[k]
m[:, k]
m[k % 5, k]
u[1, :, k]
u[:, k % 5, k]
u[..., k[:, None] % 3 + np.arange(2)]
x[x > 0].mean() + x[x > 0].var(ddof=1) + x[x < 0].max() + len(x[x > 0]) + m[m > 0].size
(m[m > 0] ** 2 * np.log(m[m > 0])).sum()
np.median(y[~np.isnan(y)]) + np.sort(m[m > 0])[1]
m[a[0] > 0].sum(axis=0)
np.array([[x[0], 1], [2, x[1]]]) @ [1.0, 3]
np.array((x, 2 * x)).T
np.zeros((2, 3)) + np.ones(3) + np.full((2, 1), x[0]) + np.eye(2, 3, 1)
np.full_like(m, 2) + np.zeros_like(x) + np.ones_like(x)
np.arange(2, 11, 3) + np.arange(1, 0, -0.4) + np.linspace(x[0], 1, 3)
u.reshape(-1, u.shape[-1])
m.T.ravel()
np.reshape(m, (7, 5)).transpose(1, 0)
np.transpose(u, (1, 2, 0))
np.swapaxes(u, 0, 2) + np.moveaxis(u, 0, -1).sum() + np.expand_dims(x, 1)[..., None]
np.concatenate((m, a, p), axis=1)
np.concatenate([x[:2], [1.0], x])
np.stack((x, y, x), axis=-1)
np.vstack((x, m)) + np.hstack((x[1:], 0.5)) + np.column_stack((x, x)).sum()
np.flip(m) + np.flip(m, 0) + np.flip(u)
np.roll(m, 2) + np.roll(m, -8, axis=0) + np.roll(u, k[3], 2)
np.diff(m, axis=0)
np.diff(x, 2)
np.diag(a) + np.diag(m, 1) + np.trace(a)
np.diag(x) + np.diag(x[2:], -2)
np.tril(m, 1) + 2 * np.triu(m, -1)
np.repeat(x, 2) + np.tile(x, 2)
m.sum() + u.mean() + u.max() + m.argmin() + m.T.argmax() + m.std() + m.prod()
m.sum(axis=0) + m.min(axis=0) + m.argmax(axis=0) + m.var(axis=0, ddof=1) + np.prod(m, 0)
m.mean(axis=1, keepdims=True) + m.max(1, keepdims=True) + np.std(m, 1, keepdims=True)
u.sum(axis=(0, 2)) + u.prod(axis=(2, 0)) + np.ptp(u, axis=(0, -1))
u.sum(axis=1) + u.T.max(axis=1).T
p.sum(axis=0) + p.max(axis=0) + np.exp(p).mean(axis=0)
p.sum(axis=1) + p.min(axis=-1)
(m > 0).any(axis=0) * 1 + (m > -1).all(axis=0) + np.count_nonzero(m > 0, axis=0)
np.cumsum(u, axis=1) + np.cumprod(u, -1)
m.cumsum()
special.softmax(m, axis=0) + special.softmax(m) + special.logsumexp(m, axis=1, keepdims=True)
np.array([np.nansum(y), np.nanmean(y), np.nanmin(y), np.nanmax(y), np.nanvar(y), np.nanstd(y)])
np.nanmax(m * y, axis=0) + np.nanmean(m + y, axis=1, keepdims=True)
a @ m
x @ m.T + m @ x
u @ m.T
a @ u
np.dot(a, m) + np.outer(a[0], x) + np.dot(x, x)
np.cross(p, p[::-1]) + np.cross(p[0], [1, 2, 3])
np.einsum("ij,jk->ki", a, m)
np.einsum("ii", a) + np.einsum("i,ij,j", a[0], m, x)
np.einsum("...j,j->...", u, x)
np.einsum("bij,ik->kb", u, p)
np.sort(y)
np.argsort(y) + np.argsort(-x)
np.sort(m, axis=0) + np.argsort(m)
np.searchsorted(np.sort(y), m) + np.searchsorted(np.sort(y), y, side="right")
np.median(m) + np.median(m, axis=0) + np.quantile(x, 0.3) + np.percentile(m, 80, axis=0)
np.quantile(m, [0, 0.25, 1], axis=1)
np.median(y)
np.interp(3 * m, np.sort(x), y[::-1] * 0 + x)
np.convolve(x, a[0]).sum() + np.convolve(x, a[0], "same") + np.convolve(a[0], x, "valid")[1]
np.linalg.norm(m) + np.linalg.norm(m, axis=0) + np.linalg.norm(x, 1) + np.linalg.norm(x, np.inf)
np.linalg.solve(a, m) + np.linalg.solve(a, m[:, 0])[:, None]
np.linalg.inv(a) + np.linalg.det(a) + np.linalg.cholesky(a @ a.T)
np.linalg.det(u @ u.mT)
np.round(10 * x, 1) + np.round(100 * x, -1) + np.fmod(x, 0.3) + np.fmax(x, y) + np.sinc(x)
np.where(m > 0, m, x) + np.clip(m, -1, x) + np.nan_to_num(y)
int(5 * x[0]) + float(k[0]) + bool(x[1]) + complex(x[0], 2).imag + divmod(k[0], 4)[1]
math.floor(x[0]) + math.log(8, 2) + math.tau + float(np.finfo(np.float32).eps) + math.gcd(k[0], 9)
""".strip().splitlines()

STATEMENTS = [
    "t = x.copy()\nt[k] = m[:, 0]\nreturn t",
    "t = x.copy()\nt[k] += 1\nreturn t",
    "t = m.copy()\nt[m > 0] = 0\nt[t < -1] *= 2\nt[:, x > 0] = 5\nreturn t",
    "t = x.copy()\nt[x > 0] = np.cumsum(x[x > 0])\nreturn t",
    "t = u.copy()\nt[:, 1:] += t[:, :-1]\nt[0] = t[1, ::-1]\nt[1].T[2] = 9\nreturn t",
    "t = a.copy()\nt[:] = t.T\nt[k % 5] = t[::-1]\nreturn t",
    "t = x.copy()\nt[k % 5] = t[:5]\nt.sort()\nreturn t",
    "s, n = 1.0, 0\nwhile s < 1e3:\n    s *= 1.5 + abs(x[n % 7])\n    n += 1\nreturn s + n",
    "s = 0\nfor row in m:\n    s = s / 2 + row\nreturn s",
    "s = 0.0\nfor i, (v, w) in enumerate(zip(x, reversed(a[0])), 1):\n    s += i * v * w\nreturn s",
    "s = 0.0\nfor i in reversed(range(1, len(x), 2)):\n    s = 2 * s + x[i]\nreturn s",
    "s = 0.0\nfor v, w in ((1, x), (2.5, m[0])):\n    s += v * w[1]\nreturn s",
    "for i, v in enumerate(x):\n  if v > 1:\n    j = i\n    break\nelse:\n  j = -1\nreturn j",
    "i = 0\nwhile i < 3:\n    if x[i] > 9:\n        break\n    i += 1\nelse:\n    i = 50\nreturn i",
    "s = t = (1.0, x[0])\nfor v in x: s = (s[1] + v, s[0])\n(b, c), e = s, t\nreturn b - c * e[1]",
    "shape, kind = (*m.shape, 2), np.int64\nreturn np.ones(shape, kind)",
]


def by_numpy(formula, inputs):
    names = {"np": np, "math": math, "special": special}
    body = formula if "\n" in formula else f"return {formula}"
    exec(f"def f({', '.join(inputs)}):\n{indent(body, '    ')}", names)
    return np.asarray(names["f"](*inputs.values()), float)


def declared(formula):
    """The op, its library, and the inputs that the formula mentions."""
    words = set(re.findall(r"\b\w\b", formula)) | {"x"}
    inputs = {name: x for name, x in INPUTS.items() if name in words}
    signature = f"({', '.join(f'{name}[{SIZES[name]}]' for name in inputs)})"
    types = {"k": "int64"} if "k" in inputs else {}
    loaded = load_text(library(f=op(signature, formula, types=types)))
    return loaded.ops["f"], loaded, inputs


def interpret(found, *inputs):
    step = next(step for step in found.last_steps if step.kernel == "along")
    return [y[0] for y in Runner(found, [x[None] for x in inputs]).run(step, TARGETS[1])]


pytestmark = pytest.mark.filterwarnings("ignore:(All-NaN|Mean of empty)")


@pytest.mark.parametrize("formula", FORMULAS + STATEMENTS)
def test_a_formula_means_what_it_means_to_numpy(formula):
    f, loaded, inputs = declared(formula)
    (got,) = interpret(history(f, loaded, FLOAT64), *inputs.values())
    np.testing.assert_allclose(got, by_numpy(formula, inputs), rtol=1e-10, atol=1e-12, strict=True)


SMOOTH = [text for text in FORMULAS + STATEMENTS if not re.search(r"\by\b|round|complex", text)]


@pytest.mark.slow
@pytest.mark.parametrize("formula", SMOOTH)
def test_its_gradient_is_numpy_s_difference_quotient(formula):
    f, loaded, inputs = declared(formula)
    rng = np.random.default_rng(1)
    along = {name: rng.normal(size=x.shape) for name, x in inputs.items() if name != "k"}
    low, high = (
        by_numpy(formula, inputs | {name: inputs[name] + step * d for name, d in along.items()})
        for step in (-1e-6, 1e-6)
    )
    cotangent = np.asarray(rng.normal(size=low.shape))
    gradients = interpret(gradient_history(f, loaded, FLOAT64), cotangent, *inputs.values())
    got = sum((g * d).sum() for g, d in zip(gradients, along.values(), strict=True))
    assert got == pytest.approx((cotangent * (high - low)).sum() / 2e-6, rel=1e-5, abs=1e-6)
