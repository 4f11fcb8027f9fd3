"""What ops run on: the C runtime, its CPython extension `_core`, and a little Python."""

from opsmith.runtime import tensor  # noqa: F401 (it completes the Tensor type)
