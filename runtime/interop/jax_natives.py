"""Native ops on JAX's tracers, which have no memory to work on.

`jax.numpy` follows the same standard, so it serves wherever it means the same. It doesn't for
`take`, which must check its indices, or for `linalg.inv`, which must refuse a singular matrix."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp

from opsmith.runtime._core import DType, result_type
from opsmith.runtime.interop.jax_arrays import as_jax, is_tracer, jax_dtype
from opsmith.runtime.library import standard

_OF_ONE_ARRAY = (
    "argsort broadcast_to flip matrix_transpose moveaxis permute_dims reshape roll sort squeeze"
    " tile tril triu unstack"
)
_FACTORIES = ("empty_like", "zeros_like", "full_like")  # they read no element


def _promoted(name: str, arrays: Sequence[Any]) -> list[Any]:
    """By NumPy's rule, as in every op, and not by JAX's."""
    given = [as_jax(name, x) for x in arrays]
    dtype = jax_dtype(result_type(*(DType(x.dtype) for x in given)))
    return [x.astype(dtype) for x in given]


def _of_list(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    return lambda arrays, /, **options: function(_promoted(name, arrays), **options)


def _of_two(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    return lambda x1, x2, /, **options: function(*_promoted(name, (x1, x2)), **options)


_BY_NAME: dict[str, Callable[..., Any]] = {
    **{name: getattr(jnp, name) for name in _OF_ONE_ARRAY.split()},
    **{name: _of_list(getattr(jnp, name), name) for name in ("concat", "stack")},
    **{name: _of_two(getattr(jnp.linalg, name), name) for name in ("matmul", "outer", "tensordot")},
    "broadcast_arrays": lambda *arrays: tuple(jnp.broadcast_arrays(*arrays)),
    "diagonal": jnp.linalg.diagonal,
    "expand_dims": lambda x, /, axis=0: jnp.expand_dims(x, axis),
    "vecdot": lambda x1, x2, /, **options: standard.vecdot(x1, x2, **options),
}


def apply(name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """NotImplemented where our own function, which works on memory, should run."""
    if name in _FACTORIES and kwargs.get("device") in (None, "cpu"):
        return getattr(jnp, name)(as_jax(name, args[0]), *args[1:], **{**kwargs, "device": None})
    if not any(map(is_tracer, jax.tree.leaves(list(args)))):
        return NotImplemented
    if name not in _BY_NAME:
        cause = "this native op works on memory, which JAX's tracers don't have"
        raise TypeError(f"{name}: {cause}; use jax.numpy, or write it as a formula")
    return _BY_NAME[name](*args, **kwargs)
