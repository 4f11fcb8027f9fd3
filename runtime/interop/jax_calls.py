"""Calling an op on JAX arrays: from its arguments to the operands of our primitive."""

import itertools
import operator
from collections.abc import Mapping, Sequence
from typing import Any

import jax
import numpy as np

from opsmith.runtime._core import DType, Op, can_cast
from opsmith.runtime.interop import jax_primitive
from opsmith.runtime.interop.calls import Call, as_tuple
from opsmith.runtime.interop.jax_arrays import as_jax, is_for_jax, is_tracer, jax_dtype
from opsmith.runtime.interop.jax_ffi import kernel_of
from opsmith.runtime.interop.jax_settings import Settings, sizing_parameters
from opsmith.runtime.interop.libraries import has
from opsmith.runtime.interop.planner import plan
from opsmith.runtime.library import entry_of

_MAX_TRIES = 5000
_ZEROS = {"b": False, "i": 0, "u": 0, "c": 0j}  # by NumPy's kind; any other is a float


def takes(op: Op, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool:
    """A call that writes into other arrays than JAX's just reads the memory of those."""
    entry, arguments = entry_of(op), (*args, *kwargs.values())
    inputs = [*args, *(kwargs.get(x["name"]) for x in entry["inputs"][len(args) :])]
    outs = [out for out in as_tuple(kwargs.get("out")) if out is not None]
    written = [*outs, *(inputs[k] for k in entry["updates"])]
    if written and (has(written, "jax") or any(map(is_tracer, arguments))):
        what = "out=" if outs else "an op with `updates`"
        cause = f"JAX's arrays never change, so {what} can't be used; return the new values"
        raise TypeError(f"{op.__name__}: {cause}")
    return not written and is_for_jax(inputs, arguments)


def apply(op: Op, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    settings, arrays, traced = read(*Call.split(op, args, kwargs))
    return op._results(jax_primitive.bind(settings, settings.form, arrays, traced))


def read(call: Call, given: Sequence[Any]) -> tuple[Settings, list[Any], list[Any]]:
    """What is fixed, the inputs that are arrays, and the parameters that are traced."""
    traced = {
        x["name"]: call.options[x["name"]]
        for x in call.entry["parameters"]
        if is_tracer(call.options.get(x["name"]))
    }
    arrays = _promoted(call, given)
    for name, x in traced.items():
        _check_traced(call, name, x)
    call = _with_plain_options(_checked(call, arrays, traced))
    return Settings.of(call, tuple(traced)), arrays, list(traced.values())


def _checked(call: Call, arrays: Sequence[Any], traced: Mapping[str, Any]) -> Call:
    """Raises what the op would. Its asserts on parameters run even when a call is only planned,
    so the traced ones get stand-ins that pass them. The kernel's call checks the true values."""
    errors = []
    choices = [_stand_ins(call, name, x) for name, x in traced.items()]
    for values in itertools.islice(itertools.product(*choices), _MAX_TRIES):
        tried = call.with_options(**dict(zip(traced, values)))
        try:
            plan(tried, arrays)
        except (ValueError, IndexError) as error:
            errors.append(error)
        else:
            return tried
    if traced:
        errors[0].add_note(
            f"If that is about {' or '.join(traced)}: to be traced, it needs a default that passes."
        )
    raise errors[0]


def _stand_ins(call: Call, name: str, x: Any) -> list[Any]:
    declared = next(each for each in call.entry["parameters"] if each["name"] == name)
    if declared["dtype"].kind == "floating" and x.dtype.kind != "c":
        others: list[Any] = [1.0, 0.5, 0.0, 2.0, -1.0, 1e-9, 1e9, -1e9]
    elif x.dtype.kind in "biu":
        others = [1, 0] if declared["dtype"].kind == "bool" else [1, 0, 2, 3, 100]
    else:
        cause = f"the parameter '{name}' is {declared['dtype'].name}, but the value is {x.dtype}"
        raise TypeError(f"{call.name}: {cause}")
    return others if declared["default"] is None else [declared["default"], *others]


def _check_traced(call: Call, name: str, x: Any) -> None:
    if x.ndim:
        raise TypeError(f"{call.name}: the parameter '{name}' must be a number")
    if name in sizing_parameters(call.op):
        raise TypeError(
            f"{call.name}: a shape depends on the parameter '{name}', so JAX can't trace it;"
            " pass a Python number, or name it in static_argnames"
        )


def _zero(dtype: Any) -> Any:
    return _ZEROS.get(dtype.kind, 0.0)


def _promoted(call: Call, given: Sequence[Any]) -> list[Any]:
    """JAX arrays that choose the kernel which the weak values and the lists among these would."""
    arrays = [as_jax(call.name, x) for x in given]
    weak = [x.weak_type for x in map(jax.typeof, arrays)]
    lists = [isinstance(x, list | tuple) for x in given]
    if not any(weak) and not any(lists):
        return arrays

    def kernel(are_weak: Sequence[bool]) -> int:
        dtypes = [_zero(x.dtype) if is_weak else x.dtype for x, is_weak in zip(arrays, are_weak)]
        return kernel_of(call, dtypes)

    try:
        index = kernel(weak)
    except TypeError:  # as in a direct call, lists then go by the numbers in them
        index = kernel(weak := list(map(operator.or_, weak, lists)))
    places = {x["name"]: k for k, x in enumerate(call.entry["inputs"])}
    for k, name in enumerate(call.names):
        dtype = call.entry["kernels"][index][1][places[name]]
        if weak[k] and not can_cast(DType(arrays[k].dtype), dtype):
            typing = call.entry["inputs"][places[name]]["typing"]
            narrow = as_jax(call.name, given[k], dtype) if lists[k] else None
            arrays[k] = _narrowed(call, arrays[k], dtype, typing) if narrow is None else narrow
    return arrays


def _narrowed(call: Call, x: Any, dtype: DType, typing: str) -> Any:
    """A weak integer that doesn't fit wraps, as in JAX, unless only its order counts."""
    narrow = jax_dtype(dtype)
    if x.dtype.kind in "iu" and narrow.kind in "iu":
        if "comparison" in call.entry["flags"]:
            return x
        if typing in ("lower", "upper"):
            own, limits = np.iinfo(x.dtype), np.iinfo(narrow)
            x = x.clip(max(own.min, limits.min), min(own.max, limits.max))
    return x.astype(narrow)


def _with_plain_options(call: Call) -> Call:
    """Python's own numbers in place of NumPy's or JAX's. The values have been checked."""
    options = dict(call.options)
    for parameter in call.entry["parameters"]:
        if (name := parameter["name"]) in options:
            is_real = parameter["dtype"].kind == "floating"
            options[name] = float(options[name]) if is_real else int(options[name])
    if (axis := options.get("axis")) is not None and "has_axis" in call.entry["flags"]:
        options["axis"] = tuple(map(int, axis)) if isinstance(axis, list | tuple) else int(axis)
    if "keepdims" in options and "has_keepdims" in call.entry["flags"]:
        options["keepdims"] = bool(options["keepdims"])
    if options.get("dtype") is not None and "has_dtype" in call.entry["flags"]:
        options["dtype"] = DType(options["dtype"])
    return Call(call.op, call.names, options)
