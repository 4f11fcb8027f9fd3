"""Matrix products, layers and attention, generated from the formulas of products.yaml.

A case's name starts with its group, so `products:attention` runs one group."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from .. import probes, product_peers
from ..inputs import FLOATS
from ..model import ALL_THREADS, NUMPY, ONE_THREAD, OURS, TORCH, Calls, Gauge, Mean, Race, Section
from ..peers import bind, both_torches, to_torch, training_steps
from ..product_inputs import (
    HEADS,
    heads,
    layer_operands,
    narrow_operands,
    operands,
    points_and_centres,
    product_ops,
)
from ..product_peers import SKLEARN, product
from .resources import fresh

# Rows, inner length and columns.
SQUARES = [(size,) * 3 for size in (64, 128, 256, 512, 1024, 2048)]
OBLONGS = [(768, 384, 1536), (8192, 64, 256), (96, 4096, 1000)]
LAYERS = {
    "dense": [(2048, 384, 1536), (512, 768, 3072)],  # as in MiniLM and BERT
    "gated": [(512, 576, 1536), (256, 2048, 5632)],  # as in SmolLM2 and TinyLlama
}
TOKENS = (128, 256, 512, 1024, 2048, 4096)
OUT_OF_CACHE = (16_384, 8192)  # 128 MiB even in int8
POINTS = 20_000
IN_FLOAT32 = "opsmith in float32"

_race = partial(Race, release_target=None)  # the release can't build most of these


def _sizes(*sizes: int) -> str:
    return " x ".join(f"{size:,}" for size in sizes)


def matmul_calls(dtype: str, m: int, k: int, n: int) -> Calls:
    arrays = operands((m, k), (k, n), dtype=dtype)
    return bind({OURS: product_ops().product, NUMPY: np.matmul}, arrays)


def transposed_calls(form: str, size: int) -> Calls:
    ops = product_ops()
    a, b = operands((size, size), (size, size))
    ours, views = {
        "a.T @ b": (partial(ops.left_transposed, a, b), (a.T, b)),
        "a @ b.T": (partial(ops.right_transposed, a, b), (a, b.T)),
        "both as views": (partial(ops.product, a.T, b.T), (a.T, b.T)),
    }[form]
    return {OURS: ours, **bind({NUMPY: np.matmul, TORCH: product}, views)}


def vector_calls(form: str, size: int) -> Calls:
    ops = product_ops()
    w, x = operands((size, size), (size,))
    op, arrays = (ops.matrix_vector, (w, x)) if form == "w @ x" else (ops.vector_matrix, (x, w))
    return bind({OURS: op, NUMPY: np.matmul, TORCH: product}, arrays)


def narrow_calls(dtype: str, outer: int, inner: int) -> Calls:
    ops = product_ops()
    w, scale, x = narrow_operands(dtype, outer, inner)
    wide = w.astype(np.float32)
    wide *= scale[:, None]
    peers = {IN_FLOAT32: ops.matrix_vector, NUMPY: np.matmul, TORCH: product}
    return {OURS: partial(getattr(ops, f"{dtype}_weights"), w, scale, x), **bind(peers, (wide, x))}


def layer_calls(name: str, m: int, k: int, n: int, *, backward: bool = False) -> Calls:
    functions = {OURS: getattr(product_ops(), name), **both_torches(getattr(product_peers, name))}
    arrays = layer_operands(name, m, k, n)
    if backward:
        return training_steps(functions, arrays, *operands((m, n)))
    return bind(functions, arrays)


def attention_calls(kind: str, tokens: int, *, backward: bool = False) -> Calls:
    name, arrays = f"{kind}_attention", heads(tokens)
    more = [0.5 ** np.arange(1, HEADS + 1, dtype=np.float32)] if kind == "biased" else []
    op = getattr(product_ops(), name)
    peers = getattr(product_peers, name)(tokens, *map(to_torch, more))
    if backward:
        return training_steps({OURS: op, **peers}, arrays, *operands(arrays[0].shape))
    calls = {peer: partial(function, *map(to_torch, arrays)) for peer, function in peers.items()}
    return {OURS: partial(op, *arrays, *more), **calls}


def small_calls(count: int, size: int) -> Calls:
    arrays = operands(*[(count, size, size)] * 2)
    return bind({OURS: product_ops().product, **both_torches(product)}, arrays)


def nearest_calls(count: int) -> Calls:
    arrays = points_and_centres(count)
    calls = bind({OURS: product_ops().nearest, **both_torches(product_peers.nearest)}, arrays)
    return {**calls, SKLEARN: product_peers.nearest_in_sklearn(*arrays)}


def _as_int64(labels: Any) -> np.ndarray:
    return np.asarray(labels).astype(np.int64)


def _races() -> Iterator[Race]:
    for dtype in FLOATS:
        for sizes in SQUARES + OBLONGS:
            name = f"matmul, {dtype}, {_sizes(*sizes)}"
            yield _race(name, partial(matmul_calls, dtype, *sizes), 0.75)
    for form in ("a.T @ b", "a @ b.T", "both as views"):
        for size in (256, 1024):
            yield _race(f"transposed, {form}, {size:,}", partial(transposed_calls, form, size))
    for form in ("w @ x", "x @ w"):
        for size in (256, 1024, 8192):
            yield _race(f"vector, {form}, {size:,}", partial(vector_calls, form, size))
    for dtype, target in (("int8", 2.5), ("bfloat16", None), ("float16", None)):
        yield _race(f"weights, {dtype}", partial(narrow_calls, dtype, *OUT_OF_CACHE), target)
    for group, backward, target in (("layer", False, 1.05), ("backward", True, 0.9)):
        for name, shapes in LAYERS.items():
            for sizes in shapes:
                prepare = partial(layer_calls, name, *sizes, backward=backward)
                yield _race(f"{group}, {name}, {_sizes(*sizes)}", prepare, target)
    yield _race("backward, causal, 1,024", partial(attention_calls, "causal", 1024, backward=True))
    for kind, counts, target in (
        ("causal", TOKENS, 1.0),
        ("biased", (512, 2048), 1.5),
        ("capped", (512, 2048), 1.5),
        ("window", (2048,), None),
    ):
        for count in counts:
            prepare = partial(attention_calls, kind, count)
            yield _race(f"attention, {kind}, {count:,}", prepare, target)
    for size in (4, 16):
        yield _race(f"small, 10,000 of {size} x {size}", partial(small_calls, 10_000, size), 3)
    name = f"nearest, {POINTS:,} points"
    yield _race(name, partial(nearest_calls, POINTS), 1.2, outcome=_as_int64)


def _on_two_threads(name: str, prepare: Callable[..., Calls], *arguments: Any) -> Race:
    def calls() -> Calls:
        return dict.fromkeys([OURS, ONE_THREAD], prepare(*arguments)[OURS])

    return _race(name, calls, 1.7, threads=min(ALL_THREADS, 2))


def _growth(tokens: int, backward: bool) -> float:
    small, large = (fresh(probes.attention_mebibytes, n, backward) for n in (tokens, 10 * tokens))
    return large / small


SECTIONS = [
    Section(
        "products",
        "Products and attention",
        "The formulas of `benchmarks/products.yaml`, in float32 unless stated. Sizes are rows, "
        "inner length and columns. `weights` are 16,384 x 8,192, times a vector, and their peers "
        "are in float32. Attention has 8 heads of 64; `biased` has a distance bias and no mask, "
        "and `capped` a tanh and a causal mask. `nearest` has 1,000 centres of 64 dimensions.",
        list(_races()),
        [Mean(0.9, NUMPY, (f"matmul, {dtype}",)) for dtype in FLOATS],
    ),
    Section(
        "products-threads",
        "Products on two threads",
        "The largest cases of `products`, against themselves on one thread.",
        [
            *(
                _on_two_threads(f"matmul, {dtype}", matmul_calls, dtype, *SQUARES[-1])
                for dtype in FLOATS
            ),
            _on_two_threads("weights, int8", narrow_calls, "int8", *OUT_OF_CACHE),
            *(
                _on_two_threads(f"layer, {name}", layer_calls, name, *shapes[-1])
                for name, shapes in LAYERS.items()
            ),
            _on_two_threads(
                "backward, dense",
                partial(layer_calls, backward=True),
                "dense",
                *LAYERS["dense"][-1],
            ),
            _on_two_threads("attention, causal", attention_calls, "causal", TOKENS[-1]),
            _on_two_threads("attention, biased", attention_calls, "biased", 2048),
            _on_two_threads("nearest", nearest_calls, POINTS),
        ],
    ),
    Section(
        "products-memory",
        "Memory of attention",
        "Growth of the peak resident size, with the operands and results, for ten times the "
        "tokens. A table of scores would make it grow faster than they do.",
        [
            Gauge("causal attention, 512 to 5,120 tokens", partial(_growth, 512, False), "x", 11),
            Gauge("its gradient", partial(_growth, 512, True), "x", 11),
        ],
    ),
]
