"""A hint mends a slip or names a true synonym. It never proposes something of another meaning."""

import builtins
import math
import re

import numpy as np
import pytest
from support.declarations import library, op

import opsmith
from opsmith.codegen.frontend.formula.names import check_names
from opsmith.codegen.frontend.loader import load_text
from opsmith.codegen.generate import render_library

SAME_MEANING = {
    "average": "mean",
    "bitwise_not": "bitwise_invert",
    "clamp": "clip",
    "double": "float64",
    "fix": "trunc",
    "float": "float64",
    "gammaln": "lgamma",
    "half": "float16",
    "int": "int64",
    "ln": "log",
    "long": "int64",
    "product": "prod",
    "sgn": "sign",
    "single": "float32",
}
SLIPS = {
    "sqtr": "sqrt",
    "sqt": "sqrt",
    "sigmiod": "sigmoid",
    "sigmod": "sigmoid",
    "tanhh": "tanh",
    "maximun": "maximum",
    "arrange": "arange",
    "arcsni": "arcsin",
    "flaot32": "float32",
    "unit8": "uint8",
    "Exp": "exp",
    "is_nan": "isnan",
    "LayerNorm": "layer_norm",
    "cumulatve_sum": "cumulative_sum",
}
OTHER_FUNCTIONS = [
    *("log3", "sinc", "cot", "coth", "pow2", "exp10", "exp1", "norm", "elu", "selu", "glu", "sig"),
    *("rrelu", "gamma", "fmax", "cummax", "logical_nor", "softmin", "insert", "t", "int4", "sind"),
    "sqr",
]


def refusal(*arguments, **more):
    with pytest.raises(opsmith.DeclarationError) as raised:
        render_library(load_text(library(f=op(*arguments, **more))))
    return raised.value


def suggestion(error):
    found = re.search(r"did you mean '(.*)'\?", error.cause)
    return found and found[1]


def suggested_function(name):
    """None also for a name that is a function."""
    try:
        declared = load_text(library(_f=op("(x)", f"{name}(x)")))
        check_names(*declared.ops["_f"].bodies.values(), ["x"], declared)
    except opsmith.DeclarationError as error:
        return suggestion(error)
    return None


def test_slips_and_synonyms_get_their_function():
    wanted = SLIPS | {name: SAME_MEANING[name] for name in ("ln", "clamp", "double")}
    assert {name: suggested_function(name) for name in wanted} == wanted


def test_the_functions_of_other_libraries_get_their_synonym_or_nothing():
    special = pytest.importorskip("scipy.special")
    names = {name for module in (builtins, math, np, special) for name in dir(module)}
    names = {name for name in names if name.islower() and name.strip("_") == name}
    found = {name: suggested_function(name) for name in {*names, *OTHER_FUNCTIONS}}
    assert len(found) > 800
    assert {(name, hint) for name, hint in found.items() if hint} <= SAME_MEANING.items()


def test_a_synonym_is_not_the_files_own_op_of_that_name():
    with pytest.raises(opsmith.DeclarationError) as raised:
        render_library(load_text(library(log=op("(x)", "log10(x)"), f=op("(x)", "ln(x)"))))
    assert suggestion(raised.value) is None


@pytest.mark.parametrize(
    ("signature", "formula", "more", "wanted"),
    [
        ("(lat1, lon1)", "lat2", {}, None),
        ("(weight)", "height", {}, None),
        ("(weight)", "weigth", {}, "weight"),
        ("(x_min)", "x_max", {}, None),
        ("(x)", "PI", {}, "pi"),
        ("(x)", "phi", {}, None),
        ("(x, y)", "x", {"grad": "d_x = d_z"}, None),
        ("(x[n])", "var(x, corection=1)", {}, "correction"),
        ("(x)", "clip(x, mid=1)", {}, None),
        ("(x)", "builtin.gamma(x)", {}, None),
        ("(x)", "x", {"dtypes": "float"}, "floating"),
        ("(x)", "x", {"dtypes": "float128"}, None),
        ("(x)", "x", {"dtypes": "int4"}, None),
        ("(x)", "x", {"types": {"x": "integer"}}, None),
        ("(x, *, dtype=float)", "x", {}, "float64"),
        ("(x)", "x", {"example": "f(1) == 1"}, "examples"),
        ("(x)", "x", {"shape": "n"}, None),
    ],
)
def test_other_kinds_of_name(signature, formula, more, wanted):
    assert suggestion(refusal(signature, formula, **more)) == wanted


@pytest.mark.parametrize(
    ("formula", "right", "wrong"),
    [
        ("x^2 + x^3", "'**'", "int64("),
        ("x > 0 & x < 1", "'and'", "int64("),
        ("~x", "'not'", "int64("),
        ("math.remainder(x, 2)", "write this one", "remainder(x)"),
        ("x not in m[0]", "all(row != x)", "any("),
    ],
)
def test_the_hint_for_a_construct(formula, right, wrong):
    hint = refusal("(x, m[n, n])", formula).hint
    assert right in hint
    assert wrong not in hint


@pytest.mark.parametrize(("written", "wanted"), [("sqtr", "sqrt"), ("sinc", None)])
def test_the_c_compilers_guess_follows_the_same_rule(written, wanted):
    declared = {"signature": "(x)", "dtypes": "float64", "c": f"result = {written}(x);"}
    with pytest.raises(opsmith.DeclarationError, match=written) as raised:
        opsmith.build(text=library(f=declared))
    assert suggestion(raised.value) == wanted
