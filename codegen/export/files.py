"""The files of an export."""

import os
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..generate import generate_ops
from ..model import Library, Op
from ..render.c_files import RenderedOp, c_context, derivatives_of, op_files
from ..render.c_names import ascii_name
from ..render.dtype_files import render_casts
from ..render.provenance import render_file
from ..toolchain.compiler import (
    ARITHMETIC_FLAGS,
    DEBUG_LEVELS,
    KERNEL_LEVEL,
    LANGUAGE_FLAGS,
    TARGET_FLAGS,
)
from ..toolchain.errors import BuildError
from ..toolchain.library import externs_of
from . import runtime_copy


@dataclass(frozen=True)
class _CopiedExterns:
    """Paths are relative to the export's folder."""

    files: dict[str, bytes]
    sources: list[str]
    include_flags: list[str]
    link_flags: list[str]


def exported_files(library: Library, ops: Sequence[Op]) -> dict[str, bytes]:
    rendered = generate_ops(ops, library, len(os.sched_getaffinity(0)), gradients=True)
    texts = _library_sources(library, rendered) | runtime_copy.runtime_sources()
    # Vector casts between all dtypes take 110 KiB for each target, and plain ones 25 KiB in all.
    has_vector_casts = len({dtype for op in ops for dtype in op.dtypes}) > 1
    if has_vector_casts:
        texts["kernels/dtype-casts.c"] = render_casts()
    else:
        texts["runtime/casts.c"] = render_file("plain_casts.c.j2", library, casts=render_casts())
    texts |= runtime_copy.headers(library, texts.values(), has_vector_casts)
    externs = _copy_externs(library)
    texts["Makefile"] = _makefile(library, sorted(texts), externs)
    return {name: text.encode() for name, text in texts.items()} | externs.files


def _library_sources(library: Library, ops: Sequence[RenderedOp]) -> dict[str, str]:
    with_gradients = [*ops, *(gradient for op in ops for gradient in op.gradients)]
    context = c_context(with_gradients, library) | {"has_own_runtime": True}
    templates = {
        f"{library.name}.h": "library.h.j2",
        "ops/flat-call.c": "flat_call.c.j2",
        "ops/tensor-bridge.c": "bridge.c.j2",
    }
    if context["derivatives"]:
        templates["ops/derivative-bridge.c"] = "derivative_bridge.c.j2"
    texts = {path: render_file(name, library, **context) for path, name in templates.items()}
    texts |= {path.removeprefix("c/"): text for path, text in op_files(with_gradients).items()}
    for op in ops:
        # Each in a file of its own, so that a program links the runtime only if it needs it.
        alone = context | {"functions": [op.tensor_function]}
        stem = f"ops/{ascii_name(op.name)[:200]}"
        texts[f"{stem}-tensor.c"] = render_file("tensor_calls.c.j2", library, **alone)
        for calls in derivatives_of(op):
            for kind, is_flat in (("flat", True), ("tensor", False)):
                part = {"derivatives": [calls], "has_flat": is_flat, "has_tensors": not is_flat}
                text = render_file("derivative_calls.c.j2", library, **context | part)
                texts[f"{stem}-{kind}-{calls.mode}.c"] = text
    return texts


def _copy_externs(library: Library) -> _CopiedExterns:
    """Files keep their places relative to each other. Absolute folders stay where they are."""
    declared = externs_of(library)
    local = declared.local
    files = local.read_files()
    folders = [*local.search_path, *local.library_path]
    base = os.path.commonpath(list(map(os.path.realpath, [local.folder, *folders, *files])))

    def copied(path: Path) -> str:
        real = os.path.join(os.path.realpath(path.parent), path.name)
        return os.path.normpath(os.path.join("extern", os.path.relpath(real, base)))

    def flags(option: str, names: Iterable[str]) -> list[str]:
        return [option + (n if os.path.isabs(n) else copied(local.folder / n)) for n in names]

    return _CopiedExterns(
        {copied(path): data for path, data in files.items()},
        [copied(path) for path in local.source_paths()],
        flags("-I", (".", *declared.include_dirs) if declared.search_path else ()),
        [*flags("-L", declared.library_dirs), *(f"-l{name}" for name in declared.libraries)],
    )


def _makefile(library: Library, paths: Sequence[str], externs: _CopiedExterns) -> str:
    def sources_in(folder: str) -> list[str]:
        return [path for path in paths if path.startswith(folder) and path.endswith(".c")]

    for path in externs.sources:
        if not re.fullmatch(r"[\w./+,@-]+\.c", path):
            raise BuildError(f"make can't take '{path}' as the name of a C file; rename it")
    return render_file(
        "export.mk.j2",
        library,
        name=library.name,
        targets=TARGET_FLAGS,
        sources={
            "KERNELS": sources_in("kernels/"),
            "OPS": sources_in("ops/"),
            "RUNTIME": sources_in("runtime/"),
            "EXTERN": externs.sources,
        },
        language_flags=LANGUAGE_FLAGS,
        kernel_level=KERNEL_LEVEL,
        debug_levels=DEBUG_LEVELS,
        arithmetic_flags=ARITHMETIC_FLAGS,
        include_flags=list(map(_make_word, externs.include_flags)),
        libraries=[*map(_make_word, externs.link_flags), "-lm", "-pthread"],
    )


def _make_word(text: str) -> str:
    """The text as one word of a shell command, in the value of a make variable."""
    return shlex.quote(text).replace("$", "$$").replace("#", "\\#")
