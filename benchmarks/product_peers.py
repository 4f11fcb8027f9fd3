"""The ops of products.yaml in torch and scikit-learn, each in its fastest form there."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from .model import COMPILED, TORCH, Call
from .peers import Function, both_torches

FUSED = "torch's fused attention"  # scaled_dot_product_attention
FLEX = "FlexAttention"  # under torch.compile
SKLEARN = "scikit-learn"

WINDOW, CAP = 256, 5.0  # the defaults of products.yaml

Peers = dict[str, Function]


def product(a: Any, b: Any) -> Any:
    return a @ b


def dense(x: Any, w: Any, b: Any) -> Any:
    return functional.gelu(torch.addmm(b, x, w))


def gated(x: Any, gate: Any, up: Any) -> Any:
    return functional.silu(x @ gate) * (x @ up)


def nearest(x: Any, c: Any) -> Any:
    """One product, as the point's own length doesn't change which centre is nearest."""
    return torch.addmm((c * c).sum(1), x, c.T, alpha=-2).argmin(1)


def nearest_in_sklearn(x: np.ndarray, c: np.ndarray) -> Call:
    """`KMeans.predict`, which is faster than `pairwise_distances_argmin`."""
    from sklearn.cluster import KMeans
    from threadpoolctl import ThreadpoolController

    one_thread = ThreadpoolController().wrap(limits=1)
    means = one_thread(KMeans(len(c), init=c, max_iter=1).fit)(c)
    means.cluster_centers_ = c
    return partial(one_thread(means.predict), x)


def _distances(tokens: int) -> torch.Tensor:
    return torch.arange(tokens)[:, None] - torch.arange(tokens)


def _scores(q: Any, k: Any) -> Any:
    return (q * q.shape[-1] ** -0.5) @ k.mT


def _flex(tokens: int, score: Function | None = None, is_seen: Function | None = None) -> Function:
    """Which blocks the mask hides is found once, outside the timing."""
    from torch.nn.attention.flex_attention import create_block_mask, flex_attention

    mask = is_seen and create_block_mask(is_seen, None, None, tokens, tokens, "cpu")
    compiled = torch.compile(flex_attention, fullgraph=True, dynamic=False)
    return partial(compiled, score_mod=score, block_mask=mask)


def causal_attention(tokens: int) -> Peers:
    return {FUSED: partial(functional.scaled_dot_product_attention, is_causal=True)}


def window_attention(tokens: int) -> Peers:
    def is_near(distance: Any) -> Any:
        return (distance >= 0) & (distance < WINDOW)

    mask = torch.where(is_near(_distances(tokens)), 0, -torch.inf)
    return {
        FUSED: partial(functional.scaled_dot_product_attention, attn_mask=mask),
        FLEX: _flex(tokens, is_seen=lambda batch, head, i, j: is_near(i - j)),
    }


def biased_attention(tokens: int, slopes: torch.Tensor) -> Peers:
    """Eager torch gets its table of biases ready made, as a model would keep it."""

    def bias() -> torch.Tensor:
        return -slopes[None, :, None, None] * _distances(tokens).abs()

    def attend(q: Any, k: Any, v: Any) -> Any:
        return (_scores(q, k) + bias()).softmax(-1) @ v

    table = bias()
    return {
        TORCH: lambda q, k, v: _scores(q, k).add_(table).softmax(-1) @ v,
        COMPILED: both_torches(attend)[COMPILED],
        FUSED: partial(functional.scaled_dot_product_attention, attn_mask=table),
        FLEX: _flex(tokens, lambda score, batch, head, i, j: score - slopes[head] * (i - j).abs()),
    }


def capped_attention(tokens: int) -> Peers:
    is_hidden = _distances(tokens) < 0

    def capped(score: Any, *place: Any) -> Any:
        return CAP * torch.tanh(score / CAP)

    def attend(q: Any, k: Any, v: Any) -> Any:
        return capped(_scores(q, k)).masked_fill_(is_hidden, -torch.inf).softmax(-1) @ v

    return {**both_torches(attend), FLEX: _flex(tokens, capped, lambda batch, head, i, j: i >= j)}
