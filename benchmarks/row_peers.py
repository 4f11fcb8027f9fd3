"""Row operations in float32 as each peer would have them. Each function gives one operation.

numexpr reduces slowly and only as a last step, so NumPy reduces for it."""

import math
from typing import Any

import numba
import numpy as np
import torch
from numpy import float32
from torch.nn import functional

import opsmith

from .inputs import user_ops
from .model import NUMBA, NUMEXPR, NUMPY, OURS
from .peers import Function, both_torches, evaluate

# Contiguous rows and fastmath are what let Numba vectorise a sum.
ROW = "float32[::1]"
LAYER_EPS, RMS_EPS, COSINE_EPS = float32(1e-5), float32(1e-6), float32(1e-8)


def guvectorize(kernel: Function, layout: str, *types: str, fastmath: bool = True) -> Function:
    signature = f"void({', '.join(types)})"
    return numba.guvectorize([signature], layout, fastmath=fastmath, cache=True)(kernel)


@numba.njit(fastmath=True, cache=True)
def _top_and_total(x: Any) -> Any:
    top, total = x[0], float32(0)
    for i in range(len(x)):
        top = max(top, x[i])
    for i in range(len(x)):
        total += math.exp(x[i] - top)
    return top, total


@numba.njit(fastmath=True, cache=True)
def _dot(a: Any, b: Any) -> Any:
    total = float32(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


def _numpy_logsumexp(x: Any) -> Any:
    top = x.max(-1)
    return top + np.log(np.exp(x - top[:, None]).sum(-1))


def _inverse_rms(x: Any, eps: float32) -> Any:
    return 1 / np.sqrt(np.vecdot(x, x)[:, None] / x.shape[-1] + eps)


def softmax() -> dict[str, Function]:
    def in_numpy(x: Any) -> Any:
        y = np.exp(x - x.max(-1, keepdims=True))
        y /= y.sum(-1, keepdims=True)
        return y

    def kernel(x: Any, y: Any) -> None:
        top, total = x[0], float32(0)
        for i in range(len(x)):
            top = max(top, x[i])
        for i in range(len(x)):
            y[i] = math.exp(x[i] - top)
            total += y[i]
        for i in range(len(x)):
            y[i] /= total

    return {
        OURS: opsmith.softmax,
        NUMPY: in_numpy,
        **both_torches(lambda x: torch.softmax(x, -1)),
        NUMBA: guvectorize(kernel, "(n)->(n)", ROW, ROW),
    }


def logsumexp() -> dict[str, Function]:
    def kernel(x: Any, result: Any) -> None:
        top, total = _top_and_total(x)
        result[0] = top + math.log(total)

    return {
        OURS: lambda x: opsmith.logsumexp(x, axis=-1),
        NUMPY: _numpy_logsumexp,
        **both_torches(lambda x: torch.logsumexp(x, -1)),
        NUMBA: guvectorize(kernel, "(n)->()", ROW, ROW),
    }


def layer_norm(library: Any = opsmith) -> dict[str, Function]:
    def in_numpy(x: Any, weight: Any, bias: Any) -> Any:
        y = x - x.mean(-1, keepdims=True)
        y *= _inverse_rms(y, LAYER_EPS)
        y *= weight
        y += bias
        return y

    def in_numexpr(x: Any, weight: Any, bias: Any) -> Any:
        y = x - x.mean(-1, keepdims=True)
        return evaluate("y * s * w + b", y=y, s=_inverse_rms(y, LAYER_EPS), w=weight, b=bias)

    def kernel(x: Any, weight: Any, bias: Any, y: Any) -> None:
        n, total, squares = float32(len(x)), float32(0), float32(0)
        for i in range(len(x)):
            total += x[i]
        mean = total / n
        for i in range(len(x)):
            squares += (x[i] - mean) * (x[i] - mean)
        scale = float32(1) / math.sqrt(squares / n + LAYER_EPS)
        for i in range(len(x)):
            y[i] = (x[i] - mean) * scale * weight[i] + bias[i]

    return {
        OURS: library.layer_norm,
        NUMPY: in_numpy,
        **both_torches(lambda x, weight, bias: functional.layer_norm(x, bias.shape, weight, bias)),
        NUMBA: guvectorize(kernel, "(n),(n),(n)->(n)", ROW, ROW, ROW, ROW),
        NUMEXPR: in_numexpr,
    }


def torch_rms_norm(x: Any, weight: Any) -> Any:
    return functional.rms_norm(x, weight.shape, weight, 1e-6)


def rms_norm(library: Any = opsmith) -> dict[str, Function]:
    def kernel(x: Any, weight: Any, y: Any) -> None:
        scale = float32(1) / math.sqrt(_dot(x, x) / float32(len(x)) + RMS_EPS)
        for i in range(len(x)):
            y[i] = x[i] * scale * weight[i]

    return {
        OURS: library.rms_norm,
        NUMPY: lambda x, weight: x * _inverse_rms(x, RMS_EPS) * weight,
        **both_torches(torch_rms_norm),
        NUMBA: guvectorize(kernel, "(n),(n)->(n)", ROW, ROW, ROW),
        NUMEXPR: lambda x, weight: evaluate("x * s * w", x=x, s=_inverse_rms(x, RMS_EPS), w=weight),
    }


def cosine_similarity() -> dict[str, Function]:
    def in_numpy(a: Any, b: Any) -> Any:
        norms = np.sqrt(np.vecdot(a, a)) * np.sqrt(np.vecdot(b, b))
        return np.vecdot(a, b) / np.maximum(norms, COSINE_EPS)

    def kernel(a: Any, b: Any, result: Any) -> None:
        ab, aa, bb = float32(0), float32(0), float32(0)
        for i in range(len(a)):
            ab += a[i] * b[i]
            aa += a[i] * a[i]
            bb += b[i] * b[i]
        result[0] = ab / max(math.sqrt(aa) * math.sqrt(bb), COSINE_EPS)

    return {
        OURS: user_ops().cosine_similarity,
        NUMPY: in_numpy,
        **both_torches(lambda a, b: functional.cosine_similarity(a, b, dim=-1)),
        NUMBA: guvectorize(kernel, "(n),(n)->()", ROW, ROW, ROW),
    }


def cross_entropy() -> dict[str, Function]:
    def in_numpy(logits: Any, label: Any) -> Any:
        return _numpy_logsumexp(logits) - logits[np.arange(len(label)), label]

    def in_numexpr(logits: Any, label: Any) -> Any:
        top = logits.max(-1)
        total = evaluate("exp(logits - top)", logits=logits, top=top[:, None]).sum(-1)
        return np.log(total) + top - logits[np.arange(len(label)), label]

    def kernel(logits: Any, label: Any, result: Any) -> None:
        top, total = _top_and_total(logits)
        result[0] = math.log(total) + (top - logits[label])

    return {
        OURS: user_ops().cross_entropy,
        NUMPY: in_numpy,
        **both_torches(lambda x, label: functional.cross_entropy(x, label, reduction="none")),
        NUMBA: guvectorize(kernel, "(n),()->()", ROW, "int64", ROW),
        NUMEXPR: in_numexpr,
    }


@numba.njit(fastmath=True, cache=True)
def _fold(x: Any, axis: int, is_sum: bool) -> Any:
    """The sum or the maximum along an axis, read in the order of memory."""
    start = float32(0 if is_sum else np.finfo(float32).min)
    results = np.full(x.shape[1 - axis], start)
    for i in range(x.shape[0]):
        if axis == 0:
            for j in range(x.shape[1]):
                results[j] = results[j] + x[i, j] if is_sum else max(results[j], x[i, j])
        else:
            result = start
            for j in range(x.shape[1]):
                result = result + x[i, j] if is_sum else max(result, x[i, j])
            results[i] = result
    return results


@numba.njit(fastmath=True, cache=True)
def _argmax(x: Any, axis: int | None) -> Any:
    return np.argmax(x, axis)


def numba_reduction(name: str, axis: int | None) -> Function:
    if name == "argmax":
        return lambda x: _argmax(x, axis)
    if axis is None:
        return lambda x: getattr(np, name)(_fold(x, 0, name == "sum"))
    return lambda x: _fold(x, axis, name == "sum")
