"""What ops run on: the C runtime, its CPython extension `_core`, and a little Python."""

# These complete the Tensor and Op types.
from opsmith.runtime import op, pickling, tensor, ufunc  # noqa: F401
