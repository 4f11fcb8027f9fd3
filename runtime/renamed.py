"""Keeps the former name of a package importable, because pickles name the modules in it."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType


class RenamedPackage:
    """A finder for `sys.meta_path`. Put last, it is asked only about names that no file has."""

    def __init__(self, former: str, present: str) -> None:
        self.former, self.present = former, present

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name == self.former:
            # It has no folder, or Python would run the present files again under the former names.
            return ModuleSpec(name, None, is_package=True)
        is_member = name.rpartition(".")[0] == self.former
        return ModuleSpec(name, self) if is_member else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """The default module will do, since `exec_module` replaces it."""

    def exec_module(self, module: ModuleType) -> None:
        present = self.present + module.__name__.removeprefix(self.former)
        sys.modules[module.__name__] = importlib.import_module(present)
