"""Whether an op's kernel computes in vectors."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

from opsmith.codegen.dtypes import DType
from opsmith.codegen.generate import generate_op
from opsmith.codegen.inspection import history
from opsmith.codegen.ir.nodes import walk
from opsmith.codegen.ir.statements import CallC
from opsmith.codegen.ir.traversal import descend, expressions
from opsmith.codegen.ir.vectors import VectorType
from opsmith.codegen.model import Library, Op
from opsmith.codegen.toolchain.compiled_files import plan_kernels
from opsmith.codegen.toolchain.compiler import Compiler
from opsmith.codegen.toolchain.library import externs_of
from opsmith.codegen.toolchain.processes import run_tool
from opsmith.runtime import _core

_PACKED = re.compile(
    r"^\s+v?(add|sub|mul|div|sqrt|min|max|fn?m(add|sub)\d+|cmp\w*|round|rndscale)p[sd]\s"
    r"|^\s+v?p(add|sub|mul|min|max|cmp|abs)\w+\s"
    r"|^\s+v(p?and|p?or|blend|pblend|cvt|ps[lr][la])\w*\s.*[yz]mm"
    r"|^\s+(f?(add|sub|mul|mla|div|sqrt|abs|neg|cm\w+)|[fsu](min|max))\s+v\d+\.\d+[bhsd]",
    re.MULTILINE,
)


def _has_packed_assembly(op: Op, dtype: DType, library: Library) -> bool:
    alone = replace(op, bodies={dtype: op.bodies[dtype]}, shortcuts=())
    target = _core.cpu_target().replace("neon", "baseline")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        path, source = next(iter(generate_op(alone, library).files.items()))
        (folder / path).parent.mkdir(parents=True)
        (folder / path).write_text(source, encoding="utf-8")
        compiler = Compiler.from_environment()
        plan = plan_kernels(library.name, folder, compiler, [target], externs_of(library))
        run_tool([*plan.compile_command(plan.units[0], folder / "kernel.s"), "-S"])
        assembly = (folder / "kernel.s").read_text(errors="replace")
    return bool(_PACKED.search(assembly))


def describe_vectors(op: Op, dtype: DType, library: Library) -> str:
    """For contiguous rows. Filling a result with zeros doesn't count."""
    lowered = history(op, library, dtype).lowered
    body = lowered.along.body
    vectors = (expr for expr in walk(expressions(body)) if isinstance(expr.dtype, VectorType))
    if any(vector.free for vector in vectors):
        return "vectorised"
    # Only the C compiler can vectorise a C body.
    calls_c = any(isinstance(statement, CallC) for statement in descend(body))
    if calls_c and _has_packed_assembly(op, dtype, library):
        return "vectorised"
    return (
        "not vectorised along a row, but rows run in step" if lowered.in_step else "not vectorised"
    )
