import numpy as np
import pytest
from ml_dtypes import bfloat16
from support.passes import After, numbers, text

from opsmith.codegen.schedule.staging import stage_rounding


def test_a_function_is_computed_for_a_block_before_it_is_rounded():
    staged = After([stage_rounding], "(x)", "exp2(x)", "bfloat16")
    assert text(staged.text.partition(":\n")[2]) == text("""
        size = minimum(count - block * 256, 256)
        map i in 0..size:
            unrounded[i] = exp2(x[block * 256 + i])
        map i in 0..size:
            result[block * 256 + i] = unrounded[i]
    """)


@pytest.mark.parametrize("length", [1, 256, 300])
def test_whole_blocks_and_a_short_one(length):
    x = numbers(length)
    staged = After([stage_rounding], "(x)", "exp2(x)", "bfloat16")
    staged.gives(np.exp2(x).astype(bfloat16), x.astype(bfloat16))


@pytest.mark.parametrize(("formula", "dtype"), [("x * x", "bfloat16"), ("exp2(x)", "float16")])
def test_a_short_chain_stays_one_loop(formula, dtype):
    staged = After([stage_rounding], "(x)", formula, dtype)
    assert staged.text == staged.before
