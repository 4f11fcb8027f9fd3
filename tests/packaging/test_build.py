"""`opsmith.build`: its cache, its messages, and what it survives."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import opsmith
from opsmith.codegen.toolchain.compiler import ROOT

SCALE = "ops:\n  scale: {signature: (x), dtypes: [float64], formula: x * %d}\n"
WITH_EXTERN = """\
extern: {headers: [outer.h], sources: [src/offset.c], include_dirs: [headers]}
ops:
  scale: {signature: (x), dtypes: [float64], c: "result = x * FACTOR + offset();"}
"""
PRINT_SCALED = "import opsmith, sys; print(float(opsmith.build(sys.argv[1]).scale(2.0)))"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("OPSMITH_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def declared(tmp_path):
    return write(tmp_path / "scaling.yaml", SCALE % 3)


@pytest.fixture
def with_extern(tmp_path):
    folder = tmp_path / "my project"
    write(folder / "headers/outer.h", '#include "../inner.h"\ndouble offset(void);\n')
    write(folder / "inner.h", "#define FACTOR 3\n")
    write(folder / "src/offset.c", "double offset(void) { return 0.5; }\n")
    return write(folder / "scaling.yaml", WITH_EXTERN)


@pytest.fixture
def compiler(tmp_path, monkeypatch):
    return LoggingCompiler(tmp_path, monkeypatch)


class LoggingCompiler:
    """The real compiler, behind a script that counts its runs and can be made to hang."""

    def __init__(self, folder, monkeypatch):
        self.log, self.hang = write(folder / "runs", ""), folder / "hang"
        self.script = write(
            folder / "logging-cc",
            f'#!/bin/sh\necho "$$ $*" >> "{self.log}"\n[ -e "{self.hang}" ] && exec sleep 600\n'
            f'exec {os.environ.get("CC", "cc")} "$@"\n',
        )
        self.script.chmod(0o755)
        monkeypatch.setenv("CC", str(self.script))

    def runs(self):
        return self.log.read_text().splitlines()

    def links(self):
        return sum(" -shared " in run for run in self.runs())


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def start(path, code=PRINT_SCALED, **environment):
    command, pipe = [sys.executable, "-c", code, str(path)], subprocess.PIPE
    return subprocess.Popen(command, env=os.environ | environment, stdout=pipe, stderr=pipe)


def finish(process):
    output, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors.decode()
    return output.decode().strip()


def scaled(library):
    return library.scale(np.array([2.0])).item()


def test_a_second_build_runs_and_imports_nothing(declared, compiler):
    assert opsmith.build(declared) is opsmith.build(str(declared))
    assert scaled(opsmith.build(declared)) == 6
    runs = compiler.runs()
    code = f"{PRINT_SCALED}; print({{'yaml', 'jinja2', 'pycparser'}} & set(sys.modules))"
    assert finish(start(declared, code)).split() == ["6.0", "set()"]
    assert compiler.runs() == runs


def test_an_edit_gives_new_ops_and_leaves_the_old(declared):
    old = opsmith.build(declared)
    declared.write_text(SCALE % 4)
    assert (scaled(opsmith.build(declared)), scaled(old)) == (8, 6)


def test_an_edit_compiles_only_the_op_that_changed(compiler):
    other = "  twice: {signature: (x), dtypes: [float64], formula: x + x}\n"
    counts = []
    for factor in (3, 4):
        library = opsmith.build(text=SCALE % factor + other)
        assert (scaled(library), library.twice(np.ones(1))) == (2 * factor, 2)
        counts.append(sum(" -c " in run for run in compiler.runs()))
    assert counts == [2, 3]


def test_a_dtype_is_compiled_when_it_is_first_called(compiler):
    library = opsmith.build(text="ops: {half: {signature: (x), formula: x / 2}}")
    assert not compiler.runs()
    for dtype, links in (("float32", 1), ("float64", 2), ("float32", 2), ("int8", 2)):
        assert library.half(np.ones(1, dtype)) == 0.5
        assert compiler.links() == links
    assert library.half.ufunc(np.ones(1, "float16")).dtype == np.float16
    assert library.ffi.sizeof("int32_t") == 4 and "lib" in vars(library)
    assert not hasattr(library, "whole")


def test_a_lone_kernel_is_compiled_at_once(declared, compiler):
    opsmith.build(declared)
    assert compiler.links() == 1


def test_a_mistake_in_any_op_or_dtype_is_found_by_the_build():
    late = "  late: {signature: (x), dtypes: [int8, float32], formula: x & 1}\n"
    with pytest.raises(opsmith.DeclarationError, match="float32"):
        opsmith.build(text=SCALE % 3 + late)


def test_a_library_hides_no_module():
    library = opsmith.build(text="library: signal\n" + SCALE % 3)
    assert scaled(library) == 6
    assert sys.modules["signal"] is signal


def test_a_change_to_any_extern_file_rebuilds(with_extern):
    assert scaled(opsmith.build(with_extern)) == 6.5
    write(with_extern.parent / "inner.h", "#define FACTOR 4\n")
    assert scaled(opsmith.build(with_extern)) == 8.5
    write(with_extern.parent / "src/offset.c", "double offset(void) { return 0.25; }\n")
    assert scaled(opsmith.build(with_extern)) == 8.25


def test_a_change_to_an_extern_library_rebuilds(tmp_path):
    write(tmp_path / "gain.h", "double gain(void);\n")
    path = write(
        tmp_path / "scaling.yaml",
        "extern: {headers: [gain.h], libraries: [gain], library_dirs: [.]}\n"
        'ops: {scale: {signature: (x), dtypes: [float64], c: "result = x * gain();"}}\n',
    )
    for gain in (5, 7):
        write(tmp_path / "gain.c", f"double gain(void) {{ return {gain}; }}\n")
        command = "cc -fPIC -c gain.c && ar rc libgain.a gain.o"
        subprocess.run(command, shell=True, cwd=tmp_path, check=True)
        assert scaled(opsmith.build(path)) == 2 * gain


def test_a_change_to_the_compiler_flags_or_target_rebuilds(declared, compiler, monkeypatch):
    scaled(opsmith.build(declared))
    compiler.script.write_text(compiler.script.read_text() + "# another version\n")
    scaled(opsmith.build(declared))
    assert compiler.links() == 2
    monkeypatch.setenv("CFLAGS", os.environ.get("CFLAGS", "") + " -DMARK")
    scaled(opsmith.build(declared))
    assert compiler.links() == 3 and "-DMARK" in compiler.runs()[-2]
    if opsmith.cpu_target() in ("avx2", "avx512") and "OPSMITH_TARGETS" not in os.environ:
        assert finish(start(declared, OPSMITH_CPU="baseline")) == "6.0"
        assert compiler.links() == 4


@pytest.mark.parametrize(
    "part",
    ["ops.yaml", "codegen/model.py", "templates/dtypes.h.j2", "runtime/include/opsmith/base.h"],
)
def test_a_change_to_opsmith_itself_rebuilds(part, declared, compiler, tmp_path):
    scaled(opsmith.build(declared))
    copy = shutil.copytree(ROOT, tmp_path / "site/opsmith", ignore=shutil.ignore_patterns("c"))
    assert finish(start(declared, PYTHONPATH=str(copy.parent))) == "6.0"
    assert compiler.links() == 1
    with (copy / part).open("a") as file:
        file.write("\n")
    assert finish(start(declared, PYTHONPATH=str(copy.parent))) == "6.0"
    assert compiler.links() == 2


def test_eight_processes_build_once_into_an_empty_cache(declared, compiler):
    racers = [start(declared) for _ in range(8)]
    assert [finish(racer) for racer in racers] == ["6.0"] * 8
    assert compiler.links() == 1


def test_threads_build_at_once_and_print_nothing(capsys):
    factors = [2, 3, 2, 3]
    with ThreadPoolExecutor(len(factors)) as pool:
        built = list(pool.map(lambda factor: opsmith.build(text=SCALE % factor), factors))
    assert [scaled(library) for library in built] == [4, 6, 4, 6] and built[0] is built[2]
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("pattern", ["libraries/*/*.so", "**/*.pyc", "**/*"])
def test_a_damaged_entry_is_built_again(pattern, declared, cache):
    assert finish(start(declared)) == "6.0"
    damaged = [path for path in cache.glob(pattern) if path.is_file()]
    assert damaged
    for path in damaged:
        os.truncate(path, path.stat().st_size // 2)
    assert finish(start(declared)) == "6.0"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_build_leaves_nothing_broken(ending, declared, compiler, cache):
    compiler.hang.touch()
    restore = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    process = start(declared, restore + PRINT_SCALED)
    while not compiler.runs():
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(ending)
    _, errors = process.communicate(timeout=120)
    compiler.hang.unlink()
    survivors = [run for run in compiler.runs() if end_process(int(run.split()[0]))]
    if ending == signal.SIGINT:
        assert b"KeyboardInterrupt" in errors
        assert not survivors and not list(cache.glob("libraries/*.partial"))
    assert scaled(opsmith.build(declared)) == 6


def end_process(pid):
    """Whether it was still running."""
    try:
        os.kill(pid, signal.SIGKILL)
    except ProcessLookupError:
        return False
    return True


def test_a_cache_that_cannot_be_written_is_named(declared, cache):
    cache.write_text("a file, in which not even root can make a folder")
    with pytest.raises(opsmith.BuildError, match=f"{cache}.*OPSMITH_CACHE_DIR"):
        opsmith.build(declared)
    cache.unlink()
    assert scaled(opsmith.build(declared)) == 6


def test_a_relative_xdg_cache_home_is_ignored(declared, tmp_path, monkeypatch):
    monkeypatch.delenv("OPSMITH_CACHE_DIR")
    monkeypatch.chdir(tmp_path)
    assert finish(start(declared, XDG_CACHE_HOME="here", HOME=str(tmp_path / "home"))) == "6.0"
    assert (tmp_path / "home/.cache/opsmith").is_dir() and not (tmp_path / "here").exists()


@pytest.mark.parametrize("chosen", ["", "~/cache"])
def test_a_user_with_no_home_is_told_what_to_set(chosen, declared, monkeypatch):
    monkeypatch.setenv("OPSMITH_CACHE_DIR", chosen)
    for name in ("XDG_CACHE_HOME", "HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    with pytest.raises(opsmith.BuildError, match="no home.*OPSMITH_CACHE_DIR"):
        opsmith.build(declared)


def test_cppflags_is_honoured(monkeypatch):
    monkeypatch.setenv("CPPFLAGS", "-DFACTOR=3")
    text = 'ops: {scale: {signature: (x), dtypes: float64, c: "result = FACTOR * x;"}}'
    assert scaled(opsmith.build(text=text)) == 6


def test_a_recipe_needs_neither_the_files_nor_the_cache(with_extern, tmp_path):
    recipe = tmp_path / "recipe.pickle"
    recipe.write_bytes(pickle.dumps(opsmith.build(with_extern).__recipe__))
    shutil.rmtree(with_extern.parent)
    code = (
        "import pickle, sys; print(pickle.load(open(sys.argv[1], 'rb')).build().scale(2.0).item())"
    )
    assert finish(start(recipe, code, OPSMITH_CACHE_DIR=str(tmp_path / "other"))) == "6.5"


def test_fast_math_in_cflags_changes_no_result(declared):
    code = (
        "import opsmith, sys; tiny = 5e-324; scale = opsmith.build(sys.argv[1]).scale\n"
        "print(scale(tiny).item(), tiny * 2)"
    )
    flags = os.environ.get("CFLAGS", "") + " -Ofast -ffast-math"
    assert finish(start(declared, code, CFLAGS=flags)) == "1.5e-323 1e-323"


def test_a_missing_compiler_is_named(declared, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    with pytest.raises(opsmith.BuildError, match="no C compiler: 'no-such-compiler'"):
        opsmith.build(declared)


@pytest.mark.parametrize(
    ("statement", "column", "cause"),
    [("result = twice + missing;", 24, "missing"), ("result = unknown(twice);", 16, "unknown")],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_mistake_in_a_c_body_has_its_place(statement, column, cause, newline, tmp_path):
    lines = ["ops:", "  f:", "    signature: (x)", "    c: |", "      T twice = x + x;"]
    path = write(tmp_path / "wrong.yaml", newline.join([*lines, f"      {statement}", ""]))
    with pytest.raises(
        opsmith.DeclarationError, match=f"wrong.yaml:6:{column}: .*{cause}"
    ) as caught:
        opsmith.build(path)
    assert statement in str(caught.value)


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("src/offset.c", "int unrelated;\n", "nothing defines 'offset'"),
        ("src/offset.c", "double offset(void) { return oops; }\n", r"offset.c:1:30: .*oops"),
        ("src/offset.c", None, "offset.c"),
        ("headers/outer.h", None, "outer.h"),
    ],
)
def test_a_fault_in_extern_files_is_named(file, text, message, with_extern):
    path = with_extern.parent / file
    path.write_text(text) if text else path.unlink()
    with pytest.raises((opsmith.BuildError, opsmith.DeclarationError), match=message):
        opsmith.build(with_extern)


def test_wrong_arguments():
    with pytest.raises(TypeError, match="either a path or text="):
        opsmith.build()
    with pytest.raises(TypeError, match="either a path or text="):
        opsmith.build("a.yaml", text=SCALE)
    with pytest.raises(ValueError, match="text="):
        opsmith.build(SCALE)
    with pytest.raises(FileNotFoundError, match="absent.yaml"):
        opsmith.build(Path("absent.yaml"))
