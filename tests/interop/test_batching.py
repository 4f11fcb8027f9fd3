"""A mapped call as one call, against a loop over the examples, on NumPy arrays."""

import itertools

import numpy as np
import pytest

import opsmith
from opsmith.runtime.gradient.calculus import Form
from opsmith.runtime.interop.batching import Moves, run_mapped
from opsmith.runtime.interop.calls import Call, as_tuple
from opsmith.runtime.interop.planner import plan

MOVES = Moves(np.transpose, np.reshape, np.broadcast_to)
COUNT = 2
LIBRARY = """
ops:
  scaled:
    signature: (x[n], weight[n], shift) -> y[n]
    dtypes: float64
    formula: y = x * weight / sum(x * x) + shift
  inner:
    signature: (x[n], y[n], scale, *, axis=None)
    dtypes: float64
    formula: sum(x * y * y) * scale
  apply:
    signature: (matrix[m, n], x[n]) -> y[m]
    dtypes: float64
    formula: y = matrix @ x
"""
CASES = [
    ("atan2", [(3, 1), (4,)], {}),
    ("atan2", [(), ()], {}),
    ("sum", [()], {}),
    ("sum", [(3, 4)], {}),
    ("sum", [(3, 4)], {"keepdims": True}),
    ("sum", [(3, 4, 5)], {"axis": (2, 0), "keepdims": True}),
    ("sum", [(3, 4)], {"axis": ()}),
    ("cumulative_sum", [(3,)], {}),
]
DECLARED_CASES = [
    ("scaled", [(3, 4), (4,), ()], {}),
    ("scaled", [(3, 4), (3,), (5, 1)], {"axis": 0}),
    ("scaled", [(3, 4), (5, 4, 3), (3,)], {"axis": 1}),
    ("scaled", [(3, 4), (5, 3, 4), (4,)], {"axis": -2}),
    ("scaled", [(4,), (4,), (3, 5)], {"axis": 1}),
    ("inner", [(3, 4), (12,), (5,)], {"keepdims": True}),
    ("inner", [(3, 5, 4), (12,), ()], {"axis": (0, 2)}),
    ("apply", [(3, 4), (5, 4)], {}),
    ("apply", [(5, 3, 4), (4,)], {}),
]


@pytest.fixture(scope="module")
def library():
    return opsmith.build(text=LIBRARY)


def mappings(shapes):
    choices = [dict.fromkeys([None, 0, len(shape)]) for shape in shapes]
    return [axes for axes in itertools.product(*choices) if set(axes) != {None}]


def check(op, shapes, options, is_reverse):
    rng = np.random.default_rng(0)
    call, inputs = Call.split(op, [np.ones(shape) for shape in shapes], options)
    example, places = plan(call, inputs), tuple(range(len(shapes)))
    form = Form(places, places, cotangents=(0,)) if is_reverse else Form(places, (0,))
    shapes = [example.results[0].shape, *shapes] if is_reverse else shapes

    def run(call, operands):
        if is_reverse:
            return op.vjp(*operands, **call.options)
        return as_tuple(call(*operands))

    for axes in mappings(shapes):
        operands = [
            rng.normal(size=shape if axis is None else (*shape[:axis], COUNT, *shape[axis:]))
            for shape, axis in zip(shapes, axes)
        ]
        examples = [
            [np.asarray(x if axis is None else x.take(k, axis)) for x, axis in zip(operands, axes)]
            for k in range(COUNT)
        ]
        expected = map(np.stack, zip(*(run(call, each) for each in examples)))
        found = run_mapped(example, form, operands, axes, MOVES, run)
        for got, wanted in zip(found, expected, strict=True):
            np.testing.assert_allclose(got, wanted, rtol=1e-11, atol=1e-13, strict=True)


@pytest.mark.parametrize("is_reverse", [False, True])
@pytest.mark.parametrize(
    ("name", "shapes", "options"),
    [*CASES, *(pytest.param(*case, marks=pytest.mark.slow) for case in DECLARED_CASES)],
)
def test_one_call_gives_what_a_loop_does(library, name, shapes, options, is_reverse):
    check(getattr(library, name, None) or getattr(opsmith, name), shapes, options, is_reverse)
