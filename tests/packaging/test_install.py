"""Each way to install gives a package that works outside the checkout."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest
from support.paths import ROOT

pytestmark = pytest.mark.slow

ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
NO_COMPILER = {"PATH": "/nonexistent"}
USE_STANDARD = "import opsmith; print(opsmith.sqrt(opsmith.asarray([4.0, 9.0])).tolist())"
USE_BUILD = """
import opsmith
library = opsmith.build(text="ops: {f: {signature: (x), formula: exp(x) + 1}}")
print(library.f([0.0]).tolist())
"""


def run(*command, cwd, **environment):
    done = subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("install")


@pytest.fixture(scope="module")
def python(work):
    run(sys.executable, "-m", "venv", "venv", cwd=work)
    run(work / "venv/bin/pip", "install", "auditwheel", "build", "patchelf", cwd=work)
    return work / "venv/bin/python"


@pytest.fixture(scope="module")
def source(work):
    """The checkout as it is now, in a repository of its own."""
    unwanted = shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__", "build", "dist")
    copy = shutil.copytree(ROOT, work / "source", ignore=unwanted)
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    run("git", *identity, "commit", "--no-verify", "-m", "Copy the checkout", cwd=copy)
    return copy


@pytest.fixture(scope="module")
def dist(python, source, work):
    run(python, "-m", "build", "--outdir", "dist", source, cwd=work)
    return work / "dist"


@pytest.fixture(scope="module")
def manylinux_wheel(python, source, work):
    run("make", "wheel", f"VENV={python.parents[1]}", cwd=source, OPSMITH_TARGETS="baseline")
    (wheel,) = (source / "dist").iterdir()
    return wheel.rename(work / wheel.name)


def new_environment(folder):
    run(sys.executable, "-m", "venv", "clean", cwd=folder)
    return folder / "clean/bin/python"


def glibc_needed(python, wheel):
    """By auditwheel's account, and by the wheel's name."""
    report = run(python, "-m", "auditwheel", "show", wheel, cwd=wheel.parent)
    texts = (report, wheel.stem.rpartition("-")[2])
    return [int(re.search(r"manylinux_2_(\d+)_", text)[1]) for text in texts]


def test_make_wheel_gives_a_small_manylinux_wheel(python, manylinux_wheel):
    needed, tagged = glibc_needed(python, manylinux_wheel)
    assert needed == tagged
    assert manylinux_wheel.stat().st_size < 10**7


@pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86-64 code")
def test_that_wheel_has_every_target(manylinux_wheel, tmp_path):
    kernels = zipfile.ZipFile(manylinux_wheel).extract("opsmith/generated/_kernels.so", tmp_path)
    symbols = run("nm", kernels, cwd=tmp_path).split()
    for target in ("baseline", "avx2", "avx512"):
        assert any("_exp_" in name and name.endswith(target) for name in symbols)


@pytest.mark.parametrize("way", ["wheel", "folder"])
def test_the_readme_runs_with_nothing_but_pip(way, manylinux_wheel, source, tmp_path):
    bare = NO_COMPILER | {"CC": "", "OPSMITH_TARGETS": "native"}
    bare["OPSMITH_CACHE_DIR"] = str(tmp_path / "cache")
    python = new_environment(tmp_path)
    requirement = manylinux_wheel if way == "wheel" else source
    packages = f"{requirement}[bfloat16,compiler]", "mpmath", "pytest"
    run(python, "-m", "pip", "install", *packages, cwd=tmp_path, **bare)
    assert "ziglang/zig cc: " in run(python.with_name("opsmith"), "info", cwd=tmp_path, **bare)
    readme = (source / "tests/compiler/test_docs.py", "-k", "README")
    assert "1 passed" in run(python, "-m", "pytest", *readme, cwd=tmp_path, **bare)
    run(python, "-m", "pytest", source / "tests/stdlib/test_field_cases.py", cwd=tmp_path, **bare)
    shutil.rmtree(python.parents[1])  # zig takes 400 MB


@pytest.mark.parametrize("way", ["folder", "wheel", "sdist", "git"])
def test_an_install_works_alone(way, python, source, dist, work, tmp_path):
    requirement = {
        "folder": source,
        "wheel": next(dist.glob("*.whl")),
        "sdist": next(dist.glob("*.tar.gz")),
        "git": f"git+{source.as_uri()}",
    }[way]
    run(python, "-m", "pip", "uninstall", "--yes", "opsmith", cwd=work)
    run(python, "-m", "pip", "install", requirement, cwd=work)
    hidden = source.rename(work / "hidden")
    try:
        assert run(python, "-c", USE_STANDARD, cwd=tmp_path, **NO_COMPILER) == "[2.0, 3.0]"
        assert run(python, "-c", USE_BUILD, cwd=tmp_path, OPSMITH_CACHE_DIR="cache") == "[2.0]"
        geo, one_dtype = hidden / "examples/geo.yaml", ("--dtypes", "float32")
        run(python.with_name("opsmith"), "export", geo, "-o", "c", *one_dtype, cwd=tmp_path)
        run("make", cwd=tmp_path / "c")
    finally:
        hidden.rename(source)


def test_the_wheel_holds_one_package_and_no_litter(dist):
    (wheel,) = dist.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert "none-any" not in wheel.name
    assert {name.split("/")[0] for name in names if "dist-info" not in name} == {"opsmith"}
    assert {"opsmith/__init__.py", "opsmith/py.typed", "opsmith/ops.yaml"} <= set(names)
    assert not [name for name in names if name.endswith((".pyc", ".o", ".key"))]


def test_only_the_sdist_holds_what_regenerates_the_math_functions(dist):
    wheel = zipfile.ZipFile(next(dist.glob("*.whl"))).namelist()
    with tarfile.open(next(dist.glob("*.tar.gz"))) as archive:
        sdist = archive.getnames()
    for folder in ("/stdlib/math/", "/devtools/fit/", "/devtools/accuracy/"):
        assert any(folder in name for name in sdist)
        assert not any(folder in name for name in wheel)
    assert {"opsmith/devtools/testing.py", "opsmith/stdlib/native/views.py"} <= set(wheel)


def test_a_third_party_wheel_runs_with_no_compiler(python, source, dist, work, tmp_path):
    run(python, "-m", "pip", "install", next(dist.glob("*.whl")), "hatchling", cwd=work)
    project = source / "examples/package"
    run(python, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, project, cwd=work)
    (wheel,) = tmp_path.glob("smoothing-1.0-py3-none-manylinux_2_*.whl")
    needed, tagged = glibc_needed(python, wheel)
    assert needed <= tagged
    clean = new_environment(tmp_path)
    run(clean, "-m", "pip", "install", *dist.glob("*.whl"), wheel, cwd=tmp_path)
    code = "import smoothing; print(smoothing.ewma([0.0, 8.0, 8.0], alpha=0.5).tolist())"
    printed = run(clean, "-c", code, cwd=tmp_path, **NO_COMPILER)
    assert printed == "[0.0, 4.0, 6.0]"
