"""A written body as a Python function, and as an op of either front end."""

import re
import runpy
import textwrap
from dataclasses import dataclass
from pathlib import Path

import opsmith

HELPERS = """
GAIN, TAPS, TABLE = 3 / 4, np.array([0.25, 1.5, -0.5]), np.array([[1.0, 2, 3], [-4, 5, 0.5]])

def bend(a, b=0.5):
    return a * GAIN / (1 + abs(b))

def spread(row):
    return row.max() - row.min()

def bump(a, by):
    a += by
"""
_MODULES = "import numpy as np\nfrom scipy import special\nfrom opsmith import random\n"
_IMPORTED = """
constants: {THREE: 3, GAIN: THREE / 4}
ops:
  bend: {signature: "(a, b=0.5)", dtypes: float64, formula: a * GAIN / (1 + abs(b))}
  spread: {signature: "(row[n])", dtypes: [int64, float64], formula: max(row) - min(row)}
"""
_IMPORTING = """
import: [helpers.yaml]
constants: {TAPS: [0.25, 1.5, -0.5], TABLE: [[1.0, 2, 3], [-4, 5, 0.5]]}
ops:
  f:
"""
# Bare, `min(a, 0)` would be of a pair.
_PREFIX = re.compile(r"\b(np\.(?!max|min)|special\.(?!\w*softmax))")


@dataclass(frozen=True)
class Written:
    front_end: str  # "python", "yaml", or "bare yaml", which names no modules
    updates: bool  # whether it changes the input w
    statements: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()

    @property
    def body(self) -> str:
        results = ", ".join(["t", "j", *(name for name in self.variables if name != "w")])
        if self.front_end != "python":  # whose one result is all that may have an inferred shape
            parts = (f"np.ravel({v}), np.array([0, *np.shape({v})])" for v in results.split(", "))
            results = f"np.concatenate(({', '.join(parts)}))"
        return "\n".join(["t, j = 0.5, 0", *self.statements, f"return {results}"])

    @property
    def function(self) -> str:
        return f"def f(x, m, u, p, w, *, c=2):\n{textwrap.indent(self.body, '    ')}\n"

    def declared(self, folder: Path):
        keys = {"dtypes": "float64", "types": {"p": "int64"}}
        keys |= {"updates": ["w"]} if self.updates else {}
        if self.front_end == "python":
            (folder / "written.py").write_text(_MODULES + HELPERS + self.function)
            function = runpy.run_path(str(folder / "written.py"))["f"]
            return opsmith.op("(n),(n,k),(b,n,k),(n),(n,k)", **keys)(function)
        keys["signature"] = "(x[n], m[n, k], u[b, n, k], p[n], w[n, k], *, c=2)"
        body = self.body if self.front_end == "yaml" else _PREFIX.sub("", self.body)
        lines = [f"{key}: {value}" for key, value in keys.items()]
        op = textwrap.indent("\n".join([*lines, "formula: |", textwrap.indent(body, "  ")]), "    ")
        (folder / "helpers.yaml").write_text(_IMPORTED)
        (folder / "written.yaml").write_text(_IMPORTING + op)
        return opsmith.build(folder / "written.yaml").f
