"""An op, or a derivative of it, as one custom call of XLA's.

extension/xla_handler.c makes the call, and says how its recipe is laid out."""

import hashlib
import threading
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from opsmith.runtime import _core
from opsmith.runtime._core import DType, Op
from opsmith.runtime.gradient.calculus import Form
from opsmith.runtime.gradient.facts import Layout
from opsmith.runtime.gradient.plans import Plan, plan_backward, plan_forward
from opsmith.runtime.gradient.steps import Step
from opsmith.runtime.interop import jax_steps
from opsmith.runtime.interop.calls import Call, as_tuple, is_weak
from opsmith.runtime.interop.jax_arrays import jax_dtype
from opsmith.runtime.interop.jax_settings import Settings
from opsmith.runtime.interop.jax_steps import View
from opsmith.runtime.interop.planner import plan
from opsmith.runtime.library import entry_of, home_of

TARGET = "opsmith"
_ABSENT, _FIRST_NUMBER, _WHOLE, _DEFAULT = -1, -2, -1, -1

jax.ffi.register_ffi_target(TARGET, _core.xla_handler(), platform="cpu")


class _Target(NamedTuple):
    """What the handler runs."""

    op: Op
    kernel: int
    is_derivative: bool = False
    takes_rows: bool = False


_lock = threading.Lock()
_keys: dict[_Target, str] = {}
_uses = Counter[str]()


def _key_of(target: _Target, op: Op) -> str:
    """The same in every process, so that a cached or exported program finds the same op."""
    if target in _keys:
        return _keys[target]
    entry = entry_of(target.op)
    t, dtypes = entry["kernels"][target.kernel]
    declaration = vars(op)["_library"].digests.get(entry_of(op)["name"]) or home_of(op)
    signature = [dtypes, *(entry[part] for part in ("inputs", "results", "parameters", "sizes"))]
    digest = hashlib.sha256(repr([declaration, signature]).encode()).hexdigest()[:16]
    key = f"{entry['name']}[{t.name if t else ''}]@{digest}"
    with _lock:
        if target not in _keys:
            # Two libraries of one name may be loaded, and those of version 0.1.0 have no digests.
            _uses[key] += 1
            key += f"#{_uses[key]}" * (_uses[key] > 1)
            _core.add_xla_target(key, *target)
            _keys[target] = key
        return _keys[target]


def kernel_of(call: Call, dtypes: Sequence[Any]) -> int:
    """The position of the kernel for arrays of these dtypes. A number stands for a weak one."""
    given = {**call.options, **dict(zip(call.names, dtypes))}
    inputs = tuple(given.get(x["name"]) for x in call.entry["inputs"])
    dtype = given.get("dtype") if "has_dtype" in call.entry["flags"] else None
    return _core.choose_kernel(call.op, inputs, dtype)


class _CustomCall:
    """Gathers the arguments, the results and the recipe, in the recipe's order."""

    def __init__(self, settings: Settings, options: Sequence[int]) -> None:
        self._settings, self._recipe = settings, list(options)
        self._arguments: list[Any] = []
        self._results: list[Any] = []

    def _add(self, source: int, view: View | None) -> None:
        self._recipe += [
            source,
            *([len(view.shape), *view.shape, *view.strides] if view else [_WHOLE]),
        ]

    def add_array(self, x: Any, view: View | None = None) -> None:
        self._add(len(self._arguments), view)
        self._arguments.append(x)

    def add_number(self, name: str | None, view: View | None = None) -> None:
        """That of the call's argument, if there is one."""
        numbered = self._settings.numbered
        self._add(_FIRST_NUMBER - numbered.index(name) if name in numbered else _ABSENT, view)

    def add_parameters(self, traced: Sequence[Any]) -> None:
        given = dict(zip(self._settings.traced, traced))
        for name in (x["name"] for x in self._settings.call.entry["parameters"]):
            if name in given:
                self.add_array(given[name])
            else:
                self.add_number(name)

    def add_result(self, layout: Any, view: View | None = None) -> None:
        self._add(len(self._results), view)
        self._results.append(jax.ShapeDtypeStruct(layout.shape, jax_dtype(layout.dtype)))

    def drop_result(self) -> None:
        self._add(_ABSENT, None)

    def make(self, target: _Target, numbers: Sequence[Any]) -> list[Any]:
        key, recipe = _key_of(target, self._settings.op), np.array(self._recipe, np.int64)
        call = jax.ffi.ffi_call(TARGET, self._results)
        return list(call(*self._arguments, *numbers, op=key, recipe=recipe))


def run(
    settings: Settings,
    form: Form,
    operands: Sequence[Any],
    traced: Sequence[Any],
    numbers: Sequence[Any],
) -> list[Any]:
    """`numbers` holds those of the settings. Their values here may serve only to plan the call."""
    how = _run_derivative if form.is_derivative else _run_op
    return how(settings, form, operands, traced, numbers)


def _options(call: Call) -> list[int]:
    given = {name: x for name, x in call.options.items() if f"has_{name}" in call.entry["flags"]}
    dtype, axis = given.get("dtype"), given.get("axis")
    axes = [_DEFAULT] if axis is None else [len(as_tuple(axis)), *as_tuple(axis)]
    index = _DEFAULT if dtype is None else list(_core.dtypes).index(dtype.name)
    return [given.get("keepdims", False), index, *axes]


def _run_op(
    settings: Settings,
    form: Form,
    operands: Sequence[Any],
    traced: Sequence[Any],
    numbers: Sequence[Any],
) -> list[Any]:
    call, arrays = settings.call, dict(zip(form.inputs, operands))
    custom = _CustomCall(settings, _options(call))
    for place, declared in enumerate(call.entry["inputs"]):
        if place in arrays:
            custom.add_array(arrays[place])
        else:
            custom.add_number(declared["name"])
    custom.add_parameters(traced)
    for result in plan(call, operands).results:
        custom.add_result(result)
    return custom.make(_Target(call.op, kernel_of(call, [x.dtype for x in operands])), numbers)


def _plan_derivative(call: Call, form: Form, operands: Sequence[Any]) -> tuple[Plan, list[Any]]:
    """The plan, and what its feeds index: an array, the name of a number, or None for zero."""
    if not all(isinstance(length, int) for x in operands for length in x.shape):
        raise NotImplementedError(f"{call.name}: a derivative needs lengths that are not symbols")
    names = [x["name"] for x in call.entry["inputs"]]
    of_results, of_inputs, of_directions = form.split(operands)
    cotangents = [of_results.get(k) for k in range(len(call.entry["results"]) * form.is_reverse)]
    inputs = [of_inputs.get(k, name) for k, name in enumerate(names)]
    directions = [[each.get(k) for k in range(len(names))] for each in of_directions]

    def described(values: Sequence[Any]) -> list[Any]:
        given: list[Any] = [call.options.get(x) if isinstance(x, str) else x for x in values]
        return [x if is_weak(x) else Layout(x.shape, DType(x.dtype)) for x in given]

    parameters = {name: x for name, x in call.options.items() if name not in names}
    given, along = described(inputs), list(map(described, directions))
    if form.is_reverse:
        needed = [k in form.outputs for k in range(len(names))]
        found = plan_backward(call.op, described(cotangents), given, parameters, needed, along)
    else:
        found = plan_forward(call.op, given, parameters, along)
    return found, [x for group in (cotangents, inputs, *directions) for x in group]


def _run_derivative(
    settings: Settings,
    form: Form,
    operands: Sequence[Any],
    traced: Sequence[Any],
    numbers: Sequence[Any],
) -> list[Any]:
    planned, sources = _plan_derivative(settings.call, form, operands)
    outlets = [outlet for outlet in planned.outlets if outlet]
    outputs = [jnp.zeros(x.layout.shape, jax_dtype(x.layout.dtype)) for x in outlets]
    if planned.op is None:
        return outputs
    custom = _CustomCall(settings, [False, _DEFAULT, _DEFAULT])
    for feed in planned.feeds:
        x, steps = (sources[feed.source], feed.steps) if feed else (None, ())
        if isinstance(x, str | None):
            custom.add_number(x, jax_steps.view_after((), 1, steps) if steps else None)
        elif view := jax_steps.view_after(x.shape, x.dtype.itemsize, steps):
            custom.add_array(x, view)
        else:
            custom.add_array(jax_steps.carry_out(x, steps))
    custom.add_parameters(traced)
    taken = {outlet.result: k for k, outlet in enumerate(outlets)}
    remaining: dict[int, Sequence[Step]] = {}  # by output, in the order of the call's results
    for result, target in enumerate(planned.targets):
        if target is None:
            custom.drop_result()
            continue
        k = taken[result]
        layout, _, steps = outlets[k]
        view = jax_steps.view_before(target.shape, outputs[k].dtype.itemsize, steps)
        custom.add_result(layout if view else target, view)
        remaining[k] = () if view else steps
    results = custom.make(_Target(planned.op, planned.kernel, True, planned.takes_rows), numbers)
    for x, k in zip(results, remaining, strict=True):
        outputs[k] = jax_steps.carry_out(x, remaining[k])
    return outputs
