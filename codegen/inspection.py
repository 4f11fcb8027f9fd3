"""Records the program after every pass, for `opsmith show --ir` and for tests."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from .autodiff.computation import NotDerivable
from .compile import check_op, compile_op, rows_of
from .compile_derivative import gradient_of, is_zero, trace
from .derivative import Derivative
from .dtypes import DTYPE_SYNONYMS, FLOAT32, DType
from .errors import UsageError, did_you_mean
from .frontend.derivatives.declaration import declare
from .frontend.formula.tracing import Traced, Tracer
from .ir.printer import print_program
from .ir.statements import Program
from .model import Library, Op
from .pipeline import Lowered, lower


class Step(NamedTuple):
    kernel: str
    name: str  # of the pass
    program: Program


@dataclass(frozen=True)
class History:
    op: Op
    dtype: DType
    traced: Traced
    steps: tuple[Step, ...]
    lowered: Lowered

    @property
    def pass_names(self) -> list[str]:
        return list(dict.fromkeys(step.name for step in self.steps))

    @property
    def last_steps(self) -> list[Step]:
        """For each kernel, what becomes its C."""
        return list({step.kernel: step for step in self.steps}.values())

    def text(self, step: Step) -> str:
        return print_program(step.program, self.op.name)

    @cached_property
    def changes(self) -> list[tuple[Step, bool]]:
        """Each step, and whether its text differs from that of the step before."""
        texts = list(map(self.text, self.steps))
        return list(zip(self.steps, map(operator.ne, texts, ["", *texts]), strict=True))


def _record(op: Op, t: DType, traced: Traced) -> History:
    steps: list[Step] = []

    def observe(kernel: str, name: str, program: Program) -> None:
        steps.append(Step(kernel, name, program))

    lowered = lower(traced.program, rows_of(op, traced), observe, fallback=traced.fallback)
    return History(op, t, traced, tuple(steps), lowered)


def history(
    op: Op, library: Library, t: DType, literals: Mapping[int, float] | None = None
) -> History:
    """`literals` fixes inputs, by their places, as a shortcut does."""
    check_op(replace(op, bodies={t: op.bodies[t]}), library)
    return _record(op, t, Tracer(op, library, t, literals=literals).trace())


def gradient_history(
    op: Op, library: Library, t: DType, derivative: Derivative | None = None
) -> History | None:
    """Or that of another derivative. None if it is zero. It may raise `NotDerivable`."""
    if is_zero(op.grad):
        return None
    forward = replace(op, bodies={t: op.bodies[t]}, shortcuts=())
    compiled = compile_op(forward, library, only=())
    derived = declare(compiled, derivative or gradient_of(compiled))
    return _record(derived.op, t, trace(derived, library, t.computed)) if derived else None


def chosen_dtype(op: Op, name: str | None) -> DType:
    if name is None:
        return FLOAT32 if FLOAT32 in op.dtypes else op.dtypes[0]
    known = {dtype.name: dtype for dtype in op.dtypes}
    if name not in known:
        hint = did_you_mean(name, known, DTYPE_SYNONYMS) or f"; it has {', '.join(known)}"
        raise UsageError(f"'{op.name}' has no dtype '{name}'{hint}")
    return known[name]


def _required_gradient(op: Op, library: Library, t: DType) -> History:
    try:
        found = gradient_history(op, library, t)
    except NotDerivable as refusal:
        cause = f"none can be derived through {refusal.obstacle}"
        raise UsageError(f"'{op.name}' has no gradient: {cause}") from None
    if found is None:
        raise UsageError(f"'{op.name}' has no gradient for {t}")
    return found


def _section(found: History, step: Step, is_changed: bool = True) -> str:
    title = f"# {step.kernel}, after {step.name}"
    return f"{title}\n{found.text(step)}" if is_changed else f"{title}: no change\n"


def show_ir(op: Op, library: Library, wanted: str, dtype: str | None, of_gradient: bool) -> str:
    """`wanted` is the name of a pass, "all", "list", or "" for the end of each kernel."""
    t = chosen_dtype(op, dtype)
    found = _required_gradient(op, library, t) if of_gradient else history(op, library, t)
    if wanted == "list":
        passes: dict[str, list[str]] = {}
        for step in found.steps:
            passes.setdefault(step.kernel, []).append(step.name)
        return "".join(f"{kernel}: {', '.join(names)}\n" for kernel, names in passes.items())
    if wanted == "all":
        return "\n".join(_section(found, *change) for change in found.changes)
    steps = [step for step in found.steps if step.name == wanted] if wanted else found.last_steps
    if not steps:
        names = found.pass_names
        hint = did_you_mean(wanted, names) or f"; it goes through {', '.join(names)}"
        raise UsageError(f"'{op.name}' goes through no pass '{wanted}'{hint}")
    return "\n".join(_section(found, step) for step in steps)
