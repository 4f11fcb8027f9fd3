"""Users' formulas, which opsmith fuses into one kernel."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .. import elementwise_peers, math_peers, row_peers
from ..inputs import FLOATS, MILLION, Span, lone_op, uniform, user_ops
from ..model import COMPILED, NUMBA, NUMEXPR, NUMPY, OURS, RELEASED, Calls, Mean, Race, Section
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
CHAINS: dict[math_peers.Formula, tuple[Span, ...]] = {
    math_peers.mish: (ACTIVATION,),
    math_peers.gumbel: (ACTIVATION, (0.001, 0.999)),
    math_peers.box_muller: ((0.001, 0.999), (0, 1)),
    math_peers.mercator: ((-1.4, 1.4),),
    math_peers.pendulum: ((0, 10),),
}


def chain_calls(formula: math_peers.Formula, dtype: str) -> Calls:
    functions = {OURS: lone_op(formula.__name__, dtype), **math_peers.chain_peers(formula, dtype)}
    return bind(functions, uniform(65_536, dtype, *CHAINS[formula]))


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
        "1M elements, in rows of 1,024 for the row ops. The formulas are those of "
        "`tests/compiler/user_ops.yaml` and `examples/`.",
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
    ),
    Section(
        "chains",
        "Chains of functions",
        "65,536 elements, through three or more functions. The formulas are in "
        "`benchmarks/ops.yaml`.",
        [
            Race(f"{formula.__name__} {dtype}", partial(chain_calls, formula, dtype))
            for formula in CHAINS
            for dtype in FLOATS
        ],
        [Mean(1.4, RELEASED)],
    ),
]
