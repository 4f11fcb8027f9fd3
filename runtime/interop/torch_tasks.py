"""A call of an op or of a derivative, and its form as the arguments of an operator.

    name(inputs.., settings..) -> results
    name_derivative(Tensor[] operands, str form, settings..) -> Tensor[]

The settings are a number or None for each parameter; `axis`, `keepdims` and `dtype`; a weak number
or None for each input; and `floats` with their `float_places`. torch.compile would bake a float
into its graph, so one that may change travels in the tensor `floats`, and the setting at its place
holds a zero. Results are contiguous, so that their strides follow from their shapes."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from itertools import zip_longest
from typing import Any, NamedTuple

import torch

from opsmith.runtime._core import Op
from opsmith.runtime.gradient.calculus import Form
from opsmith.runtime.interop.calls import Call
from opsmith.runtime.interop.torch_memory import our_dtype, torch_dtype
from opsmith.runtime.library import entry_of

Tensors = Sequence[torch.Tensor]


class Task(NamedTuple):
    """All but the tensors. Those are the operands of `form`, and then `floats` if there are any."""

    call: Call
    form: Form
    float_names: tuple[str, ...] = ()

    @property
    def is_derivative(self) -> bool:
        return self.form.is_derivative

    def split(self, values: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any]]:
        """Of one value for each tensor: those of the operands, and that of `floats` or none."""
        count = len(values) - bool(self.float_names)
        return values[:count], values[count:]


Run = Callable[[Task, Tensors], Tensors]


def task_of(call: Call, float_names: tuple[str, ...] = ()) -> Task:
    """That of the op itself."""
    return Task(call, Form.of_op(call.entry, call.names), float_names)


@cache
def setting_names(op: Op) -> tuple[str, ...]:
    """Empty for `axis`, `keepdims` and `dtype`, whose names a parameter or an input may have."""
    entry = entry_of(op)
    parameters, inputs = ([x["name"] for x in xs] for xs in (entry["parameters"], entry["inputs"]))
    return (*parameters, "", "", "", *inputs)


def _settings_schema(op: Op) -> list[str]:
    entry = entry_of(op)
    return [
        *(f"Scalar? parameter{i}=None" for i in range(len(entry["parameters"]))),
        "int[]? axis=None, bool keepdims=False, ScalarType? dtype=None",
        *(f"Scalar? number{i}=None" for i in range(len(entry["inputs"]))),
        "Tensor? floats=None, int[]? float_places=None",
    ]


def schema(op: Op) -> str:
    """Saved programs give the arguments by these names, so a new one goes last, with a default."""
    entry = entry_of(op)
    inputs = (
        f"Tensor{f'(a{i}!)' * (i in entry['updates'])}? input{i}=None"
        for i in range(len(entry["inputs"]))
    )
    results = ", ".join("Tensor" for _ in entry["results"])
    return f"({', '.join([*inputs, *_settings_schema(op)])}) -> ({results})"


def derivative_schema(op: Op) -> str:
    return f"(Tensor[] operands, str form, {', '.join(_settings_schema(op))}) -> Tensor[]"


def arguments_of(task: Task, tensors: Tensors) -> list[Any]:
    (operands, floats), call = task.split(tensors), task.call
    names, entry = setting_names(call.op), call.entry
    settings = [call.options.get(name) for name in names]
    axis, keepdims, dtype = (
        None if name in names else call.options.get(name) for name in ("axis", "keepdims", "dtype")
    )
    start = len(entry["parameters"])
    settings[start : start + 3] = (
        axis if axis is None or isinstance(axis, tuple | list) else [axis],
        bool(keepdims),
        None if dtype is None else torch_dtype(dtype),
    )
    if floats:
        settings += *floats, list(map(names.index, task.float_names))
    if task.is_derivative:
        return [list(operands), json.dumps(task.form, separators=(",", ":")), *settings]
    given = dict(zip(call.names, operands))
    return [*(given.get(x["name"]) for x in entry["inputs"]), *settings]


def read(op: Op, arguments: Sequence[Any]) -> tuple[Task, list[torch.Tensor]]:
    """torch leaves out the last arguments if they have their defaults."""
    names = [x["name"] for x in entry_of(op)["inputs"]]
    given = {name: x for name, x in zip(names, arguments) if x is not None}
    options, floats, float_names = _read_settings(op, arguments[len(names) :])
    return task_of(Call(op, tuple(given), options), float_names), [*given.values(), *floats]


def read_derivative(op: Op, arguments: Sequence[Any]) -> tuple[Task, list[torch.Tensor]]:
    operands, text, *settings = arguments
    form, inputs = _read_form(text), entry_of(op)["inputs"]
    options, floats, float_names = _read_settings(op, settings)
    call = Call(op, tuple(inputs[k]["name"] for k in form.inputs), options)
    return Task(call, form, float_names), [*operands, *floats]


@cache
def _read_form(text: str) -> Form:
    inputs, outputs, directions, cotangents = json.loads(text)
    places = None if cotangents is None else tuple(cotangents)
    return Form(tuple(inputs), tuple(outputs), tuple(map(tuple, directions)), places)


def _read_settings(
    op: Op, given: Sequence[Any]
) -> tuple[dict[str, Any], list[torch.Tensor], tuple[str, ...]]:
    names, start = setting_names(op), len(entry_of(op)["parameters"])
    *settings, floats, places = (x for x, _ in zip_longest(given, range(len(names) + 2)))
    options = {name: x for name, x in zip(names, settings) if name and x is not None}
    axis, keepdims, dtype = settings[start : start + 3]
    if axis is not None:
        options["axis"] = axis[0] if len(axis) == 1 else tuple(axis)
    if keepdims:
        options["keepdims"] = True
    if dtype is not None:
        options["dtype"] = our_dtype(dtype)
    if floats is None:
        return options, [], ()
    return options, [floats], tuple(names[k] for k in places)
