"""`opsmith test`: checks each op of a file, with no test code from its author."""

from collections.abc import Iterator, Mapping
from operator import attrgetter
from types import ModuleType

from opsmith.codegen.deep_stack import with_room_to_recurse
from opsmith.codegen.loader import load_file
from opsmith.codegen.model import Library, NativeOp, Op
from opsmith.runtime.tools.check_examples import check_examples
from opsmith.runtime.tools.check_gradient import check_gradient
from opsmith.runtime.tools.check_values import check_values
from opsmith.runtime.tools.findings import Finding
from opsmith.runtime.tools.kernels import build_each_target


def check_op(
    op: Op | NativeOp, library: Library, builds: Mapping[str, ModuleType]
) -> Iterator[tuple[str, Finding]]:
    kernels = {target: attrgetter(op.name)(module) for target, module in builds.items()}
    best = next(iter(kernels.values()))
    if isinstance(op, Op) and op.signature.inputs:
        for dtype in op.dtypes:
            yield dtype.name, check_values(op, dtype, library, kernels)
        if gradient := check_gradient(op, library, best):
            yield "gradient", gradient
    if op.examples:
        yield "examples", check_examples(op, best)


def _report(op: Op | NativeOp, library: Library, builds: Mapping[str, ModuleType]) -> bool:
    """Print what the checks find, and say whether all passed."""
    findings = with_room_to_recurse(lambda: dict(check_op(op, library, builds)))
    if findings:
        print(op.name)
    for label, finding in findings.items():
        print(f"  {label:<10} {'FAIL' if finding.has_failed else 'ok':<4}  {finding.summary}")
        for detail in finding.details:
            print(" " * 19 + detail)
    return not any(finding.has_failed for finding in findings.values())


def run_tests(file: str) -> int:
    """The exit status."""
    library, builds = load_file(file), build_each_target(file)
    print(f"Testing {file} for the CPU targets {', '.join(builds)}")
    ops = [op for op in library.ops.values() if not op.name.startswith("_")]
    failed = [op.name for op in ops if not _report(op, library, builds)]
    if failed:
        print(f"{len(failed)} of {len(ops)} ops FAILED: {', '.join(failed)}")
    else:
        print(f"{len(ops)} of {len(ops)} ops passed")
    return 1 if failed else 0
