"""Checks the arguments of `vjp`, `jvp`, `value_and_grad` and `hessian`, but reads no array."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from opsmith.runtime._core import Op
from opsmith.runtime.gradient.facts import facts_of, refuse_updates


class Request:
    """A call of one of those methods, without its cotangent or its tangents."""

    def __init__(
        self, op: Op, method: str, inputs: Sequence[Any], keywords: Mapping[str, Any]
    ) -> None:
        if "_table" not in vars(op) and "_prepare" in vars(op):
            vars(op)["_prepare"](*inputs, **keywords)  # for their dtype, and not for float64
        self.op, self.facts, self.title = op, facts_of(op), f"{op.__name__}.{method}"
        self.method, names = method, self.facts.inputs
        refuse_updates(op)
        if "out" in keywords:
            raise TypeError(f"{self.title} takes no 'out'")
        if len(inputs) > len(names) or not keywords.keys().isdisjoint(names[: len(inputs)]):
            raise TypeError(f"{self.title}() got too many positional arguments")
        self.inputs, self.keywords = inputs, dict(keywords)  # the op's own arguments
        # An op that has an argument of that name keeps it.
        takes_wrt = method != "jvp" and "wrt" not in (*names, *self.facts.parameters)
        self._wrt = self.keywords.pop("wrt", None) if takes_wrt else None
        given = {**self.keywords, **dict(zip(names, inputs))}
        self.given = {name: given[name] for name in names if name in given}
        self.needed = self._read_wrt()  # the names of the inputs whose gradient is wanted

    @property
    def lone_name(self) -> str | None:
        """`wrt`, if that is one name and not a tuple."""
        return self._wrt if isinstance(self._wrt, str) else None

    def _read_wrt(self) -> Collection[str]:
        if self._wrt is None:
            return self.given
        names = [self._wrt] if isinstance(self._wrt, str) else self._wrt
        is_listed = isinstance(names, tuple | list | set | frozenset)
        if not is_listed or not all(isinstance(name, str) for name in names):
            cause = f"wrt must be the name of an input or a tuple of names, not {self._wrt!r}"
            raise TypeError(f"{self.title}: {cause}")
        for name in names:
            if name in self.facts.parameters:
                cause = f"wrt names the parameter '{name}', and only inputs have a gradient"
            elif name not in self.facts.inputs:
                cause = f"wrt names '{name}', but the inputs are {', '.join(self.facts.inputs)}"
            elif self.given.get(name) is None:
                cause = f"wrt names '{name}', which was not given"
            else:
                continue
            raise ValueError(f"{self.title}: {cause}")
        return list(names)

    def cotangents(self, cotangent: Any) -> Sequence[Any]:
        """One for each result."""
        names = self.facts.results
        if len(names) == 1:
            return [cotangent]
        if not isinstance(cotangent, tuple | list):
            raise TypeError(f"{self.title}: the cotangent must be a tuple: ({', '.join(names)})")
        if len(cotangent) != len(names):
            cause = (
                f"the cotangent has {len(cotangent)} entries for the results ({', '.join(names)})"
            )
            raise ValueError(f"{self.title}: {cause}")
        return cotangent

    def tangents(self, tangents: Any) -> dict[str, Any]:
        """By the name of each input that has one."""
        listed = ", ".join(self.given) + "," * (len(self.given) == 1)
        if not isinstance(tangents, tuple | list):
            raise TypeError(f"{self.title}: the tangents must be a tuple: ({listed})")
        if len(tangents) != len(self.given):
            cause = f"there are {len(tangents)} tangents for the inputs ({listed})"
            raise ValueError(f"{self.title}: {cause}")
        return {name: x for name, x in zip(self.given, tangents) if x is not None}

    def check_seed(
        self, role: str, seed: Any, is_complex: bool, name: str, shape: Sequence[Any]
    ) -> None:
        """Of another library's array, as the cotangent or the tangent of the operand `name`."""
        if is_complex:
            raise TypeError(f"{self.title}: the {role} is {seed.dtype}, not real")
        if seed.ndim and tuple(seed.shape) != tuple(shape):
            cause = f"has shape {tuple(seed.shape)}, but '{name}' has shape {tuple(shape)}"
            raise ValueError(f"{self.title}: the {role} {cause}")

    def check_lone_cotangent(self, cotangents: Sequence[Any], are_floats: Sequence[bool]) -> None:
        if len(cotangents) == 1 and cotangents[0] is None and are_floats[0]:
            raise TypeError(f"{self.title}: the cotangent of a float result cannot be None")

    def tangent_refusal(self, name: str) -> TypeError:
        return TypeError(f"{self.title}: '{name}' is not a float, so its tangent must be None")

    def check_one_float_result(self, are_floats: Sequence[bool]) -> None:
        """For the methods that differentiate the sum of a result."""
        names = [name for name, is_float in zip(self.facts.results, are_floats) if is_float]
        if len(names) != 1:
            found = f"{len(names)} ({', '.join(names)}); use vjp" if names else "none"
            raise TypeError(f"{self.title} needs one float result, and this call has {found}")

    def lone_input(self, floats: Collection[str]) -> str:
        """The one input that is wanted, given the names of those that are floats."""
        names = [name for name in self.needed if self._wrt is not None or name in floats]
        if len(names) != 1:
            choices = f": {', '.join(floats)}" if floats else ", and there is none"
            raise TypeError(f"{self.title}: wrt must name one of the float inputs{choices}")
        if names[0] not in floats:
            raise TypeError(f"{self.title}: '{names[0]}' is not a float, so it has no gradient")
        return names[0]
