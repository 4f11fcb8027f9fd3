"""The methods that differentiate an op. They take any array, and give the kind that went in."""

import importlib
from collections.abc import Callable, Collection, Mapping, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from opsmith.runtime import _core
from opsmith.runtime._core import Op, Tensor
from opsmith.runtime.gradient import tensors
from opsmith.runtime.gradient.facts import Operand, holds_floats, is_float
from opsmith.runtime.interop import overrides
from opsmith.runtime.interop.calls import Call
from opsmith.runtime.interop.dispatch import with_shapes
from opsmith.runtime.interop.labels import Paired
from opsmith.runtime.interop.libraries import has, is_masked
from opsmith.runtime.interop.requests import Request

Gradients = dict[str, Tensor | None]  # by the name of each input

_PLAIN = {np.ndarray, Tensor, float, int, type(None)}  # the usual types, which need no closer look


def vjp(
    op: Op, cotangent: Any, inputs: Sequence[Any], keywords: Mapping[str, Any]
) -> tuple[Any, ...]:
    request = Request(op, "vjp", inputs, keywords)
    cotangents = request.cotangents(cotangent)

    def differentiate(read: _TensorCall, cotangents: Sequence[Any]) -> Sequence[Tensor | None]:
        if len(cotangents) == 1 and cotangents[0] is None and read.float_results[0]:
            raise TypeError(f"{request.title}: the cotangent of a float result cannot be None")
        readable = [_readable(request, x) for x in cotangents]
        return tensors.backward(op, readable, read.inputs, read.parameters, read.needed)

    found = _gradients(request, cotangents, differentiate)
    gradients = [_like_input(request, name, found[name]) for name in request.given]
    return _handed_back(request, gradients, cotangents)


def value_and_grad(op: Op, inputs: Sequence[Any], keywords: Mapping[str, Any]) -> tuple[Any, Any]:
    request = Request(op, "value_and_grad", inputs, keywords)
    values: list[Tensor] = []

    def differentiate(read: _TensorCall, cotangents: Sequence[Any]) -> Sequence[Tensor | None]:
        request.check_one_float_result(read.float_results)
        readable = [_readable(request, x) for x in cotangents]
        value, found = tensors.value_and_backward(
            op, readable, read.inputs, read.parameters, read.needed
        )
        values.append(value)
        return found

    found = _gradients(request, [1.0] * len(request.facts.results), differentiate)
    names = list(request.given)
    if request.lone_name:
        names = [request.lone_input([name for name in names if found[name] is not None])]
    gradients = [_like_input(request, name, found[name]) for name in names]
    value, *listed = _handed_back(
        request, [_as_kind(values[0], request.given.values()), *gradients]
    )
    return value, listed[0] if request.lone_name else tuple(listed)


def jvp(op: Op, tangents: Any, inputs: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    request = Request(op, "jvp", inputs, keywords)
    given = request.tangents(tangents)
    read, paired = _read_paired(request, given.values())
    direction: list[Operand] = [None] * len(read.inputs)
    for name, tangent in given.items():
        if name not in read.floats:
            if np.any(_as_numpy(request, tangent)):
                raise TypeError(
                    f"{request.title}: '{name}' is not a float, so its tangent must be None"
                )
            continue
        if paired and name in paired.call.names:
            own = tangent if has([tangent], "xarray", "pandas") else _as_numpy(request, tangent)
            tangent = paired.move(paired.call.names.index(name), own)
        direction[request.facts.inputs.index(name)] = _readable(request, tangent)
    found = list(tensors.forward(op, read.inputs, read.parameters, [direction]))
    for k, x in enumerate(found):
        if paired and x is not None:
            found[k] = _core.asarray(paired.as_result(k, np.asarray(x)))
    results = [None if x is None else _as_kind(x, request.given.values()) for x in found]
    return op._results(_handed_back(request, results, given.values()))


def hessian(op: Op, inputs: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    request = Request(op, "hessian", inputs, keywords)
    read, paired = _read_paired(request, ())
    request.check_one_float_result(read.float_results)
    name = request.lone_input(read.floats)
    place, ones = request.facts.inputs.index(name), [1.0] * len(request.facts.results)
    found = tensors.hessian(op, ones, read.inputs, read.parameters, place)
    if paired and name in paired.call.names:
        shape = np.shape(request.given[name])
        found = _core.asarray(paired.hessian_back(paired.call.names.index(name), found, shape))
    return _handed_back(request, [_like_input(request, name, found)])[0]


def _is_literal(x: object) -> bool:
    """Whether it is None, a Python number or a list, and so no library's array."""
    return isinstance(x, list | tuple | int | float | complex | None) and not isinstance(
        x, np.generic
    )


def _readable(request: Request, x: Any) -> Any:
    """A tensor, or a Python number or None as it is."""
    if type(x) in (np.ndarray, Tensor) or isinstance(x, list | tuple):
        return _core.asarray(x)
    if _is_literal(x):
        return x
    if is_masked(x):
        raise TypeError(f"{request.title}: can't keep a mask; call .filled() on the array first")
    overrides.refuse(request.title, [x])
    if has([x], "torch"):
        from opsmith.runtime.interop import torch_memory, torch_transforms

        torch_memory.check(request.op.__name__, x)
        torch_transforms.refuse_followed(x, request.title)
        return torch_memory.borrow(x)
    return _core.asarray(x)


def _as_numpy(request: Request, x: Any) -> Any:
    return np.asarray(_core.asarray(_readable(request, x)))


class _TensorCall:
    """The op's arguments, none of them labelled, as runtime/gradient takes them."""

    def __init__(self, request: Request, /, *inputs: Any, **keywords: Any) -> None:
        op, facts = request.op, request.facts

        def read(x: Any) -> Any:
            return x if isinstance(x, list | tuple) else _readable(request, x)

        by_name = {name: read(x) for name, x in keywords.items() if name in facts.inputs}
        self.parameters = {name: x for name, x in keywords.items() if name not in by_name}
        by_position = list(map(read, inputs))
        index, layouts, _ = op._plan(*by_position, **by_name, **self.parameters)
        given = {**by_name, **dict(zip(facts.inputs, by_position))}
        for name, dtype in zip(facts.inputs, facts.entry["kernels"][index][1]):
            if isinstance(given.get(name), list | tuple):
                x = _core.asarray(
                    given[name]
                )  # which the op takes even if it needs a narrower dtype
                given[name] = (
                    x if _core.can_cast(x, dtype) else _core.asarray(given[name], dtype=dtype)
                )
        self.inputs: list[Operand] = list(map(given.get, facts.inputs))
        self.floats = [name for name, x in zip(facts.inputs, self.inputs) if holds_floats(x)]
        self.needed = [name in self.floats and name in request.needed for name in facts.inputs]
        self.float_results = [is_float(dtype) for _, dtype in layouts]


def _labelled(
    request: Request, seeds: Collection[Any]
) -> tuple[ModuleType, Call, list[Any]] | None:
    """The module that pairs the arrays by label, as it does for the op, if one must."""
    inputs = request.given.values()
    if _PLAIN.issuperset(map(type, (*inputs, *seeds))):
        return None
    if not (has(inputs, "xarray") or has([*inputs, *seeds], "pandas")):
        return None
    call, arrays = Call.split(request.op, request.inputs, request.keywords)
    is_kept = [_is_literal(x) or has([x], "xarray", "pandas") for x in arrays]
    arrays = with_shapes([x if kept else _readable(request, x) for x, kept in zip(arrays, is_kept)])
    module = "xarray_objects" if has(arrays, "xarray") else "pandas_objects"
    return importlib.import_module(f"opsmith.runtime.interop.{module}"), call, arrays


def _read(request: Request, call: Call, arrays: Sequence[Any]) -> _TensorCall:
    read: _TensorCall = call.invoke(lambda *a, **k: _TensorCall(request, *a, **k), arrays)
    return read


def _read_paired(request: Request, seeds: Collection[Any]) -> tuple[_TensorCall, Paired | None]:
    if not (labelled := _labelled(request, seeds)):
        return _TensorCall(request, *request.inputs, **request.keywords), None
    library, call, arrays = labelled
    paired: Paired = library.paired(call, arrays)
    read = _read(request, paired.call, paired.arrays)
    read.floats = [name for name in read.floats if name not in paired.integers]
    return read, paired


def _gradients(
    request: Request,
    cotangents: Sequence[Any],
    differentiate: Callable[[_TensorCall, Sequence[Any]], Sequence[Tensor | None]],
) -> Gradients:
    names = request.facts.inputs
    if not (labelled := _labelled(request, cotangents)):
        read = _TensorCall(request, *request.inputs, **request.keywords)
        return dict(zip(names, differentiate(read, cotangents)))
    found: Gradients = {}  # the inputs that are numbers have theirs only here

    def when_paired(call: Call, cotangents: Sequence[Any], arrays: Sequence[Any]) -> list[Any]:
        found.update(zip(names, differentiate(_read(request, call, arrays), cotangents)))
        return [None if (d := found[name]) is None else np.asarray(d) for name in call.names]

    library, call, arrays = labelled
    gradients = library.vjp(call, cotangents, arrays, when_paired)
    return found | {
        name: None if d is None else _core.asarray(d) for name, d in zip(call.names, gradients)
    }


def _as_kind(result: Tensor, models: Collection[Any]) -> Any:
    """The kind of array that an op gives for these inputs."""
    if not _PLAIN.issuperset(map(type, models)) and has(models, "torch"):
        from opsmith.runtime.interop import torch_memory

        return torch_memory.lend(result)
    if any(isinstance(x, Tensor) for x in models):
        return result
    return np.asarray(result) if any(hasattr(x, "__array__") for x in models) else result


def _like_input(request: Request, name: str, gradient: Tensor | None) -> Any:
    x = request.given[name]
    models = request.given.values() if _is_literal(x) else [x]
    return None if gradient is None else _as_kind(gradient, models)


def _handed_back(
    request: Request, results: Sequence[Any], seeds: Collection[Any] = ()
) -> tuple[Any, ...]:
    if _PLAIN.issuperset(map(type, results)) or not has(results, "torch"):
        return tuple(results)
    from opsmith.runtime.interop import torch_transforms

    arrays = [*seeds, *request.given.values()]
    return torch_transforms.without_derivative(request.op.__name__, results, arrays)
