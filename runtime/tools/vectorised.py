"""Whether an op's kernel uses vector instructions, read from the compiler's assembly."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

from opsmith.codegen.dtypes import DType
from opsmith.codegen.generate import generate_op
from opsmith.codegen.model import Library, Op
from opsmith.codegen.toolchain.compiler import Compiler
from opsmith.codegen.toolchain.driver import run_tool
from opsmith.codegen.toolchain.library import externs_of, plan_kernels
from opsmith.runtime import _core

_PACKED = re.compile(
    r"^\s+v?(add|sub|mul|div|sqrt|min|max|fn?m(add|sub)\d+|cmp\w*|round|rndscale)p[sd]\s"
    r"|^\s+v?p(add|sub|mul|min|max|cmp|abs)\w+\s"
    r"|^\s+v(p?and|p?or|blend|pblend|cvt|ps[lr][la])\w*\s.*[yz]mm"
    r"|^\s+(f?(add|sub|mul|mla|div|sqrt|abs|neg|cm\w+)|[fsu](min|max))\s+v\d+\.\d+[bhsd]",
    re.MULTILINE,
)


def is_vectorised(op: Op, dtype: DType, library: Library) -> bool:
    """For contiguous rows: the loop that runs across several rows doesn't count."""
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
    functions = re.split(r"^(?=[A-Za-z_][\w.]*:)", assembly, flags=re.MULTILINE)
    return any(_PACKED.search(code) for code in functions if "across" not in code.split(":")[0])
