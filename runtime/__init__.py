"""What ops run on: the C runtime, its CPython extension `_core`, and a little Python."""

from opsmith.runtime import tensor, ufunc  # noqa: F401 (they complete the Tensor and Op types)
