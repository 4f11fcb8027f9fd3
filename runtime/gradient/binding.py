"""What the op's own call would be, from the shapes and dtypes of its arguments."""

from collections.abc import Mapping, Sequence
from typing import Any

from opsmith.runtime import _core
from opsmith.runtime._core import Op
from opsmith.runtime.gradient.facts import Layout, facts_of, is_float, is_number, refuse_updates
from opsmith.runtime.gradient.frames import Frame
from opsmith.runtime.gradient.sharing import Uses


class BoundCall:
    """Raises what the call would raise for its shapes, dtypes and parameters."""

    def __init__(self, op: Op, inputs: Sequence[Any], parameters: Mapping[str, Any]) -> None:
        self.op, self.facts = op, (facts := facts_of(op))
        refuse_updates(op)
        given = {k: _stand_in(x) for k, x in enumerate(inputs) if not self._is_left_out(k, x)}
        leading = next(k for k in range(len(inputs) + 1) if k not in given)
        by_name = {facts.inputs[k]: x for k, x in given.items() if k > leading}
        by_position = [given[k] for k in range(leading)]
        self.kernel, results, cores = op._plan(*by_position, **by_name, **parameters)
        self.t, self.dtypes = facts.entry["kernels"][self.kernel]
        self.options = facts.gained.intersection(parameters)  # of axis, keepdims and dtype
        self.results = [Layout(*each) for each in results]
        # The inputs that have a gradient. It is zero for one that the kernel takes as no float.
        self.floats = {
            k: Layout((), self.dtypes[k]) if is_number(x) else Layout(x.shape, x.dtype)
            for k, x in given.items()
            if (isinstance(x, float) if is_number(x) else is_float(x.dtype))
        }
        of_results = cores[len(facts.inputs) :]
        ndim = len(self.results[0].shape) - len(of_results[0])
        self.result_frames = [
            Frame.of(layout.shape, core, rank, ndim)
            for layout, core, rank in zip(self.results, of_results, facts.result_ranks)
        ]
        self.frames = {
            k: Frame.of((), (), facts.input_ranks[k], ndim)
            if is_number(x)
            else Frame.of(x.shape, cores[k], facts.input_ranks[k], ndim)
            for k, x in given.items()
        }

    def _is_left_out(self, k: int, x: Any) -> bool:
        """A number for a row is that row's default."""
        declared = self.facts.entry["inputs"][k]
        return x is None or (is_number(x) and bool(declared["dims"]) and not declared["required"])

    def flows_from(self, k: int) -> bool:
        """Whether a result may have a derivative by input k."""
        has_floats = self.t and any(is_float(layout.dtype) for layout in self.results)
        return bool(has_floats) and k in self.floats and is_float(self.dtypes[k])

    def uses(self) -> Uses:
        """Only a compiled kernel tells these."""
        step = vars(self.op).get("_with_kernel")
        compiled: Op = step(self.kernel) if step else self.op
        entry = compiled._entry()
        matrices = [k for k in self.frames if entry["matrices"][self.kernel] >> k & 1]
        return Uses(
            matrices, vars(compiled).get("_looked_up", ()), "rows_in_step" in entry["flags"]
        )


def _stand_in(x: Any) -> Any:
    return x if is_number(x) else _core.broadcast_to(_core.empty((), dtype=x.dtype), x.shape)
