"""A comment never hides code, in any style of YAML text. In the texts, » marks the mistake."""

import ast

import pytest
import yaml

import opsmith
from opsmith.codegen.dtypes import FLOAT64
from opsmith.codegen.frontend.loader import load_text


def declare(*lines, signature="(x)"):
    entries = "\n    ".join(line.replace("\n", "\n      ") for line in lines)
    return f"ops:\n  f:\n    signature: {signature}\n    dtypes: float64\n    {entries}\n"


def load(*lines, **more):
    return load_text(declare(*lines, **more)).ops["f"]


def assert_refused(marked, *words):
    before, _, after = marked.partition("»")
    with pytest.raises(opsmith.DeclarationError) as raised:
        load_text(before + after)
    lines, where = before.split("\n"), raised.value.where
    assert not after or (where.line, where.column) == (len(lines), len(lines[-1]) + 1)
    assert [word for word in words if word not in str(raised.value)] == []


HIDDEN = [
    "formula: >\n2 * x  # slope\n»+ 1",
    "formula: >-\n2 * x  # slope\n# and offset\n»+ 1  # at zero",
    "formula: >\n2 * x  # the slope of\nthe line\n»- x",
    "formula: >\n(2 * x  # slope\n»+ 1)",
    "formula: >\nx  # it's x\n»if x > 0 else 0",
    "formula: >\nx > 0  # sign\n»and x < 1",
    "formula: >\n# double it\n»2 * x",
    "formula: >\ny = x  # copy\n»return y",
    "formula: >\nresult = x  # copy\n»assert x > 0, 'must be positive'",
    "formula: '2 * x  # slope\n»+ 1'",
    'formula: "y = x\\nreturn y  # slope\n»+ 1"',
    "formula: 2 * x# slope\n»+ 1",
    "formula:\nfloat64: >\n  2 * x  # slope\n  »+ 1",
    "formula: x\ngrad: >\nd_x = d_result  # chain\n»* 2",
    "c:\n// line\n»result = 2 * x + 1;",
    "c: >\nresult = x; // copy\n»double twice = 2 * x; result = twice;",
    "c: >\n// widen\n»result = (long double)x *\n  2;",
    "c: >\n// guard\n»if (x > 0)\n  result = x;",
    "c: 'result = x; // copy\n»result += 1; /* then add */'",
    "c: >\n#define K 2\n»result = K * x;",
    "c: >\n#define K 2\n»if (x > K)\n  result = x;",
    "c: >\nresult = x;\n\n#if 1\n»result = 2;\n\n#endif",
    "c: >\nresult = x;\n»#ifdef FAST\nresult = 2;\n#endif",
    "c:\nfloat64: >\n  // line\n  »result = x;",
]
HARMLESS = [
    ">\n2 * x + 1  # a line",
    ">\n2 * x\n+ 1  # a line\n# of slope two",
    ">\n2 * x + 1  # a line, whose comment\ngoes on (and doesn't stop) for\nlong.",
    ">\n# a line\n\n2 * x + 1",
    ">\n(2 * x  # slope\n  + 1)",
    "2 * x\n+ 1  # a line",
    '"2 * x + 1  # not 2 * x \\\n\\ + 2"',
    "|\n(2 * x  # slope\n+ 1)",
]


@pytest.mark.parametrize("body", HIDDEN)
def test_a_comment_that_would_hide_code_is_refused(body):
    assert_refused(declare(*body.replace("\ngrad", "\0grad").split("\0")), "joins", "'|'")


@pytest.mark.parametrize("written", HARMLESS)
def test_a_comment_that_hides_no_code_is_taken(written):
    (statement,) = load(f"formula: {written}").bodies[FLOAT64].statements
    assert ast.unparse(statement) == "return 2 * x + 1"


@pytest.mark.parametrize("width", range(20, 80, 7))
@pytest.mark.parametrize(
    ("key", "body"),
    [
        ("formula", "y = x  # keep the input as it is, since the caller needs it later\nreturn y"),
        ("c", "// keep the input as it is, since the caller needs it later\nresult = x;"),
    ],
)
def test_a_comment_that_a_yaml_writer_wrapped_is_taken(key, body, width):
    text = yaml.safe_dump({"ops": {"f": {"signature": "(x)", key: body}}}, width=width)
    assert load_text(text).ops["f"].bodies[FLOAT64].text == body


@pytest.mark.parametrize(
    "written",
    [
        ">\n/* see a://b\nfor more */\nresult = x;",
        '>\nputs("//");\nresult = x;',
        ">\n#define TWICE(a)\n((a) * 2)\n\nresult = TWICE(x);",
        "\n# if it is positive\nresult = x;  # a YAML comment",
    ],
)
def test_c_that_loses_nothing_is_taken(written):
    assert load(f"c: {written}").bodies[FLOAT64].text.endswith(("= x;", "= TWICE(x);"))


@pytest.mark.parametrize("style", ["|", ">"])
def test_a_comment_in_a_signature_or_an_example_ends_with_its_line(style):
    op = load(
        "formula: x",
        f"examples: {style}\nf(1, k=2) == 1  # one\n+ 2",
        signature=f"{style}\n      (x,  # in (m), or [s\n      *, k=1  # half\n      / 2)  # done",
    )
    assert op.signature.defaults == {"x": None, "k": 0.5}
    assert op.examples[0].expected == 3


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        (declare("formula: x", "examples: |\nf(1) == 1  # one\nf(2) == 5"), "the example"),
        (declare("formula: x", signature="|\n      (x,  # one\n      »x)"), "repeated name"),
        (declare("formula: >\n# itself\nx"), "YAML joins"),
        (declare("formula: 2 * x  # slope\n+ 1"), "' #'"),
        (declare('formula: assert x > 0, "rule #1"; return x'), "' #'"),
        (declare("c: result = x; /* rule» #1 */ result += 1;"), "' #'"),
        (declare("c:\n»#ifdef FAST\nresult = x;\n#endif"), "as a comment"),
        (declare("formula: |\ny = 2 * x  # slope\n»+ 1\nreturn y"), "brackets"),
    ],
)
def test_other_text_that_is_lost_is_named(marked, words):
    assert_refused(marked, words)


@pytest.mark.parametrize("wrapped", ["»```yaml\n{}```\n", "Here:\n\n»~~~\n{}~~~", "{}»```\n"])
def test_a_markdown_fence_is_named(wrapped):
    assert_refused(wrapped.format(declare("formula: |\nx")), "Markdown")
