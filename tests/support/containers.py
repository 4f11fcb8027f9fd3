"""Comparing what was loaded with what was saved, and damaging files."""

import zipfile

import numpy as np
import pytest

import opsmith

MANIFEST = "__opsmith__.json"
both_ways = pytest.mark.parametrize("mmap", [False, True])


def assert_same(loaded, saved):
    assert list(loaded) == list(saved)
    for name, value in saved.items():
        got, want = np.asarray(loaded[name]), np.asarray(value)
        assert isinstance(loaded[name], opsmith.Tensor)
        assert (got.dtype, got.shape, got.tobytes()) == (want.dtype, want.shape, want.tobytes())


def assert_refused(path, cause, mmap=False):
    with pytest.raises(ValueError, match=cause) as caught:
        opsmith.load(path, mmap=mmap)
    assert str(path) in str(caught.value)


def write_anew(path, data):
    path.unlink()  # some file systems flush a file that is truncated and written again
    path.write_bytes(data)


def rewrite(path, member, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[member] = change(members[member])
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
