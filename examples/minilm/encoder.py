"""all-MiniLM-L6-v2, run on opsmith from its published weights."""

import json
import time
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
        self.product_seconds = 0.0  # spent in matrix products, which NumPy's BLAS does

    def tokenize(self, sentences: list[str]) -> tuple[xp.Tensor, xp.Tensor]:
        """The token numbers, padded to one length, and which of them are not padding."""
        batch = self.tokenizer.encode_batch(sentences)
        is_token = xp.asarray([each.attention_mask for each in batch], dtype=xp.bool)
        return xp.asarray([each.ids for each in batch]), is_token

    def embed(self, tokens: xp.Tensor, is_token: xp.Tensor) -> xp.Tensor:
        table = self._parameters("embeddings")
        states = self.ops.embedding_norm(
            table["word_embeddings.weight"][tokens],
            table["position_embeddings.weight"][: tokens.shape[1]],
            table["token_type_embeddings.weight"][0],
            table["LayerNorm.weight"],
            table["LayerNorm.bias"],
            eps=self.config["layer_norm_eps"],
        )
        for number in range(self.config["num_hidden_layers"]):
            states = self._layer(self._parameters(f"encoder.layer.{number}"), states, is_token)
        return self.ops.pool(states, is_token)

    def _parameters(self, part: str) -> dict[str, xp.Tensor]:
        names = (name for name in self.weights if name.startswith(f"{part}."))
        return {name.removeprefix(f"{part}."): self.weights[name] for name in names}

    def _product(self, left: xp.Tensor, right: xp.Tensor) -> xp.Tensor:
        start = time.perf_counter()
        product = left @ right
        self.product_seconds += time.perf_counter() - start
        return product

    def _linear(self, x: xp.Tensor, weight: xp.Tensor) -> xp.Tensor:
        """Without the bias, which the next op adds. All tokens go into one product."""
        product = self._product(xp.reshape(x, (-1, x.shape[-1])), weight.T)
        return xp.reshape(product, (*x.shape[:-1], -1))

    def _attend(
        self, layer: dict[str, xp.Tensor], states: xp.Tensor, is_token: xp.Tensor
    ) -> xp.Tensor:
        def by_head(name: str) -> xp.Tensor:
            x = self._linear(states, layer[f"attention.self.{name}.weight"])
            x += layer[f"attention.self.{name}.bias"]
            heads = xp.reshape(x, (*x.shape[:2], self.config["num_attention_heads"], -1))
            return xp.permute_dims(heads, (0, 2, 1, 3))

        query, key, value = map(by_head, ("query", "key", "value"))
        shares = self.ops.masked_softmax(
            self._product(query, key.mT), is_token[:, None, None], scale=query.shape[-1] ** -0.5
        )
        return xp.reshape(xp.permute_dims(self._product(shares, value), (0, 2, 1, 3)), states.shape)

    def _layer(
        self, layer: dict[str, xp.Tensor], states: xp.Tensor, is_token: xp.Tensor
    ) -> xp.Tensor:
        def output(name: str, x: xp.Tensor, residual: xp.Tensor) -> xp.Tensor:
            return self.ops.residual_norm(
                self._linear(x, layer[f"{name}.dense.weight"]),
                layer[f"{name}.dense.bias"],
                residual,
                layer[f"{name}.LayerNorm.weight"],
                layer[f"{name}.LayerNorm.bias"],
                eps=self.config["layer_norm_eps"],
            )

        states = output("attention.output", self._attend(layer, states, is_token), states)
        hidden = self._linear(states, layer["intermediate.dense.weight"])
        self.ops.bias_gelu(hidden, layer["intermediate.dense.bias"], out=hidden)
        return output("output", hidden, states)
