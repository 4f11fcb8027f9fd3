"""MiniLM on opsmith and on `transformers`: the same embeddings, and the time for them."""

from functools import partial
from timeit import timeit

import numpy as np
import torch
from transformers import AutoModel

from examples.minilm.encoder import MODEL, Encoder

from .comparison import Comparison, MismatchError, Timing, best_in_turns, thread_counts

TOLERANCE = 1e-4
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


def compare() -> Comparison:
    encoder, model = Encoder(), AutoModel.from_pretrained(MODEL).eval()
    # Runs of one to four sentences, so that the batch has padding.
    texts = [" ".join((SENTENCES * 2)[k : k + count]) for count in (1, 2, 3, 4) for k in range(8)]
    tokens, is_token = encoder.tokenize(texts)
    inputs = torch.from_dlpack(tokens), torch.from_dlpack(is_token).long()
    ours, theirs = partial(encoder.embed, tokens, is_token), partial(embed_on_torch, model, *inputs)

    difference = np.abs(np.asarray(ours()) - theirs()).max()
    if not difference <= TOLERANCE:
        raise MismatchError(f"MiniLM's embeddings differ by {difference:.1e}")
    work = f"MiniLM, {tokens.shape[0]} texts of up to {tokens.shape[1]} tokens"
    timers = [partial(timeit, call, number=1) for call in (ours, theirs)]
    timings = [Timing(work, threads, *best_in_turns(*timers)) for threads in thread_counts()]
    return Comparison(f"MiniLM's embeddings differ by at most {difference:.1e}.", timings)
