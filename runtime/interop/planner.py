"""What shapes and dtypes a call would give, and which of its dimensions is which declared size.

The C runtime answers, from a dry run on arrays that have no elements, so the rules of promotion,
`axis` and broadcasting are not repeated here. Only lengths that C can't take, torch's symbols and
the NaN of Dask's unknown chunks, are carried through in Python."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from opsmith.runtime._core import DType, broadcast_to, empty
from opsmith.runtime.interop import sizes
from opsmith.runtime.interop.calls import Call

T = TypeVar("T")
Shape = tuple[Any, ...]


class Spec(NamedTuple):
    """All that a plan needs of an array. An array that has these two attributes will do too."""

    shape: Shape
    dtype: Any


class Role(NamedTuple):
    """What a dimension is to the op. Dimensions pair up exactly when their roles are equal."""

    size: int | None  # a position among the op's sizes; None for an outer dimension
    position: int  # among the outer dimensions from the end, or among those that one row spans


class Operand(NamedTuple):
    """Core dimensions make up a row or a matrix. The others are outer ones, which broadcast."""

    shape: Shape
    dtype: DType
    core: tuple[int, ...]  # in a result, also the dimensions that `keepdims` keeps
    sizes: tuple[int, ...]  # as declared: none for an element, one for a row, two for a matrix

    @property
    def outer(self) -> list[int]:
        return [axis for axis in range(len(self.shape)) if axis not in self.core]

    @property
    def core_roles(self) -> list[Role]:
        if len(self.sizes) == 1:
            return [Role(self.sizes[0], position) for position in range(len(self.core))]
        return [Role(size, 0) for size in self.sizes]

    @property
    def roles(self) -> dict[int, Role]:
        """By axis. A dimension that `keepdims` keeps has none."""
        outer = {axis: Role(None, position) for position, axis in enumerate(reversed(self.outer))}
        return dict(sorted({**outer, **dict(zip(self.core, self.core_roles))}.items()))

    def arrange(self, outer: Sequence[T], core: Sequence[T]) -> tuple[T, ...]:
        """One item for each dimension, in this operand's order."""
        arranged = list(outer)
        for axis, item in zip(self.core, core, strict=True):
            arranged.insert(axis, item)
        return tuple(arranged)


@dataclass(frozen=True)
class Plan:
    call: Call
    inputs: tuple[Operand, ...]  # those that are arrays, as `call.names`
    results: tuple[Operand, ...]
    kernel: int  # its position in the op's table

    def on_last_axes(self) -> Call:
        """The call for arrays whose core dimensions have been moved to the end. It keeps none."""
        call, flags = self.call, self.call.entry["flags"]
        if "has_keepdims" in flags:
            call = call.with_options(keepdims=False)
        if "has_axis" not in flags:
            return call
        count = max((len(x.core) for x in self.inputs if x.sizes), default=1)
        return call.with_options(axis=-1 if count == 1 else tuple(range(-count, 0)))


@dataclass(frozen=True)
class Symbols:
    """How another library's symbolic numbers are handled."""

    # For each of its types, the Python number of that kind, which stands for it in promotion.
    zeros: Mapping[type, Any] = field(default_factory=dict)
    operations: sizes.Operations = field(default_factory=lambda: sizes.OPERATIONS)
    comparisons: sizes.Comparisons = sizes.COMPARISONS
    new_length: Callable[[], Any] = lambda: math.nan  # for one that only running the op will show

    def replaced(self, call: Call, by: Callable[[Any], Any]) -> Call:
        found = {name: by(x) for name, x in call.options.items() if type(x) in self.zeros}
        return call.with_options(**found) if found else call


_NO_SYMBOLS = Symbols()


def plan(call: Call, arrays: Sequence[Any], symbols: Symbols = _NO_SYMBOLS) -> Plan:
    """Raises what the call would raise for its shapes, dtypes and parameters."""
    plain = symbols.replaced(call, lambda x: symbols.zeros[type(x)])
    if plain is call and all(isinstance(n, int | np.integer) for x in arrays for n in x.shape):
        return _ask(call.op._plan, call, arrays)
    found = _ask(call.op._outline, plain, [Spec((1,) * len(x.shape), x.dtype) for x in arrays])
    inputs = tuple(x._replace(shape=tuple(given.shape)) for x, given in zip(found.inputs, arrays))
    outer, lengths = _outer_shape(call, inputs, symbols), _lengths(call, inputs, symbols)
    results = (
        x._replace(shape=x.arrange(outer, [lengths[k] for k in x.sizes] or [1] * len(x.core)))
        for x in found.results
    )
    return Plan(call, inputs, tuple(results), found.kernel)


def outline(call: Call, ndims: Sequence[int]) -> Plan:
    """Only the roles, for arrays that are yet to be aligned. Shapes and dtypes mean nothing."""
    # Roles don't depend on dtypes, so every input gets one that the op is sure to take.
    inputs, (t, dtypes) = call.entry["inputs"], call.entry["kernels"][0]
    given = dict(zip(call.names, ndims))
    specs = [
        Spec((1,) * given.get(x["name"], len(x["dims"])), dtype) for x, dtype in zip(inputs, dtypes)
    ]
    whole = replace(call, names=tuple(x["name"] for x in inputs))
    if "has_dtype" in call.entry["flags"]:
        whole = whole.with_options(dtype=t)
    found = _ask(call.op._outline, whole, specs)
    arrays = (x for name, x in zip(whole.names, found.inputs) if name in given)
    return Plan(call, tuple(arrays), found.results, found.kernel)


def _ask(dry_run: Callable[..., Any], call: Call, arrays: Sequence[Any]) -> Plan:
    stand_ins = [broadcast_to(_element(call, x.dtype), x.shape) for x in arrays]
    kernel, layouts, cores = call.invoke(dry_run, stand_ins)
    declared = {x["name"]: (core, x["dims"]) for x, core in zip(call.entry["inputs"], cores)}
    inputs = (Operand(x.shape, x.dtype, *declared[name]) for name, x in zip(call.names, stand_ins))
    results = (
        Operand(shape, dtype, core, x["dims"])
        for (shape, dtype), core, x in zip(layouts, cores[len(declared) :], call.entry["results"])
    )
    return Plan(call, tuple(inputs), tuple(results), kernel)


def _element(call: Call, dtype: Any) -> Any:
    try:
        return empty((), dtype=dtype.newbyteorder("=") if isinstance(dtype, np.dtype) else dtype)
    except TypeError:
        raise TypeError(f"{call.name}: the dtype {dtype} is not supported") from None


def _outer_shape(call: Call, inputs: Sequence[Operand], symbols: Symbols) -> list[Any]:
    shapes = [[x.shape[axis] for axis in x.outer] for x in inputs]
    outer = sizes.broadcast(shapes, symbols.comparisons)
    if outer is None:
        listed = " and ".join(str(each.shape) for each in inputs)
        raise ValueError(f"{call.name}: shapes {listed} don't broadcast")
    return outer


def _lengths(call: Call, inputs: Sequence[Operand], symbols: Symbols) -> dict[int, Any]:
    """The length of each of the op's sizes."""
    declared = call.entry["sizes"]
    lengths: dict[int, Any] = {k: length for k, (_, length) in enumerate(declared) if length >= 0}
    for x in inputs:
        core = [x.shape[axis] for axis in x.core]
        for k, length in zip(x.sizes, [math.prod(core)] if len(x.sizes) == 1 else core):
            if symbols.comparisons.differ(lengths.setdefault(k, length), length):
                raise ValueError(f"{call.name}: size {declared[k][0]} is {lengths[k]} and {length}")
    values = {name: lengths.setdefault(k, 0) for k, (name, _) in enumerate(declared)}
    for parameter in call.entry["parameters"]:
        value = call.options.get(parameter["name"], parameter["default"])
        values[parameter["name"]] = value.item() if hasattr(value, "item") else value
    for k, expression in sizes.computed_sizes(call.op).items():
        try:
            if sizes.is_unknown(expression):
                lengths[k] = _length_from_c(call, inputs, symbols, k)
            else:
                lengths[k] = sizes.evaluate(expression, values, symbols.operations)
        except sizes.Undecided:
            lengths[k] = symbols.new_length()
        if symbols.comparisons.is_negative(lengths[k]):
            raise ValueError(f"{call.name}: size {declared[k][0]} is negative: {lengths[k]}")
    return lengths


def _length_from_c(call: Call, inputs: Sequence[Operand], symbols: Symbols, size: int) -> Any:
    """Turning a symbol into a number makes torch compile again for another value."""
    known = symbols.comparisons.known
    cores = [[known(x.shape[axis]) for axis in x.core] for x in inputs]
    specs = [
        Spec(x.arrange([1] * len(x.outer), list(map(int, core))), x.dtype)
        for x, core in zip(inputs, cores)
    ]
    plain = symbols.replaced(call, lambda x: type(symbols.zeros[type(x)])(known(x)))
    result = next(x for x in _ask(call.op._plan, plain, specs).results if size in x.sizes)
    return result.shape[result.core[result.sizes.index(size)]]
