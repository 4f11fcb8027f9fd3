"""The derivatives of an op's derivatives, for a framework that nests them to any depth.

With x for the inputs, each v for a direction, and c for the cotangents, there are two families:

    F_k(x; v1..vk)     = D^k f(x)[v1..vk]              `forward`; F_0 is the op itself
    R_k(c; x; v1..vk)  = the gradient by x of <c, F_k>   `backward`

A derivative of either, in either mode, is a sum of others. Nothing here looks inside an array."""

import operator
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

Places = tuple[int, ...]  # among an op's inputs or among its results, in rising order
Group = dict[int, Any]  # arrays by their places; one that is missing is zero


class Form(NamedTuple):
    """Which F_k or R_k a call is.

    Its operands are one flat list of arrays: the cotangents, the inputs, and then each direction.
    """

    inputs: Places  # those that are arrays
    outputs: Places  # the results that an F_k gives, or the inputs whose gradients an R_k gives
    directions: tuple[Places, ...] = ()  # the inputs that have a tangent, in each
    cotangents: Places | None = None  # the results that have one; None for an F_k

    @classmethod
    def of_op(cls, entry: Mapping[str, Any], arrays: Collection[str]) -> "Form":
        """F_0, from the op's entry in its table and the names of the inputs that are arrays."""
        places = (k for k, x in enumerate(entry["inputs"]) if x["name"] in arrays)
        return cls(tuple(places), tuple(range(len(entry["results"]))))

    @property
    def is_derivative(self) -> bool:
        return self.is_reverse or bool(self.directions)

    @property
    def is_reverse(self) -> bool:
        return self.cotangents is not None

    def split(self, operands: Iterable[Any]) -> tuple[Group, Group, list[Group]]:
        """The cotangents, the inputs and the directions, less those that are None."""
        flat = iter(operands)
        cotangents, inputs, *directions = (
            _present(places, [next(flat) for _ in places])
            for places in (self.cotangents or (), self.inputs, *self.directions)
        )
        return cotangents, inputs, directions


class Term(NamedTuple):
    """One call, whose outputs are added to the sums at `targets`."""

    form: Form
    operands: tuple[Any, ...]
    targets: tuple[int, ...]


def jvp_terms(
    form: Form, operands: Sequence[Any], tangents: Sequence[Any], floats: Sequence[bool]
) -> Iterator[Term]:
    """The sums are the outputs' tangents.

    `tangents` has an array or None for each operand, and `floats` says which outputs are floats.
    """
    cotangents, inputs, directions = form.split(operands)
    d_cotangents, d_inputs, d_directions = form.split(tangents)
    targets = {place: k for k, place in enumerate(form.outputs) if floats[k]}
    own = cotangents if form.is_reverse else None
    if not targets:
        return
    if d_cotangents:
        yield term_of(d_cotangents, inputs, directions, targets)
    if d_inputs:
        yield term_of(own, inputs, [*directions, d_inputs], targets)
    for i, d_direction in enumerate(d_directions):
        if d_direction:
            yield term_of(own, inputs, [*_without(directions, i), d_direction], targets)


def vjp_terms(
    form: Form, operands: Sequence[Any], cotangents: Sequence[Any], wanted: Sequence[bool]
) -> Iterator[Term]:
    """The sums are the operands' gradients.

    `cotangents` has an array or None for each output, and `wanted` a flag for each operand.
    The gradient of the cotangents, or of a direction, doesn't read that group of operands.
    """
    own, inputs, directions = form.split(operands)
    by_own, by_inputs, by_directions = form.split(k if w else None for k, w in enumerate(wanted))
    incoming = _present(form.outputs, cotangents)
    if not incoming:
        return
    # The cotangent of a gradient has an input's shape, and so is one more direction.
    weights, more = (own, [incoming]) if form.is_reverse else (incoming, [])
    if by_own:
        yield term_of(None, inputs, [*directions, *more], by_own)
    if by_inputs:
        yield term_of(weights, inputs, [*directions, *more], by_inputs)
    for i, by_direction in enumerate(by_directions):
        if by_direction:
            yield term_of(weights, inputs, [*_without(directions, i), *more], by_direction)


def summed(
    terms: Iterable[Term],
    count: int,
    run: Callable[[Form, Sequence[Any]], Sequence[Any]],
    add: Callable[[Any, Any], Any] = operator.add,
) -> list[Any]:
    """The `count` sums. One to which nothing is added is None."""
    sums: list[Any] = [None] * count
    for form, operands, targets in terms:
        for k, output in zip(targets, run(form, operands), strict=True):
            sums[k] = output if sums[k] is None else add(sums[k], output)
    return sums


def _present(places: Places, values: Sequence[Any]) -> Group:
    return {place: x for place, x in zip(places, values, strict=True) if x is not None}


def _without(directions: list[Group], index: int) -> list[Group]:
    return directions[:index] + directions[index + 1 :]


def term_of(
    cotangents: Group | None, inputs: Group, directions: list[Group], targets: dict[int, int]
) -> Term:
    form = Form(
        tuple(inputs),
        tuple(targets),
        tuple(map(tuple, directions)),
        None if cotangents is None else tuple(cotangents),
    )
    operands = [x for group in (cotangents or {}, inputs, *directions) for x in group.values()]
    return Term(form, tuple(operands), tuple(targets.values()))
