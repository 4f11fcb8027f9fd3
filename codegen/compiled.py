"""What the kernel compiler tells the rest of the generator about an op."""

from dataclasses import dataclass

from .dtypes import DType
from .model import Op
from .size_expressions import SizeExpression


@dataclass(frozen=True)
class Size:
    name: str  # as written: "n", "3" or "n - window + 1"
    fixed: int | None = None
    expression: SizeExpression | None = None

    @property
    def computed(self) -> bool:
        return self.expression is not None


@dataclass(frozen=True)
class Kernel:
    dtype: DType | None  # T; None for a comparison of int64 with uint64
    operands: tuple[DType, ...]  # the inputs, then the results
    cost: float
    streamable: frozenset[int] = frozenset()  # places of the inputs that it can fetch in parts
    matrices: frozenset[int] = frozenset()  # and of those that rows must share to be one product
    tables: frozenset[int] = frozenset()  # and of those that it only looks values up in


@dataclass(frozen=True)
class Shortcut:
    input: int
    value: float
    op: "CompiledOp"


@dataclass(frozen=True)
class CompiledOp:
    """One entry of a library's table.

    `source` is compiled once per target, and defines `<symbol>_loops_<target>`, with an entry per
    kernel. `resolve_sizes` belongs in the file that describes the op: it is empty, or C that needs
    opsmith/kernel.h and defines the static function `resolve_sizes`.
    """

    op: Op
    symbol: str  # a C name that is unique to the library and the op
    sizes: tuple[Size, ...]
    dims: tuple[tuple[int, ...], ...]  # for each operand, its positions in `sizes`
    kernels: tuple[Kernel, ...]
    source: str
    resolve_sizes: str = ""
    may_fail: bool = False
    is_comparison: bool = False
    is_order_free: bool = False
    runs_rows_in_step: bool = False  # through a sequential loop
    shares_loops: bool = False  # among threads
    shortcuts: tuple[Shortcut, ...] = ()

    @property
    def is_elementwise(self) -> bool:
        return not any(self.dims)

    @property
    def has_axis(self) -> bool:
        inputs = self.dims[: len(self.op.signature.inputs)]
        return any(inputs) and all(len(dims) < 2 for dims in self.dims)

    @property
    def has_keepdims(self) -> bool:
        return self.has_axis and not any(self.dims[len(self.op.signature.inputs) :])
