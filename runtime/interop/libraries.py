"""Which library an array belongs to. One that the user hasn't imported has made no argument."""

import sys
from collections.abc import Iterable
from typing import Any

_CLASSES = {
    "torch": ("Tensor",),
    "jax": ("Array", "Ref"),  # a tracer is an Array too
    "xarray": ("DataArray", "Dataset", "Variable"),
    "dask.array": ("Array",),
    "dask.dataframe": ("Series", "DataFrame", "Scalar"),
    "polars": ("Series", "Expr"),
    "pandas": ("Series", "DataFrame", "Index", "api.extensions.ExtensionArray"),
    "numpy.ma": ("MaskedArray",),
}
_OLDEST_JAX = (0, 10)
_found: dict[str, tuple[type, ...]] = {}


def types_of(library: str) -> tuple[type, ...]:
    if library in _found or not sys.modules.get(library):
        return _found.get(library, ())
    if library == "jax" and getattr(sys.modules["jax"], "__version_info__", ()) < _OLDEST_JAX:
        return ()  # its arrays are then read through DLPack, as those of any unknown library are
    found: list[Any] = []
    for path in _CLASSES[library]:
        found.append(sys.modules[library])
        for name in path.split("."):
            found[-1] = getattr(found[-1], name, None)
    # A module that another thread is still importing may lack some, and has no instances yet.
    return _found.setdefault(library, tuple(found)) if all(found) else ()


def has(values: Iterable[Any], *libraries: str) -> bool:
    """Whether any value is an array of any of these."""
    types = tuple(map(types_of, libraries))
    return any(isinstance(value, types) for value in values)


def is_masked(value: Any) -> bool:
    """Whether it is a masked array, or a Dask array of those."""
    types = types_of("numpy.ma")
    return isinstance(getattr(value, "_meta", value), types)
