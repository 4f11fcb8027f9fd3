"""How long a script takes to get its first result from a function that it declares."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

_SCRIPT = """
import time
import numpy as np
start = time.perf_counter()
import {library}
imported = time.perf_counter()
{definition}
assert abs(norm(np.ones((4, 8))).sum() - 32) < 1e-3
print(time.perf_counter() - start, time.perf_counter() - imported)
"""
_DEFINITIONS = {
    "YAML": """
text = "ops: {norm: {signature: '(x[n])', formula: x / sqrt(mean(x * x) + 1e-6)}}"
norm = opsmith.build(text=text).norm
""",
    "function": """
@opsmith.op("(n)")
def norm(x):
    return x / np.sqrt(np.mean(x * x) + 1e-6)
""",
    "numba": """
@numba.guvectorize(["void(float64[:], float64[:])"], "(n)->(n)")
def norm(x, y):
    y[:] = x / np.sqrt(np.mean(x * x) + 1e-6)
""",
}


def _seconds(form: str, runs: int) -> list[float]:
    """Of the last of several runs that share a cache: with the import, and without it."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "script.py")
        library = "numba" if form == "numba" else "opsmith"
        script.write_text(_SCRIPT.format(library=library, definition=_DEFINITIONS[form]))
        environment = os.environ | {"OPSMITH_CACHE_DIR": folder}
        printed = [
            subprocess.check_output([sys.executable, script], env=environment) for _ in range(runs)
        ]
    return list(map(float, printed[-1].split()))


def over_numba(form: str) -> float:
    ours, numba = (min(_seconds(each, 1)[0] for _ in range(3)) for each in (form, "numba"))
    return ours / numba


def cached_milliseconds(form: str) -> float:
    return 1000 * min(_seconds(form, 2)[1] for _ in range(3))
