"""Array operators declared in YAML, as vectorised and threaded C kernels.

`build` turns declarations into ops, and `op` functions. The standard library, which the same
generator makes, follows the Python Array API standard.
"""

import sys as _sys
import typing as _typing
from math import e, inf, nan, pi

from opsmith import generated as _generated
from opsmith.codegen.toolchain.errors import BuildError
from opsmith.generated import *  # noqa: F403
from opsmith.generated import ffi, lib
from opsmith.runtime._core import (
    DType,
    Storage,
    Tensor,
    cpu_target,
    get_num_threads,
    set_num_threads,
)
from opsmith.runtime.building import build
from opsmith.runtime.renamed import RenamedPackage as _RenamedPackage

__array_api_version__ = "2025.12"
newaxis = None

__all__ = [
    "BuildError",
    "DType",
    "DeclarationError",
    "Storage",
    "Tensor",
    "build",
    "cpu_target",
    "e",
    "ffi",
    "from_pointer",
    "get_num_threads",
    "inf",
    "lib",
    "load",
    "nan",
    "newaxis",
    "op",
    "pi",
    "random",
    "records",
    "save",
    "set_num_threads",
    "to_pointer",
]

# Pickles of version 0.1.0 have these names.
_sys.meta_path += [
    _RenamedPackage("opsmith.runtime.ecosystem", "opsmith.runtime.interop"),
    _RenamedPackage("opsmith.runtime.native", "opsmith.stdlib.native"),
]

# These load on first use, to keep `import opsmith` quick.
_LAZY_MODULES = {
    "DeclarationError": "opsmith.codegen.errors",
    "load": "opsmith.runtime.container",
    "records": "opsmith.runtime.container",
    "save": "opsmith.runtime.container",
    "op": "opsmith.runtime.decorator",
    "random": "opsmith.stdlib",
    "from_pointer": "opsmith.runtime.pointers",
    "to_pointer": "opsmith.runtime.pointers",
}

if _typing.TYPE_CHECKING:
    from opsmith.codegen.errors import DeclarationError
    from opsmith.runtime.container import load, records, save
    from opsmith.runtime.decorator import op
    from opsmith.runtime.pointers import from_pointer, to_pointer
    from opsmith.stdlib import random
else:
    __all__ += _generated.__all__

    def __getattr__(name):
        if name not in _LAZY_MODULES:
            raise AttributeError(f"module 'opsmith' has no attribute '{name}'")
        found = globals()[name] = getattr(__import__(_LAZY_MODULES[name], fromlist=[name]), name)
        return found

    def __dir__():
        return list({*globals(), *_LAZY_MODULES})

    # So that `import opsmith.linalg` works too.
    _sys.modules.update(
        (f"opsmith.{name}", value)
        for name, value in vars(_generated).items()
        if name in __all__ and isinstance(value, type(_generated))
    )
