"""Renders a library as files, and keeps a folder of them up to date."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import TypeVar

from .compile import check_op, compile_op
from .compile_derivative import (
    Derivatives,
    check_grad,
    compile_derivative,
    compile_first_derivatives,
)
from .deep_stack import with_room_to_recurse
from .derivative import Derivative
from .digests import digest_of
from .dtypes import DTYPES, choose_listed
from .frontend.loader.limits import too_long_a_chain
from .model import CBody, Library, Op
from .render.c_files import RenderedOp, c_context, op_files, render_c_files, render_op
from .render.dtype_files import render_casts, render_dtypes_header
from .render.provenance import MARK, render_file
from .render.python_files import render_bindings
from .render.reference import render_reference
from .render.stubs import render_stubs
from .render.vector_files import render_vector_headers

FACTS_FILE = "facts"

_Made = TypeVar("_Made")
_OPS_WORTH_A_PROCESS = 12
_GENERATED_PATTERNS = ("*.py", "*.pyi", "*.md", "*.h", "c/**/*.c", "include/**/*.h")
# How a forked worker gets the ops and their library, which don't pickle.
_inherited: list[tuple[Sequence[Op], Library]] = []


def _render(op: Op, library: Library, gradients: bool) -> RenderedOp:
    compiled = compile_op(op, library)
    check_grad(compiled, library)
    rendered = render_op(compiled, library)
    # Only natives of the standard library call private ops, and few need their gradients.
    if not gradients or (op.is_private and not (library.is_standard and op.grad)):
        return rendered
    gradient = compile_first_derivatives(compiled, library)
    kernels = tuple(render_op(each, library) for each in gradient.compiled)
    return replace(rendered, gradients=kernels, refusals=gradient.refusals)


def within_limits(op: Op, work: Callable[[], _Made]) -> _Made:
    try:
        return with_room_to_recurse(work)
    except RecursionError:
        raise too_long_a_chain(op.where) from None


def generate_op(op: Op, library: Library, gradients: bool = False) -> RenderedOp:
    return within_limits(op, lambda: _render(op, library, gradients))


def _is_only_inlined(op: Op, library: Library) -> bool:
    """Whether tracing finds all its mistakes, and nothing needs its C."""
    has_c_body = any(isinstance(body, CBody) for body in op.bodies.values())
    return op.is_private and not (library.is_standard or op.grad or has_c_body)


def _generate_inherited(index: int, gradients: bool) -> RenderedOp:
    ops, library = _inherited[0]
    return generate_op(ops[index], library, gradients)


def generate_ops(
    ops: Sequence[Op], library: Library, processes: int, gradients: bool = False
) -> list[RenderedOp]:
    processes = min(processes, len(ops) // _OPS_WORTH_A_PROCESS)
    if processes < 2:
        return [generate_op(op, library, gradients) for op in ops]
    import multiprocessing  # which would add 20 ms to every first build
    from concurrent.futures import ProcessPoolExecutor

    fork = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(processes, fork, _inherited.append, ((ops, library),)) as pool:
        return list(pool.map(_generate_inherited, range(len(ops)), repeat(gradients)))


def _gradients(ops: Iterable[RenderedOp]) -> list[RenderedOp]:
    return [gradient for op in ops for gradient in op.gradients]


def _outlined(op: Op, library: Library) -> RenderedOp:
    compiled = compile_op(op, library, only=())
    check_grad(compiled, library)
    return render_op(compiled, library, has_flat_functions=False)


def render_outline(library: Library) -> dict[str, str]:
    """Bindings for ops that are yet to be compiled. It finds every mistake in their formulas."""
    declared = (op for op in library.ops.values() if isinstance(op, Op))
    ops = {op.name: within_limits(op, partial(_outlined, op, library)) for op in declared}
    public = {name: op for name, op in ops.items() if not name.startswith("_")}
    return render_bindings(library, public, is_outline=True)


def _in_one_file(op: RenderedOp, library: Library, target: str) -> tuple[dict[str, str], object]:
    """The C, and the name of its table."""
    files, context = op_files([op]), c_context([op], library)
    parts = [f"#define OPSMITH_WITH_{target.upper()}\n", *map(files.pop, op.files)]
    files["c/kernels/op.c"] = "".join([*parts, render_file("table.c.j2", library, **context)])
    return files, context["table"]


def render_lone_op(library: Library, name: str, dtype: str, target: str) -> dict[str, str]:
    """One file of C, and what Python must know beside it.

    It has the kernel that a call in `dtype` would choose, or all of them if that is no dtype."""
    op = library.ops[name]
    assert isinstance(op, Op)
    only = op.dtypes
    if dtype in DTYPES and not op.shortcuts:
        only = (choose_listed(DTYPES[dtype], op.dtypes) or op.dtypes[-1],)
    compiled = within_limits(op, lambda: compile_op(op, library, only))
    within_limits(op, lambda: check_grad(compiled, library))
    rendered = render_op(compiled, library, has_flat_functions=False)
    files, table = _in_one_file(rendered, library, target)
    facts = {"table": table, "sizes": rendered.size_expressions, "digest": digest_of(op, library)}
    return files | {FACTS_FILE: repr(facts | {"tables": rendered.tables})}


def render_lone_derivative(
    library: Library, name: str, derivative: Derivative, dtype: str, target: str
) -> dict[str, str]:
    """As `render_lone_op`, for the op's own T. There is no C if it is zero or refused."""
    op = library.ops[name]
    assert isinstance(op, Op)

    def compile_it() -> Derivatives:
        compiled = compile_op(replace(op, shortcuts=()), library, only=())
        return compile_derivative(compiled, library, derivative, DTYPES[dtype])

    found, files, table = within_limits(op, compile_it), dict[str, str](), None
    for compiled in found.compiled:
        rendered = render_op(compiled, library, has_flat_functions=False)
        files, table = _in_one_file(rendered, library, target)
    facts = {"table": table, "refusal": next(iter(found.refusals.values()), None)}
    return files | {FACTS_FILE: repr(facts)}


def render_library(
    library: Library, processes: int = 1, *, gradients: bool = True
) -> dict[str, str]:
    """The text of each file, by its relative path.

    More than one process means a fork, which is for a program that has no threads of its own.
    """
    # A user's private ops are compiled only to find their mistakes.
    declared = [op for op in library.ops.values() if isinstance(op, Op)]
    for op in (op for op in declared if _is_only_inlined(op, library)):
        within_limits(op, partial(check_op, op, library))
    compiled = [op for op in declared if not _is_only_inlined(op, library)]
    generated = generate_ops(compiled, library, processes, gradients)
    ops = {op.name: op for op in generated if library.is_standard or not op.name.startswith("_")}
    files = {
        **render_c_files([*ops.values(), *_gradients(ops.values())], library),
        **render_bindings(library, ops),
        **render_stubs(library, ops),
        "reference.md": render_reference(library, ops),
    }
    if library.is_standard:
        files |= {"include/opsmith/dtypes.h": render_dtypes_header(), "c/casts.c": render_casts()}
        files |= render_vector_headers()
    return dict(sorted(files.items()))


def _our_files(folder: Path) -> Iterator[str]:
    for pattern in _GENERATED_PATTERNS:
        for path in filter(Path.is_file, folder.glob(pattern)):
            with path.open("rb") as stream:
                if MARK.encode() in stream.readline(200):
                    yield path.relative_to(folder).as_posix()


def find_stale(files: Mapping[str, str], folder: Path) -> list[str]:
    """The files that are missing from the folder, differ there, or are left from earlier."""

    def is_current(name: str) -> bool:
        path = folder / name
        return name in files and path.is_file() and path.read_bytes() == files[name].encode()

    return sorted(name for name in {*files, *_our_files(folder)} if not is_current(name))


def write_files(files: Mapping[str, str], folder: Path) -> None:
    """Unchanged files are left alone, so that build tools don't see them as new."""
    taken = [name for name in files if (folder / name).exists()]
    if taken and not any(_our_files(folder)):
        raise FileExistsError(f"{folder / taken[0]} was not written by opsmith, and would be lost")
    for name in find_stale(files, folder):
        path = folder / name
        if name in files:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(files[name].encode())
        else:
            path.unlink()
