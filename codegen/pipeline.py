"""The passes that take a traced program to the programs that are printed, in their order."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

from .ir.algebra import FALSE, both
from .ir.bulk import bulk, depth, node_count
from .ir.nodes import Expr
from .ir.statements import Program
from .ir.traversal import contracts
from .schedule.across import across
from .schedule.batches import in_batches
from .schedule.contractions import as_plain_maps, as_plain_sums, tile
from .schedule.diagnosis import diagnosis, needs_diagnosis
from .schedule.few_rows import reduce_in_order
from .schedule.in_step import InStep, in_step
from .schedule.polling import add_polling
from .schedule.row_blocks import block_rows, is_blocked
from .schedule.sequential import as_scalar_loops
from .schedule.shared_matrices import Batched, over_rows
from .schedule.small_products import all_are_tiny
from .schedule.staging import stage_rounding
from .schedule.streams import mark_streams, streamed_inputs
from .schedule.threads import share_loops
from .schedule.vectorise import Scope, vectorise
from .transforms.bounds import hoist_bounds
from .transforms.branches import keep_branches
from .transforms.dot_loops import find_products
from .transforms.epilogues import fuse_epilogues
from .transforms.forward import forward_stores
from .transforms.fuse import fuse
from .transforms.hoist import hoist_invariants
from .transforms.independent import find_independent
from .transforms.parameters import bound_parameters
from .transforms.prune import prune
from .transforms.rows import fuse_rows
from .transforms.shorten_sweeps import shorten_sweeps
from .transforms.split import split_loops
from .transforms.unswitch import unswitch
from .transforms.zeros import shorten_fills

Pass = Callable[[Program], Program]
# Takes the kernel ("along", "across", "in_step", "batched", "diagnosis" or "fallback"), the pass's
# name, and its result.
Observer = Callable[[str, str, Program], None]

# Some passes take more than linear time, and some copy code. A large program goes without them.
_MAX_FUSED_NODES = 5000
_MAX_VECTORISED_NODES = 12_000
_MAX_COPIED_BULK = 3000
_MAX_IN_STEP_BULK = 5000  # in step, a map is one plain loop
_MAX_FALLBACK_BULK = 2000  # vector code for more would double the time of a build
_MAX_DEPTH = 10
_MAX_TILED_PRODUCTS = 32

FUSION: tuple[Pass, ...] = (fuse, shorten_fills, prune)
# Only a program with a contraction goes through these, after `fuse_rows` and FUSION.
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
    is_derivative: bool
    is_lean: bool  # whether it goes without the kernels for rows side by side and in step


@dataclass(frozen=True)
class Lowered:
    fused: Program  # still of maps and scalars, for reading facts from
    along: Program
    streamed: frozenset[int]
    scope: Scope
    diagnosis: Program | None = None
    fallback: Program | None = None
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
        elif name in ("block_rows", "reduce_in_order", "tile", "diagnosis"):
            stages[kernel] = Stage.SCHEDULING
        verify(program, stages.get(kernel, Stage.UNSCHEDULED), name)
        observe(kernel, name, program)

    return verify_first


@dataclass(frozen=True)
class _Kernel:
    """Runs passes on the program of one kernel, and shows the observer each result."""

    name: str
    observe: Observer

    def run(self, program: Program, *passes: Pass) -> Program:
        for each in passes:
            program = each(program)
            self.observe(self.name, each.__name__, program)
        return program

    def schedule(self, program: Program, scope: Scope) -> Program:
        program = self.run(program, *[tile] if contracts(program.body) else ())
        program = vectorise(program, scope)
        self.observe(self.name, "vectorise", program)
        return self.run(program, *POLLING)


def _fusion(program: Program, rows: Rows | None) -> tuple[Pass, ...]:
    count, may_fuse = len(contracts(program.body)), node_count(program.body) <= _MAX_FUSED_NODES
    if rows and may_fuse and 0 < count <= _MAX_TILED_PRODUCTS:
        return (fuse_rows, *FUSION, *PRODUCTS)
    return (*[as_plain_sums] * bool(count), *FUSION * may_fuse)


def _batched(
    kernel: _Kernel, fused: Program, rows: Rows, scope: Scope, loops: Sequence[Pass]
) -> Batched | None:
    if not (batched := over_rows(fused, rows.lengths)):
        return None
    kernel.observe(kernel.name, "over_rows", batched.program)
    program = kernel.run(batched.program, block_rows, prune)
    if not is_blocked(program):
        return None
    program = kernel.run(program, *loops, hoist_invariants, share_loops)
    return replace(batched, program=kernel.schedule(program, scope))


def _across(kernel: _Kernel, fused: Program, rows: Rows, scope: Scope) -> Program | None:
    if not rows.may_go_across or not (columns := across(fused, rows.is_row)):
        return None
    kernel.observe(kernel.name, "across", columns)
    return kernel.schedule(kernel.run(columns, prune, hoist_invariants), scope)


def _in_step(ready: Program, rows: Rows) -> InStep | None:
    return in_step(hoist_invariants(ready), rows.lengths, is_derivative=rows.is_derivative)


def _tiny_in_step(fused: Program, rows: Rows, loops: Sequence[Pass]) -> InStep | None:
    """Products too short to fill a vector are plain sums, with a row in each lane."""
    is_tiny = all_are_tiny(fused)
    if is_tiny is FALSE:
        return None
    ready = reduce(lambda program, each: each(program), (as_plain_sums, *loops), fused)
    tiled = _in_step(ready, rows)
    return tiled and replace(tiled, suits=both(is_tiny, tiled.suits))


def _with_polling(kernel: _Kernel, tiled: InStep) -> InStep:
    kernel.observe(kernel.name, "in_step", tiled.program)
    return replace(tiled, program=kernel.run(tiled.program, *POLLING))


def _fallback(kernel: _Kernel, traced: Program, scope: Scope) -> Program:
    """It seldom runs, so it gets no pass that copies code. Its checks stay scalar."""
    kernel.observe(kernel.name, "trace", traced)
    pruned = kernel.run(traced, prune)
    may_fuse = node_count(pruned.body) <= _MAX_FUSED_NODES
    fused = kernel.run(pruned, *[as_plain_maps] * bool(contracts(pruned.body)), *FUSION * may_fuse)
    fused = kernel.run(fused, *[as_scalar_loops] * (bulk(fused.body) > _MAX_FALLBACK_BULK))
    return kernel.schedule(fused, Scope.UNCHECKED if scope is Scope.ALL else scope)


def lower(
    traced: Program,
    rows: Rows | None = None,
    observe: Observer = _ignore,
    *,
    fallback: Program | None = None,
) -> Lowered:
    """With OPSMITH_VERIFY=1, the result of every pass is verified."""
    if os.environ.get("OPSMITH_VERIFY", "") not in ("", "0"):
        observe = _verifying(observe)
    along, kernel = _Kernel("along", observe), partial(_Kernel, observe=observe)
    observe("along", "trace", traced)
    pruned = along.run(traced, prune, *[find_products] if rows else ())
    fused = along.run(pruned, *_fusion(pruned, rows))
    has_products = bool(contracts(fused.body))
    is_shallow = depth(fused.body) <= _MAX_DEPTH
    size = bulk(fused.body)
    is_small = is_shallow and size <= _MAX_COPIED_BULK
    blocked = along.run(fused, *(block_rows, prune) if has_products else ())
    loops = LOOPS if is_small else ()
    ready = along.run(blocked, *loops)
    marked = along.run(ready, *ONE_ROW if is_small else ())
    marked = along.run(marked, mark_streams) if rows and rows.may_stream else marked
    may_vectorise = is_shallow and node_count(pruned.body) <= _MAX_VECTORISED_NODES
    scope = Scope.ALL if may_vectorise else Scope.NONE
    if traced.updates and scope is Scope.ALL and needs_diagnosis(marked):
        scope = Scope.UNCHECKED  # a diagnosis would run it again
    may_share = rows and not rows.may_stream and marked.count is None
    shared = along.run(marked, share_loops) if may_share and (is_small or has_products) else marked
    shared = along.run(shared, stage_rounding) if is_small and not rows else shared
    tiled = None  # the kernel for rows in step
    in_order = None  # the test under which `along` reduces as that does
    if rows and is_shallow and size <= _MAX_IN_STEP_BULK and not rows.is_lean:
        tiled = _tiny_in_step(fused, rows, loops) if has_products else _in_step(ready, rows)
    # A lone series is common, and would pay for a whole tile. The cure copies each reduction.
    if tiled and tiled.is_recurrent and tiled.rounds_otherwise and is_small and not has_products:
        in_order, tiled = tiled.suits, replace(tiled, rounds_otherwise=False)
        shared = reduce_in_order(shared, in_order)
        along.observe(along.name, "reduce_in_order", shared)
    lowered = Lowered(fused, along.schedule(shared, scope), streamed_inputs(marked), scope)
    if fallback:
        lowered = replace(lowered, fallback=_fallback(kernel("fallback"), fallback, scope))
    elif scope is Scope.ALL and needs_diagnosis(marked):
        # It must round as `along` does, to fail in the same place.
        alike = reduce_in_order(marked, in_order) if in_order else marked
        checks = kernel("diagnosis").run(alike, diagnosis)
        lowered = replace(lowered, diagnosis=kernel("diagnosis").schedule(checks, Scope.UNCHECKED))
    has_own_rows = any(each.rows for each in contracts(blocked.body))
    if rows and rows.may_share_matrices and has_products and not has_own_rows:
        lowered = replace(lowered, batched=_batched(kernel("batched"), fused, rows, scope, loops))
    if rows and is_small and not (rows.is_lean or has_products):
        lowered = replace(lowered, across=_across(kernel("across"), fused, rows, scope))
    return replace(lowered, in_step=tiled and _with_polling(kernel("in_step"), tiled))
