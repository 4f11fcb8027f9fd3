"""Pickles that version 0.1.0 wrote name modules that have since moved."""

import pickle
import subprocess
import sys

import pytest

import opsmith as xp


def released_global(module, name):
    return pickle.loads(f"copsmith.runtime.{module}\n{name}\n.".encode())


def test_a_native_op_loads_as_the_same_function():
    assert released_global("native.sorting", "sort") is xp.sort
    assert released_global("native.linalg", "svd") is xp.linalg.svd


def test_a_named_tuple_of_results_loads_as_the_same_class():
    assert released_global("native.types", "QRResult") is type(xp.linalg.qr(xp.eye(2)))


def test_such_a_pickle_may_be_the_first_to_import_opsmith():
    data = b"copsmith.runtime.native.views\nflip\n."
    code = f"import pickle; print(pickle.loads({data!r})([1, 2]))"
    assert subprocess.check_output([sys.executable, "-c", code], timeout=60) == b"[2 1]\n"


def test_a_module_that_never_was_is_not_found():
    with pytest.raises(ModuleNotFoundError):
        released_global("native.nothing", "sort")
