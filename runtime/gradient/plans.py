"""How to compute a derivative of one call, as plain data that any array library can carry out.

The functions take what those of tensors.py take, but read only the shape and dtype of an array."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from opsmith.codegen.derivative import Derivative, Places
from opsmith.runtime._core import Op
from opsmith.runtime.gradient import provider
from opsmith.runtime.gradient.binding import BoundCall
from opsmith.runtime.gradient.facts import Layout, is_float, is_number, refuse_complex
from opsmith.runtime.gradient.frames import Arrangement, Frame
from opsmith.runtime.gradient.provider import DerivativeOp
from opsmith.runtime.gradient.sharing import Sharing, choose_sharing, sharing_of
from opsmith.runtime.gradient.shortcuts import remember
from opsmith.runtime.gradient.steps import Broadcast, Step

Directions = Sequence[Sequence[Any]]

_MOST_CORE_DIMS = 8  # OPSMITH_MAX_CORE_DIMS


class Feed(NamedTuple):
    """An input of the derivative op."""

    source: int  # among the cotangents, the inputs and each direction; a None there stands for 0.0
    steps: tuple[Step, ...] = ()


class Outlet(NamedTuple):
    """An array that the caller gets."""

    layout: Layout
    result: int | None = None  # of the derivative op; None for zeros
    steps: tuple[Step, ...] = ()


class Plan(NamedTuple):
    """The first three fields are those of `opsmith_summed_op`, in runtime/c/sums.h."""

    op: Op | None  # None if every outlet is zeros
    kernel: int
    takes_rows: bool
    feeds: tuple[Feed | None, ...]  # None for one that is omitted
    targets: tuple[Layout | None, ...]  # to which each result is summed, or None to drop it
    outlets: tuple[Outlet | None, ...]  # for each input, or in forward mode for each result
    value: int | None = None  # the result that is the sum of the op's own float result


def plan_forward(
    op: Op, inputs: Sequence[Any], parameters: Mapping[str, Any], directions: Directions
) -> Plan:
    call = BoundCall(op, inputs, parameters)
    refuse_complex(op, call.dtypes)
    planner = _Planner(call, (), inputs, directions)
    wanted = {k: layout for k, layout in enumerate(call.results) if is_float(layout.dtype)}
    found = None
    if call.t and wanted and all(planner.places):
        found = provider.shipped_tangent(op, call.t) if len(directions) == 1 else None
        found = found or provider.compiled(op, call.t, Derivative(None, planner.places))
    if found:
        remember(call, found, planner.places[0])
    return planner.plan(found, Sharing(), wanted, len(call.results))


def plan_backward(
    op: Op,
    cotangents: Sequence[Any],
    inputs: Sequence[Any],
    parameters: Mapping[str, Any],
    needed: Sequence[bool],
    directions: Directions = (),
    *,
    with_value: bool = False,
    stack: int | None = None,
) -> Plan:
    """`with_value` asks for `Plan.value`, which a shipped gradient can't give.

    With a `stack`, each tangent and gradient has one more dimension in front, of that length."""
    call = BoundCall(op, inputs, parameters)
    for name, x, layout in zip(call.facts.results, cotangents, call.results, strict=True):
        if is_float(layout.dtype):
            _check(f"{op.__name__}.vjp: the cotangent", x, name, layout)
    if any(needed):
        refuse_complex(op, call.dtypes)
    planner = _Planner(call, cotangents, inputs, directions, stack)
    wanted = {k: planner.stacked(layout) for k, layout in call.floats.items() if needed[k]}
    wrt = tuple(filter(call.flows_from, wanted))
    found, sharing = None, Sharing()
    if wrt and all(planner.places):
        found, sharing = planner.find_gradient(Derivative(wrt, planner.places, (), with_value))
    if found:
        remember(call, found, wanted)
    return planner.plan(found, sharing, wanted, len(inputs))


def _is_one_number(seed: Any) -> bool:
    return seed is None or is_number(seed) or not seed.shape


def _check(role: str, seed: Any, name: str, layout: Layout) -> None:
    """A seed is a cotangent or a tangent."""
    if isinstance(seed, complex):
        raise TypeError(f"{role} is complex128, not real")
    if seed is not None and not is_number(seed) and seed.dtype.kind == "complex":
        raise TypeError(f"{role} is {seed.dtype.name}, not real")
    if not _is_one_number(seed) and tuple(seed.shape) != layout.shape:
        raise ValueError(f"{role} has shape {seed.shape}, but '{name}' has shape {layout.shape}")


class _Planner:
    def __init__(
        self,
        call: BoundCall,
        cotangents: Sequence[Any],
        inputs: Sequence[Any],
        directions: Directions,
        stack: int | None = None,
    ) -> None:
        self._call, self._stack = call, stack
        self._sources = [*cotangents, *inputs, *(x for each in directions for x in each)]
        self._first_input = len(cotangents)
        self._values, self._results = call.frames, call.result_frames
        self._tangents = self._values  # and the gradients
        self._batch = call.result_frames[0].batch
        if stack is not None:
            self._values = {k: x.stacked(None) for k, x in call.frames.items()}
            self._tangents = {k: x.stacked(stack) for k, x in call.frames.items()}
            self._results = [x.stacked(None) for x in call.result_frames]
            self._batch = (stack, *self._batch)
        # Derivatives commute, so one order of the directions serves all.
        self._directions = sorted(
            (self._places_of(each), len(cotangents) + len(inputs) * (1 + index))
            for index, each in enumerate(directions)
        )
        self.places = tuple(places for places, _ in self._directions)

    def stacked(self, layout: Layout) -> Layout:
        return (
            layout if self._stack is None else layout._replace(shape=(self._stack, *layout.shape))
        )

    def _places_of(self, direction: Sequence[Any]) -> Places:
        call = self._call
        if len(direction) != len(call.facts.inputs):
            raise ValueError(
                f"{call.op.__name__}: a direction has a tangent or None for each input"
            )
        for k, layout in call.floats.items():
            role = f"{call.op.__name__}.jvp: the tangent"
            _check(role, direction[k], call.facts.inputs[k], self.stacked(layout))
        return tuple(k for k in call.floats if direction[k] is not None and call.flows_from(k))

    def find_gradient(self, asked: Derivative) -> tuple[DerivativeOp | None, Sharing]:
        call = self._call
        assert call.t
        shipped = None if asked.directions else provider.shipped_gradient(call.op, call.t)
        wrt = (shipped.derivative if shipped else asked).wrt or ()
        varied = {*wrt}.union(*asked.directions)
        frames = {k: self._tangents[k] if k in varied else x for k, x in self._values.items()}
        sharing = choose_sharing(self._batch, frames, self._results, wrt, call.uses)
        if shipped:
            of_rows = provider.shipped_gradient_of_rows(call.op, call.t) if sharing.places else None
            sharing = (
                sharing_of(self._batch, frames, of_rows.derivative.shared) if of_rows else Sharing()
            )
            return of_rows if sharing.places else shipped, sharing
        if (
            sharing.places
            and max(*call.facts.input_ranks, *call.facts.result_ranks) < _MOST_CORE_DIMS
        ):
            try:
                return provider.compiled(
                    call.op, call.t, asked._replace(shared=sharing.places)
                ), sharing
            except NotImplementedError:
                pass  # the derivative for one row may exist, and otherwise it says why not
        return provider.compiled(call.op, call.t, asked), Sharing()

    def plan(
        self, found: DerivativeOp | None, sharing: Sharing, wanted: Mapping[int, Layout], count: int
    ) -> Plan:
        outlets = {k: Outlet(layout) for k, layout in wanted.items()}
        if not found:
            return Plan(None, 0, False, (), (), tuple(map(outlets.get, range(count))))
        call, wrt = self._call, found.derivative.wrt
        targets: list[Layout | None] = []
        value = None
        for k in call.facts.float_results if found.derivative.with_values else ():
            is_summed = value is None and is_float(call.results[k].dtype)
            value = len(targets) if is_summed else value
            targets.append(Layout((), call.results[k].dtype) if is_summed else None)
        for k in call.facts.float_results if wrt is None else wrt:
            if k not in wanted or not (wrt is None or call.flows_from(k)):
                targets.append(None)
                continue
            frame = self._results[k] if wrt is None else self._tangents[k]
            target, steps = self._arranged(frame, sharing, k).way_out(wanted[k])
            outlets[k] = Outlet(wanted[k], len(targets), steps)
            targets.append(target)
        feeds = self._feeds(found.derivative, sharing)
        listed = tuple(map(outlets.get, range(count)))
        return Plan(
            found.op, found.kernel, bool(sharing.places), feeds, tuple(targets), listed, value
        )

    def _arranged(self, frame: Frame, sharing: Sharing, place: int | None) -> Arrangement:
        has_rows = bool(sharing.places) and place not in sharing.places
        return Arrangement(frame, self._batch, sharing.merged, has_rows)

    def _seed(self, source: int, frame: Frame, sharing: Sharing, place: int | None = None) -> Feed:
        if not _is_one_number(self._sources[source]):
            return Feed(source, self._arranged(frame, sharing, place).steps_in())
        shape = (1,) * (bool(sharing.places) and place not in sharing.places) + frame.core
        return Feed(source, (Broadcast(shape),) if shape else ())

    def _feeds(self, derivative: Derivative, sharing: Sharing) -> tuple[Feed | None, ...]:
        facts = self._call.facts
        feeds: list[Feed | None] = []
        for k in facts.float_results if derivative.wrt is not None else ():
            feeds.append(self._seed(k, self._results[k], sharing))
        for k in range(len(facts.inputs)):
            frame, source = self._values.get(k), self._first_input + k
            feeds.append(frame and Feed(source, self._arranged(frame, sharing, k).steps_in()))
        for taken, (given, first) in zip(derivative.directions, self._directions, strict=True):
            feeds += (
                self._seed(first + k, self._tangents[k], sharing, k) if k in given else None
                for k in taken
            )
        return tuple(feeds)
