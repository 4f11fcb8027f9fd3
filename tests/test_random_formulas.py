"""Random formulas, against an evaluator that shares no code with the kernel compiler.

For a longer search, name other seeds: RANDOM_FORMULAS=100:400 make test TESTS=<this file>."""

import os

import pytest
from random_formulas import declaration, library_text

import opsmith
from opsmith.codegen.loader import load_text
from opsmith.runtime.tools.check_values import check_values

SEEDS = range(*map(int, os.environ.get("RANDOM_FORMULAS", "0:14").split(":")))


@pytest.fixture(scope="module")
def built():
    text = library_text(SEEDS)
    return load_text(text), opsmith.build(text=text)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_formula(built, seed):
    library, module = built
    op = library.ops[f"op{seed}"]
    finding = check_values(op, op.dtypes[0], library, {"this CPU": getattr(module, op.name)})
    assert not finding.has_failed, f"{finding.details[0]}\n{declaration(seed)}"
    assert "no high-precision value" not in finding.summary
