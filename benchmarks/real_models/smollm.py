"""SmolLM2 on opsmith and on `transformers` in float32: the same tokens, and the time for them."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from examples.smollm.chat import MODEL, Chat

from .comparison import Comparison, MismatchError, Timing, best_in_turns, thread_counts

ANSWER_TOKENS = 64
LONG_PROMPT_TOKENS = 512
PROMPTS = [
    "Why is the sky blue?",
    "Write a Python function that tests whether a number is prime.",
    "Tell me a story about a lighthouse keeper and her cat.",
    "Give me five tips for baking bread at home.",
    "Explain to Zoë how a café makes its crème brûlée, step by step.",
]

Generate = Callable[[Sequence[int], int], Iterator[int]]


@torch.inference_mode()
def generate_in_torch(model: Any, prompt: Sequence[int], count: int) -> Iterator[int]:
    """A bare loop, which is faster than `model.generate` and goes on past the end of an answer."""
    tokens, cache = torch.tensor([prompt]), None
    for _ in range(count):
        output = model(tokens, cache=cache, use_cache=True, logits_to_keep=1)
        tokens, cache = output.logits.argmax(-1), output.cache
        yield int(tokens)


def _answer(generate: Generate, prompt: Sequence[int]) -> tuple[list[int], float]:
    """The tokens, and the seconds for each one after the first, which waits for the prompt."""
    stream = generate(prompt, ANSWER_TOKENS)
    first = next(stream)
    start = time.perf_counter()
    rest = list(stream)
    return [first, *rest], (time.perf_counter() - start) / len(rest)


def _seconds_to_read(generate: Generate, prompt: Sequence[int], firsts: list[int]) -> float:
    start = time.perf_counter()
    firsts.extend(generate(prompt, 1))
    return time.perf_counter() - start


def _require_equal(what: str, ours: Sequence[int], theirs: Sequence[int]) -> None:
    if ours != theirs:
        raise MismatchError(f"{what} differ:\n  opsmith      {ours}\n  transformers {theirs}")


def compare() -> Comparison:
    chat, tokenizer = Chat(), AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32).eval()
    ours, theirs = chat.model.generate, partial(generate_in_torch, model)
    for text in PROMPTS:
        messages = [{"role": "user", "content": text}]
        prompt = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=False
        )
        _require_equal(f"The tokens of {text!r}", chat.tokenize(text), prompt)
    long_prompt = chat.tokenize(" ".join(PROMPTS * 10))[:LONG_PROMPT_TOKENS]

    timings = []
    for threads in thread_counts():
        times = []
        for text in PROMPTS:
            answers, seconds = zip(*(_answer(side, chat.tokenize(text)) for side in (ours, theirs)))
            _require_equal(f"The answers to {text!r}", *answers)
            times.append(seconds)
        our_token, their_token = map(min, zip(*times))
        timings.append(Timing("SmolLM2, a token of an answer", threads, our_token, their_token, 2))

        our_firsts: list[int] = []
        their_firsts: list[int] = []
        reading = best_in_turns(
            partial(_seconds_to_read, ours, long_prompt, our_firsts),
            partial(_seconds_to_read, theirs, long_prompt, their_firsts),
        )
        _require_equal("The tokens after the long prompt", our_firsts, their_firsts)
        work = f"SmolLM2, a prompt of {len(long_prompt)} tokens"
        timings.append(Timing(work, threads, *reading, 1))
    agreement = f"SmolLM2 gives the same {ANSWER_TOKENS} greedy tokens on {len(PROMPTS)} prompts."
    return Comparison(agreement, timings)
