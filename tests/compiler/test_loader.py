"""What the loader makes of declarations that are right."""

import ast
import math

import pytest

from opsmith.codegen.dtypes import DTYPES
from opsmith.codegen.frontend.loader import load_file, load_standard, load_text
from opsmith.codegen.generate import render_library

PLAIN = (
    "ops:\n  f:\n    doc: Größe.\n    signature: (x)\n    formula: |\n      y = x\n      return y\n"
)


def load_op(signature="(x)", formula="x", more=""):
    text = f"ops:\n  f:\n    signature: {signature}\n    formula: {formula}\n    {more}\n"
    return load_text(text).ops["f"]


def test_names_are_read_as_written():
    names = ["on", "no", "null", "true", "y", "e1", "größe"]
    text = "ops:\n" + "".join(f"  {name}: {{signature: (x), formula: 1e3}}\n" for name in names)
    assert list(load_text(text).ops) == names


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_bom_and_other_line_ends_give_the_same_files(tmp_path, line_end):
    path = tmp_path / "a folder" / "lib.yaml"
    path.parent.mkdir()
    path.write_bytes(PLAIN.replace("\n", line_end).encode("utf-8-sig"))
    assert render_library(load_file(path)) == render_library(load_text(PLAIN, "lib.yaml"))


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("my-ops.yaml", "my_ops"),
        ("a b/ops.v2.yml", "ops_v2"),
        ("3d.yaml", "ops_3d"),
        ("class.yaml", "class_ops"),
        ("opsmith.yaml", "opsmith_ops"),
        ("géo.yaml", "géo"),
        ("---.yaml", "ops"),
    ],
)
def test_any_file_name_gives_a_library_name(file, name):
    assert load_text(PLAIN, file).name == name


def test_a_signature():
    signature = load_op(
        "(m[n, 3], /, w[n]=-inf, b=None, *, k, on=True, bins=4, dtype=int8,) -> (y[n * bins], z)",
        "pass",
        "types: {k: uint8, z: real, w: dtype}",
    ).signature
    assert [(i.name, i.dims, i.type, i.required, i.default) for i in signature.inputs] == [
        ("m", ("n", 3), "T", True, None),
        ("w", ("n",), "dtype", False, -math.inf),
        ("b", (), "T", False, None),
    ]
    assert [(p.name, p.dtype.name, p.default) for p in signature.parameters] == [
        ("k", "uint8", None),
        ("on", "bool", True),
        ("bins", "int64", 4),
    ]
    assert [(r.name, [dim.text for dim in r.dims], r.type) for r in signature.results] == [
        ("y", ["n * bins"], None),
        ("z", [], "real"),
    ]
    assert (signature.positional_only_count, signature.default_dtype) == (1, DTYPES["int8"])


def test_the_more_specific_body_wins_in_any_order():
    bodies = load_op(formula="{float32: '1', real: '2', floating: '3'}").bodies
    texts = {dtype.name: body.text for dtype, body in bodies.items()}
    assert (texts["float32"], texts["int8"], texts["float64"], len(texts)) == ("1", "2", "3", 12)


def test_dtypes_come_in_the_order_of_the_table():
    op = load_op(more="dtypes: [complex, float32, bool, float32]")
    assert [dtype.name for dtype in op.dtypes] == ["bool", "float32", "complex64", "complex128"]


def test_anchors_and_merges():
    ops = load_text("ops:\n  f: &f {signature: (x), formula: x}\n  g: {formula: -x, <<: *f}").ops
    assert ast.unparse(ops["g"].bodies[DTYPES["float32"]].statements[0]) == "return -x"
    assert ops["g"].signature.text == "(x)"


def test_an_example():
    (example,) = load_op(more="examples: f([1, -inf], 2 - 1j, dtype=int8) == (True, -0.5)").examples
    assert example.arguments == ([1, -math.inf], 2 - 1j)
    assert (example.keywords, example.expected) == ({"dtype": DTYPES["int8"]}, (True, -0.5))


def test_a_local_name_hides_an_op_from_the_check_for_recursion():
    assert load_op("(f)", "f + 1").name == "f"


def test_only_the_standard_library_has_no_standard_library():
    assert load_standard().is_standard
    assert load_text(PLAIN).standard is load_standard()
