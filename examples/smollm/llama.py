"""Runs a Llama model with tied embeddings. It only passes arrays between the ops of llama.yaml."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import opsmith as xp

# The weights of a layer, in groups as the ops take them.
LAYER = (
    ("input_layernorm", "self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    ("self_attn.o_proj",),
    ("post_attention_layernorm", "mlp.gate_proj", "mlp.up_proj"),
    ("mlp.down_proj",),
)

Cache = list[tuple[xp.Tensor, xp.Tensor]]  # each layer's keys and values


class Llama:
    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, xp.Tensor]) -> None:
        self.ops = xp.build(Path(__file__).with_name("llama.yaml"))
        self.context = config["max_position_embeddings"]
        self.groups = config["num_key_value_heads"]  # the heads of a group share keys and values
        self.head_size = config["hidden_size"] // config["num_attention_heads"]
        self.eps, self.theta = config["rms_norm_eps"], config["rope_theta"]
        self.table, self.norm = weights["model.embed_tokens.weight"], weights["model.norm.weight"]
        self.layers = [
            [[weights[f"model.layers.{i}.{name}.weight"] for name in group] for group in LAYER]
            for i in range(config["num_hidden_layers"])
        ]

    def generate(self, prompt: Sequence[int], count: int) -> Iterator[int]:
        """The next `count` tokens, each the likeliest after those before it."""
        if not prompt:
            raise ValueError("the prompt has no tokens")
        if len(prompt) + count > self.context:
            raise ValueError(
                f"a prompt of {len(prompt)} tokens and an answer of {count} "
                f"don't fit the model's context of {self.context}"
            )
        cache = self.empty_cache(len(prompt) + count)
        tokens, start = list(prompt), 0
        for _ in range(count):
            state = self.read(tokens, cache, start)[-1]
            token = int(self.ops.likeliest_token(state, self.norm, self.table, eps=self.eps))
            yield token
            tokens, start = [token], start + len(tokens)

    def empty_cache(self, capacity: int) -> Cache:
        shape = (len(self.layers), 2, self.groups, 1, capacity, self.head_size)
        return [(keys, values) for keys, values in xp.empty(shape, dtype=xp.float32)]

    def read(self, tokens: Sequence[int], cache: Cache, start: int) -> xp.Tensor:
        """The last layer's states for tokens that follow the first `start` of the cache."""
        ops, end = self.ops, start + len(tokens)
        by_token = (len(tokens), self.groups, -1, self.head_size)
        turn = ops.rotation(xp.arange(start, end), pairs=self.head_size // 2, theta=self.theta)
        x = ops.embed(xp.asarray(tokens), self.table)
        for (project, output, gated, down), (keys, values) in zip(self.layers, cache):
            q, k, v = (
                xp.permute_dims(xp.reshape(each, by_token), (1, 2, 0, 3))
                for each in ops.project(x, *project, eps=self.eps)
            )
            ops.remember(keys, values, ops.rotate(k, *turn), v, start=start)
            heads = ops.attend(ops.rotate(q, *turn), keys[:, :, :end], values[:, :, :end])
            joined = xp.reshape(xp.permute_dims(heads, (2, 0, 1, 3)), x.shape)
            x = ops.add_projection(x, joined, *output)
            x = ops.add_projection(x, ops.gated(x, *gated, eps=self.eps), *down)
        return x
