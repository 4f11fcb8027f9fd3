"""Small declarations, written as JSON so that a formula needs no quoting."""

import json
import textwrap

import opsmith


def op(signature, formula, dtypes="float64", **more):
    body = textwrap.dedent(formula).strip()
    return {"signature": signature, "dtypes": dtypes, "formula": body, **more}


def library(**ops):
    return json.dumps({"ops": ops}, indent=1, ensure_ascii=False)


def build_op(*arguments, **more):
    """The one op that `op` would declare."""
    return opsmith.build(text=library(f=op(*arguments, **more))).f
