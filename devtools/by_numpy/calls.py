"""Runs an op's translated formula, when a tool or another formula calls it."""

import ast
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from opsmith.codegen.dtypes import BOOL, DTYPES, FLOAT64, INT64, DType, can_cast, choose_listed
from opsmith.codegen.model import (
    PROMOTING,
    Constant,
    Declared,
    Dialect,
    Formula,
    Library,
    Op,
    resolve_type,
)
from opsmith.devtools import kernels
from opsmith.devtools.by_numpy.functions import Builtin, Takes, of_the_language
from opsmith.devtools.by_numpy.numpy_calls import call_numpy
from opsmith.devtools.by_numpy.operations import PYTHON_ERRORS, Operations, Run
from opsmith.devtools.by_numpy.translation import translate
from opsmith.devtools.by_numpy.values import (
    Absent,
    Count,
    as_value,
    cast,
    computed,
    converted,
    held_as,
    kind_of,
    like,
    promoted,
    weakened,
)
from opsmith.devtools.kernels import Results
from opsmith.devtools.lookup import COMPARING_OPS
from opsmith.devtools.numpy_functions import NoEquivalent
from opsmith.devtools.reference.numbers import HasCBody, Unavailable, Undecided
from opsmith.devtools.time_limits import time_limit


def _resolve(library: Library, t: DType, is_timed: bool, path: str) -> Any:
    own: Any = library.constants.get(path) or library.imported.get(path)
    if path in library.ops and (path.startswith("_") or not library.is_standard):
        own = Declared(library.ops[path], library)
    if isinstance(own, Constant):
        return weakened(np.reshape(own.values, own.shape)) if own.shape else own.values[0]
    if own or path == "T":
        return own or t
    try:
        return of_the_language(path, t, is_timed)
    except KeyError:  # a standard op such as `layer_norm`, whose own formula then says what it is
        standard = library.standard or library
        return Declared(standard.ops[path.removeprefix("np.")], standard)


@cache
def python_function(op: Op, t: DType, library: Library, is_timed: bool) -> Callable[..., Any]:
    formula = op.bodies[t]
    if not isinstance(formula, Formula):
        raise HasCBody(f"'{op.name}' has a C body")
    if formula.dialect is not Dialect.YAML:
        raise Unavailable(f"'{op.name}' is a Python function")
    return translate(formula, op.signature, t, partial(_resolve, library, t, is_timed), is_timed)


@cache
def _size_function(size: Formula, op: Op, library: Library) -> Callable[..., Any]:
    signature = op.signature
    plain = replace(signature, results=(), results_are_named=False, updates=())
    return translate(size, plain, INT64, partial(_resolve, library, INT64, False), False)


def evaluate(
    op: Op, t: DType, library: Library, arguments: Mapping[str, Any], run: Run
) -> tuple[Any, ...]:
    """The results for one element or row, and then the inputs that it updates, in place."""
    signature, do = op.signature, _Calls(run, t)
    given: dict[str, Any] = {**signature.defaults, **arguments}
    sizes = dict.fromkeys(signature.size_names, Count(0))
    for declared in signature.inputs:
        lengths = zip(declared.dims, np.shape(given[declared.name]))
        sizes |= {dim: Count(length) for dim, length in lengths if isinstance(dim, str)}
    for declared in signature.inputs:
        value, dtype = given[declared.name], run.dtype(resolve_type(declared.type, t))
        shape = [sizes[dim] if isinstance(dim, str) else dim for dim in declared.dims]
        if value is None or isinstance(value, Absent):
            run.may_raise = True  # if the formula uses it
            given[declared.name] = np.zeros(shape, computed(dtype)).view(Absent)
        elif shape and not np.ndim(value):
            given[declared.name] = np.full(shape, cast(value, dtype))
        elif shape and list(np.shape(value)) != shape:
            raise ValueError(f"'{declared.name}' of {op.name} has other sizes than it should")
        else:
            given[declared.name] = held_as(value, dtype)
    for parameter in signature.parameters:
        number = converted(given[parameter.name], computed(parameter.dtype))
        given[parameter.name] = weakened(number, counts=True)
    given |= sizes
    zeros, types = {}, {r: run.dtype(resolve_type(r.type or "T", t)) for r in signature.results}
    for result in signature.results if signature.results_are_named else ():
        shape = [int(_size_function(dim, op, library)(do, **given)[0]) for dim in result.dims]
        zeros[result.name] = np.zeros(shape, computed(types[result]))[()]
    results = list(python_function(op, t, library, run.is_timed)(do, **given, **zeros))
    for place, result in enumerate(signature.results):
        is_test = result.type is None and not zeros and kind_of(results[place]) == "b"
        results[place] = held_as(results[place], BOOL if is_test else types[result])
    return tuple(results)


def outcome(op: Op, t: DType, library: Library, arguments: Mapping[str, Any], run: Run) -> Results:
    """The results, or the error that a kernel must raise. Raises `Undecided` if it has neither."""
    seconds = kernels.CALL_SECONDS
    try:
        with (
            np.errstate(all="ignore"),
            warnings.catch_warnings(action="ignore"),
            time_limit(seconds),
        ):
            return evaluate(op, t, library, arguments, run)
    except AssertionError:
        return ValueError
    except IndexError:
        return IndexError
    except TimeoutError as error:
        raise Undecided(f"it runs for more than {seconds:g} s") from error
    except PYTHON_ERRORS as error:
        raise Undecided(f"it raises {type(error).__name__}: {error}") from error


def _is_branchless(op: Op, t: DType) -> bool:
    statements = getattr(op.bodies[t], "statements", ())
    return not any(isinstance(each, ast.If | ast.For) for each in statements)


class _Calls(Operations):
    def call(self, callee: Any, /, *given: Any, **named: Any) -> Any:
        if isinstance(callee, DType):
            return cast(given[0], self.run.dtype(callee))
        if isinstance(callee, Declared):
            assert isinstance(callee.op, Op)
            return self._op(callee.op, callee.library, given, named)

        def argument(item: Any) -> Any:
            item = DTYPES.get(item, item) if isinstance(item, str) else item
            if isinstance(item, DType) and callee.name != "finfo":
                return self.run.dtype(item)
            return None if self.is_none(item) else item

        try:
            keywords = {key: argument(item) for key, item in named.items()}
            return self._builtin(callee, list(map(argument, given)), keywords)
        except (AssertionError, IndexError) as error:  # these are the formula's own to raise
            raise ValueError(f"{callee.name}: {error}") from None

    def crossed(self, left: Any, right: Any) -> tuple[Any, Any]:
        """The arguments of `f.outer`, as those of `f`."""
        left, right = as_value(left), as_value(right)
        return left[..., *[None] * np.ndim(right)] if np.ndim(left) else left, right

    def _builtin(self, callee: Builtin, given: list[Any], named: dict[str, Any]) -> Any:
        if callee.name in COMPARING_OPS:
            return self.compare(callee.name, *given)
        if callee.takes is not Takes.ARRAYS:
            self.run.note_shapes(*given)
        if callee.takes is Takes.ANYTHING:
            result = callee.function(*given, **named)
            return self.run.shaken(result) if callee.name.startswith("random.") else result
        return call_numpy(callee, given, named, self.run)

    def _op(self, op: Op, library: Library, given: Sequence[Any], named: dict[str, Any]) -> Any:
        signature = op.signature
        axis, keepdims = named.pop("axis", signature.axis), named.pop("keepdims", False)
        dtype = named.pop("dtype", signature.default_dtype)
        arguments = signature.defaults | dict(zip(signature.defaults, given)) | named
        inputs = {
            declared: as_value(arguments[declared.name])
            for declared in signature.inputs
            if not self.is_none(arguments[declared.name])
        }
        inputs |= {i: cast(x, dtype) for i, x in inputs.items() if dtype and i.type == "dtype"}
        t = _choose_t(op, [value for i, value in inputs.items() if i.type in PROMOTING], dtype)
        rank = max((np.ndim(value) for i, value in inputs.items() if i.dims), default=0)
        has_axis = max((len(i.dims) for i in signature.inputs), default=0) == 1 and rank > 0
        along = np.lib.array_utils.normalize_axis_tuple(
            () if not has_axis else range(rank) if axis is None else axis, rank
        )
        if has_axis:
            inputs |= {i: _as_rows(x, axis) for i, x in inputs.items() if i.dims and np.ndim(x) > 1}
        splits = {i: max(np.ndim(value) - len(i.dims), 0) for i, value in inputs.items()}
        shapes = [np.shape(inputs[i])[:split] for i, split in splits.items()]
        self.run.may_raise |= any(1 in shape for shape in shapes)
        leading = np.broadcast_shapes(*shapes)

        def at(index: tuple[int, ...] | None) -> tuple[Any, ...]:
            parts = {
                i.name: np.broadcast_to(x, leading + np.shape(x)[splits[i] :])[index]
                if index is not None and splits[i]
                else x
                for i, x in inputs.items()
            }
            return evaluate(op, t, library, arguments | parts, self.run)

        if not leading or (self.run.is_timed and not rank and _is_branchless(op, t)):
            results = list(at(None))
        elif self.run.is_timed:
            raise NoEquivalent(f"it would call '{op.name}' in a loop of Python's")
        elif not all(leading):
            raise ValueError(f"the results of '{op.name}' have no shape without a call of it")
        else:
            columns = map(np.array, zip(*map(at, np.ndindex(leading))))
            results = [column.reshape(leading + column.shape[1:]) for column in columns]
        for place, (declared, result) in enumerate(zip(signature.results, results)):
            if np.ndim(result) == len(leading) and keepdims:
                result = np.expand_dims(result, along)
            elif np.ndim(result) == len(leading) + 1 and len(along) == 1 and rank > 1:
                result = np.moveaxis(result, -1, axis or 0)
            if dtype and declared.type in (None, "T", "accumulated"):
                result = cast(result, dtype)
            elif inputs and t in (INT64, FLOAT64) and not isinstance(declared.type, DType):
                result = like(result, list(inputs.values()))
            results[place] = result
        return results[0] if len(results) == 1 else tuple(results)


def _as_rows(value: Any, axis: Any) -> Any:
    along = np.atleast_1d(range(value.ndim) if axis is None else axis).tolist()
    moved = np.moveaxis(value, along, range(-len(along), 0))
    return moved.reshape(*moved.shape[: -len(along)], -1)


def _choose_t(op: Op, values: Sequence[Any], dtype: DType | None) -> DType:
    common = DTYPES[promoted(values).name] if values else FLOAT64
    t = choose_listed(common, op.dtypes) or op.dtypes[-1]
    is_wider = dtype in op.dtypes and t.is_inexact and t.kind == dtype.kind and can_cast(t, dtype)
    return dtype if dtype and is_wider else t
