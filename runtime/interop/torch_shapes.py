"""The shapes and dtypes of a task's outputs, for fake and meta tensors.

A length may be a symbol. Asking about one makes torch guard the answer, unless it depends on data:
then there is no answer, and what the op requires of it is checked when the program runs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import torch

from opsmith.runtime.interop import planner, sizes
from opsmith.runtime.interop.calls import Call
from opsmith.runtime.interop.planner import Plan, Spec, Symbols
from opsmith.runtime.interop.torch_memory import our_dtype, torch_dtype
from opsmith.runtime.interop.torch_tasks import Task, Tensors

_ZEROS = {torch.SymBool: False, torch.SymInt: 0, torch.SymFloat: 0.0}


def _is_proved(test: Any) -> bool:
    if type(test) not in _ZEROS:
        return bool(test)
    from torch.fx.experimental.symbolic_shapes import statically_known_true  # imports SymPy

    return bool(statically_known_true(test))


def _depends_on_data(number: Any) -> bool:
    if type(number) not in _ZEROS:
        return False
    from torch.fx.experimental.symbolic_shapes import free_unbacked_symbols

    return bool(free_unbacked_symbols(number))


def _holds(test: Any) -> bool:
    return _is_proved(test) if _depends_on_data(test) else bool(test)


def _fails(requirement: Any) -> bool:
    if _holds(torch.sym_not(requirement)):
        return True
    torch._check(requirement)
    return False


def _known(number: Any) -> Any:
    if _depends_on_data(number):
        raise sizes.Undecided
    return number


def _decided(test: Any) -> bool:
    if not _depends_on_data(test):
        return bool(test)
    test = test if isinstance(test, torch.SymBool) else test != 0
    return _is_proved(test) or (not _is_proved(torch.sym_not(test)) and bool(_known(test)))


def _least(*lengths: Any) -> Any:
    return reduce(lambda a, b: _first_or(a, b, a <= b, b <= a, torch.sym_min), lengths)


def _greatest(*lengths: Any) -> Any:
    return reduce(lambda a, b: _first_or(a, b, a >= b, b >= a, torch.sym_max), lengths)


def _first_or(a: Any, b: Any, a_wins: Any, b_wins: Any, otherwise: Any) -> Any:
    """Left as `Max(0, n - 1)`, a length would not match the `n - 1` of torch's own slices."""
    return a if _is_proved(a_wins) else b if _is_proved(b_wins) else otherwise(a, b)


def _divided(operation: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    return operation(a, b) if _decided(b) else 0


_SYMBOLS = Symbols(
    _ZEROS,
    {
        **sizes.OPERATIONS,
        "minimum": _least,
        "maximum": _greatest,
        "floor_divide": partial(_divided, lambda a, b: a // b),
        "remainder": partial(_divided, lambda a, b: a % b),
        "select": lambda test, chosen, otherwise: chosen if _decided(test) else otherwise,
    },
    sizes.Comparisons(
        is_one=lambda length: _holds(length == 1),
        is_negative=lambda length: _fails(length >= 0),
        differ=lambda a, b: _fails(a == b),
        known=_known,
    ),
    new_length=lambda: 1,  # only an operator's fake kernel may make a symbol
)
_FAKE_SYMBOLS = replace(_SYMBOLS, new_length=lambda: torch.library.get_ctx().new_dynamic_size())


def spec_of(tensor: torch.Tensor) -> Spec:
    return Spec(tuple(tensor.shape), our_dtype(tensor.dtype))


def plan(call: Call, specs: list[Spec]) -> Plan:
    """A result's length that depends on data, and has no formula, is given as 1."""
    return planner.plan(call, specs, _SYMBOLS)


def empty_outputs(task: Task, tensors: Tensors) -> list[torch.Tensor]:
    form = task.form
    inputs = form.split(tensors)[1]
    if form.is_reverse:
        specs = [spec_of(inputs[k]) for k in form.outputs]
    else:
        planned = planner.plan(task.call, list(map(spec_of, inputs.values())), _FAKE_SYMBOLS)
        specs = [Spec(x.shape, x.dtype) for x in map(planned.results.__getitem__, form.outputs)]
    model = max(tensors, key=lambda x: x.is_meta)
    return [model.new_empty(x.shape, dtype=torch_dtype(x.dtype)) for x in specs]
