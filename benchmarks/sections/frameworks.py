"""Ops inside torch's autograd, and through NumPy's ufunc machinery."""

from functools import partial
from typing import Any

import torch

import opsmith

from ..elementwise_peers import torch_swiglu
from ..inputs import MILLION, Shape, named_op, uniform, user_ops
from ..model import COMPILED, OURS, TORCH, Calls, Mean, Race, Section
from ..peers import Function, bind, both_torches, training_steps
from ..row_peers import torch_rms_norm

BATCH = (512, 4096)
SPAN = (-1, 1)


def training_calls(ours: Function, in_torch: Function, *shapes: Shape) -> Calls:
    arrays = [uniform(shape, "float32", (-3, 3 + i))[0] for i, shape in enumerate(shapes)]
    functions = {OURS: ours, **both_torches(in_torch)}
    return training_steps(functions, arrays, *uniform(BATCH, "float32", SPAN))


def torch_gelu(x: Any) -> Any:
    return torch.nn.functional.gelu(x)


def ufunc_calls(name: str, arity: int) -> Calls:
    op = named_op(name)
    functions = {OURS: op.ufunc, "direct call": op}
    return bind(functions, uniform(MILLION, "float32", *[SPAN] * arity))


SECTIONS = [
    Section(
        "gradients",
        "Forward and backward in torch",
        "512 x 4096 float32 tensors, through autograd.",
        [
            Race("swiglu", lambda: training_calls(user_ops().swiglu, torch_swiglu, BATCH, BATCH)),
            Race("gelu", lambda: training_calls(opsmith.gelu, torch_gelu, BATCH)),
            Race(
                "rms_norm",
                lambda: training_calls(user_ops().rms_norm, torch_rms_norm, BATCH, BATCH[1]),
            ),
        ],
        [Mean(1.5, TORCH), Mean(1.0, COMPILED)],
    ),
    Section(
        "ufunc",
        "Through a ufunc",
        "`op.ufunc` beside the op itself, on 1M elements of float32.",
        [
            Race(name, partial(ufunc_calls, name, arity), 1 / 1.1)
            for name, arity in (("add", 2), ("exp", 1), ("swiglu", 2))
        ],
    ),
]
