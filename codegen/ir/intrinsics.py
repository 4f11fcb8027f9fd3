"""Scalar operations that formulas have no words for. Math functions are made of them, and so is
the vector form of an operation such as `//`. Only the vectoriser gives them C."""

from ..dtypes import DTYPES, DType
from .nodes import Array, Expr, node


def intrinsic(family: str, *args: Expr) -> Expr:
    """One lane of a primitive whose arguments and result have one type, such as `mul_add`."""
    return node("intrinsic", args, args[0].dtype, family)


def bitcast(value: Expr, dtype: DType) -> Expr:
    """The same bits as another type of that width."""
    if value.op == "bitcast":
        value = value.args[0]
    return value if value.dtype is dtype else node("bitcast", (value,), dtype)


def truncate(value: Expr, dtype: DType) -> Expr:
    """A float as an integer of 32 or 64 bits. Unlike a cast, it gives any value if out of range."""
    return node("truncate", (value,), dtype)


def lookup(table: Array, index: Expr) -> Expr:
    """The entry that the low bits of an unsigned index pick. The table has 128 bytes."""
    return node("lookup", (index,), table.dtype, table)


def unsigned(dtype: DType) -> DType:
    return DTYPES[f"uint{dtype.bits}"]


def signed(dtype: DType) -> DType:
    return DTYPES[f"int{dtype.bits}"]
