"""all-MiniLM-L6-v2, run on opsmith from its published weights."""

import json
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import opsmith as xp

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MAX_TOKENS = 256  # the longest input that the model was trained on


class Encoder:
    def __init__(self) -> None:
        self.ops = xp.build(Path(__file__).with_name("encoder.yaml"))
        self.weights = xp.load(hf_hub_download(MODEL, "model.safetensors"))
        self.config = json.loads(Path(hf_hub_download(MODEL, "config.json")).read_bytes())
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self.tokenizer.enable_padding()

    def tokenize(self, sentences: list[str]) -> tuple[xp.Tensor, xp.Tensor]:
        """The token numbers, padded to one length, and which of them are not padding."""
        batch = self.tokenizer.encode_batch(sentences)
        is_token = xp.asarray([each.attention_mask for each in batch], dtype=xp.bool)
        return xp.asarray([each.ids for each in batch]), is_token

    def embed(self, tokens: xp.Tensor, is_token: xp.Tensor) -> xp.Tensor:
        states = self.ops.embed(
            tokens,
            self.weights["embeddings.word_embeddings.weight"],
            self.weights["embeddings.position_embeddings.weight"][: tokens.shape[1]],
            self.weights["embeddings.token_type_embeddings.weight"][0],
            *self._pair("embeddings.LayerNorm"),
            eps=self.config["layer_norm_eps"],
        )
        for number in range(self.config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            mixed = self._attend(f"{layer}.attention.self", states, is_token)
            states = self._output(f"{layer}.attention.output", states, mixed)
            hidden = self.ops.dense_gelu(states, *self._pair(f"{layer}.intermediate.dense"))
            states = self._output(f"{layer}.output", states, hidden)
        return self.ops.pool(states, is_token)

    def _pair(self, part: str) -> tuple[xp.Tensor, xp.Tensor]:
        return self.weights[f"{part}.weight"], self.weights[f"{part}.bias"]

    def _attend(self, part: str, states: xp.Tensor, is_token: xp.Tensor) -> xp.Tensor:
        def by_head(name: str) -> xp.Tensor:
            x = self.ops.dense(states, *self._pair(f"{part}.{name}"))
            heads = xp.reshape(x, (*x.shape[:2], self.config["num_attention_heads"], -1))
            return xp.permute_dims(heads, (0, 2, 1, 3))

        heads = self.ops.attend(*map(by_head, ("query", "key", "value")), is_token[:, None])
        return xp.reshape(xp.permute_dims(heads, (0, 2, 1, 3)), states.shape)

    def _output(self, part: str, residual: xp.Tensor, x: xp.Tensor) -> xp.Tensor:
        weights = *self._pair(f"{part}.dense"), *self._pair(f"{part}.LayerNorm")
        return self.ops.dense_norm(residual, x, *weights, eps=self.config["layer_norm_eps"])
