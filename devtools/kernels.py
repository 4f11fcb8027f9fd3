"""Runs an op's compiled kernels on a batch, in several layouts and on each CPU target."""

from collections.abc import Callable, Iterator, Mapping
from types import ModuleType
from typing import Any

import numpy as np

from opsmith.codegen.toolchain.entries import Declaration
from opsmith.devtools.reference.terms import KERNEL_ERRORS
from opsmith.devtools.samples import Array, Batch, as_array, as_tensor
from opsmith.devtools.time_limits import time_limit
from opsmith.runtime import _core
from opsmith.runtime.building import build_for_target

Results = tuple[Array, ...] | type[Exception]
CALL_SECONDS = 2.0  # for a few short rows
_X86_TARGETS = ("avx512", "avx2", "baseline")


def build_each_target(declaration: Declaration) -> dict[str, ModuleType]:
    """The library for this CPU's target, and then for each lower one."""
    best: str = _core.cpu_target()
    targets = _X86_TARGETS[_X86_TARGETS.index(best) :] if best in _X86_TARGETS else (best,)
    return {target: build_for_target(declaration, target) for target in targets}


def as_tuple(results: Any) -> tuple[Any, ...]:
    return results if isinstance(results, tuple) else (results,)


def _call(
    op: Callable[..., Any], batch: Batch, tensors: Mapping[str, Any], **keywords: Any
) -> Results:
    """The inputs that the op updates count as its last results."""
    try:
        with time_limit(CALL_SECONDS):
            returned = op(*tensors.values(), **batch.keywords() | keywords)
        updated = [tensors[given.name] for given in batch.op.signature.updates]
        results = map(as_array, [*(() if returned is None else as_tuple(returned)), *updated])
        # With no input, nothing gives the results their axis of samples.
        return tuple(result if tensors else result[None] for result in results)
    except TimeoutError:
        return TimeoutError
    except KERNEL_ERRORS as error:
        return IndexError if isinstance(error, IndexError) else ValueError
    except (TypeError, MemoryError):  # it uses an input that was left out, or asks for too much
        return ValueError


def run_contiguous(op: Callable[..., Any], batch: Batch) -> Results:
    return _call(op, batch, batch.tensors())


def _run_strided(op: Callable[..., Any], batch: Batch) -> Results:
    tensors = {
        name: as_tensor(np.repeat(values[..., ::-1], 2, -1), batch.dtype_of(name))[..., ::-2]
        for name, values in batch.inputs.items()
    }
    return _call(op, batch, tensors)


def _run_on_columns(op: Callable[..., Any], batch: Batch) -> Results:
    tensors = {n: as_tensor(v.T.copy(), batch.dtype_of(n)) for n, v in batch.inputs.items()}
    results = _call(op, batch, tensors, axis=0)
    return tuple(result.T for result in results) if isinstance(results, tuple) else results


def run_each_layout(op: Callable[..., Any], batch: Batch) -> Iterator[tuple[str, Results]]:
    results = run_contiguous(op, batch)
    yield "contiguous", results
    yield "strided", _run_strided(op, batch)
    ranks = [len(operand.dims) for operand in batch.op.signature.operands]
    # The signature doesn't give the rank of a result that it doesn't name.
    ranks += [result.ndim - 1 for result in results] if isinstance(results, tuple) else []
    if max(ranks) == 1 and any(given.dims for given in batch.op.signature.inputs):
        yield "axis=0", _run_on_columns(op, batch)
