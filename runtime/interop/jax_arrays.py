"""Making JAX arrays of others, in the dtypes that JAX's present mode allows."""

from collections.abc import Collection, Iterable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from opsmith.runtime._core import DType, asarray
from opsmith.runtime.interop.libraries import has, is_masked

_OTHER_LIBRARIES = ("torch", "xarray", "pandas", "polars", "dask.array", "dask.dataframe")


def jax_dtype(dtype: DType) -> Any:
    """Outside 64-bit mode, a dtype of 64 bits becomes the one of 32."""
    return jax.dtypes.canonicalize_dtype(dtype.dtype)


def is_float(x: Any) -> bool:
    return bool(jnp.issubdtype(x.dtype, jnp.floating))


def is_tracer(x: object) -> bool:
    return isinstance(x, jax.core.Tracer)


def is_for_jax(inputs: Collection[Any], arguments: Iterable[Any]) -> bool:
    """Whether JAX makes a call. Beside another library's array, JAX's is only memory to read."""
    is_alone = has(inputs, "jax") and not has(inputs, *_OTHER_LIBRARIES, "numpy.ma")
    return is_alone or any(map(is_tracer, arguments))


def as_jax(name: str, x: Any, dtype: DType | None = None) -> Any:
    """`name` is for messages. `dtype` is what the numbers of a list become."""
    if isinstance(x, jax.Ref):
        raise TypeError(f"{name}: an op takes no jax.Ref; pass its value, as in ref[...]")
    if isinstance(x, jax.Array):
        return x
    if is_masked(x):
        raise TypeError(f"{name}: a JAX array can't carry a mask; call .filled() first")
    if has([x], *_OTHER_LIBRARIES):
        raise TypeError(f"{name}: a {type(x).__name__} can't meet JAX's arrays; use jnp.asarray")
    if isinstance(x, list | tuple) and has(jax.tree.leaves(x), "jax"):
        return jnp.asarray(x, dtype and jax_dtype(dtype))
    given = asarray(x, dtype=dtype)
    values, narrow = np.asarray(given), jax_dtype(given.dtype)
    if values.dtype != narrow and narrow.kind in "iu" and (values.astype(narrow) != values).any():
        cause = f"an array has integers beyond {narrow}, which JAX holds only in 64-bit mode"
        raise OverflowError(f"{name}: {cause}")
    # JAX would keep aligned memory as its own, and so see a later write to it.
    private = np.asarray(asarray(given, dtype=DType(narrow), copy=True))
    with jax.ensure_compile_time_eval():  # or a native op would get a tracer from its own step
        return jnp.asarray(private)
