"""Runs an op's derivatives in the interpreter, as they come from the passes of `autodiff`."""

from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pytest

from opsmith.codegen.autodiff import checkpoints, tape
from opsmith.codegen.compile import compile_op
from opsmith.codegen.compile_derivative import trace
from opsmith.codegen.derivative import Derivative
from opsmith.codegen.dtypes import FLOAT64
from opsmith.codegen.frontend.derivatives.declaration import declare
from opsmith.codegen.frontend.formula.tracing import Tracer
from opsmith.codegen.frontend.loader import load_text
from opsmith.codegen.inspection import History, Step
from opsmith.codegen.ir.interpreter import Target
from opsmith.codegen.ir.printer import print_block
from opsmith.codegen.ir.verifier import Stage, verify
from opsmith.codegen.model import Library, Op

from .declarations import library, op
from .programs import Runner


@dataclass
class Interpreted:
    """An op in float64, on one row. Its inputs are all given."""

    op: Op
    library: Library
    parameters: tuple = ()
    _traces: dict = field(default_factory=dict)

    @cached_property
    def _compiled(self):
        return compile_op(self.op, self.library, only=())

    @cached_property
    def _plain(self):
        return Tracer(self.op, self.library, FLOAT64).trace()

    def traced(self, derivative):
        if derivative not in self._traces:
            self._traces[derivative] = self._trace(derivative)
        return self._traces[derivative]

    def _trace(self, derivative):
        traced = trace(declare(self._compiled, derivative), self.library, FLOAT64)
        for program in filter(None, (traced.program, traced.fallback)):
            verify(program, Stage.UNSCHEDULED, "differentiate")
        return traced

    def text(self, derivative):
        return print_block(self.traced(derivative).program.body)

    def _run(self, traced, operands):
        rows = [np.asarray(x)[None] for x in operands]
        programs = {"along": traced.program, "fallback": traced.fallback}
        steps = tuple(Step(kernel, "trace", each) for kernel, each in programs.items() if each)
        runner = Runner(History(self.op, FLOAT64, traced, steps, None), rows, self.parameters)
        return [each[0] for each in runner.run_kernel(Target())]

    def __call__(self, *inputs):
        return self._run(self._plain, inputs)

    def derivative(self, inputs, *directions, cotangents=None, **options):
        """A direction has a tangent, or None, for each input."""
        floats = tuple(k for k, x in enumerate(inputs) if np.asarray(x).dtype.kind == "f")
        places = tuple(tuple(k for k, t in enumerate(d) if t is not None) for d in directions)
        wrt = None if cotangents is None else options.pop("wrt", floats)
        tangents = [t for direction in directions for t in direction if t is not None]
        traced = self.traced(Derivative(wrt, places, **options))
        return self._run(traced, [*(cotangents or ()), *inputs, *tangents])


def interpreted(signature, formula, *parameters):
    declared = load_text(library(f=op(signature, formula)))
    return Interpreted(declared.ops["f"], declared, parameters)


@contextmanager
def short_tapes(*, is_wanted=True):
    """Gives checkpoints to loops of a few iterations."""
    with pytest.MonkeyPatch.context() as patch:
        if is_wanted:
            patch.setattr(checkpoints, "TAPE_ELEMENTS", 1)
            patch.setattr(checkpoints, "_ASSUMED_STEPS", 1)
            patch.setattr(tape, "TAPE_ELEMENTS", 1)
            patch.setattr(tape, "_FEW", 0)
        yield


def moved(inputs, direction, step):
    return [x if d is None else x + step * d for x, d in zip(inputs, direction, strict=True)]


def difference(function, inputs, direction, step=1e-6):
    """Of each of the function's results."""
    high, low = (function(*moved(inputs, direction, side * step)) for side in (1, -1))
    return [(a - b) / (2 * step) for a, b in zip(high, low, strict=True)]


def directions_for(inputs, rng):
    return [rng.normal(size=x.shape) if x.dtype.kind == "f" else None for x in inputs]


def dot(left, right):
    pairs = zip(
        [x for x in left if x is not None], [x for x in right if x is not None], strict=True
    )
    return sum(np.sum(a * b) for a, b in pairs)


def assert_derivatives(op, inputs, *, order=2, reference=None, rtol=2e-5):
    """Each order against differences of the one below, and reverse mode against forward mode."""
    rng, below, directions = np.random.default_rng(0), reference or op, []
    for _ in range(order):
        direction = directions_for(inputs, rng)
        expected = difference(below, inputs, direction)
        tangents = op.derivative(inputs, *directions, direction)
        for found, wanted in zip(tangents, expected, strict=True):
            np.testing.assert_allclose(
                found, wanted, rtol=rtol, atol=rtol * np.abs(wanted).max(initial=1)
            )
        cotangents = [rng.normal(size=each.shape) for each in tangents]
        gradients = op.derivative(inputs, *directions, cotangents=cotangents)
        np.testing.assert_allclose(
            dot(gradients, direction), dot(cotangents, tangents), rtol=1e-9, atol=1e-9
        )
        directions = [*directions, direction]

        def below(*point, directions=directions):
            return op.derivative(point, *directions)
