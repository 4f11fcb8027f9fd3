"""Reads the slope of a weighted sum of an op's results from each of its derivatives."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from opsmith.codegen.dtypes import DTYPES, DType
from opsmith.devtools.kernels import as_tuple
from opsmith.devtools.reference.terms import KERNEL_ERRORS
from opsmith.devtools.samples import Array, Batch, as_array, as_tensor, rounded
from opsmith.devtools.time_limits import time_limit
from opsmith.runtime import _core
from opsmith.runtime.gradient import backward, forward

DERIVATIVE_SECONDS = 120.0  # for one call, which may have to compile the derivative

Direction = Mapping[str, Array]  # by input; it is zero along one that is not named


class NoDerivative(Exception):
    """The op has none by its nature, for the reason that is the message."""


class DerivativeRaised(Exception):
    """A derivative raised, or did not end, at an input that the op takes."""


def narrowest(*dtypes: DType) -> DType:
    return min((d for d in dtypes if d.kind == "floating"), key=lambda dtype: dtype.significand)


def wide(values: Array) -> Array:
    return values.astype(np.float64) if values.dtype.kind == "f" else values


def _float_inputs(batch: Batch) -> list[str]:
    return [name for name in batch.inputs if batch.dtype_of(name).kind == "floating"]


@dataclass(frozen=True)
class Probe:
    """One sample, with weights for its results and a direction for one of its inputs.

    For a second derivative, what changes in that direction is the sum's slope along `inner`."""

    batch: Batch
    results: tuple[DType, ...]
    weights: tuple[Array | None, ...]
    name: str
    direction: Array
    inner: Direction = field(default_factory=dict)

    @property
    def precision(self) -> DType:
        """The narrowest float on the way from that input to the results."""
        return narrowest(self.batch.t, self.batch.dtype_of(self.name), *self.results)

    def with_inner(self, rng: np.random.Generator) -> Self:
        inner = {n: _direction(self.batch.inputs[n], rng) for n in _float_inputs(self.batch)}
        return replace(self, inner=inner)

    def nudged(self, share: float, rng: np.random.Generator) -> Self:
        """With each float moved by up to that share of itself."""
        batch, inputs = self.batch, dict(self.batch.inputs)
        for name in _float_inputs(batch):
            factors = 1 + rng.uniform(-share, share, inputs[name].shape)
            inputs[name] = rounded(inputs[name] * factors, batch.dtype_of(name))
        return replace(self, batch=replace(batch, inputs=inputs))


def _direction(values: Array, rng: np.random.Generator) -> Array:
    direction = rng.uniform(0.5, 1.5, values.shape)
    direction *= rng.choice([-1, 1], values.shape) if values.ndim > 1 else 1
    size = float(abs(values[np.isfinite(values)]).max(initial=0))
    return direction * (1 if size == 0 or 1e-3 < size < 100 else size)


def _weights(result: Any, dtype: DType, rng: np.random.Generator) -> Array | None:
    if dtype.kind != "floating":
        return None
    return rounded(rng.uniform(0.5, 1.5, result.shape) * np.isfinite(as_array(result)), dtype)


def draw_probes(
    kernel: Any, batch: Batch, names: Collection[str], rng: np.random.Generator
) -> Iterator[Probe]:
    """One for each of those inputs, at a sample that the op takes."""
    results = as_tuple(kernel(*batch.tensors().values(), **batch.keywords()))
    dtypes = tuple(DTYPES[result.dtype.name] for result in results)
    weights = tuple(_weights(result, dtype, rng) for result, dtype in zip(results, dtypes))
    if all(weight is None for weight in weights):
        raise NoDerivative("no result is a real float")
    for name, values in batch.inputs.items():
        if name in names:
            yield Probe(batch, dtypes, weights, name, _direction(values, rng))


class Reading(NamedTuple):
    """A slope, as a derivative gives it."""

    slope: float
    terms: float  # the sum of the magnitudes that make it up
    source: str  # as a report names it


Reader = Callable[[Any, Probe], Reading]  # takes the op's kernel


def _read(source: str, probe: Probe, compute: Callable[[], Array]) -> Reading:
    try:
        with time_limit(DERIVATIVE_SECONDS):
            terms = compute()
    except NotImplementedError as refusal:
        raise NoDerivative(str(refusal).partition("\n")[0]) from None
    except TimeoutError:
        fault = f"ran for more than {DERIVATIVE_SECONDS:g} s"
    except KERNEL_ERRORS as error:
        fault = f"raised {type(error).__name__}: {error}"
    else:
        return Reading(float(terms.sum()), float(abs(terms[np.isfinite(terms)]).sum()), source)
    raise DerivativeRaised(f"at {probe.batch.describe(0)}, {source} {fault}")


def _cotangents(probe: Probe, factor: float = 1) -> tuple[Any, ...]:
    pairs = zip(probe.weights, probe.results)
    return tuple(w if w is None else as_tensor(w * factor, dtype) for w, dtype in pairs)


def _tangents(batch: Batch, direction: Direction) -> dict[str, Any]:
    """Zeros, and not None, for the other floats, so that one compiled kernel serves each input."""
    given = {name: _core.asarray(values) for name, values in direction.items()}
    return dict.fromkeys(_float_inputs(batch), 0.0) | given


def _for_each_input(batch: Batch, given: Mapping[str, Any]) -> list[Any]:
    return [given.get(declared.name) for declared in batch.op.signature.inputs]


def _along_direction(probe: Probe, gradients: tuple[Any, ...]) -> Array:
    gradient = gradients[list(probe.batch.inputs).index(probe.name)]
    return np.asarray(wide(as_array(gradient)) * probe.direction)


def _weighted(probe: Probe, tangents: tuple[Any, ...]) -> Array:
    pairs = [(w, wide(as_array(t))) for w, t in zip(probe.weights, tangents) if w is not None]
    return np.concatenate([(w * tangent)[w != 0] for w, tangent in pairs])


def by_vjp(kernel: Any, probe: Probe, factor: float = 1) -> Reading:
    """A power of two as the `factor` changes no digit, if `vjp` is linear in its cotangent."""
    batch, cotangents = probe.batch, _cotangents(probe, factor)

    def compute() -> Array:
        cotangent = cotangents if len(cotangents) > 1 else cotangents[0]
        gradients = kernel.vjp(cotangent, *batch.tensors().values(), **batch.keywords())
        return _along_direction(probe, gradients) / factor

    source = "vjp" if factor == 1 else f"vjp of {factor:.2g} times the cotangent, scaled back"
    return _read(source, probe, compute)


def by_jvp(kernel: Any, probe: Probe, direction: Direction | None = None) -> Reading:
    batch = probe.batch
    given = _tangents(batch, direction or {probe.name: probe.direction})

    def compute() -> Array:
        tangents = tuple(map(given.get, batch.inputs))
        found = kernel.jvp(tangents, *batch.tensors().values(), **batch.keywords())
        return _weighted(probe, as_tuple(found))

    return _read("jvp", probe, compute)


def by_reverse_over_forward(kernel: Any, probe: Probe) -> Reading:
    batch = probe.batch
    inputs = _for_each_input(batch, batch.tensors())
    inner = _for_each_input(batch, _tangents(batch, probe.inner))
    needed = [tangent is not None for tangent in inner]

    def compute() -> Array:
        gradients = backward(kernel, _cotangents(probe), inputs, batch.keywords(), needed, [inner])
        return _along_direction(probe, gradients)

    return _read("reverse over forward", probe, compute)


def by_forward_over_forward(kernel: Any, probe: Probe) -> Reading:
    batch = probe.batch
    inputs = _for_each_input(batch, batch.tensors())
    both = (probe.inner, {probe.name: probe.direction})
    directions = [_for_each_input(batch, _tangents(batch, each)) for each in both]

    def compute() -> Array:
        return _weighted(probe, forward(kernel, inputs, batch.keywords(), directions))

    return _read("forward over forward", probe, compute)
