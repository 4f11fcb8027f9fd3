"""Users' formulas, which opsmith fuses into one kernel."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .. import elementwise_peers, row_peers
from ..inputs import FLOATS, MILLION, Span, uniform, user_ops
from ..model import COMPILED, NUMBA, NUMEXPR, NUMPY, Calls, Mean, Race, Section
from ..peers import Function, bind

LENGTH = 1024
MATRIX = (MILLION // LENGTH, LENGTH)
ACTIVATION = (-4, 4)
PLACES = ((-1, 1), (-1.2, 1.2)) * 2  # never antipodes, where no two libraries agree in float32

ELEMENTWISE: dict[Callable[[str], dict[str, Function]], tuple[Span, ...]] = {
    elementwise_peers.haversine: PLACES,
    elementwise_peers.swiglu: (ACTIVATION, ACTIVATION),
    elementwise_peers.black_scholes: ((50, 150), (50, 150), (0.1, 2), (0.1, 0.6)),
    elementwise_peers.smoothstep: ((-2, 2), (-1, -0.5), (0.5, 1)),
}


def elementwise_calls(formula: Callable[[str], dict[str, Function]], dtype: str) -> Calls:
    return bind(formula(dtype), uniform(MILLION, dtype, *ELEMENTWISE[formula]))


def norm_calls(norm: Callable[..., dict[str, Function]], row_count: int) -> Calls:
    rows = uniform(LENGTH, "float32", *[ACTIVATION] * row_count)
    return bind(norm(user_ops()), [*uniform(MATRIX, "float32", ACTIVATION), *rows])


def cosine_calls() -> Calls:
    return bind(row_peers.cosine_similarity(), uniform(MATRIX, "float32", ACTIVATION, ACTIVATION))


def cross_entropy_calls() -> Calls:
    labels = np.random.default_rng(0).integers(LENGTH, size=MATRIX[0])
    return bind(row_peers.cross_entropy(), [*uniform(MATRIX, "float32", ACTIVATION), labels])


SECTIONS = [
    Section(
        "fused",
        "Fused formulas",
        "1M elements; the last four in rows of 1,024. The formulas are those of "
        "`tests/cases/user_ops.yaml` and `examples/`. A blank is one that the peer can't express.",
        [
            *(
                Race(f"{formula.__name__} {dtype}", partial(elementwise_calls, formula, dtype))
                for formula in ELEMENTWISE
                for dtype in FLOATS
            ),
            Race("layer_norm float32", partial(norm_calls, row_peers.layer_norm, 2)),
            Race("rms_norm float32", partial(norm_calls, row_peers.rms_norm, 1)),
            Race("cosine_similarity float32", cosine_calls),
            Race("cross_entropy float32", cross_entropy_calls),
        ],
        [
            Mean(3, NUMPY, of=("haversine", "swiglu")),
            Mean(3, NUMPY),
            Mean(3, NUMEXPR),
            Mean(2, NUMBA),
            Mean(1.1, COMPILED),
        ],
    )
]
