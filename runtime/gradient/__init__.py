"""Runs the derivatives of an op. Each is an op of its own, which serves every broadcast."""

from opsmith.runtime.gradient.tensors import backward, forward

__all__ = ["backward", "forward"]
