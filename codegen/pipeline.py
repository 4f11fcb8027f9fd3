"""The passes that take a traced program to the programs that are printed, in their order."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from .ir.bulk import bulk, depth, node_count
from .ir.nodes import Expr
from .ir.statements import Program
from .ir.traversal import contracts
from .schedule.across import across
from .schedule.batches import in_batches
from .schedule.contractions import as_plain_sums, tile
from .schedule.diagnosis import diagnosis, needs_diagnosis
from .schedule.in_step import InStep, in_step
from .schedule.polling import add_polling
from .schedule.row_blocks import block_rows, is_blocked
from .schedule.shared_matrices import Batched, over_rows
from .schedule.staging import stage_rounding
from .schedule.streams import mark_streams, streamed_inputs
from .schedule.threads import share_loops
from .schedule.vectorise import Scope, vectorise
from .transforms.attention import shorten_sweeps
from .transforms.bounds import hoist_bounds
from .transforms.branches import keep_branches
from .transforms.epilogues import fuse_epilogues
from .transforms.forward import forward_stores
from .transforms.fuse import fuse
from .transforms.hoist import hoist_invariants
from .transforms.independent import find_independent
from .transforms.parameters import bound_parameters
from .transforms.prune import prune
from .transforms.rows import fuse_rows
from .transforms.split import split_loops
from .transforms.unswitch import unswitch
from .transforms.zeros import shorten_fills

Pass = Callable[[Program], Program]
# Takes the kernel ("along", "across", "in_step", "batched" or "diagnosis"), the pass's name, and
# its result.
Observer = Callable[[str, str, Program], None]

# Some passes take more than linear time, and some copy code. A large program goes without them.
_MAX_FUSED_NODES = 5000
_MAX_VECTORISED_NODES = 12_000
_MAX_COPIED_BULK = 3000
_MAX_DEPTH = 10
_MAX_TILED_PRODUCTS = 32

FUSION: tuple[Pass, ...] = (fuse, shorten_fills, prune)
# Only a program with a contraction goes through these, the first before FUSION.
PRODUCTS: tuple[Pass, ...] = (fuse_epilogues, prune, shorten_sweeps, prune)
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
    may_share_matrices: bool  # whether many rows deserve a kernel that makes one product of them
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
    batched: Batched | None = None


def _ignore(kernel: str, name: str, program: Program) -> None:
    pass


def _verifying(observe: Observer) -> Observer:
    from .ir.verifier import Stage, verify  # a user's build has no need of it

    stages: dict[str, Stage] = {}

    def verify_first(kernel: str, name: str, program: Program) -> None:
        if name in ("vectorise", "in_step"):
            stages[kernel] = Stage.SCHEDULED
        elif name in ("block_rows", "diagnosis"):
            stages[kernel] = Stage.SCHEDULING
        verify(program, stages.get(kernel, Stage.UNSCHEDULED), name)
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
        program = run(kernel, program, *[tile] if contracts(program.body) else ())
        program = vectorise(program, scope)
        observe(kernel, "vectorise", program)
        return run(kernel, program, *POLLING)

    observe("along", "trace", traced)
    fused = run("along", traced, prune)
    size = node_count(fused.body)
    may_fuse = size <= _MAX_FUSED_NODES
    if not may_fuse or not rows or len(contracts(fused.body)) > _MAX_TILED_PRODUCTS:
        fused = run("along", fused, *[as_plain_sums] if contracts(fused.body) else ())
    has_products = bool(contracts(fused.body))
    fusion = (fuse_rows, *FUSION, *PRODUCTS) if has_products else FUSION
    fused = run("along", fused, *fusion if may_fuse else ())
    is_shallow = depth(fused.body) <= _MAX_DEPTH
    is_small = is_shallow and bulk(fused.body) <= _MAX_COPIED_BULK
    blocked = run("along", fused, *(block_rows, prune) if has_products else ())
    ready = run("along", blocked, *LOOPS if is_small else ())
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
    if has_products:
        has_own_rows = any(each.rows for each in contracts(blocked.body))
        if (
            has_own_rows
            or not (rows and rows.may_share_matrices)
            or not (batched := over_rows(fused))
        ):
            return lowered
        observe("batched", "over_rows", batched.program)
        program = run("batched", batched.program, block_rows, prune)
        if not is_blocked(program):
            return lowered
        program = run(
            "batched", program, *(*LOOPS, hoist_invariants) if is_small else (), share_loops
        )
        return replace(
            lowered, batched=replace(batched, program=schedule("batched", program, scope))
        )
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
