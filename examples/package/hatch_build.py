"""Puts the output of `opsmith build` into the wheel."""

import subprocess
import sys
import tempfile

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags


class OpsmithHook(BuildHookInterface):
    def initialize(self, version, build_data):
        self.output = tempfile.TemporaryDirectory()
        command = ["opsmith.codegen", "build", "smoothing.yaml", "-o", self.output.name]
        subprocess.run([sys.executable, "-m", *command], cwd=self.root, check=True)
        build_data["force_include"][f"{self.output.name}/smoothing"] = "smoothing"
        # The library is plain C, so one wheel serves every version of Python.
        # PyPI refuses a plain `linux` tag, so this takes the one that names this machine's libc.
        platform = next(tag for tag in platform_tags() if not tag.startswith("linux"))
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")

    def finalize(self, version, build_data, artifact_path):
        self.output.cleanup()
