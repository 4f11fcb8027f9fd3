"""Reverse mode: runs the computation, and then goes back through it with the adjoints.

for i in 0..n:                    for i in 0..n:
    next s = s * x[i]                 s_tape[i] = s
                                      next s = s * x[i]
                                  for i in n..0:
                                      d_x[i] += d_s * s_tape[i]
                                      next d_s = d_s * x[i]
"""

from collections import Counter
from collections.abc import Sequence

from ..ir.nodes import Array, Expr
from ..ir.traversal import reads, written_arrays
from .activity import find_active, require_derivable
from .adjoints import Adjoints
from .computation import Computation, Lazy, filled, new_array, zero
from .scopes import Scope, scope_of, with_known_lengths
from .slopes import Differential
from .sweep import Sweep
from .tape import taped


def _only_results(computation: Computation, scope: Scope) -> set[Array]:
    """The arrays that nothing reads or overwrites. Their cotangents serve as their adjoints."""
    steps = (step for inner in scope.nested() for step in inner.steps if not step.scopes)
    overwritten = {array for step in steps for array in step.was_active}
    counts = Counter(array for expr in computation.roots for array in expr.arrays)
    return {a for a, n in counts.items() if n == 1} - overwritten - reads(computation.body)


def reverse(
    computation: Computation,
    cotangents: Sequence[Expr],
    inputs: Sequence[Lazy],
    kept: Sequence[Lazy] = (),
) -> Computation:
    """Its results are the gradients of the inputs, which are symbols, loads or whole arrays.

    There is a cotangent for each result, as an expression in that result's axes. The values that
    are `kept` are read afterwards, and are in arrays that nothing else reads."""
    outside = [*computation.roots, *(each.expr for each in kept)]
    body, lengths = with_known_lengths(computation.body, outside)
    computation = Computation(body, computation.results)
    active = find_active(computation, [each.expr for each in inputs])
    require_derivable(computation.body, active)
    scope = scope_of(body, outside, active)
    adjoints = Adjoints(active, written_arrays(computation.body))
    sweep, adjoints.code = Sweep(adjoints, lengths), scope.adjoints[-1]
    gradients = list(inputs)
    for place, (expr, shape) in enumerate(inputs):
        if shape:
            allocation, gradients[place] = new_array(f"d_{expr.detail.name}", expr.dtype, shape)
            adjoints.code += (
                allocation,
                filled(allocation.array, allocation.length, zero(expr.dtype)),
            )
            adjoints.changing.add(allocation.array)
            adjoints.arrays[expr.detail] = allocation.array
    only_results = _only_results(computation, scope) & {*scope.locals} & active
    for result, cotangent in zip(computation.results, cotangents, strict=True):
        given = Lazy(cotangent, result.shape).array
        if given and result.array and result.array in only_results:
            adjoints.arrays[result.array] = given
            continue
        for array in (array for array in scope.locals if array in result.expr.free):
            sweep.start_from_zero(array)
        adjoints.seed(result, Differential.of(cotangent))
    sweep.scope(scope)
    adjoints.finish([expr for expr, shape in inputs if not shape])
    found = (d if d.shape else Lazy(adjoints.take(d.expr).masked) for d in gradients)
    return taped(scope, lengths, tuple(found), kept)
