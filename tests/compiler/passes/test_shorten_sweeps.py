import numpy as np
import pytest
from scipy.special import softmax
from support.passes import After, numbers

SIGNATURE = "(q[d], k[s, d], v[s, e], at, *, reach=20)"
Q, K, V = numbers(3, 5) / 4, numbers(3, 40, 5), numbers(3, 40, 6)
AT = np.array([0, 21, 39])
PLACES = np.arange(40)


def shortened(formula):
    return After("shorten_sweeps", SIGNATURE, formula, types={"at": "int64"})


def attention(seen, scores=np.matvec(K, Q)):  # noqa: B008
    return np.vecmat(softmax(np.where(seen, scores, -np.inf), axis=1), V)


@pytest.mark.parametrize(
    "mask",
    [
        "i <= at",
        "~(i > at)",
        "(i <= at) & (at - i < reach)",
        "abs(i - at) < 3",
        "(i < 2) | (i <= at - 30)",
    ],
)
def test_what_a_mask_hides_is_never_read(mask):
    found = shortened(f"i = arange(s)\nreturn softmax(where({mask}, k @ q, -inf)) @ v")
    assert "let higher" in found.text
    seen = eval(mask, {"i": PLACES, "at": AT[:, None], "reach": 20})
    beyond = np.cumsum(seen[:, ::-1], axis=1)[:, ::-1] == 0
    poisoned = [np.where(beyond[..., None], np.nan, each) for each in (K, V)]
    found.gives(attention(seen), Q, *poisoned, AT, rtol=1e-12)


@pytest.mark.parametrize("at", [-1, -(2**63), 2**63 - 1, 2**62])
def test_a_place_outside_the_row_hides_all_or_nothing(at):
    found = shortened("softmax(where(at - arange(s) >= 0, k @ q, -inf)) @ v")
    places = np.full(3, at)
    with np.errstate(invalid="ignore"):
        found.gives(attention(places[:, None] - PLACES >= 0), Q, K, V, places, rtol=1e-12)


def test_a_softmax_that_is_written_out_runs_in_blocks():
    found = shortened("x = k @ q\nw = exp(x - max(x))\nreturn w @ v / sum(w)")
    assert "[minimum(s, 512)]" in found.text
    assert "[s]" not in found.text
    found.gives(attention(True), Q, K, V, AT, rtol=1e-12)


def test_a_row_of_no_keys_gives_zeros():
    shortened("softmax(k @ q) @ v").gives(np.zeros((3, 6)), Q, K[:, :0], V[:, :0], AT)


def test_weights_that_have_another_use_stay_whole():
    found = shortened("p = softmax(where(arange(s) <= at, k @ q, -inf))\nreturn p @ v + p[-1]")
    assert found.text == found.before


def test_a_finite_score_is_not_taken_for_hidden():
    found = shortened("softmax(where(arange(s) <= at, k @ q, -2.0)) @ v")
    found.gives(
        attention(True, np.where(AT[:, None] >= PLACES, np.matvec(K, Q), -2)),
        Q,
        K,
        V,
        AT,
        rtol=1e-12,
    )
