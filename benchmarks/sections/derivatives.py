"""Gradients beside the op itself, JAX and torch; and ops under those frameworks' transforms.

A race imports JAX only when it runs, in a process of its own."""

import inspect
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

import opsmith

from .. import everyday, probes
from ..differences import check_gradients
from ..everyday_cases import Case
from ..inputs import MILLION, Shape, lone_op, named_op, uniform
from ..model import ALL_THREADS, OURS, TORCH, Calls, Gauge, Mean, Race, Section
from ..peers import Function, to_torch, training_steps
from .resources import fresh

ITSELF = "the op itself"
DIRECT = "direct call"
SPAN = (-1, 1)

# The inputs by which each is fitted.
FITTED = {
    "garch": ("theta",),
    "kalman": ("F", "H", "Q"),
    "selective_scan": ("u", "delta", "A", "B"),
}
ROW, ROWS = 16, (4, 16)
SMALL = {
    "exp": [ROW],
    "multiply": [ROW, ROW],
    "haversine": [ROW] * 4,
    "softmax": [ROWS],
    "rms_norm": [ROWS, ROW],
}
SMALL_IN_TORCH: dict[str, tuple[Function, Shape, int]] = {  # with the number of inputs
    "sin": (torch.sin, ROW, 1),
    "multiply": (torch.mul, ROW, 2),
    "gelu": (torch.nn.functional.gelu, ROW, 1),
    "softmax": (partial(torch.softmax, dim=-1), ROWS, 1),
}
# The table's rows and their length, the bags and the lookups in each.
BAGS = [
    (10_000, 64, 512, 1),
    (100_000, 64, 4096, 20),
    (50_000, 256, 512, 16),
    (1000, 16, 50_000, 8),
]
WIDTH = 1024
LARGE = [(name, rows) for rows in (4096, 16_384) for name in ("swiglu", "rms_norm")]

_race = partial(Race, release_target=None)  # the release has few of these derivatives
# Its contenders compute different things, so `_beside_itself` checks the gradient.
_race_with_itself = partial(_race, outcome=lambda _: ())


def _beside_itself(op: Any, inputs: Sequence[np.ndarray]) -> Calls:
    (cotangent,) = uniform(op(*inputs).shape, "float64", SPAN)
    vjp = partial(op.vjp, cotangent, *inputs)
    check_gradients(op, cotangent, inputs, vjp())
    return {OURS: vjp, ITSELF: partial(op, *inputs)}


def large_vjp_calls(case: Case) -> Calls:
    return _beside_itself(case.op, case.inputs(*case.large))


def small_vjp_calls(name: str) -> Calls:
    inputs = [uniform(shape, "float64", (0, 1 + k))[0] for k, shape in enumerate(SMALL[name])]
    return _beside_itself(named_op(name), inputs)


def fitting_calls(name: str, *, is_batched: bool) -> Calls:
    from .. import jax_peers

    case = everyday.CASES[name]
    inputs = case.inputs(*case.large)
    if not is_batched:
        inputs = [x[0] if has_rows else x for x, has_rows in zip(inputs, case.are_batched(inputs))]
    names = list(inspect.signature(case.function).parameters)
    wrt = tuple(map(names.index, FITTED[name]))
    peers = {
        peer: jax_peers.value_and_grad(function, inputs, case.are_batched(inputs), wrt)
        for peer, function in jax_peers.FORMS[name].items()
    }
    return {OURS: partial(case.op.value_and_grad, *inputs, wrt=FITTED[name]), **peers}


def _value_and_gradients(result: tuple[Any, Sequence[Any]]) -> tuple[Any, ...]:
    value, gradients = result
    return value, *(gradient for gradient in gradients if gradient is not None)


def _fitting_race(name: str, *, is_batched: bool) -> Race:
    count, steps = everyday.CASES[name].large
    return _race(
        f"{name}, {count if is_batched else 1} series of {steps:,}",
        partial(fitting_calls, name, is_batched=is_batched),
        2,
        threads=ALL_THREADS,
        outcome=_value_and_gradients,
    )


def small_torch_calls(name: str) -> Calls:
    in_torch, shape, arity = SMALL_IN_TORCH[name]
    *arrays, cotangent = uniform(shape, "float32", *[SPAN] * (arity + 1))
    return training_steps({OURS: getattr(opsmith, name), TORCH: in_torch}, arrays, cotangent)


def bag_calls(rows: int, length: int, bags: int, lookups: int) -> Calls:
    ids = torch.from_numpy(np.random.default_rng(0).integers(rows, size=(bags, lookups)))
    op = lone_op("embedding_bag", "float32")
    functions = {
        OURS: lambda table: op(table, ids),
        TORCH: lambda table: torch.nn.functional.embedding_bag(ids, table, mode="sum"),
    }
    (cotangent,) = uniform((bags, length), "float32", SPAN)
    return training_steps(functions, uniform((rows, length), "float32", SPAN), cotangent)


def _large_inputs(name: str, rows: int) -> list[np.ndarray]:
    x, y = uniform((rows, WIDTH), "float32", SPAN, SPAN)
    return [x, y[0] if name == "rms_norm" else y]


def jit_calls(name: str, rows: int) -> Calls:
    from .. import jax_peers

    op, arrays = named_op(name), _large_inputs(name, rows)
    return {OURS: jax_peers.jitted(op, arrays), DIRECT: partial(op, *arrays)}


def vmap_calls(name: str, rows: int) -> Calls:
    op, tensors = named_op(name), list(map(to_torch, _large_inputs(name, rows)))
    mapped = torch.vmap(op, tuple(0 if x.ndim == 2 else None for x in tensors))
    return {OURS: partial(mapped, *tensors), DIRECT: partial(op, *tensors)}


def _large_races(prepare: Function) -> list[Race]:
    return [
        _race(f"{name}, {4 * rows * WIDTH // MILLION} MiB", partial(prepare, name, rows), 0.9)
        for name, rows in LARGE
    ]


SECTIONS = [
    Section(
        "vjp",
        "The gradient beside the op",
        "`vjp` by every float input, on the smooth functions of `benchmarks/everyday.py`. "
        "A speed of 0.25x is four times the op's own time. float64.",
        [
            _race_with_itself(name, partial(large_vjp_calls, case), 1 / 10)
            for name, case in everyday.CASES.items()
            if case.is_smooth
        ],
        [Mean(1 / 4, ITSELF)],
    ),
    Section(
        "vjp-small",
        "A small gradient beside the op",
        "`vjp` on NumPy arrays of 16 or 4 x 16 float64.",
        [_race_with_itself(name, partial(small_vjp_calls, name), 1 / 5) for name in SMALL],
    ),
    Section(
        "vjp-memory",
        "Memory of a long loop's gradient",
        "Growth of the peak resident size during one `vjp`, with its results. float64.",
        [Gauge("1M steps, a state of 100", partial(fresh, probes.tape_megabytes), "MB", 100)],
    ),
    Section(
        "fitting",
        "Value and gradient beside JAX",
        "`value_and_grad` of functions of `benchmarks/everyday.py`: the likelihoods by their "
        "parameters, and the scan by every input. JAX has `jit`, `lax.scan` and, for several "
        "series, `vmap`. With its terms first, the scan computes them for all steps before its "
        "loop. Both have all threads. float64.",
        [_fitting_race(name, is_batched=many) for many in (True, False) for name in FITTED],
        with_jax=True,
    ),
    Section(
        "torch-small",
        "A small op in torch's autograd",
        "Forward and backward, on tensors of 16 or 4 x 16 float32.",
        [_race(name, partial(small_torch_calls, name), 1 / 3) for name in SMALL_IN_TORCH],
    ),
    Section(
        "embedding",
        "An embedding bag",
        "Forward and backward through autograd, with a dense gradient of the table. float32.",
        [
            _race("{:,} x {:,}, {:,} bags of {}".format(*sizes), partial(bag_calls, *sizes), 0.8)
            for sizes in BAGS
        ],
    ),
    Section(
        "jit",
        "Under `jax.jit`",
        "Beside the same op on NumPy arrays, by the size of the result. XLA allocates that, and "
        "past 32 MiB glibc gives it fresh pages for each call. Rows of 1,024 float32.",
        _large_races(jit_calls),
        with_jax=True,
    ),
    Section(
        "vmap",
        "Under `torch.vmap`",
        "Beside the same op on the whole tensors, by the size of the result. "
        "Rows of 1,024 float32.",
        _large_races(vmap_calls),
    ),
]
