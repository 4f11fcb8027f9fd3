"""What the math functions are written with: Python that builds the IR of one lane."""

from .definitions import FLOATS, Complex, Rare, ScalarC, function, handwritten
from .exact import Pair, fast_two_sum, product_plus, residual, split, two_product, two_sum
from .fitted import Fitted, horner, split_horner
from .formats import Format
from .values import (
    HAS_AVX512,
    HAS_FMA,
    Operand,
    Value,
    at_least,
    at_most,
    clamp,
    copysign,
    intrinsic,
    mul_add,
    select,
    sqrt,
)

__all__ = [
    "FLOATS",
    "HAS_AVX512",
    "HAS_FMA",
    "Complex",
    "Fitted",
    "Format",
    "Operand",
    "Pair",
    "Rare",
    "ScalarC",
    "Value",
    "at_least",
    "at_most",
    "clamp",
    "copysign",
    "fast_two_sum",
    "function",
    "handwritten",
    "horner",
    "intrinsic",
    "mul_add",
    "product_plus",
    "residual",
    "select",
    "split",
    "split_horner",
    "sqrt",
    "two_product",
    "two_sum",
]
