"""Matches the arguments of a call in a formula with the signature of the op that it calls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...dtypes import BOOL, FLOAT64, INT64, UINT64, DType, can_cast, choose_listed
from ...errors import counted, did_you_mean
from ...ir import algebra
from ...ir.algebra import TRUE
from ...model import PROMOTING, Input, Op, Parameter, resolve_type
from . import operators
from .values import Mistake, Type, Value, convert, fits, join, literal, promoted, truth

Argument = Value | DType | None


@dataclass(frozen=True)
class Bound:
    t: Type
    inputs: tuple[Value, ...]  # of their declared types
    parameters: tuple[Value, ...]
    dtype: DType | None = None  # to which results of T are cast


def parameter_type(parameter: Parameter) -> Type:
    dtype = parameter.dtype
    computed = INT64 if dtype.is_integer and dtype is not UINT64 else dtype
    return Type(computed, weak=True, counts=dtype.is_integer)


def _by_name(
    op: Op, given: Sequence[Argument], named: Mapping[str, Argument]
) -> dict[str, Argument]:
    signature = op.signature
    inputs = [argument.name for argument in signature.inputs]
    if len(given) > len(inputs):
        cause = f"{op.name} takes {counted(len(inputs), 'input')}, not {len(given)}"
        raise Mistake(cause, signature.text)
    arguments = dict(zip(inputs, given, strict=False))
    keywords = [*inputs[signature.positional_only_count :], *(p.name for p in signature.parameters)]
    for name, argument in named.items():
        if name in arguments:
            raise Mistake(f"'{name}' is given twice")
        if name not in keywords and not (name == "dtype" and signature.has_dtype):
            cause = f"in a formula, {op.name} takes no argument '{name}'"
            raise Mistake(cause + did_you_mean(name, keywords), f"{op.name}{signature.text}")
        arguments[name] = argument
    return arguments


def _input(op: Op, declared: Input, arguments: Mapping[str, Argument]) -> Value | None:
    """The value given for an input, or None for one that is None."""
    if declared.name not in arguments and declared.required:
        raise Mistake(f"{op.name} needs its input '{declared.name}'", op.name + op.signature.text)
    if declared.name not in arguments:
        return None if declared.default is None else literal(declared.default)
    value = arguments[declared.name]
    if isinstance(value, DType) or (value is None and not declared.may_be_none):
        raise Mistake(f"'{declared.name}' of {op.name} must be a number or a row, not {value}")
    return value


def _parameter(op: Op, declared: Parameter, arguments: Mapping[str, Argument]) -> Value:
    value = arguments.get(
        declared.name, None if declared.default is None else literal(declared.default)
    )
    if not isinstance(value, Value) or value.shape:
        raise Mistake(f"{op.name} needs a single number for its parameter '{declared.name}'")
    type = parameter_type(declared)
    if not _is_safe(replace(value, type=Type(value.dtype, weak=True)), type.dtype):
        raise Mistake(f"'{declared.name}' of {op.name} takes {type.dtype}, not {value.dtype}")
    return convert(value, type)


def _is_safe(value: Value, dtype: DType) -> bool:
    if value.type.weak:
        return join([value.type, Type(dtype)]).dtype is dtype
    return can_cast(value.dtype, dtype)


def _choose_t(op: Op, values: Sequence[Value]) -> Type:
    type = promoted(values) if values else Type(FLOAT64, weak=True)
    if values and type.dtype not in op.dtypes:
        type = join(value.type for value in values)
    dtype = choose_listed(type.dtype, op.dtypes)
    if dtype is None and type.weak:
        holding = [d for d in op.dtypes if not values or join([type, Type(d)]).dtype is d]
        dtype = max(holding, key=lambda d: d.bits, default=None)
    if dtype is None:
        listed = ", ".join(d.name for d in op.dtypes)
        raise Mistake(f"{op.name} doesn't take {type.dtype}; it takes {listed}")
    is_weak = type.weak and dtype in (BOOL, INT64, UINT64, FLOAT64, type.dtype)
    return Type(dtype, is_weak, is_weak and type.counts and dtype.is_integer)


def _widens_t(op: Op, t: DType, dtype: DType) -> bool:
    """As in a call from Python, a wider float result gets the digits that it has room for."""
    return t.is_inexact and t.kind == dtype.kind and can_cast(t, dtype) and dtype in op.dtypes


def bind(
    op: Op, is_standard: bool, given: Sequence[Argument], named: Mapping[str, Argument]
) -> Bound:
    signature, arguments = op.signature, _by_name(op, given, named)
    values = {declared: _input(op, declared, arguments) for declared in signature.inputs}
    dtype = arguments.get("dtype", signature.default_dtype) if signature.has_dtype else None
    if isinstance(dtype, Value) or (dtype is None and signature.needs_dtype):
        raise Mistake(f"{op.name} needs the name of a dtype for 'dtype'")
    for declared, value in values.items():
        if declared.type == "dtype" and dtype and value:
            values[declared] = operators.cast(value, dtype)
    promoting = [v for declared, v in values.items() if v and declared.type in PROMOTING]
    t = _choose_t(op, promoting)
    if dtype and _widens_t(op, t.dtype, dtype):
        t = Type(dtype)
    narrow = t.dtype.is_integer and t.dtype.bits < 64 and INT64 in op.dtypes
    if is_standard and narrow and not all(fits(v, t.dtype) for v in promoting):
        # So that `x % n` sees all of a weak integer, and only its result wraps.
        t, dtype = Type(INT64), dtype or t.dtype
    if op.saturates and t.dtype.is_integer:
        values = {
            declared: value and _saturated(value, t.dtype) for declared, value in values.items()
        }
    inputs = tuple(_typed(op, declared, value, t) for declared, value in values.items())
    parameters = tuple(_parameter(op, declared, arguments) for declared in signature.parameters)
    return Bound(t, inputs, parameters, dtype)


def _saturated(value: Value, dtype: DType) -> Value:
    """A 64-bit T has nothing wider, so a weak integer that lies beyond it stops at its end."""
    if not value.dtype.is_integer or fits(value, dtype):
        return value
    low, high = (algebra.constant(end, value.dtype) for end in (0, INT64.limits[1]))
    return value.holding(algebra.minimum(algebra.maximum(value.expr, low), high))


def _typed(op: Op, declared: Input, value: Value | None, t: Type) -> Value:
    dtype = resolve_type(declared.type, t.dtype)
    if value is None:
        return replace(convert(literal(0), Type(dtype, t.weak)), absent=TRUE)
    if declared.type == "truth":
        return value.holding(truth(value), Type(BOOL, value.type.weak))
    if declared.type not in PROMOTING and not _is_safe(value, dtype):
        raise Mistake(f"'{declared.name}' of {op.name} takes {dtype}, not {value.dtype}")
    is_weak = t.weak and value.type.weak
    return convert(value, Type(dtype, is_weak, is_weak and value.type.counts and dtype.is_integer))
