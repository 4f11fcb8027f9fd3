"""The inputs on which the tools run an op. They are seeded, so every run sees the same ones."""

import ast
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from opsmith.codegen.dtypes import BOOL, FLOAT64, DType
from opsmith.codegen.model import Example, Formula, Input, Number, Op, Parameter, resolve_type
from opsmith.devtools.clues import whole_value
from opsmith.runtime import _core

Array = NDArray[Any]
Shape = tuple[int, ...]
Spread = Callable[[np.random.Generator, Shape], Array]

_ELEMENTS_PER_BATCH = 37  # more than a vector holds, and no multiple of one
_ROWS_PER_BATCH = 3
_ROW_LENGTHS = (5, 33, 3, 21, 8, 67, 1, 2)
_MATRIX_LENGTHS = (3, 5, 2, 9, 1)
_BLOCK_LENGTHS = (3, 4, 2, 5, 1)


def _any_size(rng: np.random.Generator, shape: Shape) -> Array:
    return np.asarray(10 ** rng.uniform(-9, 9, shape))


def _clustered(rng: np.random.Generator, shape: Shape) -> Array:
    return np.asarray(3000 + rng.uniform(-1, 1, shape))


ORDINARY: tuple[Spread, ...] = (
    lambda rng, shape: rng.uniform(0.05, 1, shape),
    lambda rng, shape: rng.uniform(-4, 4, shape),
    lambda rng, shape: rng.uniform(0.5, 8, shape),
    lambda rng, shape: rng.uniform(-1, 1, shape),
)
FAR_OUT: tuple[Spread, ...] = (lambda rng, shape: rng.uniform(-30, 30, shape),)
WIDE: tuple[Spread, ...] = (
    _any_size,
    lambda rng, shape: _any_size(rng, shape) * rng.choice([-1, 1], shape),
    _clustered,
)


def holder(dtype: DType) -> np.dtype[Any]:
    """NumPy has no bfloat16 of its own, so its values are held as float32."""
    return np.dtype("float32" if dtype.name == "bfloat16" else dtype.name)


def as_tensor(values: Array, dtype: DType) -> Any:
    return _core.astype(_core.asarray(values), _core.DType(dtype.name))


def as_array(tensor: Any) -> Array:
    is_bfloat16 = tensor.dtype.name == "bfloat16"
    return np.asarray(_core.astype(tensor, "float32") if is_bfloat16 else tensor)


def rounded(values: Array, dtype: DType) -> Array:
    return as_array(as_tensor(values, dtype))


@dataclass(frozen=True)
class Batch:
    """Samples that share their sizes and parameters. They lie along each input's first axis."""

    op: Op
    t: DType
    inputs: Mapping[str, Array]  # an input with a default may be left out
    parameters: Mapping[str, Number]
    count: int
    is_special: bool = False

    @property
    def has_empty_input(self) -> bool:
        return any(not values.size for values in self.inputs.values())

    def dtype_of(self, name: str) -> DType:
        rule = next(given.type for given in self.op.signature.inputs if given.name == name)
        return resolve_type(rule, self.t)

    def only(self, samples: list[int]) -> Self:
        inputs = {name: values[samples] for name, values in self.inputs.items()}
        return replace(self, inputs=inputs, count=len(samples))

    def tensors(self) -> dict[str, Any]:
        return {name: as_tensor(array, self.dtype_of(name)) for name, array in self.inputs.items()}

    def keywords(self) -> dict[str, Any]:
        keywords: dict[str, Any] = dict(self.parameters)
        if self.op.signature.axis != -1:
            keywords["axis"] = -1
        if self.op.signature.needs_dtype or self.op.signature.default_dtype:
            keywords["dtype"] = self.t.name
        return keywords

    def describe(self, sample: int) -> str:
        """The sample as the call that repeats it."""
        inputs = [_show(values[sample]) for values in self.inputs.values()]
        parameters = [f"{name}={value!r}" for name, value in self.parameters.items()]
        return f"{self.op.name}({', '.join([*inputs, *parameters])})"


def _show(values: Any, limit: int = 8) -> str:
    if not np.ndim(values):
        return str(values)
    rest = [f"... {len(values) - limit} more"] if len(values) > limit else []
    return f"[{', '.join([*map(_show, values[:limit]), *rest])}]"


def _special_floats(dtype: DType) -> list[float]:
    exponent, digits = dtype.max_exponent, dtype.significand
    largest = math.ldexp(1 - 2.0**-digits, exponent)
    least_normal = math.ldexp(1, 2 - exponent)
    sizes = [0.0, 1.0, math.inf, largest, least_normal, math.ldexp(least_normal, 1 - digits)]
    return [*sizes, *(-size for size in sizes), math.nan, 0.5, 2.0]


class Sampler:
    def __init__(self, op: Op, t: DType, sizes: Mapping[str, int] | None = None) -> None:
        self.fixed_sizes = sizes or {}
        self.op, self.t, self.rng = op, t, np.random.default_rng(0)
        self.rank = max((len(given.dims) for given in op.signature.inputs), default=0)
        self.count = _ROWS_PER_BATCH if self.rank else _ELEMENTS_PER_BATCH
        if not op.signature.inputs:
            self.count = 1

    def batches(self, spreads: tuple[Spread, ...], rounds: int = 1) -> Iterator[Batch]:
        """The first round has the parameters' defaults, and later ones vary them."""
        for turn in range(rounds * len(spreads)):
            spread = spreads[turn % len(spreads)]
            yield self.batch(spread, self._sizes(turn), is_varied=turn >= len(spreads))

    def special_batches(self) -> Iterator[Batch]:
        """Zeros, infinities, NaN and the ends of the range, among ordinary values. Empty rows."""
        for turn, share in enumerate((1.0, 0.5, 0.15)):
            batch = self.batch(ORDINARY[1], self._sizes(2 * turn))
            inputs = {
                name: self._with_specials(values, batch.dtype_of(name), share)
                for name, values in batch.inputs.items()
            }
            yield replace(batch, inputs=inputs, is_special=True)
        if names := self.op.signature.size_names:
            yield self.batch(ORDINARY[0], dict.fromkeys(names, 0))

    def awkward_batches(self) -> Iterator[Batch]:
        """Ties and zeros, and a few NaN: what sorts, masks and `nanmean` are there for."""
        for turn in range(4):
            batch = self.batch(ORDINARY[1], self._sizes(turn))
            inputs = dict(batch.inputs)
            for name, values in batch.inputs.items():
                if values.dtype.kind == "f":
                    gaps = np.where(self.rng.random(values.shape) < 0.1, np.nan, values)
                    inputs[name] = np.trunc(values) + 0 if turn % 2 else gaps
            yield replace(batch, inputs=inputs, is_special=True)

    def example_batches(self) -> Iterator[Batch]:
        """The author's own inputs, which are valid even if no random one is."""
        for example in self.op.examples:
            with suppress(ValueError, TypeError, OverflowError):  # running it will tell of these
                yield from self._from_example(example)

    def _from_example(self, example: Example) -> Iterator[Batch]:
        inputs = self.op.signature.inputs
        named = dict(zip((given.name for given in inputs), example.arguments)) | {
            **example.keywords
        }
        defaults = self.parameters(is_varied=False)
        parameters: Any = {name: named.pop(name, value) for name, value in defaults.items()}
        passed = list(takewhile(lambda given: named.get(given.name) is not None, inputs))
        values = {i: rounded(np.array(named.pop(i.name)), self._dtype(i)) for i in passed}
        fits = all(array.ndim >= len(given.dims) for given, array in values.items())
        is_whole = not any(given.required for given in inputs[len(passed) :])
        are_numbers = all(type(parameters[n]) in (type(v), int) for n, v in defaults.items())
        if fits and is_whole and are_numbers and not named and (passed or not inputs):
            yield from self._broadcast(values, parameters)

    def _broadcast(
        self, values: Mapping[Input, Array], parameters: Mapping[str, Number]
    ) -> Iterator[Batch]:
        """A sample for each element or row of a call."""
        splits = {given: array.ndim - len(given.dims) for given, array in values.items()}
        leading = np.broadcast_shapes(*(values[given].shape[:k] for given, k in splits.items()))
        inputs, count = {}, math.prod(leading)
        for given, array in values.items():
            own = array.shape[splits[given] :]
            inputs[given.name] = np.broadcast_to(array, leading + own).reshape(count, *own).copy()
        if count:
            yield Batch(self.op, self.t, inputs, parameters, count)

    def jittered(self, batch: Batch) -> Batch:
        """The batch with each float moved by a few percent."""
        inputs = dict(batch.inputs)
        for name, values in batch.inputs.items():
            if batch.dtype_of(name).kind == "floating":
                shares = self.rng.uniform(0.01, 0.05, values.shape)
                moved = np.where(values == 0, shares, values * (1 - shares))
                inputs[name] = rounded(moved, batch.dtype_of(name))
        return replace(batch, inputs=inputs)

    def _dtype(self, given: Input) -> DType:
        return resolve_type(given.type, self.t)

    def batch(
        self, spread: Spread, sizes: Mapping[str, int], is_varied: bool = False, count: int = 0
    ) -> Batch:
        count = count or self.count
        declared = list(self.op.signature.inputs)
        while is_varied and self._may_leave_out(declared) and self.rng.random() < 0.3:
            declared.pop()
        sizes = self.with_computed({**sizes, **self.fixed_sizes}, self.parameters(is_varied=False))
        inputs = {given.name: self.input(given, spread, sizes, count) for given in declared}
        is_varied &= not self.op.signature.computed_sizes
        return Batch(self.op, self.t, inputs, self.parameters(is_varied), count)

    def with_computed(
        self, sizes: Mapping[str, int], parameters: Mapping[str, Number]
    ) -> dict[str, int]:
        """The sizes, with the right length for each that is written as `2 * h`."""
        known = {**sizes, **{n: v for n, v in parameters.items() if isinstance(v, int)}}
        texts = self.op.signature.computed_sizes
        values = (whole_value(ast.parse(text, mode="eval").body, known) for text in texts)
        return {**sizes, **{text: max(value or 0, 0) for text, value in zip(texts, values)}}

    def _may_leave_out(self, declared: list[Input]) -> bool:
        if len(declared) < 2 or declared[-1].required:
            return False
        sizes = {dim for given in declared[:-1] for dim in given.dims}
        has_t = any(given.type == "T" for given in declared[:-1])
        return has_t and sizes.issuperset(declared[-1].dims)

    def _sizes(self, turn: int) -> dict[str, int]:
        lengths = (_ROW_LENGTHS, _MATRIX_LENGTHS, _BLOCK_LENGTHS)[min(max(self.rank, 1), 3) - 1]
        # The first size is the longer as often as not, as a signal's is beside a filter's.
        names = enumerate(self.op.signature.size_names)
        return {name: lengths[(turn + k * (turn % 3)) % len(lengths)] for k, name in names}

    def input(self, given: Input, spread: Spread, sizes: Mapping[str, int], count: int) -> Array:
        dtype, rng = self._dtype(given), self.rng
        shape = (count, *(sizes[dim] if isinstance(dim, str) else dim for dim in given.dims))
        if dtype is BOOL:
            return np.asarray(rng.random(shape) < 0.5)
        if dtype.is_integer and (isinstance(given.type, DType) or not self._has_formula):
            # Most likely an index, a label or a count, which a C body may trust.
            return rounded(rng.integers(0, max(min(sizes.values(), default=8), 1), shape), dtype)
        if dtype.is_integer and spread in WIDE:
            return rng.integers(*dtype.limits, shape, holder(dtype), endpoint=True)
        values = spread(rng, shape) * (10 if dtype.is_integer else 1)
        values = values + 1j * spread(rng, shape) if dtype.kind == "complex" else values
        return rounded(abs(values) if dtype.kind == "unsigned" else values, dtype)

    @property
    def _has_formula(self) -> bool:
        return isinstance(self.op.bodies[self.t], Formula)

    def _with_specials(self, values: Array, dtype: DType, share: float) -> Array:
        if dtype.kind == "floating":
            specials = np.array(_special_floats(dtype), values.dtype)
        elif dtype.is_integer and self._has_formula:
            least, greatest = dtype.limits
            specials = np.array([0, 1, max(least, -1), least, greatest], values.dtype)
        else:
            return values
        chosen = self.rng.permutation(np.resize(specials, max(values.size, len(specials))))
        chosen = chosen[: values.size].reshape(values.shape)
        return np.where(self.rng.random(values.shape) < share, chosen, values)

    def parameters(self, is_varied: bool) -> dict[str, Number]:
        return {p.name: self._parameter(p, is_varied) for p in self.op.signature.parameters}

    def _parameter(self, parameter: Parameter, is_varied: bool) -> Number:
        default = parameter.default
        if default is not None and not (is_varied and self._has_room(parameter)):
            return default
        if parameter.dtype is BOOL:
            return bool(self.rng.random() < 0.5)
        if parameter.dtype is FLOAT64:
            return float(f"{(default or 1) * self.rng.uniform(0.3, 0.9):.3g}")
        return int(self.rng.integers(1, 6))

    def _has_room(self, parameter: Parameter) -> bool:
        """A C body may trust an integer to be in a range that only its author knows."""
        return self._has_formula or not parameter.dtype.is_integer
