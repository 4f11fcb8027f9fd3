"""What a gradient needs to know of an op's table entry."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from opsmith.runtime import _core
from opsmith.runtime._core import DType, Op, Tensor
from opsmith.runtime.library import entry_of

Operand = Tensor | bool | int | float | complex | None
Shape = tuple[int, ...]

_COMPUTED = -2  # OPSMITH_SIZE_COMPUTED


class Layout(NamedTuple):
    shape: Shape
    dtype: DType


def is_number(x: object) -> bool:
    return isinstance(x, int | float | complex)


def is_float(dtype: DType) -> bool:
    return dtype.kind == "floating"


def holds_floats(x: Operand) -> bool:
    return is_float(x.dtype) if isinstance(x, Tensor) else isinstance(x, float)


def computed(dtype: DType) -> DType:
    return _core.dtypes["float32"] if is_float(dtype) and dtype.itemsize < 4 else dtype


def complex_refusal(name: str) -> NotImplementedError:
    return NotImplementedError(f"{name} has no gradient for complex numbers")


def refuse_complex(op: Op, dtypes: Iterable[DType]) -> None:
    if any(dtype.kind == "complex" for dtype in dtypes):
        raise complex_refusal(op.__name__)


def refuse_updates(op: Op) -> None:
    if facts_of(op).entry["updates"]:
        raise NotImplementedError(f"{op.__name__} changes its inputs, so it has no gradient")


class Facts(NamedTuple):
    entry: "_core._Entry"
    inputs: tuple[str, ...]
    results: tuple[str, ...]
    parameters: tuple[str, ...]
    input_ranks: tuple[int, ...]
    result_ranks: tuple[int, ...]
    # The indices of those that are floats for some T. The gradient op takes a cotangent for each
    # such result, and then the inputs; it gives a gradient for each such input.
    float_inputs: tuple[int, ...]
    float_results: tuple[int, ...]
    gained: frozenset[str]  # the keywords that are no parameters of the kernel
    has_computed_sizes: bool


@cache
def facts_of(op: Op) -> Facts:
    entry = entry_of(op)
    inputs, results = entry["inputs"], entry["results"]
    by_operand = zip(*(dtypes for _, dtypes in entry["kernels"]))
    floats = [position for position, dtypes in enumerate(by_operand) if any(map(is_float, dtypes))]
    return Facts(
        entry,
        tuple(declared["name"] for declared in inputs),
        tuple(declared["name"] for declared in results),
        tuple(declared["name"] for declared in entry["parameters"]),
        tuple(len(declared["dims"]) for declared in inputs),
        tuple(len(declared["dims"]) for declared in results),
        tuple(position for position in floats if position < len(inputs)),
        tuple(position - len(inputs) for position in floats if position >= len(inputs)),
        frozenset(
            name for name in ("axis", "keepdims", "dtype") if f"has_{name}" in entry["flags"]
        ),
        any(length == _COMPUTED for _, length in entry["sizes"]),
    )
