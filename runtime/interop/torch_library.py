"""An op and its gradient as operators of `torch.library`.

An operator's arguments are: a tensor or None for each input; a number or None for each parameter;
`axis`, `keepdims` and `dtype`; and a weak number or None for each input. Its results are
contiguous, so that their strides follow from their shapes."""

import re
import threading
from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

import torch
from torch._library.autograd import Info, make_autograd_impl

from opsmith.runtime._core import DType, Op, Tensor, astype, empty
from opsmith.runtime.interop import sizes, torch_transforms
from opsmith.runtime.interop.calls import Call, as_tuple
from opsmith.runtime.interop.planner import Operand, Spec, Symbols, plan
from opsmith.runtime.interop.torch_memory import borrow, lend, our_dtype, torch_dtype
from opsmith.runtime.library import entry_of, home_of


def _least(*lengths: Any) -> Any:
    return reduce(lambda a, b: _first_or(a, b, a <= b, b <= a, torch.sym_min), lengths)


def _greatest(*lengths: Any) -> Any:
    return reduce(lambda a, b: _first_or(a, b, a >= b, b >= a, torch.sym_max), lengths)


def _first_or(a: Any, b: Any, a_wins: Any, b_wins: Any, otherwise: Any) -> Any:
    """Left as `Max(0, n - 1)`, a length would not match the `n - 1` of torch's own slices."""
    from torch.fx.experimental.symbolic_shapes import statically_known_true as is_known

    return a if is_known(a_wins) else b if is_known(b_wins) else otherwise(a, b)


_SYMBOLS = Symbols(
    {torch.SymBool: False, torch.SymInt: 0, torch.SymFloat: 0.0},
    {**sizes.OPERATIONS, "minimum": _least, "maximum": _greatest},
)

_library = torch.library.Library("opsmith", "FRAGMENT")
_lock = threading.Lock()
_names: dict[Op, str] = {}


def operator_name(op: Op) -> str:
    """The op's name under `torch.ops.opsmith`, where the first call registers it."""
    with _lock:
        if op not in _names:
            _names[op] = _register(op)
        return _names[op]


def operator_of(op: Op) -> Any:
    return getattr(torch.ops.opsmith, operator_name(op)).default


def _register(op: Op) -> str:
    entry = entry_of(op)
    prefix = "" if op.__module__ == "opsmith" else f"{home_of(op)}_"
    name = re.sub(r"\W", "_", f"{prefix}{entry['name']}", flags=re.ASCII).lstrip("_")
    while hasattr(torch.ops.opsmith, name) or hasattr(torch.ops.opsmith, f"{name}_vjp"):
        name += "_"
    inputs, results = range(len(entry["inputs"])), range(len(entry["results"]))
    arguments = [
        *(f"Tensor{f'(a{i}!)' * (i in entry['updates'])}? input{i}=None" for i in inputs),
        *(f"Scalar? parameter{i}=None" for i in range(len(entry["parameters"]))),
        "int[]? axis=None, bool keepdims=False, ScalarType? dtype=None",
        *(f"Scalar? number{i}=None" for i in inputs),
    ]
    schema = f"{name}({', '.join(arguments)}) -> ({', '.join('Tensor' for _ in results)})"
    if entry["updates"]:
        _define(op, schema, partial(_forward, op), partial(_fake_forward, op))
        return name
    cotangents = [f"Tensor? cotangent{i}" for i in results]
    _define(
        op,
        f"{name}_vjp(bool[] needed, {', '.join(cotangents + arguments)}) -> Tensor[]",
        partial(_vjp, op),
        partial(_fake_vjp, op),
        backward=partial(_refuse_second_derivative, op),
    )
    _define(
        op,
        schema,
        partial(_forward, op),
        partial(_fake_forward, op),
        backward=partial(_backward, op, getattr(torch.ops.opsmith, f"{name}_vjp").default),
        save=_save,
    )
    return name


def _define(
    op: Op, schema: str, real: Any, fake: Any, backward: Any = None, save: Any = None
) -> None:
    name = _library.define(schema, tags=(torch.Tag.pt2_compliant_tag,))
    _library.impl(name, real, "CPU")
    torch.library.register_fake(f"opsmith::{name}", fake, lib=_library)
    if backward is None:
        return
    # What `register_autograd` does, with our check around it.
    reverse = make_autograd_impl(getattr(torch.ops.opsmith, name).default, Info(backward, save))
    _library.impl(name, partial(_autograd, op, reverse), "Autograd", with_keyset=True)


def _autograd(op: Op, reverse: Any, keyset: Any, *arguments: Any) -> Any:
    """torch would drop a tangent without a word. It runs this once for each nested transform, so
    here an outer one's tangent shows, which the caller's tensors hide."""
    is_dual = any(torch_transforms.has_tangent(x) for x in arguments if isinstance(x, torch.Tensor))
    results = reverse(keyset, *arguments)
    listed = [results] if isinstance(results, torch.Tensor) else results
    if is_dual and any(x.is_floating_point() or x.is_complex() for x in listed):
        raise NotImplementedError(f"{op.__name__}: there is no forward-mode derivative")
    return results


def _read(op: Op, arguments: Sequence[Any]) -> tuple[Call, list[torch.Tensor]]:
    """torch leaves out the last arguments if they have their defaults."""
    entry, values = entry_of(op), iter(arguments)
    inputs = [operand["name"] for operand in entry["inputs"]]
    tensors = {name: next(values, None) for name in inputs}
    options = {parameter["name"]: next(values, None) for parameter in entry["parameters"]}
    axis, keepdims, dtype = (next(values, None) for _ in range(3))
    options |= {name: next(values, None) for name in inputs}
    if axis is not None:
        options["axis"] = axis[0] if len(axis) == 1 else tuple(axis)
    if keepdims:
        options["keepdims"] = True
    if dtype is not None:
        options["dtype"] = our_dtype(dtype)
    given = {name: tensor for name, tensor in tensors.items() if tensor is not None}
    options = {name: value for name, value in options.items() if value is not None}
    return Call(op, tuple(given), options), list(given.values())


def _plan(call: Call, tensors: Sequence[torch.Tensor]) -> tuple[Operand, ...]:
    return plan(call, [Spec(tuple(x.shape), our_dtype(x.dtype)) for x in tensors], _SYMBOLS).results


def _one_or_all(results: Sequence[torch.Tensor]) -> Any:
    return results[0] if len(results) == 1 else tuple(results) or None


def _forward(op: Op, *arguments: Any) -> Any:
    call, tensors = _read(op, arguments)
    out = None  # a result would have its inputs' order in memory
    if not all(tensor.is_contiguous() for tensor in tensors):
        out = tuple(empty(x.shape, dtype=x.dtype) for x in _plan(call, tensors)) or None
    results = as_tuple(call.invoke(op, [borrow(tensor) for tensor in tensors], out=out))
    torch.autograd.graph.increment_version([arguments[k] for k in call.entry["updates"]])
    return _one_or_all([lend(result).contiguous() for result in results if result is not None])


def _fake_forward(op: Op, *arguments: Any) -> Any:
    call, tensors = _read(op, arguments)
    planned = _plan(call, tensors)
    return _one_or_all([tensors[0].new_empty(x.shape, dtype=torch_dtype(x.dtype)) for x in planned])


def _vjp(op: Op, needed: Sequence[bool], *arguments: Any) -> list[torch.Tensor]:
    """The gradient of each input for which one is needed."""
    from opsmith.runtime.gradient import backward

    entry = entry_of(op)
    count = len(entry["results"])
    cotangents = [None if tensor is None else borrow(tensor) for tensor in arguments[:count]]
    call, tensors = _read(op, arguments[count:])
    given = {**call.options, **dict(zip(call.names, map(borrow, tensors)))}
    inputs = [given.pop(operand["name"], operand["default"]) for operand in entry["inputs"]]
    held = [x for x in (*cotangents, *inputs) if isinstance(x, Tensor)]
    gradients = backward(op, cotangents, inputs, given, needed)
    return [
        lend(_as_own(gradient, x.dtype, held)).contiguous()
        for gradient, x, is_needed in zip(gradients, inputs, needed)
        if is_needed and gradient is not None
    ]


def _as_own(gradient: Tensor, dtype: DType, held: list[Tensor]) -> Tensor:
    """An operator's result may share memory with none of its arguments or other results."""
    is_shared = any(gradient.storage is other.storage for other in held)
    held.append(gradient)
    own: Tensor = astype(gradient, dtype, copy=is_shared)
    return own


def _fake_vjp(op: Op, needed: Sequence[bool], *arguments: Any) -> list[torch.Tensor]:
    inputs = arguments[len(entry_of(op)["results"]) :]
    return [x.new_empty(x.shape) for x, is_needed in zip(inputs, needed) if is_needed]


def _save(ctx: Any, inputs: Sequence[Any], output: Any) -> None:
    ctx.save_for_backward(*(x if isinstance(x, torch.Tensor) else None for x in inputs))
    ctx.others = [None if isinstance(x, torch.Tensor) else x for x in inputs]


def _backward(op: Op, vjp: Any, ctx: Any, *cotangents: Any) -> tuple[Any, ...]:
    tensors = ctx.saved_tensors
    if any(x is not None and x.is_complex() for x in (*tensors, *cotangents)):
        raise NotImplementedError(f"{op.__name__}: there is no gradient for complex numbers")
    floats = [x if x is not None and x.is_floating_point() else None for x in cotangents]
    arguments = [other if x is None else x for x, other in zip(tensors, ctx.others)]
    count = len(entry_of(op)["inputs"])
    needed = [*ctx.needs_input_grad, *[False] * count][:count]
    gradients = iter(vjp(needed, *floats, *arguments))
    return tuple(next(gradients) if is_needed else None for is_needed in ctx.needs_input_grad)


def _refuse_second_derivative(op: Op, ctx: Any, *cotangents: Any) -> Any:
    raise NotImplementedError(f"{op.__name__}: there is no second derivative")
