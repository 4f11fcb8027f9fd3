"""The derivatives of a call whose arrays are all tensors.

`inputs` has an entry for each of the op's inputs. None, or a number for a row that has a default,
is one that was left out. A direction has a tangent for each input. A tangent or a cotangent has its
operand's shape, or is one number for all of it, or is None for zero."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from opsmith.runtime import _core
from opsmith.runtime._core import DType, Op, Tensor
from opsmith.runtime.gradient.facts import Operand, facts_of, is_float
from opsmith.runtime.gradient.plans import Outlet, Plan, plan_backward, plan_forward
from opsmith.runtime.gradient.steps import take_steps
from opsmith.runtime.library import standard

Arrays = tuple[Tensor | None, ...]
Directions = Sequence[Sequence[Operand]]
Parameters = Mapping[str, Any]

_MOST_PLANS = 256  # for each op
_IMMUTABLE = (int, float, type(None), tuple, str, type, DType, np.dtype, np.number, np.bool_)


def forward(
    op: Op, inputs: Sequence[Operand], parameters: Parameters, directions: Directions
) -> Arrays:
    """Each result's derivative along all the directions in turn; None if it is not a float."""
    sources = [*inputs, *(x for each in directions for x in each)]
    make = partial(plan_forward, op, inputs, parameters, directions)
    plan = _planned(op, make, (len(directions),), sources, parameters)
    return _outlets(plan, _run(op, plan, sources, parameters))


def backward(
    op: Op,
    cotangents: Sequence[Operand],
    inputs: Sequence[Operand],
    parameters: Parameters,
    needed: Sequence[bool],
    directions: Directions = (),
) -> Arrays:
    """The gradient by each input, or None if it is not `needed` or not a float.

    It is that of the sum of the cotangents times the results, or times `forward` of the directions.
    """
    needed = tuple(map(bool, needed))
    if not directions and (found := op._backward(tuple(cotangents), needed, *inputs, **parameters)):
        return found
    sources = [*cotangents, *inputs, *(x for each in directions for x in each)]
    make = partial(plan_backward, op, cotangents, inputs, parameters, needed, directions)
    plan = _planned(op, make, (len(directions), needed), sources, parameters)
    return _outlets(plan, _run(op, plan, sources, parameters))


def value_and_backward(
    op: Op,
    cotangents: Sequence[Operand],
    inputs: Sequence[Operand],
    parameters: Parameters,
    needed: Sequence[bool],
) -> tuple[Tensor, Arrays]:
    """The sum of the op's first float result, and what `backward` gives."""
    sources = [*cotangents, *inputs]
    make = partial(plan_backward, op, cotangents, inputs, parameters, needed, with_value=True)
    plan = _planned(op, make, ("value", tuple(needed)), sources, parameters)
    results = _run(op, plan, sources, parameters)
    value = None if plan.value is None else results[plan.value]
    return _total(op, inputs, parameters) if value is None else value, _outlets(plan, results)


def hessian(
    op: Op,
    cotangents: Sequence[Operand],
    inputs: Sequence[Operand],
    parameters: Parameters,
    place: int,
) -> Tensor:
    """By the float input at this place. The basis vectors are one more dimension of the batch."""
    x = inputs[place]
    shape, dtype = (x.shape, x.dtype) if isinstance(x, Tensor) else ((), _core.dtypes["float64"])
    direction = [_basis(shape, dtype) if k == place else None for k in range(len(inputs))]
    needed = [k == place for k in range(len(inputs))]
    sources = [*cotangents, *inputs, *direction]
    make = partial(
        plan_backward,
        op,
        cotangents,
        inputs,
        parameters,
        needed,
        [direction],
        stack=math.prod(shape),
    )
    plan = _planned(op, make, ("hessian", place), sources, parameters)
    rows = _outlets(plan, _run(op, plan, sources, parameters))[place]
    assert rows is not None
    return _core.reshape(rows, shape + shape)


def _basis(shape: tuple[int, ...], dtype: DType) -> Tensor:
    """The identity, as windows that slide over a row of zeros with a one in the middle."""
    size = math.prod(shape)
    if not size:
        return _core.empty((0, *shape), dtype=dtype)
    row = _core.zeros(2 * size - 1, dtype=dtype)
    row[size - 1] = 1
    step = dtype.itemsize
    windows = Tensor.from_storage(
        row.storage, dtype, (size, size), (-step, step), (size - 1) * step
    )
    return _core.reshape(windows, (size, *shape))


def _total(op: Op, inputs: Sequence[Operand], parameters: Parameters) -> Tensor:
    facts = facts_of(op)
    count = facts.entry["positional_only_count"]
    named = {name: x for name, x in zip(facts.inputs[count:], inputs[count:]) if x is not None}
    leading = list(inputs[:count])
    while leading and leading[-1] is None:
        leading.pop()
    results = op(*leading, **named, **parameters)
    listed = results if isinstance(results, tuple) else (results,)
    total: Tensor = standard.sum(next(x for x in listed if is_float(x.dtype)))
    return total


def _planned(
    op: Op,
    make: Callable[[], Plan],
    what: Hashable,
    sources: Sequence[Operand],
    parameters: Parameters,
) -> Plan:
    """A plan depends on the value of an integer, but on that of a float only through a size."""
    arrays = [
        (x.shape, x.dtype) if type(x) is Tensor else float if type(x) is float else (type(x), x)
        for x in sources
    ]
    key: tuple[Any, ...] = (what, *arrays)
    for name, x in parameters.items():
        if not isinstance(x, _IMMUTABLE) or (type(x) is tuple and {*map(type, x)} - {int}):
            return make()
        is_free = isinstance(x, float) and not facts_of(op).has_computed_sizes
        key += (name, type(x), None if is_free else x)
    plans: dict[Hashable, Plan] = vars(op).setdefault("_plans", {})
    if (plan := plans.get(key)) is None:
        if len(plans) >= _MOST_PLANS:
            plans.clear()
        plan = plans[key] = make()
    return plan


def _run(op: Op, plan: Plan, sources: Sequence[Any], parameters: Parameters) -> Arrays:
    if plan.op is None:
        return ()
    arguments = []
    for feed in plan.feeds:
        x = None if feed is None else 0.0 if sources[feed.source] is None else sources[feed.source]
        arguments.append(take_steps(x, feed.steps) if feed and feed.steps else x)  # type: ignore[arg-type]
    if parameters and (gained := facts_of(op).gained):
        parameters = {name: x for name, x in parameters.items() if name not in gained}
    return plan.op._summed(plan.kernel, plan.takes_rows, plan.targets, *arguments, **parameters)


def _outlet(outlet: Outlet, results: Arrays) -> Tensor:
    found = None if outlet.result is None else results[outlet.result]
    if found is None:
        return _core.zeros(outlet.layout.shape, dtype=outlet.layout.dtype)
    return take_steps(found, outlet.steps)


def _outlets(plan: Plan, results: Arrays) -> Arrays:
    return tuple([outlet and _outlet(outlet, results) for outlet in plan.outlets])
