"""Declares the tables and the scratch arrays of one C function."""

from collections.abc import Iterable

from ..ir.algebra import constant, integer
from ..ir.nodes import Array, walk
from ..ir.statements import Allocate, Block, Store
from ..ir.traversal import descend, expressions
from .operations import spell
from .statements import StatementWriter

# Beyond this, fixed-size arrays go on the heap: a thread's whole stack may be 128 KiB.
_MAX_STACK_NBYTES = 2**15 + 2**12
_TABLE_COLUMNS = 4


def arrays_in(body: Block) -> list[Array]:
    """In a fixed order."""
    arrays = [s.array for s in descend(body) if isinstance(s, Allocate | Store)]
    arrays += (expr.detail for expr in walk(expressions(body)) if isinstance(expr.detail, Array))
    return list(dict.fromkeys(arrays))


def declare_arrays(
    statements: StatementWriter, arrays: Iterable[Array], stack_nbytes: int = _MAX_STACK_NBYTES
) -> None:
    writer = statements.writer
    for array in (array for array in arrays if array.role in ("scratch", "table")):
        name = writer.arrays[array] = writer.name(array.name)
        nbytes = (array.capacity or 0) * array.dtype.bits // 8
        if array.role == "table":
            writer.line(f"static const {array.dtype.c} {name}[] = {{")
            numbers = [spell(constant(number, array.dtype), []).text for number in array.values]
            for start in range(0, len(numbers), _TABLE_COLUMNS):
                writer.line(f"    {', '.join(numbers[start : start + _TABLE_COLUMNS])},")
            writer.line("};")
        elif 0 < nbytes <= stack_nbytes:
            stack_nbytes -= nbytes
            alignment = "_Alignas(64) " if nbytes > 64 else ""
            writer.line(f"{alignment}{array.dtype.c} {name}[{array.capacity}];")
        else:
            writer.memory[array] = writer.name(f"{name}_memory")
            writer.line(f"{array.dtype.c} *{name} = NULL;")
            if array.capacity:
                statements.allocate(Allocate(array, integer(array.capacity)))
