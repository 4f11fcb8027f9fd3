"""The array type of a native op's results, and what other libraries' arrays must not lose."""

import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from opsmith.runtime._core import DType, Tensor
from opsmith.runtime.interop import overrides
from opsmith.runtime.interop.libraries import has, is_masked

Converter = Callable[[Tensor], Any]

PLAIN_OPTIONS = {Tensor, bool, int, float, str, type(None), DType}
_READ_ONLY_THE_SHAPE = ("empty_like", "zeros_like")


def by_own_library(name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Any:
    """The result by the operators of an argument's library, or NotImplemented."""
    if sys.modules.get("torch") and _has_torch_tensor(args):
        from opsmith.runtime.interop import torch_natives

        return torch_natives.apply(name, args, kwargs)
    if sys.modules.get("jax") and has(_flattened(args), "jax"):
        from opsmith.runtime.interop import jax_natives

        return jax_natives.apply(name, args, kwargs)
    return NotImplemented


def _has_torch_tensor(args: tuple[Any, ...]) -> bool:
    """In plain loops, since `torch.compile` traces this."""
    kind = getattr(sys.modules["torch"], "Tensor", ())
    for value in args:
        for x in value if isinstance(value, (list, tuple)) else (value,):
            if isinstance(x, kind):
                return True
    return False


def is_followed_by_torch(x: object) -> bool:
    """Whether it is a torch tensor that autograd, a tracer or a transform keeps us from reading."""
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(x, getattr(torch, "Tensor", ())):
        return False
    from opsmith.runtime.interop import torch_transforms

    return torch.compiler.is_dynamo_compiling() or torch_transforms.is_followed(x)


def like_argument(name: str, argument: object, result: Tensor) -> Any:
    """Converts the result of a view that is written in C."""
    convert = converter(name, (argument,))
    return result if convert is None else convert(result)


def _types_among(values: Iterable[Any]) -> set[type]:
    types: set[type] = set()
    for value in values:
        types.update(map(type, value) if isinstance(value, (list, tuple)) else (type(value),))
    return types


def converter(name: str, args: tuple[Any, ...], options: Collection[Any] = ()) -> Converter | None:
    """The positional arguments decide the results' type. A mask counts among the options too."""
    types = _types_among(args)
    convert = None
    if Tensor not in types and any(issubclass(kind, np.ndarray) for kind in types):
        convert = np.asarray
    if (types | _types_among(options)) - {np.ndarray} <= PLAIN_OPTIONS:
        return convert
    return _foreign_converter(name, args, options, convert)


def _flattened(values: Iterable[Any]) -> list[Any]:
    """With the items of lists and tuples in their place, less the numbers."""
    lists = (value if isinstance(value, list | tuple) else [value] for value in values)
    return [x for items in lists for x in items if not isinstance(x, int | float | complex)]


def _foreign_converter(
    name: str, args: Iterable[Any], options: Iterable[Any], usual: Converter | None
) -> Converter | None:
    """`usual` is what would be done to a result if all arrays were ours or NumPy's."""
    positional = _flattened(args)
    given = positional + _flattened(options)
    if any(map(is_masked, given)):
        raise TypeError(f"{name}: can't keep a mask; call .filled() on the array first")
    overrides.refuse(name, given)
    convert = usual
    if has(positional, "torch"):
        from opsmith.runtime.interop.torch_memory import lend

        convert = lend
    elif has(positional, "jax"):
        from opsmith.runtime.interop.jax_arrays import as_jax

        convert = partial(as_jax, name)
    columns = [x for x in given if has([x], "pandas", "polars")]
    if not columns or name in _READ_ONLY_THE_SHAPE:
        return convert
    from opsmith.runtime.interop import missing

    gapped = [x for x in (missing.to_numpy(name, x) for x in columns) if np.ma.is_masked(x)]
    has_tensor = has(positional, "torch", "jax") or Tensor in map(type, positional)
    gives_scalars = has(columns, "pandas") and not has_tensor

    def checked(result: Tensor) -> Any:
        if gapped:
            missing.require_nan_to_show(name, [result.dtype])
        if any(map(missing.would_round, gapped)) and not np.isnan(result).all():
            raise missing.rounding_error(name)
        if gives_scalars and not result.ndim:
            return np.asarray(result)[()]
        return convert(result) if convert else result

    return checked
