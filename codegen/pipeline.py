"""The passes that take a traced program to the programs that are printed, in their order."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from .ir.bulk import bulk, depth, node_count
from .ir.nodes import Expr
from .ir.statements import Program
from .schedule.across import across
from .schedule.batches import in_batches
from .schedule.diagnosis import diagnosis, needs_diagnosis
from .schedule.in_step import InStep, in_step
from .schedule.polling import add_polling
from .schedule.staging import stage_rounding
from .schedule.streams import mark_streams, streamed_inputs
from .schedule.threads import share_loops
from .schedule.vectorise import Scope, vectorise
from .transforms.bounds import hoist_bounds
from .transforms.branches import keep_branches
from .transforms.forward import forward_stores
from .transforms.fuse import fuse
from .transforms.hoist import hoist_invariants
from .transforms.independent import find_independent
from .transforms.parameters import bound_parameters
from .transforms.prune import prune
from .transforms.split import split_loops
from .transforms.unswitch import unswitch
from .transforms.zeros import shorten_fills

Pass = Callable[[Program], Program]
# Takes the kernel ("along", "across", "in_step" or "diagnosis"), the pass's name, and its result.
Observer = Callable[[str, str, Program], None]

# Some passes take more than linear time, and some copy code. A large program goes without them.
_MAX_FUSED_NODES = 5000
_MAX_VECTORISED_NODES = 12_000
_MAX_COPIED_BULK = 3000
_MAX_DEPTH = 10

FUSION: tuple[Pass, ...] = (fuse, shorten_fills, prune)
LOOPS: tuple[Pass, ...] = (
    bound_parameters,
    split_loops,
    prune,
    hoist_bounds,
    shorten_fills,
    find_independent,
    forward_stores,
    unswitch,
    prune,
)
POLLING: tuple[Pass, ...] = (prune, add_polling, prune)
ONE_ROW: tuple[Pass, ...] = (in_batches, hoist_invariants, keep_branches)


@dataclass(frozen=True)
class Rows:
    """What the schedule must know of a row op."""

    lengths: Sequence[Expr]  # the number of elements of each operand
    is_row: Sequence[bool]
    may_stream: bool
    may_go_across: bool
    may_be_short: bool  # whether short rows deserve a kernel of their own


@dataclass(frozen=True)
class Lowered:
    fused: Program  # still of maps and scalars, for reading facts from
    along: Program
    streamed: frozenset[int]
    scope: Scope
    diagnosis: Program | None = None
    across: Program | None = None
    in_step: InStep | None = None


def _ignore(kernel: str, name: str, program: Program) -> None:
    pass


def _verifying(observe: Observer) -> Observer:
    from .ir.verifier import Stage, verify  # a user's build has no need of it

    scheduled: set[str] = set()

    def verify_first(kernel: str, name: str, program: Program) -> None:
        if name in ("vectorise", "in_step"):
            scheduled.add(kernel)
        stage = Stage.SCHEDULED if kernel in scheduled else Stage.UNSCHEDULED
        verify(program, stage, name)
        observe(kernel, name, program)

    return verify_first


def lower(traced: Program, rows: Rows | None = None, observe: Observer = _ignore) -> Lowered:
    """With OPSMITH_VERIFY=1, the result of every pass is verified."""
    if os.environ.get("OPSMITH_VERIFY", "") not in ("", "0"):
        observe = _verifying(observe)

    def run(kernel: str, program: Program, *passes: Pass) -> Program:
        for each in passes:
            program = each(program)
            observe(kernel, each.__name__, program)
        return program

    def schedule(kernel: str, program: Program, scope: Scope) -> Program:
        program = vectorise(program, scope)
        observe(kernel, "vectorise", program)
        return run(kernel, program, *POLLING)

    observe("along", "trace", traced)
    fused = run("along", traced, prune)
    size = node_count(fused.body)
    fused = run("along", fused, *FUSION if size <= _MAX_FUSED_NODES else ())
    is_shallow = depth(fused.body) <= _MAX_DEPTH
    is_small = is_shallow and bulk(fused.body) <= _MAX_COPIED_BULK
    ready = run("along", fused, *LOOPS if is_small else ())
    marked = run("along", ready, *ONE_ROW if is_small else ())
    marked = run("along", marked, mark_streams) if rows and rows.may_stream else marked
    scope = Scope.ALL if is_shallow and size <= _MAX_VECTORISED_NODES else Scope.NONE
    if traced.updates and scope is Scope.ALL and needs_diagnosis(marked):
        scope = Scope.UNCHECKED  # a diagnosis would run it again
    may_share = rows and not rows.may_stream and is_small and marked.count is None
    shared = run("along", marked, share_loops) if may_share else marked
    shared = run("along", shared, stage_rounding) if is_small and not rows else shared
    lowered = Lowered(fused, schedule("along", shared, scope), streamed_inputs(marked), scope)
    if scope is Scope.ALL and needs_diagnosis(marked):
        checks = run("diagnosis", marked, diagnosis)
        lowered = replace(lowered, diagnosis=schedule("diagnosis", checks, Scope.UNCHECKED))
    if not rows or not is_small or traced.updates:
        return lowered
    if rows.may_go_across and (columns := across(fused, rows.is_row)):
        observe("across", "across", columns)
        columns = run("across", columns, prune, hoist_invariants)
        lowered = replace(lowered, across=schedule("across", columns, scope))
    if tiled := in_step(hoist_invariants(ready), rows.lengths, serves_short_rows=rows.may_be_short):
        observe("in_step", "in_step", tiled.program)
        program = run("in_step", tiled.program, *POLLING)
        lowered = replace(lowered, in_step=replace(tiled, program=program))
    return lowered
