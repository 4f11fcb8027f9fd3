"""The hash of opsmith's own sources, which is part of every key in the cache."""

import os
import shutil
import time

import pytest

from opsmith.codegen.toolchain.toolkit import toolkit_digest


@pytest.fixture
def install(tmp_path):
    (tmp_path / "install/passes").mkdir(parents=True)
    (tmp_path / "install/passes/fold.py").write_text("old")
    return tmp_path / "install"


def in_a_new_process(cache, install):
    return toolkit_digest.__wrapped__(cache, (install,))


def test_a_copy_elsewhere_has_the_same_hash(install, tmp_path):
    copy = shutil.copytree(install, tmp_path / "copy")
    (copy / "__pycache__").mkdir()
    (copy / "__pycache__/fold.pyc").write_text("bytecode")
    assert in_a_new_process(tmp_path, copy) == in_a_new_process(tmp_path, install)


def test_an_edit_shows_though_it_keeps_the_size_and_the_time(install, tmp_path):
    before, file = in_a_new_process(tmp_path, install), install / "passes/fold.py"
    status = file.stat()
    while file.stat().st_ctime_ns == status.st_ctime_ns:
        time.sleep(0.01)
        file.write_text("new")
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert in_a_new_process(tmp_path, install) != before


def test_a_renamed_file_shows(install, tmp_path):
    before = in_a_new_process(tmp_path, install)
    (install / "passes/fold.py").rename(install / "passes/unfold.py")
    assert in_a_new_process(tmp_path, install) != before


@pytest.mark.parametrize("damage", [b"", b"0 0", b"\xff" * 65])
def test_a_damaged_memo_is_written_again(install, tmp_path, damage):
    before = in_a_new_process(tmp_path, install)
    (memo,) = tmp_path.glob("toolkit-*")
    sound = memo.read_bytes()
    memo.write_bytes(damage)
    assert in_a_new_process(tmp_path, install) == before
    assert memo.read_bytes() == sound


def test_a_cache_that_cannot_be_written_changes_nothing(install, tmp_path):
    below_a_file = install / "passes/fold.py/cache"
    assert in_a_new_process(below_a_file, install) == in_a_new_process(tmp_path, install)
