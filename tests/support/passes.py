"""What the test of a pass needs: its printed result, and that result run at every vector width."""

import textwrap

import numpy as np

from opsmith.codegen.frontend.loader import load_text
from opsmith.codegen.inspection import Step, history
from opsmith.codegen.ir.printer import print_block
from opsmith.codegen.ir.verifier import Stage, verify
from opsmith.codegen.transforms.prune import prune

from .declarations import library, op
from .programs import TARGETS, Runner

# Nothing, less than any vector, and several of the widest with a tail.
LENGTHS = (0, 1, 3, 16, 83)


def text(indented):
    return textwrap.dedent(indented).lstrip("\n")


def numbers(*shape, dtype="float64"):
    """Quarters, whose sums and short products are exact in any order."""
    values = np.random.default_rng(shape).integers(-12, 13, shape)
    return (values / 4 if np.dtype(dtype).kind in "fc" else values).astype(dtype)


class After:
    """One op, just after a pass.

    A name means the pass's first run in the pipeline, on that kernel. A list of passes is run alone
    on the traced and pruned program, so that its text doesn't change when other passes do.
    """

    def __init__(self, passes, signature, formula, dtype="float64", kernel="along", **more):
        declared = load_text(library(f=op(signature, formula, dtype, **more)))
        self._op = declared.ops["f"]
        self.history = history(self._op, declared, self._op.dtypes[0])
        steps = self.history.steps
        if isinstance(passes, str):
            steps = steps[: [step[:2] for step in steps].index((kernel, passes)) + 1]
        else:
            steps = [Step(kernel, "prune", prune(self.history.traced.program))]
            for each in passes:
                steps.append(Step(kernel, each.__name__, each(steps[-1].program)))
                verify(steps[-1].program, Stage.UNSCHEDULED, each.__name__)
        self.step = steps[-1]
        self.before = print_block(steps[-2].program.body)
        self.text = print_block(self.step.program.body)

    def runner(self, *inputs, **parameters):
        """Each input has a first axis of rows, or of elements."""
        values = (parameters.get(each.name, each.default) for each in self._op.signature.parameters)
        return Runner(self.history, list(inputs), tuple(values))

    def gives(self, wanted, *inputs, rtol=0, **parameters):
        """Asserts the op's first result."""
        runner = self.runner(*inputs, **parameters)
        for target in TARGETS:
            found = runner.run(self.step, target)[0]
            assert found.shape == wanted.shape
            if rtol:
                np.testing.assert_allclose(found, wanted, rtol)
            else:
                np.testing.assert_array_equal(found, wanted)
