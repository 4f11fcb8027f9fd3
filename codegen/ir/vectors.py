"""Vector types, and the facts about a CPU target that a program may use.

A vector is one whole register. How wide that is stays unknown until the C is compiled, so one
program serves every target. The ratio of two lane counts is known: a register holds twice as many
float32 as float64.
"""

from dataclasses import dataclass

from ..dtypes import BOOL, DTYPES, INT64, DType
from .nodes import Expr, node

LANE_BITS = (8, 16, 32, 64)
LEAST_VECTOR_BITS, MOST_VECTOR_BITS = 128, 512


@dataclass(frozen=True, eq=False, repr=False)
class VectorType(DType):
    """`bits` are those of a lane. A mask has the kind "bool", and selects lanes of that width."""

    @property
    def element(self) -> DType:
        return DTYPES[self.compute]

    @property
    def is_half(self) -> bool:
        return False


def _vector_type(element: DType, bits: int) -> VectorType:
    letter = {"bool": "m", "signed": "i", "unsigned": "u", "floating": "f"}[element.kind]
    name = f"{letter}{bits}xN"
    return VectorType(name, name, element.name, element.kind, bits, element.numpy, element.dlpack)


VECTORS = {
    dtype: _vector_type(dtype, dtype.bits)
    for dtype in DTYPES.values()
    if dtype.is_integer or (dtype.kind == "floating" and not dtype.is_half)
}
MASKS = {bits: _vector_type(BOOL, bits) for bits in LANE_BITS}


def lane_count(bits: int) -> Expr:
    """How many lanes of this width a register has."""
    span = LEAST_VECTOR_BITS // bits, MOST_VECTOR_BITS // bits
    return node("target", (), INT64, f"LANES{bits}", span)


def thread_count() -> Expr:
    """How many threads a shared loop would have here. No bit of a result may depend on it."""
    return node("target", (), INT64, "THREADS", (1, 2**16))


def feature(name: str) -> Expr:
    """Whether the target has it. The C macro is OPSMITH_HAS_<name>."""
    return node("target", (), BOOL, f"HAS_{name}")
