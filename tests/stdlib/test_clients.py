"""Programs that were written against the Array API, or against our stubs."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent


def run(*arguments, **environment):
    done = subprocess.run(
        [sys.executable, *arguments], env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_scipy_and_scikit_learn_give_their_numpy_results():
    pytest.importorskip("sklearn")
    run(HERE / "programs/scientific.py", SCIPY_ARRAY_API="1")  # SciPy reads it at import


def test_mypy_checks_a_user_program(request):
    pytest.importorskip("mypy")
    cache = request.config.cache.mkdir("mypy")
    options = [f"--config-file={HERE.parents[1] / 'pyproject.toml'}", f"--cache-dir={cache}"]
    run("-m", "mypy", *options, HERE / "programs/typed.py")
