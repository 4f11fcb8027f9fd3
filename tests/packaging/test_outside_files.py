"""A build follows the headers and libraries that it was given, however they are found."""

import ctypes
import json
import os
import pickle
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support.children import run

import opsmith

pytestmark = pytest.mark.slow

CC = os.environ.get("CC", "cc")


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    folder = tmp_path / "a #1 $project"  # compilers escape these in their lists of headers
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("OPSMITH_CACHE_DIR", str(tmp_path.parent / "outside-files-cache"))


@pytest.fixture
def name(tmp_path):
    """For a library. The loader never forgets one, so each test has its own."""
    return tmp_path.name


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def add_to(monkeypatch, variable, value):
    earlier = {"CC": CC}.get(variable, os.environ.get(variable, ""))
    monkeypatch.setenv(variable, value if variable.endswith("PATH") else f"{earlier} {value}")


def declare(body="result = FACTOR * x;", **extern):
    op = {"signature": "(x)", "dtypes": "float64", "c": body, "grad": "d_x = d_result * f(1.0)"}
    return json.dumps({"extern": extern, "ops": {"f": op}} if extern else {"ops": {"f": op}})


def factor_of(text):
    return opsmith.build(text=text).f(1.0).item()


def assert_follows(header, text):
    for factor in (2, 3):
        write(header, f"#define FACTOR {factor}\n")
        os.utime(header, (1, 1))
        assert factor_of(text) == factor


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("CPATH", "include"),
        ("C_INCLUDE_PATH", "include"),
        ("CFLAGS", "-isystem include"),
        ("CPPFLAGS", "-iquote include"),
        ("CC", "-Iinclude"),
    ],
)
def test_an_edited_header_is_compiled_again(variable, value, monkeypatch):
    add_to(monkeypatch, variable, value)
    assert_follows("include/factor.h", declare(headers=["factor.h"]))


def test_a_header_that_a_flag_includes(monkeypatch):
    add_to(monkeypatch, "CFLAGS", "-include factor.h")
    assert_follows("factor.h", declare())


def test_a_header_that_a_macro_names():
    write("outer.h", "#define QUOTED(name) #name\n#include QUOTED(factor.h)\n")
    assert_follows("factor.h", declare(headers=["outer.h"]))


def test_a_header_that_a_body_includes():
    body = '#include "factor.h"\nresult = FACTOR * x;'
    assert_follows("factor.h", declare(body, include_dirs=["."]))


def test_a_new_header_hides_an_old_one(monkeypatch):
    add_to(monkeypatch, "CPATH", "first:second")
    write("second/outer/outer.h", '#include "inner/factor.h"\n')
    for factor, folder in enumerate(["second", "first", "second/outer"]):
        write(f"{folder}/inner/factor.h", f"#define FACTOR {factor}\n")
        assert factor_of(declare(headers=["outer/outer.h"])) == factor


def test_a_new_header_that_was_optional():
    write(
        "outer.h", '#if __has_include("more.h")\n#define FACTOR 3\n#else\n#define FACTOR 2\n#endif'
    )
    assert factor_of(declare(headers=["outer.h"])) == 2
    write("more.h", "")
    assert factor_of(declare(headers=["outer.h"])) == 3


def test_two_folders_with_one_declaration_keep_their_own_headers():
    for factor in (2, 3):
        write(f"{factor}/factor.h", f"#define FACTOR {factor}\n")
        write(f"{factor}/ops.yaml", declare(headers=["factor.h"]))
    assert [opsmith.build(f"{factor}/ops.yaml").f(1.0).item() for factor in (2, 3, 2)] == [2, 3, 2]


def test_flags_in_a_file(monkeypatch):
    add_to(monkeypatch, "CPPFLAGS", "@flags")
    for factor in (2, 3):
        write("flags", f"-DFACTOR={factor}")
        assert factor_of(declare()) == factor


def test_a_header_edited_during_the_build_is_named(monkeypatch):
    write("factor.h", "#define FACTOR 2\n")
    write("editing-cc", f'#!/bin/sh\n{CC} "$@" && echo "#define FACTOR 3" > factor.h\n')
    os.chmod("editing-cc", 0o755)
    monkeypatch.setenv("CC", "./editing-cc")
    with pytest.raises(opsmith.BuildError, match="factor.h changed while"):
        factor_of(declare(headers=["factor.h"]))


def make_library(path, source, *flags):
    Path(path).parent.mkdir(exist_ok=True)
    write("gain.c", source)
    subprocess.run([*shlex.split(CC), "-fPIC", "-c", "gain.c"], check=True)
    Path(path).unlink(missing_ok=True)
    archive, shared = ["ar", "rc", path], [*shlex.split(CC), "-shared", "-o", path]
    subprocess.run([*(archive if path.endswith(".a") else shared), "gain.o", *flags], check=True)


def gain(factor, function="gain"):
    return f"double {function}(void) {{ return {factor}; }}\n"


def calling_gain(**extern):
    return declare("double gain(void); result = gain() * x;", **extern)


def factor_in_a_new_process(text, **environment):
    return float(run("print(opsmith.build(text=text).f(1.0).item())", text, **environment))


@pytest.mark.parametrize(("variable", "value"), [("LIBRARY_PATH", "lib"), ("LDFLAGS", "-L lib")])
def test_a_rebuilt_archive_is_linked_again(variable, value, name, monkeypatch):
    add_to(monkeypatch, variable, value)
    for factor in (2, 3):
        make_library(f"lib/lib{name}.a", gain(factor))
        assert factor_of(calling_gain(libraries=[name])) == factor
    make_library(f"lib/lib{name}.so", gain(4))  # which the linker prefers
    assert factor_of(calling_gain(libraries=[name])) == 4


def test_a_rebuilt_shared_library_needs_a_new_process(name):
    text = calling_gain(libraries=[name], library_dirs=["."])
    make_library(f"lib{name}.so", gain(2))
    old = opsmith.build(text=text).f
    make_library(f"lib{name}.so", gain(3))
    with pytest.raises(opsmith.BuildError, match=f"lib{name}.so.*earlier version.*new process"):
        factor_of(text)
    assert factor_in_a_new_process(text) == 3
    assert old(1.0) == 2 and old.vjp(np.ones(1), np.ones(1)) == (2,)
    make_library(f"lib{name}.so", gain(2))
    assert factor_of(text) == 2


def test_a_library_that_was_loaded_by_others_and_then_rebuilt(name):
    make_library(f"lib{name}.so", gain(2, "unrelated"), f"-Wl,-soname,lib{name}.so")
    ctypes.CDLL(f"./lib{name}.so")
    make_library(f"lib{name}.so", gain(3), f"-Wl,-soname,lib{name}.so")
    with pytest.raises(opsmith.BuildError, match="earlier version"):
        factor_of(calling_gain(libraries=[name], library_dirs=["."]))


def test_two_shared_libraries_of_one_name(name):
    padding = "char padding[1 << 20] = {1};"  # a large file is known by its size and time
    for folder, factor in {"first": 2, "same": 2, "other": 3}.items():
        path = f"{folder}/lib{name}.so.1"
        make_library(path, gain(factor) + padding, f"-Wl,-soname,lib{name}.so.1")
        os.symlink(os.path.basename(path), path.removesuffix(".1"))
    assert factor_of(calling_gain(libraries=[name], library_dirs=["first"])) == 2
    assert factor_of(calling_gain(libraries=[name], library_dirs=["same"])) == 2
    other = calling_gain(libraries=[name], library_dirs=["other"])
    with pytest.raises(opsmith.BuildError, match=f"other/lib{name}.so: .*first/lib{name}.so.1"):
        factor_of(other)
    assert factor_in_a_new_process(other, LD_LIBRARY_PATH="first") == 3


def test_a_rebuilt_library_that_another_needs(name):
    text = calling_gain(libraries=[name], library_dirs=["."])
    make_library(f"lib{name}_inner.so", gain(2, "inner"))
    make_library(f"lib{name}.so", "double inner(void);" + gain("inner()"), "-L.", f"-l{name}_inner")
    assert factor_of(text) == 2
    make_library(f"lib{name}_inner.so", gain(3, "inner"))
    with pytest.raises(opsmith.BuildError, match="_inner.so.*earlier version"):
        factor_of(text)


def test_another_copy_may_stand_in_for_a_library_of_the_system(name):
    script = f"./system-{Path(shlex.split(CC)[0]).name}"  # zig is known by its name
    write(script, f'#!/bin/sh\nexec {CC} "$@" -Lsystem\n')
    os.chmod(script, 0o755)
    make_library(f"system/lib{name}.so", gain(2))
    make_library(f"bundled/lib{name}.so", gain(3))
    code = "print([opsmith.build(text=text + end).f(1.0).item() for end in ('', ' ')])"
    text = calling_gain(libraries=[name])
    assert run(code, text, CC=script, LD_LIBRARY_PATH="bundled") == "[3.0, 3.0]"


def test_a_library_that_cannot_be_loaded_is_named(name):
    make_library(f"lib{name}.so", gain(2), f"-Wl,-soname,lib{name}.so.7")
    with pytest.raises(opsmith.BuildError, match=f"lib{name}.so.7"):
        factor_of(calling_gain(libraries=[name], library_dirs=["."]))


def test_a_pickled_op_carries_a_versioned_library(name):
    make_library(f"lib/lib{name}.so.1", gain(2), f"-Wl,-soname,lib{name}.so.1")
    os.symlink(f"lib{name}.so.1", f"lib/lib{name}.so")
    sent = pickle.dumps(opsmith.build(text=calling_gain(libraries=[name], library_dirs=["lib"])).f)
    shutil.rmtree("lib")
    assert run("import pickle; print(pickle.loads(text)(1.0).item())", sent) == "2.0"
