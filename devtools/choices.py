"""What the options of `opsmith test` and `opsmith bench` select."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from opsmith.codegen.dtypes import DTYPE_SYNONYMS, DType
from opsmith.codegen.errors import UsageError, did_you_mean
from opsmith.codegen.model import Library, NativeOp, Op


@dataclass(frozen=True)
class Choices:
    names: Sequence[str] = ()
    dtype: str | None = None
    # Lengths by the names of sizes, or the shape of the first input that has the most dimensions.
    shape: dict[str, int] | tuple[int, ...] = field(default_factory=dict)

    def ops(self, library: Library) -> list[Op | NativeOp]:
        for name in self.names:
            if name not in library.ops:
                suggestion = did_you_mean(name, library.ops)
                raise UsageError(f"{library.file} has no op '{name}'{suggestion}")
        ops = [library.ops[name] for name in dict.fromkeys(self.names or library.ops)]
        kernels = [op for op in ops if isinstance(op, Op)]
        if self.dtype:
            known = list(dict.fromkeys(t.name for op in kernels for t in op.dtypes))
            if self.dtype not in known:
                hint = did_you_mean(self.dtype, known, DTYPE_SYNONYMS)
                raise UsageError(f"no op that was chosen has the dtype '{self.dtype}'{hint}")
            ops = [op for op in kernels if self.dtypes(op.dtypes)]
        sizes = {name for op in kernels for name in op.signature.size_names}
        for name in self.shape if isinstance(self.shape, dict) else ():
            if name not in sizes:
                hint = f"; they have {', '.join(sorted(sizes))}" if sizes else ""
                raise UsageError(f"no op that was chosen has the size '{name}'{hint}")
        return ops

    def dtypes(self, listed: Sequence[DType]) -> list[DType]:
        return [t for t in listed if self.dtype in (None, t.name)]

    def sizes(self, op: Op) -> dict[str, int]:
        if isinstance(self.shape, dict):
            return {n: length for n, length in self.shape.items() if n in op.signature.size_names}
        dims = max((given.dims for given in op.signature.inputs), key=len, default=())
        if len(dims) > len(self.shape):
            raise UsageError(f"'{op.name}' needs a shape of {len(dims)} dimensions or more")
        pairs = zip(reversed(dims), reversed(self.shape))
        return {dim: length for dim, length in pairs if isinstance(dim, str)}

    def leading_shape(self, op: Op) -> tuple[int, ...] | None:
        """The dimensions that broadcast, if a whole shape was given."""
        rank = max((len(given.dims) for given in op.signature.inputs), default=0)
        return None if isinstance(self.shape, dict) else self.shape[: len(self.shape) - rank]
