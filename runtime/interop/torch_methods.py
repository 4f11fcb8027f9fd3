"""`vjp`, `jvp`, `value_and_grad` and `hessian` on tensors that torch follows.

They go through its dispatcher, so their results can be differentiated, mapped and traced."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import torch

from opsmith.runtime.gradient.calculus import Group, term_of
from opsmith.runtime.gradient.facts import is_float
from opsmith.runtime.interop import (
    overrides,
    torch_autograd,
    torch_batching,
    torch_calls,
    torch_library,
    torch_shapes,
)
from opsmith.runtime.interop.calls import is_weak
from opsmith.runtime.interop.requests import Request
from opsmith.runtime.interop.torch_memory import torch_dtype
from opsmith.runtime.interop.torch_tasks import Task, Tensors
from opsmith.runtime.interop.torch_transforms import is_followed
from opsmith.runtime.library import standard


def any_followed(values: Iterable[Any]) -> bool:
    return any(is_followed(x) for x in values if isinstance(x, torch.Tensor))


class FollowedCall:
    """The call of the op. Gradients are given by the name of each input."""

    def __init__(self, request: Request, seeds: Iterable[Any]) -> None:
        overrides.refuse(request.title, [*request.given.values(), *seeds])
        self._request, self._names = request, request.facts.inputs
        self._read(request.given)
        # A Python float has a gradient too, so it becomes the tensor that the kernel would see.
        dtypes = dict(zip(self._names, request.facts.entry["kernels"][self._plan.kernel][1]))
        numbers = {
            name: torch.full((), x, dtype=torch_dtype(dtypes[name]), device="cpu")
            for name, x in request.given.items()
            if is_weak(x) and isinstance(x, float) and is_float(dtypes[name])
        }
        if numbers:
            self._read(request.given | numbers)
        torch_autograd.refuse_complex(request.op.__name__, self._inputs.values())
        self.floats = [self._names[k] for k, x in self._inputs.items() if x.is_floating_point()]
        self.float_results = [is_float(x.dtype) for x in self._plan.results]

    def _read(self, given: Mapping[str, Any]) -> None:
        request = self._request
        self._task, self._tensors = torch_calls.read_task(
            request.op, request.keywords | dict(given)
        )
        self._inputs = self._task.form.split(self._tensors)[1]
        specs = list(map(torch_shapes.spec_of, self._inputs.values()))
        self._plan = torch_shapes.plan(self._task.call, specs)

    def _seed(self, what: str, value: Any, name: str, shape: Sequence[Any]) -> torch.Tensor:
        if isinstance(value, int | float):
            value = torch.full((), value, dtype=torch.float64, device="cpu")
        x = torch_calls.as_tensor(self._request.title, value)
        self._request.check_seed(what, x, x.is_complex(), name, shape)
        return (x if x.is_floating_point() else x.double()).expand(shape)

    def _weights(self, cotangents: Sequence[Any]) -> Group:
        given = zip(cotangents, self._request.facts.results, self._plan.results)
        return {
            k: self._seed("cotangent", x, name, result.shape)
            for k, (x, name, result) in enumerate(given)
            if x is not None and self.float_results[k]
        }

    def _derivative(
        self, outputs: Sequence[int], weights: Group | None, *directions: Group
    ) -> tuple[Task, Tensors]:
        form, operands, _ = term_of(weights, self._inputs, [*directions], {k: k for k in outputs})
        return self._task._replace(form=form), [*operands, *self._task.split(self._tensors)[1]]

    def gradients(self, cotangents: Sequence[Any]) -> dict[str, Any]:
        places = [self._names.index(name) for name in self.floats if name in self._request.needed]
        if (weights := self._weights(cotangents)) and places:
            found = torch_library.run(*self._derivative(places, weights))
        else:
            found = [torch.zeros_like(self._inputs[k]) for k in places]
        return dict.fromkeys(self._names) | {self._names[k]: x for k, x in zip(places, found)}

    def total(self) -> Any:
        results = torch_library.run(self._task, self._tensors)
        return standard.sum(results[self.float_results.index(True)])

    def tangents(self, given: Mapping[str, Any]) -> list[Any]:
        """One for each result. `given` are those of float inputs."""
        direction = {
            k: self._seed("tangent", given[name], name, x.shape)
            for k, x in self._inputs.items()
            if (name := self._names[k]) in given
        }
        places = [k for k, holds_floats in enumerate(self.float_results) if holds_floats]
        if direction and places:
            found = torch_library.run(*self._derivative(places, None, direction))
        else:
            results = torch_library.run(self._task, self._tensors)
            found = [torch.zeros_like(results[k]) for k in places]
        return list(map(dict(zip(places, found)).get, range(len(self.float_results))))

    def hessian(self, name: str) -> torch.Tensor:
        """The basis vectors are mapped, so it is one call."""
        place, weights = self._names.index(name), self._weights([1.0] * len(self.float_results))
        x = self._inputs[place]
        basis = torch.eye(x.numel(), dtype=x.dtype, device=x.device).view(x.numel(), *x.shape)
        task, tensors = self._derivative([place], weights, {place: basis})
        axes = [0 if each is basis else None for each in tensors]
        (rows,), _ = torch_batching.mapped(torch_library.run, task, tensors, axes)
        return rows.reshape(x.shape + x.shape)
