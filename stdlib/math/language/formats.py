"""The facts of a floating-point format."""

from dataclasses import dataclass
from typing import TypeVar

from codegen.dtypes import DType

T = TypeVar("T")


@dataclass(frozen=True)
class Format:
    dtype: DType

    def pick(self, float32: T, float64: T) -> T:
        return float32 if self.bits == 32 else float64

    @property
    def bits(self) -> int:
        return self.dtype.bits

    @property
    def fraction_bits(self) -> int:
        return self.pick(23, 52)

    @property
    def bias(self) -> int:
        return self.pick(127, 1023)

    @property
    def table_bits(self) -> int:
        """How many low bits of an index `lookup` reads."""
        return self.pick(5, 4)

    @property
    def sign_bit(self) -> int:
        return 1 << (self.bits - 1)

    @property
    def epsilon(self) -> float:
        """The gap above 1."""
        return 2.0**-self.fraction_bits

    @property
    def smallest_normal(self) -> float:
        return 2.0 ** (1 - self.bias)

    @property
    def largest(self) -> float:
        return (2 - self.epsilon) * 2.0**self.bias

    @property
    def rounder(self) -> float:
        """Adding this rounds to an integer, which is left in the low bits."""
        return 1.5 / self.epsilon
