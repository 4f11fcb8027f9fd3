import pytest
from support.passes import After, numbers, text


def test_the_map_of_rows_moves_inside_the_loop():
    columns = After("across", "(x[n])", "max(x)", kernel="across")
    assert columns.text == text("""
        for block in 0..(count + 4095) // 4096:
            check 0 < n, 'an empty row has no max'
            columns = minimum(count - block * 4096, 4096)
            map i in 0..columns:
                max[i] = -inf
            for i in 0..n:
                map i_2 in 0..columns:
                    t1 = block * 4096 + i_2
                    max[i_2] = maximum(x[i * x_step + t1], max[i_2])
            map i in 0..columns:
                result[block * 4096 + i] = max[i]
    """)
    x = numbers(7, 5)
    columns.gives(x.max(axis=1), x)


@pytest.mark.parametrize(
    "shape",
    [
        (1, 0),
        (19, 7),
        (3, 515),
    ],
)
def test_sums_in_groups_blocks_and_strips_of_columns(shape):
    centred = After("add_polling", "(x[n])", "x - sum(x)", kernel="across")
    x = numbers(*shape)
    centred.gives(x - x.sum(axis=1, keepdims=True), x)


def test_more_columns_than_one_block_holds():
    columns = After("add_polling", "(x[n])", "max(x)", "int8", kernel="across")
    x = numbers(4099, 2, dtype="int8")
    columns.gives(x.max(axis=1), x)


def test_rows_that_would_gather_are_left_to_be_copied():
    history = After("prune", "(x[n])", "x[argmax(x) // 2]").history
    assert history.lowered.across is None
