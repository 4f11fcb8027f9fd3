"""The dtype of several operands depends on which dtypes they have, and not on their order."""

from itertools import combinations, permutations, product

import numpy as np
import pytest
from array_samples import DTYPES, HALVES, assert_same
from support.declarations import library, op

import opsmith as xp
from opsmith.codegen import dtypes as generator

BFLOAT16 = HALVES[1]
NUMPYS = [dtype for dtype in DTYPES if dtype != BFLOAT16]
# In these, two of the three promote to a dtype that the third has no room for.
UNASSOCIATIVE = [
    ("int8", "uint8", "float16"),
    ("int8", "uint16", "float16"),
    ("int16", "uint16", "float32"),
    ("int16", "uint16", "complex64"),
]


def test_every_triple_is_numpys():
    for triple in product(NUMPYS, repeat=3):
        want = np.result_type(*triple)
        parts = [xp.ones(1, dtype=dtype) for dtype in triple]
        assert xp.result_type(*triple) == xp.result_type(*parts) == want, triple
        assert xp.concat(parts).dtype == xp.stack(parts).dtype == want, triple
        assert xp.asarray(parts).dtype == want, triple
        if want.kind != "c":
            assert xp.clip(*parts).dtype == want, triple


@pytest.mark.parametrize("number", [True, 1, 1.0, 1j])
def test_a_python_number_may_stand_anywhere(number):
    for dtypes in [*combinations(NUMPYS, 2), *(map(np.dtype, each) for each in UNASSOCIATIVE)]:
        given = [*dtypes, number]
        want = np.result_type(np.result_type(*given[:-1]), number)
        assert {xp.result_type(*order).name for order in permutations(given)} == {want.name}


def test_bfloat16_holds_the_bytes_and_meets_float16_in_float32():
    for others, want in (
        (("int8", "uint8"), "bfloat16"),
        (("int8", "uint8", "float16"), "float32"),
        (("int16", "uint16"), "float32"),
        (("int32", "bool"), "float64"),
    ):
        for order in permutations(("bfloat16", *others)):
            parts = [xp.ones(1, dtype=dtype) for dtype in order]
            assert xp.result_type(*order).name == xp.concat(parts).dtype.name == want
            assert_same(xp.asarray(parts), np.ones((len(order), 1), want))
            assert_same(xp.asarray([part[0] for part in parts]), np.ones(len(order), want))


def test_the_generator_and_the_runtime_agree_on_every_set():
    for count in range(1, 5):
        for dtypes in combinations(generator.DTYPES.values(), count):
            assert xp.result_type(*(d.name for d in dtypes)).name == generator.promote(*dtypes).name


@pytest.mark.parametrize("dtypes", UNASSOCIATIVE)
def test_lists_of_scalars_and_the_ends_of_diff(dtypes):
    want = np.result_type(*dtypes)
    for order in permutations(dtypes):
        a, b, c = (np.dtype(dtype).type(value) for dtype, value in zip(order, (1, 3, 7)))
        assert_same(xp.asarray([[a], [b], [c]]), np.array([[1], [3], [7]], want))
        assert_same(xp.asarray([a, b, c, 9.5]), np.array([1, 3, 7, 9.5], np.result_type(want, "d")))
        assert_same(xp.diff(xp.asarray([b]), prepend=a, append=c), np.array([2, 4], want))


def test_a_call_in_a_formula_promotes_as_one_from_python():
    orders = [", ".join(order) for order in permutations(("int8(x)", "uint8(x)", "float16(x)"))]
    calls = [f"{name}({order})" for name in ("clip", "max") for order in orders]
    ops = {f"f{i}": op("(x)", f"bits({call})") for i, call in enumerate(calls)}
    bits = op("(x)", "", ["float16", "float32"]) | {"formula": {"float16": "16", "float32": "32"}}
    built = xp.build(text=library(bits=bits, **ops))
    assert [getattr(built, name)(np.ones(1)).item() for name in ops] == [16] * len(ops)
