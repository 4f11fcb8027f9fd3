"""Decorated ops in a real Jupyter kernel, and the example that fits a model."""

import re
import runpy

import numpy as np
import pytest
from scipy.optimize import minimize
from support.paths import ROOT

CELL = """
import numpy as np, opsmith

@opsmith.op("(n)")
def f(x):
    y = x * 2
    return {}
"""


@pytest.fixture(scope="module")
def run_cell():
    from jupyter_client.manager import start_new_kernel

    manager, client = start_new_kernel()

    def run(text):
        printed = []
        reply = client.execute_interactive(text, timeout=120, output_hook=printed.append)
        shown = [each["content"].get("text", "") for each in printed]
        return re.sub(r"\x1b\[[\d;]*m", "", "".join(shown + reply["content"].get("traceback", [])))

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_a_cell_that_is_run_again_gives_a_new_op(run_cell):
    for formula, wanted in (("y.sum()", "6.0\n"), ("y.max()", "4.0\n")):
        assert run_cell(CELL.format(formula)) == ""
        assert run_cell("print(float(f(np.array([1.0, 2.0]))))") == wanted


def test_errors_show_the_line_of_the_cell(run_cell):
    run_cell(CELL.format("len(str(y))"))
    assert re.search(r"(?s)DeclarationError.*:6:\d+:.*return len\(str", run_cell("f(np.ones(2))"))
    run_cell(CELL.format("y[5]"))
    assert re.search(r"IndexError.*y\[5\], at line 6", run_cell("f(np.ones(2))"))


def test_the_garch_example_finds_what_a_search_without_gradients_does():
    example = runpy.run_path(str(ROOT / "examples" / "garch.py"))
    returns, plain = example["daily_returns"]()[:300], example["surprise"].py_func
    bounds = [(1e-6, None), (0, 1), (0, 1)]
    wanted = minimize(plain, [0.5, 0.1, 0.8], (returns,), "Nelder-Mead", bounds=bounds, tol=1e-7)
    np.testing.assert_allclose(example["fit"](returns), wanted.x, atol=1e-3)
