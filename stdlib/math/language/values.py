"""One lane of a vector, with Python's operators. Each operation rounds as it is written."""

import struct
from collections.abc import Callable
from dataclasses import dataclass

from codegen.dtypes import DTYPES, DType
from codegen.ir import algebra, intrinsics, vectors
from codegen.ir.nodes import Expr

from .formats import Format

_Method = Callable[["Value", "Operand"], "Value"]


def _operator(build: Callable[[str, Expr, Expr], Expr], op: str) -> tuple[_Method, _Method]:
    """A method, and the one with its operands swapped."""
    return (
        lambda self, other: Value(build(op, *_expressions(self, other))),
        lambda self, other: Value(build(op, *_expressions(other, self))),
    )


@dataclass(frozen=True, eq=False)
class Value:
    """A float, an integer or a test. A Python number beside it takes its dtype."""

    expr: Expr

    __add__, __radd__ = _operator(algebra.binary, "add")
    __sub__, __rsub__ = _operator(algebra.binary, "subtract")
    __mul__, __rmul__ = _operator(algebra.binary, "multiply")
    __truediv__, __rtruediv__ = _operator(algebra.binary, "divide")
    __and__, __rand__ = _operator(algebra.binary, "and")
    __or__, __ror__ = _operator(algebra.binary, "or")
    __xor__, __rxor__ = _operator(algebra.binary, "xor")
    __lshift__, __rlshift__ = _operator(algebra.binary, "shift_left")
    __rshift__, __rrshift__ = _operator(algebra.binary, "shift_right")
    __lt__, __gt__ = _operator(algebra.compare, "less")
    __le__, __ge__ = _operator(algebra.compare, "less_equal")

    def __eq__(self, other: "Operand") -> "Value":  # type: ignore[override]
        return Value(algebra.compare("equal", *_expressions(self, other)))

    def __ne__(self, other: "Operand") -> "Value":  # type: ignore[override]
        return Value(algebra.compare("not_equal", *_expressions(self, other)))

    def __neg__(self) -> "Value":
        return Value(algebra.unary("negate", self.expr))

    def __invert__(self) -> "Value":
        return Value(algebra.unary("invert", self.expr))

    def __abs__(self) -> "Value":
        return Value(algebra.unary("abs", self.expr))

    def __bool__(self) -> bool:
        raise TypeError("lanes can't branch; use select(), and & | ~ between tests")

    @property
    def dtype(self) -> DType:
        return self.expr.dtype

    @property
    def format(self) -> Format:
        """Of the float that is as wide as this."""
        return Format(DTYPES[f"float{self.dtype.bits}"])

    def constant(self, number: float) -> "Value":
        """A number of the same dtype."""
        return Value(algebra.constant(number, self.dtype))

    def cast(self, dtype: DType) -> "Value":
        """Converts the number. Only AVX-512 and NEON are quick between int64 and float64."""
        convert = (
            intrinsics.truncate if self.dtype.is_inexact and dtype.is_integer else algebra.cast
        )
        return Value(convert(self.expr, dtype))

    @property
    def bits(self) -> "Value":
        """The same bits, as an unsigned integer."""
        return self._bitcast(intrinsics.unsigned(self.dtype))

    @property
    def signed_bits(self) -> "Value":
        return self._bitcast(intrinsics.signed(self.dtype))

    @property
    def as_float(self) -> "Value":
        """The float that has these bits."""
        return self._bitcast(self.format.dtype)

    def _bitcast(self, dtype: DType) -> "Value":
        if not self.expr.is_constant:
            return Value(intrinsics.bitcast(self.expr, dtype))
        packed = struct.pack(_packing(self.dtype), self.expr.detail)
        return Value(algebra.constant(struct.unpack(_packing(dtype), packed)[0], dtype))


Operand = Value | float

# As the test of a `select`, these pick a method for the target. The header has a body for each.
HAS_FMA = Value(vectors.feature("FMA"))
HAS_AVX512 = Value(vectors.feature("AVX512"))


def _packing(dtype: DType) -> str:
    return {"floating": "fd", "signed": "iq", "unsigned": "IQ"}[dtype.kind][dtype.bits == 64]


def _expressions(*operands: Operand) -> list[Expr]:
    dtypes = {operand.dtype for operand in operands if isinstance(operand, Value)}
    if len(dtypes) != 1:
        raise TypeError(f"operands need one dtype, and have {sorted(map(str, dtypes))}")
    (dtype,) = dtypes
    return [x.expr if isinstance(x, Value) else algebra.constant(x, dtype) for x in operands]


def intrinsic(family: str, *operands: Operand) -> Value:
    """A primitive of codegen/ir/primitives.py, such as `floor` or `scale`."""
    return Value(intrinsics.intrinsic(family, *_expressions(*operands)))


def select(test: Value, chosen: Operand, otherwise: Operand) -> Value:
    """Both are computed. One at least must be a `Value`."""
    return Value(algebra.select(test.expr, *_expressions(chosen, otherwise)))


def mul_add(a: Operand, b: Operand, c: Operand) -> Value:
    """a * b + c, which rounds once only with HAS_FMA."""
    return intrinsic("mul_add", a, b, c)


def sqrt(x: Value) -> Value:
    return Value(algebra.unary("sqrt", x.expr))


def copysign(size: Operand, sign: Value) -> Value:
    return intrinsic("copysign", size, sign)


def at_most(x: Operand, limit: Operand) -> Value:
    """One instruction. It gives x if either is NaN."""
    return intrinsic("min", limit, x)


def at_least(x: Operand, limit: Operand) -> Value:
    """One instruction. It gives x if either is NaN."""
    return intrinsic("max", limit, x)


def clamp(x: Value, low: Operand, high: Operand) -> Value:
    return at_most(at_least(x, low), high)
