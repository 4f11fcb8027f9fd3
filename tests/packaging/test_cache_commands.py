"""`opsmith info`, `opsmith cache clear`, and the limit on the cache's libraries."""

import fcntl
import os
import threading

import pytest
from support.declarations import library, op

import opsmith
from opsmith.codegen import __version__
from opsmith.codegen.cli import main
from opsmith.codegen.toolchain import pruning
from opsmith.codegen.toolchain.cache import folder_lock, in_use


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("OPSMITH_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def outline(factor):
    """With two dtypes, nothing is compiled until a call."""
    return opsmith.build(text=library(f=op("(x)", f"{factor} * x", ["float32", "float64"])))


def is_cached(built, cache):
    return (cache / "libraries" / built.__name__.removeprefix("_opsmith_")).is_dir()


def info(capsys):
    assert main(["info"]) == 0
    return {line[:12].strip(): line[12:] for line in capsys.readouterr().out.splitlines()}


def test_info_describes_the_installation(cache, capsys, monkeypatch):
    monkeypatch.setenv("CC", "gcc -m64" if os.uname().machine == "x86_64" else "gcc")
    rows = info(capsys)
    assert rows["opsmith"].startswith(f"{__version__} (")
    assert rows["CPU target"] == opsmith.cpu_target()
    assert rows["threads"] == str(opsmith.get_num_threads())
    assert rows["compiler"].startswith(f"{os.environ['CC']}: gcc")
    assert rows["cache"] == f"{cache} (0.0 MiB)" and not cache.exists()


def test_info_says_what_is_missing(capsys, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    monkeypatch.setenv("OPSMITH_CACHE_DIR", "~no-such-user/cache")
    rows = info(capsys)
    assert "no C compiler: 'no-such-compiler'" in rows["compiler"]
    assert "no home folder" in rows["cache"]


@pytest.mark.parametrize("below", ["", "cache"])
def test_info_tells_of_a_cache_that_cannot_be_written(tmp_path, capsys, monkeypatch, below):
    (file := tmp_path / "file").touch()
    monkeypatch.setenv("OPSMITH_CACHE_DIR", str(file / below))
    assert f"{file} is no writable folder" in info(capsys)["cache"]


def test_info_keeps_a_compilers_complaint_in_its_row(capsys, monkeypatch):
    monkeypatch.setenv("CC", "sh -c 'echo first; echo second; exit 1'")
    row = info(capsys)["compiler"]
    assert row.startswith("unusable: ") and row.endswith("first second")


def test_clear_empties_the_cache_and_loaded_ops_go_on(cache, capsys):
    built = outline(2)
    assert built.f(1.0) == 2
    (cache / "sources" / (32 * "a") / "c").mkdir(parents=True)
    (cache / "zig-cache" / "o").mkdir(parents=True)
    assert main(["cache", "clear"]) == 0
    assert capsys.readouterr().out.endswith(f" MiB from {cache}\n")
    assert os.listdir(cache) == []
    assert built.f(2.0) == 4 and built.f(opsmith.ones(1, dtype="float32")) == 2


def test_clear_takes_only_what_opsmith_wrote(cache, tmp_path):
    outline(2)
    for name in ("cache/notes.txt", "cache/libraries/libmine.so", "elsewhere/kept"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (cache / "libraries" / (32 * "b")).symlink_to(tmp_path / "elsewhere")
    assert main(["cache", "clear"]) == 0
    assert {path.name for path in cache.rglob("*")} == {"notes.txt", "libraries", "libmine.so"}
    assert (tmp_path / "elsewhere/kept").exists()


def test_clearing_an_absent_cache_makes_none(cache):
    assert main(["cache", "clear"]) == 0
    assert not cache.exists()


def test_clear_waits_for_a_build(cache):
    built = outline(2)
    clearing = threading.Thread(target=pruning.clear, args=(cache,))
    with in_use(cache):
        clearing.start()
        clearing.join(0.1)
        assert is_cached(built, cache)
    clearing.join()
    assert not is_cached(built, cache)


def test_a_library_cannot_be_deleted_while_it_loads(cache, monkeypatch):
    from opsmith.runtime import building

    def load(*_):
        with folder_lock(cache, fcntl.LOCK_EX | fcntl.LOCK_NB):
            pass

    monkeypatch.setattr(building, "_import", load)
    with pytest.raises(BlockingIOError):
        outline(17)


def size_of_libraries(cache):
    return pruning.prune(cache / "libraries", 2**60)


def test_the_least_recently_used_libraries_make_room(cache, monkeypatch):
    favourite, first = outline(2), outline(3)
    limit = 2 * size_of_libraries(cache)
    monkeypatch.setattr(pruning, "LIBRARY_CACHE_NBYTES", limit)
    for factor in range(4, 10):
        for path in (cache / "libraries").iterdir():  # the clock of files is coarse
            os.utime(path, (0, path.stat().st_mtime - 10))
        assert outline(2) is favourite
        last = outline(factor)
        assert size_of_libraries(cache) <= limit
        assert is_cached(favourite, cache) and is_cached(last, cache)
    assert not is_cached(first, cache)
    assert first.f(1.0) == 3


def test_pruning_waits_until_the_cache_is_idle(cache, monkeypatch):
    monkeypatch.setattr(pruning, "LIBRARY_CACHE_NBYTES", 0)
    with in_use(cache):
        assert is_cached(outline(2), cache)
    assert outline(3).f(1.0) == 3
    assert os.listdir(cache / "libraries") == []
