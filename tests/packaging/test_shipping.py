"""`opsmith build` and `opsmith export`: libraries that run elsewhere."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support.paths import ROOT

import opsmith
from opsmith.codegen.cli import main

pytestmark = pytest.mark.slow

EXAMPLES = ROOT / "examples"
STANDARD = Path(opsmith.__file__).with_name("ops.yaml")
STRICT = ["-Wall", "-Wextra", "-Werror"]
WITH_EXTERN = """\
library: gain
extern: {headers: [gain.h], sources: [../common/gain.c]}
ops:
  amplify: {signature: (x), dtypes: [float32], c: "result = x * gain_factor();"}
"""


def run(*command, **environment):
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def opsmith_command(*arguments):
    return main(list(map(str, arguments)))


def export(file, folder, *options):
    run(sys.executable, "-m", "opsmith.codegen", "export", file, "-o", folder, *options)
    run("make", "-sj2", "-C", folder, CFLAGS=" ".join(STRICT))
    return folder


def link(source, *exports, compiler="cc"):
    program = exports[0].with_name(f"{source.name}.out")
    archives = [archive for folder in exports for archive in folder.glob("*.a")]
    includes = [f"-I{folder}" for folder in exports]
    run(compiler, *STRICT, *includes, source, *archives, "-lm", "-pthread", "-o", program)
    return program


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("shipping")


@pytest.fixture(scope="module")
def with_extern(work):
    write(work / "project/gain.h", "float gain_factor(void);\n")
    write(work / "common/gain.c", '#include "gain.h"\nfloat gain_factor(void) { return 3; }\n')
    return write(work / "project/gain.yaml", WITH_EXTERN)


@pytest.fixture(scope="module")
def geo(work):
    return export(EXAMPLES / "geo.yaml", work / "geo", "--dtypes", "float64")


@pytest.fixture(scope="module")
def standard(work):
    return export(STANDARD, work / "standard", "--only", "exp,sum", "--dtypes", "float32")


def test_the_example_program_gets_the_bits_of_python(geo):
    printed = run(link(EXAMPLES / "c/distances.c", geo), OPSMITH_CPU=opsmith.cpu_target())
    lat, lon = np.array([[0.89833, 0.70930, 0.02357], [-0.00806, -1.28768, 1.81504]])
    table = opsmith.build(EXAMPLES / "geo.yaml").haversine(lat[:, None], lon[:, None], lat, lon)
    assert list(map(float, printed.split())) == [table[0, 1], table[1, 2], *table.flat]
    assert table[0, 1] == pytest.approx(5540, abs=5)  # London to New York


ONE_OP = {
    "flat": "return opsmith_exp_float32(1, &x, &x) || x != 1;",
    "tensor": """opsmith_tensor *t = NULL;
        if (opsmith_tensor_zeros(OPSMITH_FLOAT32, 0, NULL, &t)) return 1;
        if (opsmith_exp_tensor(t, &t)) return 1;
        return *(float *)opsmith_tensor_array(t)->data != x + 1;""",
}


@pytest.mark.parametrize("way", ONE_OP)
def test_one_op_links_under_100_kib(way, standard, work):
    def size_of(name, body):
        text = f'#include "opsmith.h"\nint main(void) {{ float x = 0; {body} }}\n'
        program = link(write(work / f"{name}.c", text), standard)
        run(program)
        run("strip", program)
        return program.stat().st_size

    assert size_of(way, ONE_OP[way]) - size_of("empty", "return x;") < 100 * 1024


def test_an_export_holds_only_what_was_asked_for(standard):
    symbols = run("nm", "--defined-only", standard / "libopsmith.a")
    assert "opsmith_exp_float32" in symbols and "opsmith_sum_tensor" in symbols
    assert "opsmith_exp_float64" not in symbols and "opsmith_log_" not in symbols
    ops = {name.partition(".")[0] for name in os.listdir(standard / "kernels")}
    assert ops == {"exp", "row-tiles", "sum"}


def test_a_c_program_takes_derivatives(standard, work):
    text = """
        #include <stdio.h>
        #include "opsmith.h"
        int main(void) {
            float x[2][3] = {{0}}, seeds[3] = {1, 2, 3}, found[3];
            if (opsmith_exp_float32_vjp(3, seeds, x[0], found)) return 1;
            printf("%g ", found[2]);
            if (opsmith_sum_float32_jvp(3, seeds, x[0], found)) return 1;
            printf("%g ", found[0]);

            const int64_t shape[] = {2, 3}, axis = 0;
            const opsmith_array arrays[] = {{x, shape, NULL, 2, OPSMITH_FLOAT32, false},
                                            {seeds, shape + 1, NULL, 1, OPSMITH_FLOAT32, false}};
            opsmith_tensor *input, *cotangent, *gradient = NULL, *first;
            if (opsmith_tensor_wrap(&arrays[0], NULL, NULL, &input)) return 1;
            if (opsmith_tensor_wrap(&arrays[1], NULL, NULL, &cotangent)) return 1;
            if (opsmith_sum_tensor_vjp(cotangent, input, &axis, 1, OPSMITH_DTYPE_COUNT, false,
                                       &gradient)) return 1;
            if (opsmith_tensor_select(gradient, 1, 1, &first)) return 1;
            printf("%g ", *(float *)opsmith_tensor_array(first)->data);
            if (!opsmith_exp_tensor_vjp(cotangent, input, &gradient)) return 1;
            printf("%s", opsmith_opsmith_error());
        }"""
    printed = run(link(write(work / "derivatives.c", text), standard))
    assert printed.startswith("3 6 2 exp.vjp: the cotangent has shape (3,), but 'result' has")


def test_every_symbol_has_the_prefix_of_its_library(geo):
    lines = run("nm", "--defined-only", "--extern-only", geo / "libgeo.a").splitlines()
    symbols = [line.split()[2] for line in lines if len(line.split()) == 3]
    assert "geo_runtime_apply" in symbols
    assert [symbol for symbol in symbols if not symbol.startswith("geo_")] == []


@pytest.mark.parametrize(("suffix", "compiler"), [("c", "cc"), ("cpp", "c++")])
def test_two_exports_share_a_program_and_its_tensors(suffix, compiler, geo, standard, work):
    text = """
        #include <stdio.h>
        #include "geo.h"
        #include "opsmith.h"
        int main(void) {
            opsmith_tensor *zero = NULL, *one = NULL, *arc = NULL;
            if (geo_runtime_set_num_threads(1) || opsmith_runtime_set_num_threads(2)) return 1;
            if (opsmith_tensor_zeros(OPSMITH_FLOAT32, 0, NULL, &zero)) return 1;
            if (opsmith_exp_tensor(zero, &one)) return 1;
            if (geo_haversine_tensor(zero, zero, zero, one, 5.0, &arc)) return 1;
            printf("%.6f", *(double *)opsmith_tensor_array(arc)->data);
            opsmith_tensor_release(one);
        }"""
    program = link(write(work / f"both.{suffix}", text), geo, standard, compiler=compiler)
    assert run(program) == "5.000000"


def test_an_export_carries_its_extern_files(with_extern, work):
    folder = export(with_extern, work / "exported gain").rename(work / "moved")
    assert str(work) not in (folder / "Makefile").read_text()
    text = "float x = 2; return gain_amplify_float32(1, &x, &x) || x != 6;"
    run(link(write(work / "gain.c", f'#include "gain.h"\nint main(void) {{ {text} }}\n'), folder))


def test_exporting_again_replaces_only_our_files(tmp_path, capsys):
    own = write(tmp_path / "ops/main.c", "mine")
    for name in ("exp", "log"):
        assert opsmith_command("export", STANDARD, "-o", tmp_path, "--only", name) == 0
    assert own.exists() and not (tmp_path / "kernels/exp.c").exists()
    makefile = write(tmp_path / "other/Makefile", "mine")
    assert opsmith_command("export", STANDARD, "-o", makefile.parent, "--only", "exp") == 1
    assert "would be lost" in capsys.readouterr().err
    assert os.listdir(makefile.parent) == ["Makefile"] and makefile.read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--only sqr", "no op 'sqr'; did you mean 'sqrt'"),
        ("--only reshape", "'reshape' is private or native"),
        ("--dtypes flaot32", "did you mean 'float32'"),
        ("--only exp --dtypes integer", "'exp' has none of those dtypes"),
    ],
)
def test_a_wrong_selection_is_named(options, cause, tmp_path, capsys):
    assert opsmith_command("export", STANDARD, "-o", tmp_path / "out", *options.split()) == 1
    assert cause in capsys.readouterr().err and not (tmp_path / "out").exists()


@pytest.mark.parametrize("command", ["build", "export"])
@pytest.mark.parametrize("name", ["signal", "json", "stdio"])
def test_a_standard_name_is_refused(command, name, tmp_path, capsys):
    file = write(tmp_path / f"{name}.yaml", "ops: {f: {signature: (x), formula: x}}")
    assert opsmith_command(command, file, "-o", tmp_path / "out") == 1
    assert f"'{name}' would hide" in capsys.readouterr().err


def import_package(folder, code, **environment):
    code = f"import sys; sys.path.insert(0, {str(folder)!r})\n{code}"
    return run(sys.executable, "-c", code, PATH="/nonexistent", **environment).strip()


def test_a_package_runs_on_each_target_with_no_compiler(with_extern, tmp_path, monkeypatch):
    monkeypatch.delenv("OPSMITH_TARGETS", raising=False)
    assert opsmith_command("build", with_extern, "-o", tmp_path) == 0
    own = write(tmp_path / "gain/helpers.py", "")
    assert opsmith_command("build", with_extern, "-o", tmp_path) == 0
    assert own.exists() and os.listdir(tmp_path) == ["gain"]
    code = "import gain; print(gain.amplify(2.0).item(), {'yaml', 'jinja2'} & set(sys.modules))"
    for target in ("baseline", opsmith.cpu_target()):
        assert import_package(tmp_path, code, OPSMITH_CPU=target) == "6.0 set()"
    if platform.machine() == "x86_64":
        assert "loops_avx512" in run("nm", tmp_path / "gain/_kernels.so")


def test_a_package_never_replaces_another_folder(with_extern, tmp_path, capsys):
    own = write(tmp_path / "gain/__init__.py", "mine")
    assert opsmith_command("build", with_extern, "-o", tmp_path) == 1
    assert "not written by" in capsys.readouterr().err and own.read_text() == "mine"


def test_a_package_of_another_table_version_is_refused(with_extern, tmp_path, monkeypatch):
    override = '#include "opsmith/abi.h"\n#undef OPSMITH_TABLE_VERSION\n'
    header = write(tmp_path / "version.h", override + "#define OPSMITH_TABLE_VERSION 99\n")
    monkeypatch.setenv("CFLAGS", f"-include {header}")
    assert opsmith_command("build", with_extern, "-o", tmp_path) == 0
    code = "try: import gain\nexcept ImportError as error: print(error)"
    assert "version 99" in import_package(tmp_path, code)
