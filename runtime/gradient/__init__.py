"""`op.vjp`. An op's gradient is one more op of its library, which gives it for every broadcast."""

from opsmith.runtime.gradient.arguments import vjp
from opsmith.runtime.gradient.tensors import backward

__all__ = ["backward", "vjp"]
