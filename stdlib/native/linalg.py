"""The `linalg` extension. NumPy's LAPACK does the work, on the tensors' own memory."""

from typing import Any, Literal, cast

import numpy as np

from opsmith.runtime._core import Tensor, asarray, result_type
from opsmith.runtime.library import standard
from opsmith.stdlib.native.common import (
    array_op,
    as_dtype,
    check_choice,
    without_halves,
)
from opsmith.stdlib.native.delegation import call_numpy, call_numpy_for_several
from opsmith.stdlib.native.types import (
    ArrayLike,
    DTypeLike,
    EigResult,
    QRResult,
    SlogdetResult,
    SVDResult,
)
from opsmith.stdlib.native.views import diagonal


def _as_complex(x: Tensor) -> Tensor:
    """NumPy makes eigenvalues real when they happen to be; the standard doesn't."""
    return as_dtype(x, result_type(x, 1j))


def _without_infinity(x: ArrayLike) -> Tensor:
    """LAPACK's SVD refuses a NaN, but given an infinity it may never return."""
    x = asarray(x)
    if standard.any(standard.isinf(x)):
        raise np.linalg.LinAlgError("the matrix holds an infinity")
    return x


def _tolerance(rtol: ArrayLike | None) -> Any:
    return None if rtol is None else np.asarray(without_halves(asarray(rtol)))


@array_op
def cholesky(x: ArrayLike, /, *, upper: bool = False) -> Tensor:
    return call_numpy(np.linalg.cholesky, x, upper=upper)


@array_op
def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Tensor:
    return call_numpy(np.linalg.cross, x1, x2, axis=axis)


@array_op
def det(x: ArrayLike, /) -> Tensor:
    return call_numpy(np.linalg.det, x)


@array_op
def eig(x: ArrayLike, /) -> EigResult:
    return EigResult(*map(_as_complex, call_numpy_for_several(np.linalg.eig, x)))


@array_op
def eigh(x: ArrayLike, /) -> EigResult:
    return EigResult(*call_numpy_for_several(np.linalg.eigh, x))


@array_op
def eigvals(x: ArrayLike, /) -> Tensor:
    return _as_complex(call_numpy(np.linalg.eigvals, x))


@array_op
def eigvalsh(x: ArrayLike, /) -> Tensor:
    return call_numpy(np.linalg.eigvalsh, x)


@array_op
def inv(x: ArrayLike, /) -> Tensor:
    return call_numpy(np.linalg.inv, x)


@array_op
def matrix_norm(
    x: ArrayLike, /, *, keepdims: bool = False, ord: float | Literal["fro", "nuc"] | None = "fro"
) -> Tensor:
    return call_numpy(np.linalg.matrix_norm, x, keepdims=keepdims, ord=ord)


@array_op
def matrix_power(x: ArrayLike, n: int, /) -> Tensor:
    return call_numpy(np.linalg.matrix_power, x, n=n)


@array_op
def matrix_rank(x: ArrayLike, /, *, rtol: ArrayLike | None = None) -> Tensor:
    return call_numpy(np.linalg.matrix_rank, _without_infinity(x), rtol=_tolerance(rtol))


@array_op
def outer(x1: ArrayLike, x2: ArrayLike, /) -> Tensor:
    a, b = asarray(x1), asarray(x2)
    if a.ndim != 1 or b.ndim != 1:
        raise ValueError(f"needs two vectors, not the shapes {a.shape} and {b.shape}")
    return a[:, None] * b


@array_op
def pinv(x: ArrayLike, /, *, rtol: ArrayLike | None = None) -> Tensor:
    return call_numpy(np.linalg.pinv, _without_infinity(x), rtol=_tolerance(rtol))


@array_op
def qr(x: ArrayLike, /, *, mode: Literal["reduced", "complete"] = "reduced") -> QRResult:
    check_choice("mode", mode, ("reduced", "complete"))
    return QRResult(*call_numpy_for_several(np.linalg.qr, x, mode=mode))


@array_op
def slogdet(x: ArrayLike, /) -> SlogdetResult:
    return SlogdetResult(*call_numpy_for_several(np.linalg.slogdet, x))


@array_op
def solve(x1: ArrayLike, x2: ArrayLike, /) -> Tensor:
    return call_numpy(np.linalg.solve, x1, x2)


@array_op
def svd(x: ArrayLike, /, *, full_matrices: bool = True) -> SVDResult:
    x = _without_infinity(x)
    return SVDResult(*call_numpy_for_several(np.linalg.svd, x, full_matrices=full_matrices))


@array_op
def svdvals(x: ArrayLike, /) -> Tensor:
    return call_numpy(np.linalg.svdvals, x)


@array_op
def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Tensor:
    return cast(Tensor, standard.sum(diagonal(asarray(x), offset=offset), axis=-1, dtype=dtype))


@array_op
def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Tensor:
    return cast(Tensor, standard.vecdot(asarray(x1), asarray(x2), axis=axis))


@array_op
def vector_norm(
    x: ArrayLike,
    /,
    *,
    axis: int | tuple[int, ...] | None = None,
    keepdims: bool = False,
    ord: float = 2,
) -> Tensor:
    return call_numpy(np.linalg.vector_norm, x, axis=axis, keepdims=keepdims, ord=ord)
