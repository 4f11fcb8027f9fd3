"""The compiler of the extra `compiler`. `.ci/run` also runs test_outside_files.py with it."""

import platform
import subprocess
import sys

import pytest
from support.declarations import library, op

import opsmith
from opsmith.codegen.cli import main
from opsmith.codegen.toolchain.compiler import Compiler


@pytest.fixture
def no_compiler(tmp_path, monkeypatch):
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))


def add_program(path):
    path.parent.mkdir(exist_ok=True)
    path.touch(0o755)
    return str(path)


def test_zig_is_the_last_choice(no_compiler, tmp_path, monkeypatch):
    zig = add_program(tmp_path / "ziglang/zig")
    (tmp_path / "ziglang/__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    assert Compiler.from_environment().command == (zig, "cc")
    add_program(tmp_path / "bin/clang")
    assert Compiler.from_environment().command == ("clang",)
    monkeypatch.setenv("CC", "no-such-compiler")
    with pytest.raises(opsmith.BuildError, match="'no-such-compiler' was not found.*CC"):
        Compiler.from_environment()


def test_with_no_compiler_at_all_the_error_says_what_to_install(no_compiler, monkeypatch):
    monkeypatch.setitem(sys.modules, "ziglang", None)
    with pytest.raises(opsmith.BuildError, match="no C compiler.*pip install ziglang"):
        Compiler.from_environment()


@pytest.mark.slow
class TestWithNoOtherCompiler:
    @pytest.fixture(autouse=True)
    def only_zig(self, no_compiler, tmp_path, monkeypatch):
        monkeypatch.setenv("OPSMITH_CACHE_DIR", str(tmp_path.parent / "cache-of-zig-tests"))
        monkeypatch.chdir(tmp_path.parent)  # zig then lists the files in the cache by other names
        monkeypatch.setenv("HOME", str(tmp_path / "home"))
        monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
        yield
        assert not (tmp_path / "home").exists()

    @pytest.mark.parametrize("cflags", ["", "-O0", "-Ofast"])
    @pytest.mark.parametrize("dtype", ["float16", "float64", "complex128"])
    def test_an_op_runs(self, dtype, cflags, monkeypatch):
        monkeypatch.setenv("CFLAGS", cflags)
        built = opsmith.build(text=library(f=op("(x[n])", "sum(x * x / exp(0 * x))", dtype)))
        assert built.f(opsmith.ones(37, dtype=dtype)).item() == 37

    def test_a_complex_division_that_needs_the_compilers_runtime(self):
        built = opsmith.build(text=library(f=op("(a, b)", "a / b", "complex128")))
        assert built.f(1e308 + 1e308j, 1e308 - 1e308j).item() == 1j

    @pytest.mark.parametrize(
        ("body", "extern", "cause"),
        [
            ("result = y;", "{}", "undeclared identifier 'y'"),
            ("double g(void); result = g();", "{}", "nothing defines 'g'"),
            ("result = x;", "{headers: [absent.h]}", "header 'absent.h' was not found"),
            ("result = x;", "{libraries: [absent]}", "library 'absent' was not found"),
        ],
    )
    def test_a_mistake_is_traced_to_the_declaration(self, body, extern, cause):
        text = f"extern: {extern}\nops: {{f: {{signature: (x), dtypes: float64, c: '{body}'}}}}"
        with pytest.raises(opsmith.DeclarationError, match=cause):
            opsmith.build(text=text)

    @pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86-64 code")
    @pytest.mark.parametrize("command", ["", f"{sys.executable} -m ziglang cc"])
    def test_a_shipped_baseline_runs_on_any_cpu(self, command, tmp_path, monkeypatch):
        monkeypatch.setenv("CC", command)
        monkeypatch.setenv("OPSMITH_TARGETS", "baseline")
        (tmp_path / "ripple.yaml").write_text(library(f=op("(x)", "sin(x)", "float32")))
        assert main(["build", str(tmp_path / "ripple.yaml"), "-o", str(tmp_path)]) == 0
        monkeypatch.undo()
        listing = subprocess.check_output(["objdump", "-d", tmp_path / "ripple/_kernels.so"])
        assert b"\tmulps" in listing and b"\tvmov" not in listing
