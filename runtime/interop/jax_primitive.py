"""The one JAX primitive that stands for every op and for each of its derivatives.

Its operands are those of its `form`, and then the parameters that are traced. Its rules only bind
it again with another form, so no derivative is compiled until a program that needs it is. That is
why `jax.grad` works on an op that has only a reverse derivative."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from opsmith.runtime.gradient.calculus import Form, jvp_terms, summed, vjp_terms
from opsmith.runtime.gradient.facts import complex_refusal, is_number
from opsmith.runtime.interop import jax_ffi
from opsmith.runtime.interop.batching import Moves, example_shape, run_mapped
from opsmith.runtime.interop.calls import Call
from opsmith.runtime.interop.jax_arrays import is_float, jax_dtype
from opsmith.runtime.interop.jax_settings import Settings
from opsmith.runtime.interop.planner import Spec, plan

_MOVES = Moves(lax.transpose, lax.reshape, jnp.broadcast_to)

_primitive = Primitive("opsmith")
_primitive.multiple_results = True


def bind(
    settings: Settings, form: Form, operands: Sequence[Any], traced: Sequence[Any]
) -> list[Any]:
    values = _varying_alike([*operands, *traced])
    return list(_primitive.bind(*values, settings=settings, form=form))


def _varying_alike(values: list[Any]) -> list[Any]:
    """In `shard_map`, all operands must vary among the same devices, for gradients to be summed."""
    varying = [jax.typeof(x).manual_axis_type.varying for x in values]
    every = frozenset().union(*varying)
    return [
        x if own == every else lax.pcast(x, tuple(sorted(every - own, key=str)), to="varying")
        for x, own in zip(values, varying)
    ]


def _split(settings: Settings, values: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any]]:
    """Those of the form's operands, and those of the traced parameters."""
    count = len(values) - len(settings.traced)
    return values[:count], values[count:]


def _output_types(*values: Any, settings: Settings, form: Form) -> list[Any]:
    _, inputs, _ = form.split(values)
    if form.is_reverse:
        return [inputs[k].update(weak_type=False) for k in form.outputs]
    model, results = values[0], plan(settings.call, list(inputs.values())).results
    whole = model.sharding.update(spec=jax.P())  # XLA can't split the call among devices
    with jax.enable_x64(settings.is_64_bit):
        return [
            model.update(x.shape, jax_dtype(x.dtype), weak_type=False, sharding=whole)
            for x in (results[k] for k in form.outputs)
        ]


# ---- Running ----


def _run(
    settings: Settings, form: Form, numbers: Sequence[Any], values: Sequence[Any]
) -> list[Any]:
    operands, traced = _split(settings, values)
    with jax.enable_x64(settings.is_64_bit):
        return jax_ffi.run(settings, form, operands, traced, numbers)


def _lowered(*values: Any, settings: Settings, form: Form) -> list[Any]:
    return _run(settings, form, settings.numbers(), values)


_run_compiled = jax.jit(_run, static_argnums=(0, 1))


def _run_now(*values: Any, settings: Settings, form: Form) -> Any:
    """The numbers are an argument here, or each new learning rate would be compiled."""
    outputs = _run_compiled(settings.blank(), form, settings.numbers(), values)
    # JAX would put a failure off until a result is read.
    return jax.block_until_ready(outputs) if "may_fail" in settings.call.entry["flags"] else outputs


def _refuse_device(context: Any, *values: Any, settings: Settings, form: Form) -> Any:
    raise ValueError(
        f"{settings.call.name}: ops run on the CPU; move the arrays with jax.device_put"
    )


# ---- Derivatives ----


def _unless_zero(x: Any) -> Any:
    return None if isinstance(x, ad.Zero) or jax.typeof(x).dtype == jax.dtypes.float0 else x


def _jvp(
    values: Sequence[Any], tangents: Sequence[Any], *, settings: Settings, form: Form
) -> tuple[list[Any], list[Any]]:
    name = settings.call.name
    operands, traced = _split(settings, values)
    moving, of_traced = _split(settings, list(map(_unless_zero, tangents)))
    outputs = bind(settings, form, operands, traced)
    types = list(map(jax.typeof, outputs))
    is_inexact = any(jnp.issubdtype(x.dtype, jnp.inexact) for x in types)
    for parameter, tangent in zip(settings.traced, of_traced):
        if tangent is not None and is_inexact:
            raise TypeError(
                f"{name}: the parameter '{parameter}' has no gradient; make it an input, or pass"
                " it through lax.stop_gradient"
            )
    if is_inexact and any(x.dtype.kind == "c" for x in (*map(jax.typeof, operands), *types)):
        raise complex_refusal(name)
    terms = jvp_terms(form, operands, moving, list(map(is_float, types)))
    sums = summed(terms, len(outputs), partial(bind, settings, traced=traced))
    return outputs, [ad.Zero(x.to_tangent_aval()) if d is None else d for x, d in zip(types, sums)]


def _transpose(
    cotangents: Sequence[Any], *values: Any, settings: Settings, form: Form
) -> list[Any]:
    operands, traced = _split(settings, values)
    wanted = list(map(ad.is_undefined_primal, operands))
    of_cotangents, of_inputs, of_directions = form.split(x or None for x in wanted)
    is_linear = not of_inputs and sum(map(bool, (of_cotangents, *of_directions))) <= 1
    if not is_linear or any(map(ad.is_undefined_primal, traced)):
        raise NotImplementedError(
            f"{settings.call.name}: JAX can't transpose an op, as it may not be linear; use jax.vjp"
        )
    terms = vjp_terms(form, operands, list(map(_unless_zero, cotangents)), wanted)
    return summed(terms, len(values), partial(bind, settings, traced=traced))


# ---- vmap ----


def _mapped(
    values: Sequence[Any], all_axes: Sequence[int | None], *, settings: Settings, form: Form
) -> tuple[list[Any], list[int]]:
    values = [jnp.asarray(x) if is_number(x) else x for x in values]
    (operands, traced), (axes, of_traced) = _split(settings, values), _split(settings, all_axes)
    if any(axis is not None for axis in of_traced):
        return _one_by_one(values, all_axes, settings, form), [0] * len(form.outputs)

    def run(call: Call, operands: list[Any]) -> list[Any]:
        return bind(settings.with_call(call), form, operands, traced)

    specs = (Spec(example_shape(x.shape, axis), x.dtype) for x, axis in zip(operands, axes))
    example = plan(settings.call, list(form.split(specs)[1].values()))
    return run_mapped(example, form, operands, axes, _MOVES, run), [0] * len(form.outputs)


def _one_by_one(
    values: Sequence[Any], axes: Sequence[int | None], settings: Settings, form: Form
) -> list[Any]:
    """A call of a kernel has one value for each parameter."""

    def run(example: dict[int, Any]) -> list[Any]:
        return bind(settings, form, *_split(settings, [example.get(*x) for x in enumerate(values)]))

    mapped = {
        k: jnp.moveaxis(values[k], axis, 0) for k, axis in enumerate(axes) if axis is not None
    }
    return list(lax.map(run, mapped))


_primitive.def_abstract_eval(_output_types)
_primitive.def_impl(_run_now)
mlir.register_lowering(_primitive, _refuse_device)
mlir.register_lowering(_primitive, mlir.lower_fun(_lowered), platform="cpu")
ad.primitive_jvps[_primitive] = _jvp
ad.primitive_transposes[_primitive] = _transpose
batching.primitive_batchers[_primitive] = _mapped
