"""Each mistake gets its cause and its place in the file. In the texts, » marks that place."""

import re

import pytest
from support.paths import ROOT

import opsmith
from opsmith.codegen.frontend.loader import limits, load_bytes, load_text
from opsmith.codegen.generate import render_library
from opsmith.codegen.model import MAX_RANK


def assert_mistake(marked, words, load=lambda text: render_library(load_text(text, "my.yaml"))):
    before, _, after = marked.partition("»")
    with pytest.raises(opsmith.DeclarationError) as raised:
        load(before + after)
    message, lines = str(raised.value), before.split("\n")
    assert words in message
    assert len(message) < 1500
    if after:
        assert f":{len(lines)}:{len(lines[-1]) + 1}: " in message.split("\n")[0]
        assert (lines[-1] + after.split("\n")[0])[:50] in message or len(lines[-1]) > 100


def op(formula="x", signature="(x)", more=""):
    body = formula.replace("\n", "\n      ")
    return f"ops:\n  f:\n    signature: {signature}\n    {more}\n    formula: |\n      {body}\n"


FILES = [
    ("", "no `ops`"),
    ("»- a\n", "must be a map"),
    ("ops: »{}\n", "`ops` is empty"),
    ("»opps: {}\n", "did you mean 'ops'?"),
    ("»Ops: {}\n", "did you mean 'ops'?"),
    ("»dtypes: [float32]\n" + op(), "inside each op"),
    ("library: »my-ops\n" + op(), "can't be 'my-ops'"),
    ("library: »opsmith\n" + op(), "standard library"),
    (op() + "---\n»ops: {}\n", "second YAML document"),
    ("ops:\n  f: {}\n  »g:\xa01\n", "no-break space"),
    ("ops:\n»\tf: 1\n", "not tabs"),
    ("ops:\n  f: »'open\n  g: 1\n", "invalid YAML"),
    ("ops: »!!python/object:os.stat {}\n", "tags are not supported"),
    ("ops:\n  f: »*nothing\n", "unknown YAML anchor"),
    ("ops:\n  f: a»\x07\n", "U+0007"),
    (op() + "  »f: {}\n", "repeated key 'f'; it is also on line 2"),
    ("ops:\n  µ: {signature: (x), formula: x}\n  »μ: {signature: (x), formula: x}", "repeated op"),
    ("ops:\n  »f: {formula: x}\n", "no `signature`"),
    ("ops:\n  »f: {signature: (x)}\n", "no body"),
    ("ops:\n  f: {signature: (x), formula: x, »c: x}\n", "exactly one"),
    ("ops:\n  f: {signature: (x, »y), formula: x}\n", "quote text that has a comma"),
    ("ops:\n  f: {signature: (x), formula: »[x]}\n", "must be text"),
    ("ops:\n  f: {signature: (x), formula: »''}\n", "is empty"),
    ("ops:\n  »lambda: {signature: (x), formula: x}\n", "keyword"),
    ("ops:\n  »a.b: {signature: (x), formula: x}\n", "can't be 'a.b'"),
    ("ops:\n  »ffi: {signature: (x), formula: x}\n", "from cffi"),
    ("ops:\n  é: {signature: (x), formula: x}\n  »u00e9: {signature: (x), formula: x}", "share"),
    ("ops:\n  f: {signature: (x), native: »sorted}\n", "dotted name"),
    ("ops:\n  f: {signature: (x), native: a.b, »dtypes: all}\n", "takes no `dtypes`"),
    ("ops:\n  f: {signature: '(x=»print(1))', native: a.b}\n", "expected a literal"),
    ("ops:\n  f: {signature: '(x, »x)', native: a.b}\n", "already taken"),
    ("ops:\n  f: {signature: (x), dtypes: real, »formula: {floating: x}}", "no body for int8"),
    ("ops:\n  f: {signature: (x), formula: {»floats: x}}", "unknown dtype 'floats'"),
    ("extern: {»header: [a.h]}\n" + op(), "did you mean 'headers'?"),
    ("extern: {sources: [»missing.c]}\n" + op(), "does not exist"),
    ("extern: {libraries: [»-lm]}\n" + op(), "write 'm'"),
    (op(more="»dtype: float32"), "did you mean 'dtypes'?"),
    (op(more="»signature: (y)"), "repeated key 'signature'"),
    (op(more="dtypes: [float32, »Float64]"), "did you mean 'float64'?"),
    (op(more="dtypes: »[]"), "is empty"),
    (op(more="types: {»resul: bool}"), "did you mean 'result'?"),
    (op(more="types: {x: »int}"), "did you mean 'int64'?"),
    (op(more="types: {x: »dtype}"), "has a `dtype` parameter"),
    (op(more="»method: true"), "standard library only"),
    (op(more="grad: »2 * d_result"), "d_x"),
    (op(more="shortcuts: {x: [»two]}"), "must be a number"),
    (op(more="examples: [»f(1)]"), "`call == value`"),
    (op(more="examples: [»g(1) == 1]"), "must call 'f'"),
    (op(more="examples: [f(»x) == 1]"), "expected a literal"),
]
SIGNATURES = [
    ("»x, y", "starts with '('"),
    ("»(x, y", "never closed"),
    ("(x) »y", "expected '->'"),
    ("(x, »x)", "repeated name 'x'"),
    ("(x[n], »n)", "already a size"),
    ("(x) -> »x", "already an input"),
    ("(x, »out)", "every op takes `out=`"),
    ("(x[n], »axis)", "op on rows"),
    ("(x, »lambda)", "keyword"),
    ("(x, »*rest)", "expected a name"),
    ("(x=1, »y)", "no default"),
    ("(x, *, k=»'a')", "not a number"),
    ("(x, *, k=»None)", "not a number"),
    ("(x, *, k=»9223372036854775808)", "does not fit int64"),
    ("(x, *, »k[n])", "must be a scalar"),
    ("(x, *, »/)", "'/' comes once"),
    ("(x, *, »axis=0)", "only an op with row inputs"),
    ("(x[n], *, »axis=64)", "64 dimensions"),
    ("(x[n], *, »keepdims=True)", "must be False"),
    ("(x, *, dtype=»flaot32)", "did you mean 'float32'?"),
    ("(x[»n + 1])", "unknown size 'n'"),
    ("(x[n]) -> y[»m]", "unknown size 'm'"),
    ("(x[n], *, k=1.5) -> y[n + »k]", "not a size or an int parameter"),
    ("(x[n]) -> y[»n / 2]", "must be an integer"),
    ("'(x»: float)'", "no annotations"),
]
UNSUPPORTED = [
    ("y = (x + »)", "invalid syntax"),
    ("»import math\nreturn x", "`import`"),
    ("»def g(y): return y", "`def`"),
    ("»class A: pass", "`class`"),
    ("»try: pass\nexcept: pass", "`try`"),
    ("»with x: pass", "`with`"),
    ("»raise ValueError", "`raise`"),
    ("»del x", "`del`"),
    ("»global y", "`global`"),
    ("»match x:\n  case 1: pass", "`match`"),
    ("»y: float = x", "annotation"),
    ("(»lambda: 1)()", "`lambda`"),
    ("sum(»[x for i in range(3)])", "comprehension"),
    ("x + »{1: 2}[1]", "a dict"),
    ("x + »'é'", "a string"),
    ("x + »None", "`None`"),
    ("x + (»y := 1)", "`:=`"),
    ("x + »np.fft.fft(x)", "not a kernel op"),
    ("x + »x.z", "no attribute 'z'"),
    ("»max(*x)", "unpacks a tuple"),
    ("»x in (1, 2)", "`in`"),
    ("»x is 1", "`is`"),
    ("»2(x)", "write '*'"),
    ("x + »18446744073709551616", "2**64 - 1"),
    ("y = x\n»y + 1", "not used"),
    ("if x:\n  »break\nreturn x", "outside a loop"),
    ("for i in range(3): pass\n»continue", "outside a loop"),
    ("for v in »x: pass", "no items"),
    ("for i in »range(): pass", "one to three"),
    ("assert x, »x", "plain text"),
    ("1 + »f(x)", "recursion"),
]
MEANINGLESS = [
    ("(x)", "é = 1\nreturn é + »sqtr(x)", "unknown function 'sqtr'; did you mean 'sqrt'?"),
    ("(value)", "2 * »valeu", "did you mean 'value'?"),
    ("(x)", "y = »z\nz = 1\nreturn y", "before it is set"),
    ("(x)", "if x > 0:\n  y = 1\nreturn »y", "before it is set"),
    ("(x)", "»if x > 0:\n  return 1", "without a result"),
    ("(x)", "»sqrt(x, x)", "sqrt takes 1"),
    ("(x)", "»x & 1", "integers"),
    ("(x)", "»x[0]", "single value"),
    ("(x)", "»sum(x)", "row"),
    ("(x)", "»unique_values(x)", "not a kernel op"),
    ("(x)", "»return x, x", "2"),
    ("(x[n])", "x[»0.5]", "must be an integer"),
    ("(x[n])", "»x[0, 1]", "row"),
    ("(x[n])", "if »x > 0:\n  return 1\nreturn 0", "row"),
    ("(x[n])", "for i in range(»x[0]): pass\nreturn 0", "must be an integer"),
    ("(x[n]) -> y", "»y = x", "single value"),
    ("(a[3], b[4])", "»a + b", "length"),
]
STYLES = [
    "x + »{1}",
    "'x + é + »{1}'",
    "'max(x,\n      »{1}, ''a'')'",
    '"é = \\x31\\n\\u00e9 = 2\\nreturn\\t\\\n       x + »{1}"',
    "(x +\n\n        é + »{1})  # a comment",
    "&anchor !!str x + »{1}",
    "|  # a comment\n\n      é = 1 # one\n\n      return é + »{1}",
    "|2-\n         y = 1\n         return »{1}",
    ">\n      x +\n      é + »{1}",
    "{float32: x, float64: 'x + »{1}'}",
]


@pytest.mark.parametrize(("marked", "words"), FILES)
def test_a_mistake_in_the_file(marked, words):
    assert_mistake(marked, words)


@pytest.mark.parametrize(("marked", "words"), SIGNATURES)
def test_a_mistake_in_a_signature(marked, words):
    assert_mistake(op(signature=marked), words)


@pytest.mark.parametrize(("marked", "words"), UNSUPPORTED)
def test_python_that_is_not_a_formula(marked, words):
    assert_mistake(op(marked), words)


@pytest.mark.parametrize(("signature", "marked", "words"), MEANINGLESS)
def test_a_formula_that_means_nothing(signature, marked, words):
    assert_mistake(op(marked, signature), words)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("marked", STYLES)
def test_a_place_is_exact_in_every_style_of_scalar(marked, line_end):
    text = f"# 😀\u2028# é\nops:\n  f:\n    signature: (x)\n    formula: {marked}\n"
    assert_mistake(text, "a set", lambda t: load_text("\ufeff" + t.replace("\n", line_end)))


def test_recursion_through_other_ops_names_the_cycle():
    text = "ops:\n  a: {signature: (x), formula: _b(x)}\n  _b: {signature: (x), formula: »a(x)}"
    assert_mistake(text, "'a' calls '_b' calls 'a'")


def test_a_private_op_that_nothing_calls_is_checked():
    assert_mistake(op() + "  _g: {signature: (x), formula: »y}\n", "unknown name 'y'")


def test_a_mistake_in_a_gradient_is_found_by_the_build():
    assert_mistake(op(more="grad: d_x = »d_reslt"), "did you mean 'd_result'?")


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_another_encoding_is_named(encoding):
    assert_mistake("# é\n" + op(), "UTF-8", lambda text: load_bytes(text.encode(encoding)))


def test_a_c_body_that_does_not_compile():
    text = "ops:\n  f:\n    signature: (x)\n    dtypes: float64\n    c: |\n      result = »y;\n"
    assert_mistake(text, "'y'", lambda text: opsmith.build(text=text))


def test_a_native_function_that_does_not_exist():
    text = "ops:\n  »f: {signature: (x), native: math.nothing}\n"
    assert_mistake(text, "'math.nothing'", lambda text: opsmith.build(text=text))


def chain(count, call):
    ops = [f"  g{k}: {{signature: (x), formula: '{call.format(k + 1)}'}}\n" for k in range(count)]
    return "ops:\n" + "".join(ops) + f"  g{count}: {{signature: (x), formula: x}}\n"


def laughs(count):
    return "a0: &a0 [x, x]\n" + "".join(
        f"a{k + 1}: &a{k + 1} [*a{k}, *a{k}]\n" for k in range(count)
    )


PAST_A_LIMIT = {
    "file": (lambda: op() + "#" * 2**22, "4 MiB"),
    "yaml nesting": (lambda: "ops: " + "[" * 100_000, "100 levels"),
    "aliases": (lambda: laughs(60) + op(), "100,000 nodes"),
    "alias of itself": (lambda: "ops: &a {f: *a}", "100,000 nodes"),
    "brackets": (lambda: op("(" * 101 + "x" + ")" * 101), "100 levels"),
    "calls": (lambda: op("sin(" * 5000 + "x" + ")" * 5000), "100 levels"),
    "signs": (lambda: op("-" * 101 + "x"), "100 levels"),
    "many signs": (lambda: op("-" * 50_000 + "x"), "100 levels"),
    "blocks": (lambda: op("".join(" " * k + "if x:\n" for k in range(150))), "100 levels"),
    "sum": (lambda: op("x + " * 20_000 + "x"), "1,000"),
    "and": (lambda: op("x and " * 10_000 + "x"), "1,000"),
    "comparisons": (lambda: op("x < " * 10_000 + "x"), "1,000"),
    "statements": (lambda: op("y = x + 1\n" * 30_000), "100,000 nodes"),
    "inlining": (lambda: chain(40, "g{0}(x) + g{0}(x)"), "100,000 nodes"),
    "chain of ops": (lambda: chain(1200, "g{0}(x)"), "100 levels"),
    "dimensions": (lambda: op(signature=f"(x[{'n, ' * 9}])"), "8 dimensions"),
    "inputs": (lambda: op(signature=f"({', '.join(f'x{k}' for k in range(64))})"), "64 inputs"),
    "parameters": (lambda: op(signature=f"(x, *{''.join(f', p{k}' for k in range(33))})"), "32"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_limit_is_named(name):
    make, words = PAST_A_LIMIT[name]
    assert_mistake(make(), words)


@pytest.mark.parametrize("formula", ["abs(" * 99 + "x" + ")" * 99, "x * 0.5 + " * 400 + "x"])
def test_a_deep_formula_within_the_limits_renders(formula):
    files = render_library(load_text(op(formula, more="dtypes: float64")))
    assert "c/kernels/f.c" in files


def test_the_limits_are_those_of_the_table():
    header = (ROOT / "runtime/include/opsmith/abi.h").read_text()
    stated = dict(re.findall(r"#define OPSMITH_(MAX_\w+) (\d+)", header))
    assert stated.pop("MAX_CORE_DIMS") == str(MAX_RANK)
    assert len(stated) == 4
    assert stated == {name: str(getattr(limits, name)) for name in stated}
