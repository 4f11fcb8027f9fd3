"""What goes into a run of the interpreter, and what comes out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from ..nodes import Array, Expr
from ..statements import Check, Program


@dataclass(frozen=True)
class Call:
    """What the runtime gives a kernel.

    Operands lie as their strides say, and the stride of the first axis is an operand's step. A
    result may be the same object as an input.
    """

    operands: Sequence[NDArray[Any]]
    sizes: Sequence[int] = ()
    parameters: Sequence[float] = ()
    absent: Collection[int] = ()
    count: int = 1
    wants_results: bool = True  # not of a program that only finds the check that fails

    def symbols(self, program: Program) -> dict[Expr, float]:
        """The values of those that the program takes from its call."""
        given = dict(zip(program.parameters, self.parameters, strict=True))
        given |= {size: self.sizes[place] for size, place in program.sizes.items()}
        given |= {flag: place in self.absent for flag, place in program.absent.items()}
        for step, place in (program.steps or {}).items():
            given[step] = self.operands[place].strides[0] // self.operands[place].itemsize
        if program.count:
            given[program.count] = self.count
        return given

    def aliases(self, program: Program) -> dict[Array, Array]:
        """The input that each result in place is."""
        pairs = list(zip(program.operands, self.operands, strict=True))
        inputs = {id(operand): array for array, operand in pairs if array.role == "input"}
        results = ((array, id(operand)) for array, operand in pairs if array.role == "result")
        return {array: inputs[identity] for array, identity in results if identity in inputs}


@dataclass
class Outcome:
    failed: Check | None = None
    values: tuple[int, ...] = ()  # of the failed check
    work: int = 0  # all that was counted by `Poll` and `Fold`
    steps: int = 0
