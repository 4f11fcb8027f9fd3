"""The build hook: compiles the standard library and the runtime into the wheel."""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        """pip builds apart from the extras, so a machine with no compiler gets one for that too."""
        sys.path.insert(0, self.root)
        from codegen.toolchain.compiler import named_or_system_command

        extras = self.metadata.core.optional_dependencies
        return [] if named_or_system_command() else extras["compiler"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, self.root)
        from codegen.toolchain import checkout
        from codegen.toolchain.errors import BuildError
        from codegen.toolchain.standard import compile_standard

        self.scratch = tempfile.TemporaryDirectory(prefix="opsmith-wheel-")
        is_editable = version == "editable"
        package = checkout.DEV_FOLDER / "opsmith" if is_editable else Path(self.scratch.name)
        try:
            compiled = compile_standard(package, self.object_cache())
        except BuildError as error:
            sys.exit(str(error))
        build_data.update(pure_python=False, infer_tag=True)
        if is_editable:
            checkout.link_sources(package)
            checkout.write_bytecode(package)
            return
        files = {path: str(path.relative_to(package)) for path in compiled}
        files |= {source: name for name, source in checkout.TOP_LEVEL.items()}
        build_data["force_include"] |= {str(path): name for path, name in files.items()}

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()

    def object_cache(self) -> Path:
        """The user's cache; but packagers often build with no home that can be written."""
        from codegen.toolchain.cache import cache_folder
        from codegen.toolchain.errors import BuildError

        scratch = Path(self.scratch.name, "cache")
        try:
            cache = cache_folder()
        except BuildError:
            return scratch
        nearest = next(filter(os.path.exists, (cache, *cache.parents)))
        is_usable = nearest.is_dir() and os.access(nearest, os.W_OK)
        return cache if is_usable else scratch
