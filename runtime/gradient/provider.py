"""Finds the op that computes a derivative: among those of a shipped library, or by compiling it."""

from typing import NamedTuple

from opsmith.codegen.derivative import Derivative
from opsmith.runtime._core import DType, Op
from opsmith.runtime.gradient.facts import computed, facts_of


class DerivativeOp(NamedTuple):
    op: Op
    kernel: int
    derivative: Derivative  # a shipped one may take and give more than was asked for


def _for_dtype(found: Op | None, t: DType, derivative: Derivative) -> DerivativeOp | None:
    dtypes = [own for own, _ in facts_of(found).entry["kernels"]] if found else []
    if not found or computed(t) not in dtypes:
        return None
    return DerivativeOp(found, dtypes.index(computed(t)), derivative)


def _shipped(op: Op, kind: str) -> Op | None:
    ops: dict[str, Op] = vars(op)["_library"].shipped_ops or {}
    return ops.get(f"{facts_of(op).entry['name']}.{kind}")


def shipped_gradient(op: Op, t: DType) -> DerivativeOp | None:
    return _for_dtype(_shipped(op, "vjp"), t, Derivative(facts_of(op).float_inputs))


def shipped_tangent(op: Op, t: DType) -> DerivativeOp | None:
    return _for_dtype(_shipped(op, "jvp"), t, Derivative(None, (facts_of(op).float_inputs,)))


def shipped_gradient_of_rows(op: Op, t: DType) -> DerivativeOp | None:
    facts, found = facts_of(op), _shipped(op, "rows_vjp")
    ranks = facts_of(found).input_ranks[len(facts.float_results) :] if found else ()
    shared = tuple(k for k, rank in enumerate(ranks) if rank == facts.input_ranks[k])
    return _for_dtype(found, t, Derivative(facts.float_inputs, shared=shared))


def compiled(op: Op, t: DType, derivative: Derivative) -> DerivativeOp | None:
    """None if the derivative is zero. Raises NotImplementedError if there is none."""
    known = vars(op).setdefault("_derivatives", {})
    if (key := (computed(t), derivative)) not in known:
        known.setdefault(key, _compile(op, t, derivative))
    found: DerivativeOp | str | None = known[key]
    if isinstance(found, str):
        raise NotImplementedError(found)
    return found


def _compile(op: Op, t: DType, derivative: Derivative) -> DerivativeOp | str | None:
    """A string says why there is no such derivative."""
    from opsmith.codegen.toolchain.entries import Part  # a shipped gradient has no need of these
    from opsmith.runtime.variants import load_part

    facts, library = facts_of(op), vars(op)["_library"]
    name = facts.entry["name"]
    refusal: str | None = None
    # A shipped library lacks a public op's gradient only if that is zero, or if it has none.
    if library.shipped_ops and not name.startswith("_") and not shipped_gradient(op, t):
        refusals: dict[str, str] = library.refusals.get(name, {})
        refusal = refusals.get(computed(t).name)
        if not refusal or derivative.wrt == facts.float_inputs:
            return refusal
    declaration = library.declaration
    if declaration is None:
        return refusal or (
            f"{name}: the package {library.module} has no declaration from which to compile this "
            "derivative; build it again with this version of opsmith"
        )
    is_listed = any(own is computed(t) for own, _ in facts.entry["kernels"])
    dtype = computed(t) if is_listed else t
    found, written = load_part(declaration, Part("derivative", name, dtype.name, derivative))
    return written["refusal"] or _for_dtype(found, t, derivative)
