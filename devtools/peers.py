"""What `opsmith bench` times an op against."""

import ast
import importlib
import importlib.util
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import numpy as np

from opsmith.codegen.frontend.syntax import nodes_of
from opsmith.codegen.model import Formula, Library, Op
from opsmith.devtools.by_numpy.calls import evaluate, python_function
from opsmith.devtools.by_numpy.operations import Run
from opsmith.devtools.kernels import as_tuple
from opsmith.devtools.numpy_formula import numpy_function
from opsmith.devtools.numpy_functions import NoEquivalent
from opsmith.devtools.samples import Batch
from opsmith.devtools.sources import Source

_LEAST_ROWS_FOR_A_LOOP = 1024  # with fewer, NumPy's time is that of its calls
_LEAST_SECONDS_OF_A_CALL = 1e-3  # below this, much of the time goes on finding types in Python


class Peer(Protocol):
    name: str
    wants_large_samples: bool  # more samples don't make its time fair

    def call(self, batch: Batch) -> Callable[[], Any]: ...
    def results(self, batch: Batch) -> Any: ...
    def is_fair(self, batch: Batch) -> bool: ...


def _has(batch: Batch, kind: type[ast.stmt]) -> bool:
    body = batch.op.bodies[batch.t]
    nodes = nodes_of(body.statements) if isinstance(body, Formula) else []
    return any(isinstance(node, kind) for node in nodes)


def _has_rows(op: Op) -> bool:
    return any(operand.dims for operand in op.signature.operands)


def _refuse_bfloat16(batch: Batch) -> None:
    if any(batch.dtype_of(name).name == "bfloat16" for name in batch.inputs):
        raise NoEquivalent("it has no bfloat16")


class _NumPy:
    """The formula, with each operation done on all samples at once."""

    name = "NumPy"
    wants_large_samples = False

    def __init__(self, library: Library) -> None:
        self._library = library

    def call(self, batch: Batch) -> Callable[[], Any]:
        _refuse_bfloat16(batch)
        function = numpy_function(batch.op, batch.t, self._library)
        return partial(function, {**batch.inputs, **batch.parameters}, batch.count)

    def results(self, batch: Batch) -> Any:
        return self.call(batch)()

    def is_fair(self, batch: Batch) -> bool:
        return not _has(batch, ast.For) or batch.count >= _LEAST_ROWS_FOR_A_LOOP


class _WholeArrays:
    """The formula as it stands, which NumPy runs for one sample after another.

    An op on elements is run on all samples at once."""

    name = "NumPy"
    wants_large_samples = True

    def __init__(self, library: Library) -> None:
        self._library = library

    def _calls(self, batch: Batch) -> list[Callable[[], Any]]:
        op, t, parameters = batch.op, batch.t, {**batch.parameters}
        _refuse_bfloat16(batch)
        python_function(op, t, self._library, True)  # what it lacks is the first reason to give
        if _has(batch, ast.For):
            raise NoEquivalent("it would time Python's loop")
        samples = [{**batch.inputs}]
        if _has_rows(op):
            samples = [{n: v[k] for n, v in batch.inputs.items()} for k in range(batch.count)]
        elif _has(batch, ast.If):
            raise NoEquivalent("the formula's `if` would need a loop of Python's")
        run = Run(is_timed=True)
        return [partial(evaluate, op, t, self._library, each | parameters, run) for each in samples]

    def call(self, batch: Batch) -> Callable[[], Any]:
        calls = self._calls(batch)
        return lambda: [call() for call in calls]

    def results(self, batch: Batch) -> Any:
        outcomes = self.call(batch.only(list(range(batch.count))))()  # on copies, for `updates`
        return tuple(map(np.array, zip(*outcomes))) if _has_rows(batch.op) else outcomes[0]

    def is_fair(self, batch: Batch) -> bool:
        (call,) = self._calls(batch.only([0]) if _has_rows(batch.op) else batch)
        return min(timeit.repeat(call, number=1, repeat=2)) >= _LEAST_SECONDS_OF_A_CALL


class _Numba:
    """The function under `njit`, called for each sample by a loop that is compiled too."""

    name = "Numba"
    wants_large_samples = False

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._loops: dict[int, Any] = {}

    def _loop(self, batch: Batch) -> Any:
        if not importlib.util.find_spec("numba"):
            raise NoEquivalent("it is not installed")
        njit, count = importlib.import_module("numba").njit, len(batch.inputs)
        if count not in self._loops:
            # Numba has no way to index a tuple of arrays of several types, so this is written out.
            rows = [f"a{k}" for k in range(count)]
            rest = [f"p{k}" for k in range(len(batch.parameters))]
            arguments = ", ".join([*(f"{name}[i]" for name in rows), *rest])
            text = f"lambda {', '.join(rows + rest)}: [f({arguments}) for i in range(len(a0))]"
            scope = {"f": njit(error_model="numpy")(self._function)}
            whole = njit(eval(text, scope))
            last = njit(eval("lambda *given: whole(*given)[-1]", {"whole": whole}))
            self._loops[count] = whole, last
        return self._loops[count]

    def call(self, batch: Batch) -> Callable[[], Any]:
        return partial(self._loop(batch)[1], *batch.inputs.values(), *batch.parameters.values())

    def results(self, batch: Batch) -> Any:
        whole, errors = self._loop(batch)[0], importlib.import_module("numba.core.errors")
        if batch.op.signature.updates:
            raise NoEquivalent("the op changes its inputs")
        try:
            rows = whole(*batch.inputs.values(), *batch.parameters.values())
            self.call(batch)()
        except (errors.NumbaError, NotImplementedError):
            raise NoEquivalent("it cannot compile the function as it stands") from None
        return tuple(map(np.array, zip(*map(as_tuple, rows), strict=True)))

    def is_fair(self, batch: Batch) -> bool:
        return True


def peers_of(op: Op, source: Source) -> list[Peer]:
    """The first that gives the op's results is the one to time."""
    if function := source.functions.get(op.name):
        return [_Numba(function)]
    return [_NumPy(source.library), _WholeArrays(source.library)]
