"""Dependencies run one way: code may use only what is on a lower layer than its own."""

import ast
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import pytest
from support.paths import ROOT

# From the lowest up. The names on one line may not use each other. A module belongs to the longest
# name that it starts with, and an import inside a function counts as any other.
PYTHON_LAYERS = [
    "codegen.deep_stack codegen.derivative codegen.dtypes codegen.locks codegen.scoped"
    " codegen.templating codegen.typos",
    "codegen.errors codegen.toolchain.elf codegen.toolchain.errors",
    "codegen.toolchain.cache",
    "codegen.toolchain.includes",
    "codegen.toolchain.externs",
    "codegen.frontend.syntax codegen.model",
    "codegen.frontend.loader codegen.ir codegen.shipped_names",
    "codegen.frontend.formula codegen.size_expressions codegen.transforms",
    "codegen.autodiff codegen.compiled codegen.schedule",
    "codegen.frontend codegen.pipeline",
    # The layers so far know nothing of how C is written.
    "codegen.digests",
    "codegen.render",
    "codegen.backend",
    "codegen.compile",
    "codegen.compile_derivative",
    "codegen.generate",
    "codegen.toolchain",
    "codegen.export",
    "codegen",
    "runtime._core",
    "runtime.variants",
    "runtime.capture runtime.library runtime.pointers runtime.renamed runtime.results"
    " runtime.tensor",
    "runtime.gradient runtime.pickling",
    "runtime.building runtime.interop",
    "runtime.container runtime.op runtime.ufunc",
    "runtime",
    "stdlib",
    "generated",
    "runtime.toplevel",
    "devtools",
]

# The files of runtime/extension. Each name stands for a header and its C file.
EXTENSION_LAYERS = [
    "base xla_structs",
    "errors numpy_api signals tensor xla_handler",
    "arguments numbers",
    "dtype op storage",
    "entry export known lists xla",
    "host",
    "dlpack ufunc",
    "convert",
    "assign call",
    "derivatives summed",
    "indexing natives op_type operators",
    "tensor_type",
    "module",
]
EXTENSION = ROOT / "runtime/extension"


def heights(layers: Sequence[str]) -> dict[str, int]:
    return {name: height for height, line in enumerate(layers) for name in line.split()}


def imports(source: str, package: Sequence[str]) -> Iterator[str]:
    """The dotted name, as in the checkout, of each thing that a module of this package imports."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) + 1 - node.level] if node.level else []
            module = ".".join([*start, *filter(None, [node.module])])
            names = [f"{module}.{alias.name}" for alias in node.names]
        else:
            continue
        for name in names:
            top, _, rest = name.partition(".")
            if top != "opsmith":
                yield name
            else:
                yield rest if rest and (ROOT / rest.split(".")[0]).is_dir() else "runtime.toplevel"


def layer_of(dotted_name: str) -> str | None:
    found = [name for name in heights(PYTHON_LAYERS) if f"{dotted_name}.".startswith(f"{name}.")]
    return max(found, key=len, default=None)


def upward_imports(path: Path, source: str) -> list[str]:
    height = heights(PYTHON_LAYERS)
    own = layer_of(".".join(path.with_suffix("").parts))
    assert own, f"{path} is on no layer"
    return [
        name
        for name in imports(source, path.parent.parts)
        if (used := layer_of(name)) and used != own and height[used] >= height[own]
    ]


@pytest.mark.parametrize("folder", ["codegen", "runtime", "stdlib", "generated", "devtools"])
def test_python_imports_only_from_lower_layers(folder):
    paths = [path.relative_to(ROOT) for path in (ROOT / folder).rglob("*.py")]
    found = {str(path): upward_imports(path, (ROOT / path).read_text()) for path in paths}
    assert paths
    assert {path: names for path, names in found.items() if names} == {}


@pytest.mark.parametrize(
    "source",
    [
        "import opsmith",
        "from opsmith import add",
        "from opsmith.runtime import interop",
        "from opsmith.runtime.pickling import restore_library",
        "from ..interop.calls import Call",
        "def later():\n    import opsmith.stdlib.native.views",
    ],
)
def test_an_upward_import_is_seen_however_it_is_written(source):
    assert upward_imports(Path("runtime/gradient/sums.py"), source)


def test_the_kernels_can_be_compiled_before_any_package_is_installed():
    """A first `make demo` does so while pip works."""
    command = [sys.executable, "-E", "-S", "-m", "codegen.toolchain.checkout", "--help"]
    assert "--kernels" in subprocess.check_output(command, cwd=ROOT, text=True, timeout=60)


def test_the_extension_includes_only_from_lower_layers():
    height = heights(EXTENSION_LAYERS)
    paths = list(EXTENSION.glob("*.[ch]"))
    assert {path.stem for path in paths} == height.keys()
    upward = [
        (path.name, used)
        for path in paths
        for used in re.findall(r'#include "(\w+)\.h"', path.read_text())
        if used != path.stem and height[used] >= height[path.stem]
    ]
    assert upward == []


def linked_names(path: Path) -> set[str]:
    """The functions and variables that a file declares or defines, and that are not static."""
    text = path.read_text() if path.exists() else ""
    text = re.sub(r"^__attribute__\(\(\w+\)\) ", "", text, flags=re.MULTILINE)
    return set(re.findall(r"^(?!static|typedef)\w[\w ]* \**(\w+)[(;[]", text, re.MULTILINE))


@pytest.mark.parametrize("name", sorted(heights(EXTENSION_LAYERS).keys() - {"module"}))
def test_a_header_of_the_extension_declares_just_what_its_own_file_defines(name):
    """Or a file could reach a higher layer without including it."""
    assert linked_names(EXTENSION / f"{name}.h") == linked_names(EXTENSION / f"{name}.c")
