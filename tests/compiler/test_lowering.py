"""The regions that the front end builds, and the types that it infers before it builds them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.declarations import library, op

import opsmith
from opsmith.codegen.deep_stack import with_room_to_recurse
from opsmith.codegen.dtypes import FLOAT32
from opsmith.codegen.frontend.formula import control
from opsmith.codegen.frontend.formula.inference import AbstractBuilder
from opsmith.codegen.frontend.formula.tracing import Tracer
from opsmith.codegen.frontend.loader import load_text
from opsmith.codegen.ir.statements import Check, If, Loop, Map, Store
from opsmith.codegen.ir.traversal import children, descend
from opsmith.codegen.ir.verifier import Stage, verify


def lowered(formula, signature="(x[n], *, k=0)"):
    ops = load_text(library(f=op(signature, formula, "float32")))
    program = Tracer(ops.ops["f"], ops, FLOAT32).trace().program
    verify(program, Stage.UNSCHEDULED, "trace")
    return program


def found(kind, block):
    return [statement for statement in descend(block) if isinstance(statement, kind)]


@pytest.mark.parametrize(
    "formula",
    [
        "s = 0.0\nif k > 0:\n    for i in range(n):\n        s += x[i]\nreturn s",
        "if k <= 0:\n    return 0\ns = 0.0\nfor i in range(n):\n    s += x[i]\nreturn s",
    ],
)
def test_a_loop_lies_inside_its_branch_and_keeps_its_bounds(formula):
    program = lowered(formula)
    (branch,) = found(If, program.body)
    (loop,) = found(Loop, branch.chosen)
    assert loop.stop in program.sizes
    assert len(branch.merged) == 1


def test_a_checked_load_lies_inside_the_branch_that_selects_it():
    (branch,) = found(If, lowered("x[k] if k > 3 else 0").body)
    (check,), (merged,) = branch.chosen, branch.merged
    assert check.error == "index"
    assert merged.chosen.op == "load"


@pytest.mark.parametrize(
    ("signature", "formula"),
    [
        ("(x)", "if x > 1:\n    return exp(x)\ny = x\nif x < 0:\n    y = -x\nreturn y"),
        ("(x)", "if x > 1:\n    assert x < 9\nreturn x"),
        ("(x[n]) -> y[n]", "for i in range(n):\n    if x[i] > 0:\n        y[i] = 1"),
        ("(x[n], w[n]=None)", "sum(x if w is None else x * w)"),
        ("(x[n])", "sum(exp(x) if x > 0 else x)"),
        ("(x[n])", "softmax(x) * logsumexp(x)"),
    ],
)
def test_what_a_select_or_a_guard_can_do_needs_no_branch(signature, formula):
    body = lowered(formula, signature).body
    assert found(Store, body)
    assert not found(If, body)


def test_a_reduction_that_is_skipped_only_for_an_empty_row_is_shared_and_not_checked():
    body = lowered("softmax(x) * logsumexp(x)").body
    assert [r.kind for each in found(Map, body) for r in each.reductions].count("max") == 1
    assert not found(Check, body)


def test_a_branch_on_the_parameters_still_fails_a_call_with_no_rows():
    f = opsmith.build(text=library(f=op("(x[n], *, k=0)", "max(x) if k else 0"))).f
    assert f(np.ones((0, 0))).shape == (0,)
    with pytest.raises(ValueError, match="empty"):
        f(np.ones((0, 0)), k=1)


def chain(length):
    """Gives `sum(x * j) * x[j % 3]` for the first `j` that exceeds `a`."""
    arms = (f"elif a < {j}:\n    s = sum(x * {j}) * x[{j % 3}]\n" for j in range(1, length))
    return f"if a < 0:\n    s = 0.0\n{''.join(arms)}else:\n    s = a\nreturn s"


def if_depth(block):
    return max((isinstance(s, If) + if_depth(children(s)) for s in block), default=0)


def test_a_long_chain_of_branches_stays_within_the_brackets_that_clang_takes():
    program = with_room_to_recurse(lambda: lowered(chain(300), "(x[n], a)"))
    assert len(found(Map, program.body)) == 299
    assert if_depth(program.body) < 64


def test_a_flattened_chain_has_the_value_and_the_gradient_of_the_arm_that_runs(monkeypatch):
    monkeypatch.setattr("opsmith.codegen.frontend.formula.predication._MAX_NESTED_IFS", 2)
    f = opsmith.build(text=library(flattened=op("(x[n], a)", chain(6)))).flattened
    x = np.array([2.0, 3.0, 5.0])
    for j in range(1, 6):
        assert f(x, j - 0.5) == x.sum() * j * x[j % 3]
        assert_allclose(f.vjp(1.0, x, j - 0.5)[0], j * (x[j % 3] + x.sum() * np.eye(3)[j % 3]))
    assert f(x[:0], 9.0) == 9
    with pytest.raises(IndexError):
        f(x[:2], 4.5)


def test_each_statement_is_lowered_once_with_its_inferred_types(monkeypatch):
    lines, evaluate = [], control.Executor._statement

    def noting(self, node):
        if not isinstance(self.builder, AbstractBuilder):
            lines.append(node.lineno)
        return evaluate(self, node)

    monkeypatch.setattr(control.Executor, "_statement", noting)
    formula = """
        a = b = c = 0
        for i in range(n):
            for j in range(n):
                a, b, c = b, c, x[j]
        return a
    """
    outer, inner = found(Loop, lowered(formula).body)
    assert lines == [1, 2, 3, 4, 5]
    for loop in (outer, inner):
        dtypes = {c.symbol.label: c.symbol.dtype for c in loop.carried}
        assert [dtypes[name] for name in "abc"] == [FLOAT32] * 3
