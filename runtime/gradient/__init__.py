"""Runs an op's gradient: one more op of its library, which gives it for every broadcast."""

from opsmith.runtime.gradient.tensors import backward

__all__ = ["backward"]
