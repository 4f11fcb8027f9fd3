"""`opsmith test`: checks each op of a file, with no test code from its author."""

import time
from collections.abc import Iterator, Mapping
from operator import attrgetter
from types import ModuleType
from typing import Any

from opsmith.codegen.deep_stack import with_room_to_recurse
from opsmith.codegen.dtypes import DType
from opsmith.codegen.model import PROMOTING, Library, NativeOp, Op
from opsmith.devtools.check_derivatives import check_derivatives
from opsmith.devtools.check_examples import check_examples, has_telling_example
from opsmith.devtools.check_function import check_function
from opsmith.devtools.check_values import check_values
from opsmith.devtools.choices import Choices
from opsmith.devtools.findings import Finding, not_checked
from opsmith.devtools.kernels import build_each_target
from opsmith.devtools.search import Search
from opsmith.devtools.sources import Source

_SECONDS_PER_PART = 30  # for an op's values, for its first derivatives, and for its second


def _callable_dtypes(op: Op, library: Library, kernel: Any) -> tuple[DType, ...]:
    """If no input decides T, every call runs in the same one."""
    if not any(given.type in PROMOTING for given in op.signature.inputs):
        for batch in Search(op, op.dtypes[-1], library, kernel).batches():
            index, *_ = kernel._plan(*batch.tensors().values(), **batch.keywords())
            name = kernel._entry()["kernels"][index][0].name
            return tuple(dtype for dtype in op.dtypes if dtype.name == name)
    return op.dtypes


def check_op(
    op: Op | NativeOp, source: Source, builds: Mapping[str, ModuleType], choices: Choices
) -> Iterator[tuple[str, Finding]]:
    library = source.library
    if op.name.startswith("_"):
        advice = "move them to a public op that calls it"
        yield "examples", not_checked("Python cannot call a private op", advice)
        return
    kernels = {target: attrgetter(op.name)(module) for target, module in builds.items()}
    best = next(iter(kernels.values()))
    if isinstance(op, Op):
        chosen, in_use = choices.dtypes(op.dtypes), _callable_dtypes(op, library, best)

        def search(t: DType, share: float) -> Search:
            deadline = time.monotonic() + share * _SECONDS_PER_PART
            return Search(op, t, library, best, deadline, choices.sizes(op))

        for t in chosen:
            if t not in in_use:
                finding = Finding("no call runs in it, since no input is of type T", applies=False)
            elif function := source.functions.get(op.name):
                finding = check_function(function, search(t, 1 / len(chosen)), kernels)
            else:
                finding = check_values(op, t, library, kernels, search(t, 1 / len(chosen)))
            yield t.name, finding
        searches = {t: search(t, 1) for t in chosen if t in in_use}
        yield from check_derivatives(op, searches, library, _SECONDS_PER_PART).items()
    if op.examples:
        yield "examples", check_examples(op, best)
    if isinstance(op, NativeOp) and not has_telling_example(op):
        reason = "a native op has only its examples, and none of them gives a value"
        yield "values", not_checked(reason, "add `examples`")


def _report(
    op: Op | NativeOp, source: Source, builds: Mapping[str, ModuleType], choices: Choices
) -> bool:
    """Print what the checks find, and say whether all passed."""
    findings = with_room_to_recurse(lambda: dict(check_op(op, source, builds, choices)))
    print(op.name)
    for label, finding in findings.items():
        print(f"  {label:<10} {finding.verdict:<4}  {finding.summary}")
        for detail in finding.details:
            print(" " * 19 + detail)
    return not any(finding.has_failed for finding in findings.values())


def run_tests(source: Source, choices: Choices) -> int:
    """The exit status."""
    library, file, ops = source.library, source.declaration.file, choices.ops(source.library)
    builds = build_each_target(source.declaration)
    if all(name.startswith("_") for name in library.ops):
        print(f"FAILED: nothing was checked, since {file} has no public op")
        return 1
    print(f"Testing {file} for the CPU targets {', '.join(builds)}")
    ops = [op for op in ops if choices.names or op.examples or not op.name.startswith("_")]
    if library.is_standard:  # no literal describes what `empty` or `from_dlpack` does
        left = [op for op in ops if isinstance(op, NativeOp) and not op.examples]
        print(f"{len(left)} native ops without examples are left to opsmith's own test suite")
        ops = [op for op in ops if op not in left]
    failed = [op.name for op in ops if not _report(op, source, builds, choices)]
    if failed:
        print(f"{len(failed)} of {len(ops)} ops FAILED: {', '.join(failed)}")
    else:
        print(f"{len(ops)} of {len(ops)} ops passed")
    return 1 if failed else 0
