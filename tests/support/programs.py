"""Runs the programs of an op in the interpreter, on rows that are laid out as each expects.

Inputs and results have one row, or element, for each index of their first axis.
"""

from dataclasses import dataclass, field, replace

import ml_dtypes  # noqa: F401 (it teaches NumPy the name bfloat16)
import numpy as np

from opsmith.codegen.dtypes import INT64
from opsmith.codegen.inspection import History, Step
from opsmith.codegen.ir.algebra import cast, integer, substitute
from opsmith.codegen.ir.interpreter import Call, Outcome, Target, interpret
from opsmith.codegen.ir.nodes import Array, Expr
from opsmith.codegen.ir.statements import Block, Check, Store

TARGETS = (
    Target(16),
    Target(32, frozenset({"FMA"})),
    Target(64, frozenset({"FMA", "AVX512"})),
)


class Refused(Exception):
    """A check has failed."""

    def __init__(self, check: Check, values: tuple[int, ...]) -> None:
        super().__init__(check.message, values)


def _with_gap(array: np.ndarray, gap: int) -> np.ndarray:
    """A copy with room after each row. Operands differ in that, so a wrong step shows."""
    *rows, length = array.shape
    spaced = np.zeros((*rows, length + gap), array.dtype)[..., :length]
    spaced[...] = array
    return spaced


@dataclass
class Runner:
    """Runs programs on one set of inputs."""

    history: History
    inputs: list[np.ndarray]
    parameters: tuple = ()
    absent: tuple[int, ...] = ()
    options: dict = field(default_factory=dict)  # for `interpret`
    outcomes: list[Outcome] = field(default_factory=list)

    def _call(self, operands: list[np.ndarray], **more) -> Call:
        traced = self.history.traced
        lengths = {
            size: length
            for shape, array in zip(traced.shapes, self.inputs)
            for size, length in zip(shape, array.shape[1:])
        }
        sizes = [lengths[size] for size in traced.program.sizes]
        return Call(operands, sizes, self.parameters, self.absent, **more)

    def _interpret(self, program, call: Call, target: Target) -> None:
        outcome = interpret(program, call, target, **self.options)
        self.outcomes.append(outcome)
        if outcome.failed:
            raise Refused(outcome.failed, outcome.values)

    def evaluate(self, exprs: list[Expr], target: Target, before: Block = ()) -> list[int]:
        """Integers that depend only on the sizes, the parameters and the target."""
        array, values = Array("values", INT64, "result"), np.zeros(len(exprs), np.int64)
        stores = [Store(array, integer(place), expr) for place, expr in enumerate(exprs)]
        program = replace(self.history.traced.program, body=(*before, *stores), operands=(array,))
        self._interpret(program, self._call([values]), target)
        return values.tolist()

    def is_in_step(self, target: Target) -> bool:
        """Whether rows of these sizes are run in step, when there are enough of them."""
        in_step = self.history.lowered.in_step
        chosen = substitute(in_step.is_chosen, {in_step.count: integer(1000)})
        return self.evaluate([cast(chosen, INT64)], target) == [1]

    def blank_results(self) -> list[np.ndarray]:
        traced, first = self.history.traced, len(self.inputs)
        shapes = traced.shapes[first:]
        lengths = iter(self.evaluate([n for s in shapes for n in s], Target(), traced.sizing))
        return [
            np.zeros((len(self.inputs[0]), *(next(lengths) for _ in shape)), array.dtype.name)
            for array, shape in zip(traced.program.operands[first:], shapes)
        ]

    def run_kernel(self, target: Target) -> list[np.ndarray]:
        """As a call does: `along`, and its fallback if that fails."""
        last = {step.kernel: step for step in self.history.steps}
        try:
            return self.run(last["along"], target)
        except Refused:
            if "fallback" not in last:
                raise
        return self.run(last["fallback"], target)

    def run(self, step: Step, target: Target, *, in_place: bool = False) -> list[np.ndarray]:
        """Gives the results, or raises `Refused`. The diagnosis gives none."""
        inputs, results = [array.copy() for array in self.inputs], self.blank_results()
        if in_place:
            spare = {array.dtype: array for array in inputs}
            results = [spare.pop(result.dtype, result) for result in results]
        operands, count = [*inputs, *results], len(inputs[0])
        wants_results = step.kernel != "diagnosis"
        if step.kernel == "across":
            self._run_across(step, operands, target)
        elif step.kernel == "in_step":
            self._run_tiles(step, operands, target)
        elif step.kernel == "batched":
            for rows in self._sharing_matrices():
                self._run_batch(step, [array[rows] for array in operands], target, wants_results)
        elif step.program.steps:
            self._run_batch(step, operands, target, wants_results)
        elif step.program.count:
            call = self._call(operands, count=count, wants_results=wants_results)
            self._interpret(step.program, call, target)
        else:
            for row in range(count):
                rows = [array[row : row + 1] for array in operands]
                self._interpret(step.program, self._call(rows, wants_results=wants_results), target)
        return results if wants_results else []

    def _sharing_matrices(self) -> list[slice]:
        """The runs of rows that can be one product: all of them, or each alone."""
        program = next(step.program for step in self.history.steps if step.kernel == "batched")
        matrices = (x for k, x in enumerate(self.inputs) if k not in program.steps.values())
        if all((x == x[0]).all() for x in matrices):
            return [slice(None)]
        return [slice(row, row + 1) for row in range(len(self.inputs[0]))]

    def _run_batch(
        self, step: Step, operands: list[np.ndarray], target: Target, wants_results: bool
    ) -> None:
        count = len(operands[0])
        flat = [array.reshape(count, array[0].size) for array in operands]
        rows = [_with_gap(array, gap) for gap, array in enumerate(flat)]
        call = self._call(rows, count=count, wants_results=wants_results)
        self._interpret(step.program, call, target)
        for array, spaced in zip(flat, rows):
            array[...] = spaced

    def _run_across(self, step: Step, operands: list[np.ndarray], target: Target) -> None:
        columns = [_with_gap(array.T, gap) for gap, array in enumerate(operands)]
        self._interpret(step.program, self._call(columns, count=len(operands[0])), target)
        for array, column in zip(operands, columns):
            array[...] = column.T

    def _run_tiles(self, step: Step, operands: list[np.ndarray], target: Target) -> None:
        """As opsmith/tiles.h does: the spare lanes of the last tile repeat its last row."""
        count, first = len(operands[0]), len(self.inputs)
        (width,) = self.evaluate([self.history.lowered.in_step.width], target)
        for begin in range(0, count, width):
            rows = np.minimum(np.arange(begin, begin + width), count - 1)
            tiles = [np.moveaxis(array[rows], 0, -1).copy() for array in operands]
            self._interpret(step.program, self._call(tiles), target)
            for array, tile in zip(operands[first:], tiles[first:]):
                array[rows] = np.moveaxis(tile, -1, 0)
