"""An operator's name follows its declaration, so saved programs load and caches are never stale."""

import subprocess
import sys
import textwrap

import pytest

import opsmith as xp
from codegen.digests import digest_of
from codegen.frontend.loader import load_file

BASE = """
import: [shared.yaml]
constants: {GAIN: 2, UNUSED: 3}
ops:
  f:
    doc: Some text.
    signature: (x[n], *, other=1.0) -> y[_half(n)]
    dtypes: [float32, float64]
    formula: |
      # the first half
      y[:] = _helper(x[:n // 2]) * GAIN + far(other)
    grad: d_x[:n // 2] = d_y
  _helper: {signature: (v), formula: v + 1}
  _half: {signature: (k), dtypes: int64, formula: k // 2}
  other: {signature: (x), formula: x - 1}
"""
SHARED = "ops: {far: {signature: (x), formula: _near(x)}, _near: {signature: (x), formula: x / 4}}"


def digest(folder, old="", new="", file="ops.yaml"):
    assert old in BASE + SHARED
    folder.mkdir(exist_ok=True)
    (folder / "shared.yaml").write_text(SHARED.replace(old, new))
    (folder / file).write_text(BASE.replace(old, new))
    library = load_file(folder / file)
    return digest_of(library.ops["f"], library)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Some text.", "Other text."),
        ("# the first half", "\n      # a half\n"),
        ("ops:\n", "# a comment\nlibrary: renamed\nops:\n"),
        ("* GAIN +", "*(GAIN)  +"),
        ("(x[n], *,", "( x[n],*,"),
        ("[float32, float64]", "[float64, float32]"),
        ("UNUSED: 3", "UNUSED: 4"),
        ("x - 1", "x - 2"),
    ],
)
def test_what_leaves_a_digest_as_it_is(tmp_path, old, new):
    assert digest(tmp_path / "a") == digest(tmp_path / "b", old, new, "moved.yaml")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("* GAIN +", "* GAIN -"),
        ("GAIN: 2", "GAIN: 2.0"),
        ("v + 1", "v + 2"),
        ("k // 2", "k // 3"),
        ("x / 4", "x / 5"),
        ("other=1.0", "other=1"),
        ("[float32, float64]", "float64"),
        ("    doc:", "    types: {y: float64}\n    doc:"),
        ("= d_y", "= -d_y"),
    ],
)
def test_what_changes_a_digest(tmp_path, old, new):
    assert digest(tmp_path) != digest(tmp_path, old, new)


def test_a_digest_is_the_same_in_every_version(tmp_path):
    """Users' saved programs hold it. If a change of the loader fails this, they no longer load."""
    assert digest(tmp_path) == "8d69b234bcd2e6ca"


def test_a_digest_follows_the_code_of_a_c_body(tmp_path):
    def with_c(header, body="result = gain(x);"):
        (tmp_path / "gain.h").write_text(header)
        (tmp_path / "c.yaml").write_text(
            f"extern: {{headers: [gain.h]}}\nops: {{f: {{signature: (x), c: '{body}'}}}}"
        )
        library = load_file(tmp_path / "c.yaml")
        return digest_of(library.ops["f"], library)

    first = with_c("#define gain(x) (2 * x)")
    assert first == with_c("// doubles\n#define gain(x) (2*x)", "result=gain(x); /* so */")
    assert first != with_c("#define gain(x) (3 * x)")
    assert first != with_c("#define gain(x) (2 * x)", "result = -gain(x);")


def scaled_by(factor):
    @xp.op(dtypes="float64")
    def scaled(x):
        return x * factor

    return scaled


def test_decorated_functions_are_told_apart_by_what_they_mean():
    torch = pytest.importorskip("torch")
    factor = 2

    @xp.op(dtypes=["float64"])
    def scaled(x):
        """The same, in another place."""
        return x * factor  # with a comment

    twice, thrice, x = scaled_by(2), scaled_by(3), torch.ones(1, 1).double()
    assert scaled.torch_op is twice.torch_op is not thrice.torch_op
    assert [torch.vmap(f)(x).item() for f in (twice, thrice, scaled)] == [2, 3, 2]


def python(folder, *parts):
    command = [sys.executable, "-c", "\n".join(map(textwrap.dedent, parts))]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr[-1500:]
    return done.stdout.strip()


def test_torch_finds_an_operator_by_name_though_it_is_imported_last(tmp_path):
    pytest.importorskip("torch")
    text = "ops: {f: {signature: (x), dtypes: float32, formula: x * 2}}"
    name = xp.build(text=text).f.torch_op.name().removeprefix("opsmith::")
    code = f"""
    import opsmith
    opsmith.build(text={text!r})
    import torch
    assert not hasattr(torch.ops.opsmith, "f_0123456789abcdef")
    print(torch.ops.opsmith.square(torch.ops.opsmith.{name}(torch.ones(1))).item())
    """
    assert python(tmp_path, code) == "4.0"


def test_the_arguments_of_version_0_1_0_keep_their_names():
    """Its saved programs call the standard ops so."""
    torch = pytest.importorskip("torch")
    x, ops = torch.ones(2, 3), torch.ops.opsmith
    assert ops.sum.default(input0=x, axis=[0], keepdims=True).tolist() == [[2, 2, 2]]
    assert ops.add.default(input0=x[0], input1=None, number1=2).tolist() == [3, 3, 3]
    assert ops.astype.default(input0=x, dtype=torch.int8).dtype == torch.int8


@pytest.mark.slow
def test_a_saved_program_loads_beside_a_library_that_was_made_elsewhere(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    text = "ops: {f: {signature: (x), dtypes: [float32, float64], formula: x * 2}}"
    (tmp_path / "first.yaml").write_text(text)
    (tmp_path / "shipped.yaml").write_text(f"# for the server\n{text}")
    (tmp_path / "own.py").write_text("import opsmith\n@opsmith.op\ndef g(x):\n    return x + 1\n")
    save = """
    import torch, opsmith, own
    f = opsmith.build("first.yaml").f
    class Model(torch.nn.Module):
        def forward(self, x):
            return opsmith.square(own.g(f(x)))
    torch.export.save(torch.export.export(Model(), (torch.ones(1),)), "model.pt2")
    """
    python(tmp_path, save)
    monkeypatch.setenv("CFLAGS", "-O1")
    monkeypatch.setenv("OPSMITH_TARGETS", "baseline")
    build = [sys.executable, "-m", "opsmith.codegen", "build", "shipped.yaml", "-o", "."]
    subprocess.run(build, cwd=tmp_path, check=True, capture_output=True)
    use = """
    x = torch.ones(1, requires_grad=True)
    y = torch.export.load("model.pt2").module()(x)
    assert torch.ops.opsmith.shipped_f(x).item() == 2  # as version 0.1.0 named it in programs
    print(y.item(), torch.autograd.grad(y, x)[0].item())
    """
    assert python(tmp_path, "import torch, own, shipped", use) == "9.0 12.0"
