"""`op.vjp`, `jvp`, `value_and_grad` and `hessian` on JAX arrays. JAX can transform each of them."""

from collections.abc import Collection, Sequence
from typing import Any

import jax
import jax.numpy as jnp

from opsmith.runtime.gradient.calculus import Form, jvp_terms, summed, vjp_terms
from opsmith.runtime.gradient.facts import complex_refusal
from opsmith.runtime.interop import jax_calls, jax_primitive
from opsmith.runtime.interop.calls import Call, is_weak
from opsmith.runtime.interop.jax_arrays import as_jax, is_float, jax_dtype
from opsmith.runtime.interop.planner import Spec, plan
from opsmith.runtime.interop.requests import Request
from opsmith.runtime.library import standard


class _JaxCall:
    """A Python float among the inputs that are `varied` becomes an array, to have a derivative."""

    def __init__(self, request: Request, varied: Collection[str]) -> None:
        given = {
            name: jnp.asarray(x) if type(x) is float and name in varied else x
            for name, x in request.given.items()
        }
        call, arrays = Call.split(request.op, (), {**request.keywords, **given})
        self._request, self.title = request, request.title
        self.settings, self.arrays, self._traced = jax_calls.read(call, arrays)
        self.names, self.form = call.names, self.settings.form
        self.floats = [
            name
            for name, x, read in zip(call.names, arrays, self.arrays)
            if is_float(read) and is_float(as_jax(self.title, x))
        ]
        planned = plan(self.settings.call, self.arrays).results
        self.results = [Spec(x.shape, jax_dtype(x.dtype)) for x in planned]
        if any(x.dtype.kind == "c" for x in (*self.arrays, *self.results)):
            raise complex_refusal(call.name)

    def run(self, form: Form, operands: Sequence[Any]) -> list[Any]:
        return jax_primitive.bind(self.settings, form, operands, self._traced)

    def seed(self, role: str, x: Any, name: str, model: Any) -> Any:
        """A cotangent or a tangent, in the shape and dtype of its model."""
        x = jnp.asarray(x) if is_weak(x) else as_jax(self.title, x)
        self._request.check_seed(role, x, x.dtype.kind == "c", name, model.shape)
        return jnp.broadcast_to(x.astype(model.dtype), model.shape)

    def total(self, arrays: Sequence[Any]) -> Any:
        """The sum of the one float result."""
        return standard.sum(next(filter(is_float, self.run(self.form, arrays))))

    def gradients(self, cotangents: Sequence[Any]) -> dict[str, Any]:
        request = self._request
        seeds = [
            self.seed("cotangent", x, name, result) if x is not None and is_float(result) else None
            for x, name, result in zip(cotangents, request.facts.results, self.results)
        ]
        wanted = [name in self.floats and name in request.needed for name in self.names]
        sums = summed(vjp_terms(self.form, self.arrays, seeds, wanted), len(wanted), self.run)
        return {
            name: jnp.zeros_like(x) if d is None else d
            for name, x, d, is_wanted in zip(self.names, self.arrays, sums, wanted)
            if is_wanted
        }


def vjp(request: Request, cotangents: Sequence[Any]) -> tuple[Any, ...]:
    call = _JaxCall(request, request.needed)
    request.check_lone_cotangent(cotangents, list(map(is_float, call.results)))
    return tuple(map(call.gradients(cotangents).get, request.given))


def value_and_grad(request: Request) -> tuple[Any, Any]:
    call = _JaxCall(request, request.needed)
    request.check_one_float_result(list(map(is_float, call.results)))
    lone = request.lone_name and request.lone_input(call.floats)
    found = call.gradients([1.0] * len(call.results))
    return call.total(call.arrays), found[lone] if lone else tuple(map(found.get, request.given))


def jvp(request: Request, tangents: dict[str, Any]) -> Any:
    call = _JaxCall(request, tangents)
    for name, x in tangents.items():
        if name not in call.floats and getattr(x, "dtype", None) != jax.dtypes.float0:
            raise request.tangent_refusal(name)
    seeds = [
        call.seed("tangent", tangents[name], name, x)
        if name in tangents and name in call.floats
        else None
        for name, x in zip(call.names, call.arrays)
    ]
    floats = list(map(is_float, call.results))
    sums = summed(jvp_terms(call.form, call.arrays, seeds, floats), len(floats), call.run)
    return request.op._results(
        [jnp.zeros(*x) if d is None and is_float(x) else d for d, x in zip(sums, call.results)]
    )


def hessian(request: Request) -> Any:
    call = _JaxCall(request, request.needed)
    request.check_one_float_result(list(map(is_float, call.results)))
    k, arrays = call.names.index(request.lone_input(call.floats)), call.arrays
    return jax.hessian(lambda x: call.total([*arrays[:k], x, *arrays[k + 1 :]]))(arrays[k])
