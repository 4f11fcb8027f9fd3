"""The methods that differentiate an op. They take any array, and give the kind that went in."""

import importlib
from collections.abc import Callable, Collection, Mapping, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from opsmith.runtime import _core
from opsmith.runtime._core import DType, Op, Tensor
from opsmith.runtime.gradient import tensors
from opsmith.runtime.gradient.facts import Operand, holds_floats, is_float, refuse_complex
from opsmith.runtime.interop import overrides
from opsmith.runtime.interop.calls import Call
from opsmith.runtime.interop.dispatch import with_shapes
from opsmith.runtime.interop.labels import Paired
from opsmith.runtime.interop.libraries import has, is_masked
from opsmith.runtime.interop.requests import Request

if TYPE_CHECKING:
    from opsmith.runtime.interop.torch_methods import FollowedCall

Gradients = dict[str, Tensor | None]  # by the name of each input

_PLAIN = {np.ndarray, Tensor, float, int, type(None)}  # the usual types, which need no closer look


def vjp(
    op: Op, cotangent: Any, inputs: Sequence[Any], keywords: Mapping[str, Any]
) -> tuple[Any, ...]:
    request = Request(op, "vjp", inputs, keywords)
    cotangents = request.cotangents(cotangent)
    if by_jax := _jax_methods(request, cotangents):
        return by_jax.vjp(request, cotangents)  # type: ignore[no-any-return]

    def differentiate(read: _TensorCall, cotangents: Sequence[Any]) -> Sequence[Tensor | None]:
        request.check_lone_cotangent(cotangents, read.float_results)
        readable = [_readable(request, x) for x in cotangents]
        return tensors.backward(op, readable, read.inputs, read.parameters, read.needed)

    if followed := _followed(request, cotangents):
        request.check_lone_cotangent(cotangents, followed.float_results)
        found = followed.gradients(cotangents)
    else:
        found = _gradients(request, cotangents, differentiate)
    return tuple([_like_input(request, name, found[name]) for name in request.given])


def value_and_grad(op: Op, inputs: Sequence[Any], keywords: Mapping[str, Any]) -> tuple[Any, Any]:
    request = Request(op, "value_and_grad", inputs, keywords)
    if by_jax := _jax_methods(request):
        return by_jax.value_and_grad(request)  # type: ignore[no-any-return]
    values: list[Tensor] = []

    def differentiate(read: _TensorCall, cotangents: Sequence[Any]) -> Sequence[Tensor | None]:
        request.check_one_float_result(read.float_results)
        readable = [_readable(request, x) for x in cotangents]
        value, found = tensors.value_and_backward(
            op, readable, read.inputs, read.parameters, read.needed
        )
        values.append(value)
        return found

    ones = [1.0] * len(request.facts.results)
    if followed := _followed(request, ()):
        request.check_one_float_result(followed.float_results)
        values.append(followed.total())
        found = followed.gradients(ones)
    else:
        found = _gradients(request, ones, differentiate)
    names = list(request.given)
    if request.lone_name:
        names = [request.lone_input([name for name in names if found[name] is not None])]
    gradients = [_like_input(request, name, found[name]) for name in names]
    value = _as_kind(values[0], request.given.values())
    return value, gradients[0] if request.lone_name else tuple(gradients)


def jvp(op: Op, tangents: Any, inputs: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    request = Request(op, "jvp", inputs, keywords)
    given = request.tangents(tangents)
    if by_jax := _jax_methods(request, given.values()):
        return by_jax.jvp(request, given)
    if followed := _followed(request, given.values()):
        found = followed.tangents(_of_floats(request, given, followed.floats))
    else:
        found = _tangents(request, given)
    return op._results([None if x is None else _as_kind(x, request.given.values()) for x in found])


def _of_floats(request: Request, given: Mapping[str, Any], floats: Sequence[str]) -> dict[str, Any]:
    for name, tangent in given.items():
        if name not in floats and np.any(_as_numpy(request, tangent)):
            raise request.tangent_refusal(name)
    return {name: tangent for name, tangent in given.items() if name in floats}


def _tangents(request: Request, given: Mapping[str, Any]) -> list[Any]:
    read, paired = _read_paired(request, given.values())
    direction: list[Operand] = [None] * len(read.inputs)
    for name, tangent in _of_floats(request, given, read.floats).items():
        if paired and name in paired.call.names:
            own = tangent if has([tangent], "xarray", "pandas") else _as_numpy(request, tangent)
            tangent = paired.move(paired.call.names.index(name), own)
        direction[request.facts.inputs.index(name)] = _readable(request, tangent)
    found = list(tensors.forward(request.op, read.inputs, read.parameters, [direction]))
    for k, x in enumerate(found):
        if paired and x is not None:
            found[k] = _core.asarray(paired.as_result(k, np.asarray(x)))
    return found


def hessian(op: Op, inputs: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    request = Request(op, "hessian", inputs, keywords)
    if by_jax := _jax_methods(request):
        return by_jax.hessian(request)
    if followed := _followed(request, ()):
        request.check_one_float_result(followed.float_results)
        name = request.lone_input(followed.floats)
        return _like_input(request, name, followed.hessian(name))
    read, paired = _read_paired(request, ())
    request.check_one_float_result(read.float_results)
    name = request.lone_input(read.floats)
    place, ones = request.facts.inputs.index(name), [1.0] * len(request.facts.results)
    found = tensors.hessian(op, ones, read.inputs, read.parameters, place)
    if paired and name in paired.call.names:
        shape = np.shape(request.given[name])
        found = _core.asarray(paired.hessian_back(paired.call.names.index(name), found, shape))
    return _like_input(request, name, found)


def _followed(request: Request, seeds: Collection[Any]) -> "FollowedCall | None":
    """The call as torch's operators, if autograd, a tracer or a transform must see it."""
    values = [*request.inputs, *request.keywords.values(), *seeds]
    if not has(values, "torch") or has(values, "pandas", "xarray"):
        return None
    from opsmith.runtime.interop.torch_methods import FollowedCall, any_followed

    return FollowedCall(request, seeds) if any_followed(values) else None


def _jax_methods(request: Request, seeds: Collection[Any] = ()) -> ModuleType | None:
    """The module that has these methods for JAX, if JAX makes this call."""
    values = (*request.inputs, *request.keywords.values(), *seeds)
    if _PLAIN.issuperset(map(type, values)) or not has(values, "jax"):
        return None
    from opsmith.runtime.interop import jax_arrays, jax_methods

    return jax_methods if jax_arrays.is_for_jax(request.given.values(), values) else None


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
        if torch_transforms.is_followed(x):
            cause = "torch can't follow a tensor here; pass tensors alone, or detach this one"
            raise NotImplementedError(f"{request.title}: {cause}")
        return torch_memory.borrow(x)
    return _core.asarray(x)


def _as_numpy(request: Request, x: Any) -> Any:
    return np.asarray(_core.asarray(_readable(request, x)))


def _from_list(values: Sequence[Any], dtype: DType) -> Tensor:
    """The op takes a list even if its kernel needs a narrower dtype."""
    x = _core.asarray(values)
    return x if _core.can_cast(x, dtype) else _core.asarray(values, dtype=dtype)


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
        dtypes = facts.entry["kernels"][index][1]
        if request.method != "vjp":  # which gives None for a complex input, as it always has
            refuse_complex(op, dtypes)
        for name, dtype in zip(facts.inputs, dtypes):
            if isinstance(given.get(name), list | tuple):
                given[name] = _from_list(given[name], dtype)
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


def _as_kind(result: Any, models: Collection[Any]) -> Any:
    """The kind of array that an op gives for these inputs."""
    if not _PLAIN.issuperset(map(type, models)) and has(models, "torch"):
        from opsmith.runtime.interop import torch_memory

        return torch_memory.lend(result)
    if type(result) is not Tensor:
        from opsmith.runtime.interop import torch_memory, torch_transforms

        if torch_transforms.follower_of(result):  # it has no memory to hand over
            return result
        result = torch_memory.borrow(result)
    if any(isinstance(x, Tensor) for x in models):
        return result
    return np.asarray(result) if any(hasattr(x, "__array__") for x in models) else result


def _like_input(request: Request, name: str, gradient: Tensor | None) -> Any:
    x = request.given[name]
    models = request.given.values() if _is_literal(x) else [x]
    return None if gradient is None else _as_kind(gradient, models)
