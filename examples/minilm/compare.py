"""Embeds the same sentences on opsmith and with transformers, and compares values and times."""

import sys
import time

import numpy as np
import torch
from encoder import MODEL, Encoder
from threadpoolctl import threadpool_limits
from transformers import AutoModel

import opsmith

TOLERANCE = 1e-4
REPEATS = 5
SENTENCES = [
    "The ferry leaves the harbour at dawn.",
    "A boat sets out from the port early in the morning.",
    "Interest rates rose for the third quarter in a row, and bond prices fell with them.",
    "She folded the dough twice, let it rest for an hour, and baked it until the crust was dark.",
    "Is it going to rain?",
    "The telescope recorded a faint burst of radio waves from a galaxy that nobody had catalogued.",
    "Compilers turn simple loops into vector instructions when the iterations are independent.",
    "Zoë ordered a café au lait.",
]


def embed_on_torch(model: torch.nn.Module, tokens: torch.Tensor, mask: torch.Tensor) -> np.ndarray:
    with torch.inference_mode():
        states = model(input_ids=tokens, attention_mask=mask).last_hidden_state
        means = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return torch.nn.functional.normalize(means).numpy()


def main() -> int:
    encoder, model = Encoder(), AutoModel.from_pretrained(MODEL).eval()
    # Runs of one to four sentences, so that the batch has padding.
    texts = [" ".join((SENTENCES * 2)[k : k + count]) for count in (1, 2, 3, 4) for k in range(8)]
    tokens, is_token = encoder.tokenize(texts)
    inputs = torch.from_dlpack(tokens), torch.from_dlpack(is_token).long()
    opsmith.set_num_threads(1)
    torch.set_num_threads(1)

    ours, theirs = [], []
    with threadpool_limits(1):
        for _ in range(REPEATS):
            encoder.product_seconds, start = 0.0, time.perf_counter()
            embeddings = np.asarray(encoder.embed(tokens, is_token))
            middle = time.perf_counter()
            expected = embed_on_torch(model, *inputs)
            theirs.append(time.perf_counter() - middle)
            ours.append((middle - start, encoder.product_seconds))

    total, products = min(ours)
    difference = np.abs(embeddings - expected).max()
    nearest = 1 + np.argmax(embeddings[1:8] @ embeddings[0])
    print(f"Nearest to {SENTENCES[0]!r}:\n  {SENTENCES[nearest]!r}\n")
    print(f"{tokens.shape[0]} texts of up to {tokens.shape[1]} tokens, on one thread")
    print(f"largest difference  {difference:.1e}")
    print(f"transformers        {min(theirs) * 1e3:.0f} ms")
    print(f"opsmith             {total * 1e3:.0f} ms")
    print(f"  matrix products   {products / total:.0%}")
    print(f"  all else          {1 - products / total:.0%}")
    return int(not difference <= TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
