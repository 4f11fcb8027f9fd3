"""Streams SmolLM2's answer to a prompt: `make chat PROMPT="Why is the sky blue?"`."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

import opsmith

from .llama import Llama

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LONGEST_ANSWER = 512  # tokens
# The model's published chat template, for one question.
TEMPLATE = (
    "<|im_start|>system\nYou are a helpful AI assistant named SmolLM, trained by Hugging Face"
    "<|im_end|>\n<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n"
)


class Chat:
    def __init__(self) -> None:
        config = json.loads(Path(hf_hub_download(MODEL, "config.json")).read_bytes())
        weights = opsmith.load(hf_hub_download(MODEL, "model.safetensors"))
        self.model = Llama(config, weights)
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self.end_token = config["eos_token_id"]

    def tokenize(self, prompt: str) -> list[int]:
        return self.tokenizer.encode(TEMPLATE.format(prompt)).ids

    def answer(self, prompt: str) -> Iterator[str]:
        stream = DecodeStream()  # holds back a token that ends in the middle of a character
        for token in self.model.generate(self.tokenize(prompt), LONGEST_ANSWER):
            if token == self.end_token:
                return
            yield stream.step(self.tokenizer, token) or ""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m examples.smollm.chat", description=__doc__)
    parser.add_argument("prompt")
    prompt = parser.parse_args().prompt
    if not prompt.strip():
        parser.error('the prompt is empty; try make chat PROMPT="Why is the sky blue?"')
    try:
        for text in Chat().answer(prompt):
            print(text, end="", flush=True)
    except ValueError as error:
        parser.exit(1, f"error: {error}\n")
    print()


if __name__ == "__main__":
    main()
