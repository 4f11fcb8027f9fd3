"""The forms that the writer draws from. A capital letter is a hole.

    A B C  numbers or arrays     I J  integer arrays  K  parts of a key    V  a variable
    R U    rows                  M    masks           S  slices            X  an axis
    Z      a single float        N    an integer      Q  a regular matrix  Y  axis and keepdims

Holes K, S and X are filled anew each time. A `#` becomes a number, which makes a name new.
"""

import re


def _split(text: str) -> list[str]:
    return re.split(r"; |\n", text.strip())


ELEMENTWISE = _split("""
A + B; A - B; A * B; -A; abs(A); A / (1 + B * B); A**2; np.maximum(A, B); np.where(M, A, B)
np.clip(A, -1, 2); np.tanh(A); np.fmax(A, B); np.fmin(A, B); np.fmod(A, 3); np.nan_to_num(A)
np.heaviside(A, 0.5); np.sinc(A); np.radians(A); np.round(A * 0.37, 1); (A if Z > 0.1 else -A)
np.where(M, np.nan, A); M * A; A * Z; np.divmod(A, 0.75)[1]; np.angle(A + 1j * B)
A * GAIN; TAPS[N % 3] * A; bend(A); spread(R); bend(A, B)
""")
ATTRIBUTES = _split("""
A.T; A.mT; A.real; A.imag; (A * (1 + 2j) + B).imag; (A * (B - 1j)).real; A / (A.size + 1)
A + A.ndim; A * A.shape[X]; np.zeros(A.shape, A.dtype); A.astype(B.dtype); A.flat[N]
""")
INDEXING = _split("""
A[K]; A[K, K]; A[..., K]; A[K, K, K]; A[K, ..., K]; A[:, None]; A[None]; A[K, None, K]
A[..., None]; A[I]; A[:, I]; A[I, K]; A[K, I]; A[I, J]; A[I, K, J]; A[K, I, K]; A[..., I]
A[I[:, None], J]; A[I, None]; A[[0, -1, 1]]; A[K][K]; A[A > 0].sum(); A[M].sum(); A[M].mean()
A[M].max(); A[M].std(); (A[M] * B[M]).sum(); A[M].size; A[M].sum(axis=0); A[:, M].sum(axis=1)
np.median(A[M]); A[M][N].sum(); R[N:].sum(); (R[:N] * U[:N]).sum(); (R[:N] + U).sum()
np.take(A, I, axis=X); np.take(A, (1, 0)); TABLE[I % 2, K]; A[np.nonzero(M)].sum()
""")
MAKING = _split("""
A.copy(); np.array(A); np.array([Z, 1.5, N]); np.array((A, B)); np.array([[Z, 1], [N, -2]])
np.zeros(A.shape); np.ones((len(A), 2)); np.full(A.shape, Z); np.full((2, c), N); np.zeros(c + 1)
np.empty(A.shape).size; np.empty_like(A).ndim; np.zeros_like(A); np.ones_like(A)
np.full_like(A, 2.5); np.eye(len(A)); np.eye(len(A), c, 1); np.eye(3, k=-1); np.arange(len(A)) / 4
np.arange(0.5, len(A), 0.75); np.linspace(Z, 2, len(A)); np.linspace(0, 1, c, endpoint=False)
np.meshgrid(R, U)[X]; np.meshgrid(R, U, indexing='ij')[X]; np.full((2, len(R)), R)
np.linspace(A, B, c); np.meshgrid(A, R)[0]
""")
SHAPING = _split("""
A.ravel(); A.flatten(); A.reshape(-1, 1); A.reshape(A.shape[::-1]); np.reshape(A, (len(A), -1))
np.transpose(A); np.transpose(A, (1, 0, 2)); A.transpose(2, 0, 1); np.swapaxes(A, X, X)
np.moveaxis(A, X, X); np.expand_dims(A, X); np.squeeze(A[:, None], 1); np.flip(A); np.flip(A, X)
np.broadcast_to(A, (2, *A.shape)); np.concatenate((A, B), axis=X); np.concatenate([A, B, A])
np.concatenate((A, B), axis=None); np.stack((A, B), axis=X); np.stack([A, B, C]); np.append(A, B)
np.hstack((A, B)); np.vstack((A, B)); np.column_stack((A, B)); np.roll(A, N); np.roll(A, N, X)
np.diff(A); np.diff(A, 2, axis=X); np.diag(A); np.diag(A, -1); np.diag(A, c); np.diagonal(A, 1)
np.tril(A); np.tril(A, N); np.triu(A); np.triu(A, k=N); np.repeat(A, 2, X); np.repeat(A, c)
np.tile(A, 2); np.flip(A, (0, 1)); np.roll(A, (1, N), (0, 1))
""")
REDUCING = _split("""
A.sum(Y); np.sum(A, X); np.prod(np.tanh(A), Y); A.mean(Y); A.var(Y); A.std(Y); A.min(Y); A.max(Y)
np.var(A, ddof=1, Y); A.std(ddof=c, Y); A.argmax(Y); np.argmin(A, Y); M.any(Y) * 1.0; M.sum(Y)
np.all(M, Y) * 2; M.mean(Y); np.count_nonzero(M, Y); np.ptp(A, Y); A.cumsum(axis=X); R.cumsum()
np.cumsum(A); np.cumprod(np.tanh(A), axis=X); np.nansum(A, Y); np.nanmean(A, Y); np.nanmin(A, Y)
np.nanmax(A, Y); np.nanvar(A, Y); np.nanstd(A, ddof=1, Y); np.nanargmax(A, axis=X)
np.nanargmin(A); np.average(A, X, 1 + R * R); np.average(A, weights=1 + B * B); np.trapezoid(A)
np.trapezoid(A, R); np.nanmax([A, B], Y)
special.softmax(A, axis=X); special.log_softmax(A); A.sum(where=M, Y)
""")
PRODUCTS = _split("""
A @ B; A @ A.mT; A.T @ B; np.matmul(A, B); np.dot(A, B); A.dot(R); np.inner(A, B); np.vdot(A, B)
np.outer(A, B); np.cross(A[..., :3], B[..., :3]); np.cross(TAPS, A[..., -3:]); np.trace(A)
np.trace(A, 1); np.einsum('ij,kj->ik', A, B); np.einsum('ij,ij', A, B); np.einsum('ji', A)
np.einsum('ii->i', Q); np.einsum('ii', Q); np.einsum('...j,...j->...', A, B)
np.einsum('bij,i->jb', A, R); np.einsum('i,ij,j', R, A, U); np.einsum('bij,bkj->bik', A, B)
np.einsum('i...->...', A); np.convolve(R, U); np.convolve(R, TAPS, 'same'); np.polyval(TAPS, A)
np.convolve(R, U, 'valid'); np.inner(A + 1j, B * 1j).real; np.vdot(A + 1j, B - 1j).imag
""")
ORDER = _split("""
np.sort(A); np.sort(A, axis=X); np.sort(A, axis=None); np.argsort(A, axis=X, kind='stable')
np.searchsorted(np.sort(R), A); np.searchsorted(np.sort(R), A, side='right'); np.median(A, Y)
np.quantile(A, 0.3, Y); np.quantile(A, [0, 0.25, 1], Y); np.percentile(A, 80, Y)
np.interp(A, np.arange(len(R)) - 1.5, R)
""")
SYSTEMS = _split("""
np.linalg.norm(A); np.linalg.norm(A, Y); np.linalg.norm(R, 1); np.linalg.norm(A, np.inf, X)
np.linalg.norm(A, ord=3, axis=X); np.linalg.solve(Q, A); np.linalg.inv(Q); np.linalg.det(Q / 2)
np.linalg.det(A[..., :2, :2]); np.linalg.cholesky(Q @ Q.mT)
""")
STATISTICS = _split("""
special.gamma(np.tanh(A) * 3 + 0.1); special.digamma(abs(A) + 0.3); special.ndtr(A)
special.ndtri(special.expit(A / 4)); special.erfinv(np.tanh(A) * 0.99); special.expit(A)
special.logit(0.5 + np.tanh(A) / 3); special.xlogy(A, abs(B) + 0.5)
""")
RANDOM = _split("""
random.uniform(N, I); random.uniform(I, 7); random.normal(N, I); random.normal(c, N)
(random.bits(I, N) >> 58) * 1.0; random.uniform(I[:, None], J); (random.bits(N, N) % 7) * 0.5
""")
EXPRESSIONS = [
    *(ELEMENTWISE, ATTRIBUTES, INDEXING, INDEXING, MAKING, SHAPING, REDUCING, REDUCING),
    *(PRODUCTS, ORDER, SYSTEMS, STATISTICS, RANDOM),
]

# For each other hole: plain fillings, and those with holes of their own.
HOLES = {
    "R": (["x", "m[0]", "m[:, -1]", "u[0, :, 0]"], ["A", "A", "A.ravel()"]),
    "I": (
        ["p", "p", "p[::-1]", "p[:2]", "(p // 2)", "(p % 3 - 1)", "np.arange(len(x))"],
        _split(
            """
        I + 1; I % len(A); -I; np.argsort(R, kind='stable'); A.argmax(axis=X); np.arange(len(A))
        np.arange(len(A) - 1, -1, -2); np.where(M, I, 0); np.clip(I, 0, c); I.astype(np.int8)
        abs(A).astype(np.int64); np.stack((I, I // 2)); np.array([N, 0]); np.cumsum(M) // 2
        """.replace("        ", "")
        ),
    ),
    "M": (
        ["(x > 0)", "(m < 0.5)", "(u != 0)", "(p >= 0)"],
        ["A > 0.1", "A <= B", "~M", "M & (A < 1.1)", "M | (A > B)", "np.isnan(A)", "I % 2 == 0"],
    ),
    "Z": (
        ["x[0]", "t", "m[-1, 0]", "0.75"],
        ["A.sum()", "A.max()", "float(N)", "abs(complex(Z, 1))", "round(Z * 0.37, 2)", "R[N]"],
    ),
    "N": (
        ["0", "1", "-1", "2", "c", "j", "p[0]"],
        ["int(Z)", "len(A) // 2", "R.argmin()", "M.sum() % 3", "int(bool(Z))", "divmod(N, 2)[X]"],
    ),
    "Q": (
        ["(m.T @ m / 9 + np.eye(m.shape[1]))"],
        [
            "np.tanh(A @ A.mT) / A.shape[-2] + 2 * np.eye(A.shape[-2])[::-1]",
            "np.tanh(R[:, None] - 2 * R) / len(R) - 2 * np.eye(len(R))",
        ],
    ),
}
SLICES = _split(":; :; 1:; :-1; ::2; ::-1; 1:-1; 2:; :-2; -2::-1; :3; :1; c:; :c; ::c; 5:0:-2")
KEYS = [*SLICES, *["0", "1", "-1", "2", "c", "p[0]", "j"] * 2]
AXES = ["0", "1", "-1", "0", "-1", "2", "-2"]
AXIS_KEYWORDS = _split("""
axis=X; axis=X; axis=X, keepdims=True; axis=None; keepdims=True; axis=(0, -1)
axis=(1, 0), keepdims=True
""")

CHANGES = _split("""
V[K] = A; V[K] += A; V[S] = V[S]; V[S] -= V[S]; V[K, K] = A; V[S, S] += V[S, S]; V[..., K] *= A
V += A; V[:] = V[::-1]; V[:] = V.T; V[V > 0] = 0.25; V[M] += 1; V[M] = A[M]; V[M] *= -V[M]
V[I] = A; V[I] += A; V[K, I] = Z; V[I, J] -= A; V[I] = V[I[::-1]]; V[M, K] = Z; V -= V[0]
V[K], V[K] = V[K].sum(), V[K].max(); V[S] = np.cumsum(V[S], axis=0); V[:] = V @ V; V[K][K] = Z
V = V * 0.5 + A; V[...] = A; V[K] = V[K] = Z; V.T[K] = A; V[N:] = Z; V[:N] += R[:N]; V.sort()
V.fill(Z); np.add(V, A, out=V); t += Z; t = Z; j = N; t = V[K] = Z; j, t = N, t + j
j, t = divmod(N, 3)[0], divmod(Z, 0.75)[1]; t += (Z > 0) * 2 - bool(N); t -= round(Z)
V[K, K, K] += A; V[I[:, None], J] = A; V[:, M] *= Z; V[K, None] = A; V[V.argmax(axis=0)] = Z
""")
BLOCKS = [
    "for i in range(len(V)):\n    V[i] += V[i - 1] * 0.5",
    "for i in range(1, len(V)):\n    V[i, ...] = A[i] - V[i - 1]",
    "for i, row# in enumerate(A):\n    V[i] = V[i] * 0.5 + row#.sum()",
    "for i, a# in enumerate(R, 1):\n    t += i * a#",
    "for a#, b# in zip(A, reversed(B)):\n    V[K] += (a# * b#).sum()",
    "for i, (a#, b#) in enumerate(zip(R, I)):\n    t = t / 2 + a# * b# - i",
    "for a# in (Z, 2, N):\n    t = t / 2 + a#",
    "for a# in (-A, B * 2):\n    V += a#",
    "for a#, b# in A[:, :2]:\n    t += (a# - 2 * b#).sum()",
    "for a# in A[M]:\n    t = t / 2 + a#.sum()",
    "for i in I:\n    V[i] += 1",
    "for i in reversed(range(N, len(V))):\n    V[i] -= i\n    j = i",
    "for b# in A:\n    for a# in b#:\n        if a# < 0:\n            continue\n        t += a#",
    "for i in range(len(V)):\n    V[i:] -= V[i] * 0.25",
    "for i in range(len(V)):\n    for h in range(V.shape[1]):\n        V[i, h] += A[i] * h",
    "for i in range(len(V)):\n    if V[i].sum() > 0.1:\n        break\nelse:\n    CHANGE",
    "i = 0\nwhile i < len(V) and V[i].max() > -1.1:\n    V[i] = -V[i]\n    i += 2",
    "i = j = 0\nwhile i < c:\n    i += 1\n    if Z > 0.6:\n        break\nelse:\n    CHANGE",
    "i = 0\nwhile True:\n    CHANGE\n    i += 1\n    if i > 2 or Z < 0.1:\n        break",
    "a# = R * 1.0\nwhile len(a#) > 1:\n    a# = (a#[1:] - a#[:-1])[::2]\nt += a#.sum()",
    "for _ in range(3):\n    CHANGE",
    "for i in range(len(x) // 2):\n    CHANGE\n    V[:] = np.tanh(V)",
    "if Z > 0.1:\n    CHANGE\nelse:\n    CHANGE",
    "if Z > 0.1:\n    a# = R[1:]\nelif M.any():\n    a# = U\nelse:\n    a# = R\nt += a#.sum()",
    "a#, b# = A.shape[:2]\nj = a# - b#",
]
# These rest on names that share an array, on ranks that differ, or on Python's own functions.
PYTHON_BLOCKS = [
    "V[K], V[K] = V[K], V[K]",
    "row# = V[K]\nrow#[K] = A",
    "row# = V[S]\nCHANGE\nt += row#.sum()",
    "row# = V[K]\nrow# += Z",
    "row# = V\nrow# *= 2",
    "for row# in V:\n    row# /= 1 + abs(row#).sum()",
    "for row#, a# in zip(V, A):\n    row# -= a#",
    "bump(V, Z)",
    "CHANGE\nbump(V.copy(), Z)\nbump(V[I], 1)",
    "bump(V[K], A)",
    "a# = Z if Z > 0.1 else A\nt += np.sum(a#)",
    "a# = 1.0\nif Z > 0.1:\n    a# = A\nV += a#",
    "a# = 0.5\nfor row# in A[:N]:\n    a# = a# + row#\nt += np.sum(a# + 1)",
    "a# = np.array(Z)\nb# = a#\nb# += 1\nt += a#",
    "def inner#(a, b=2):\n    return a * b + V.sum()\nCHANGE\nV += inner#(A)",
    "for i, h in np.ndindex(V.shape):\n    V[i, h] += i - h",
    "t += np.add.outer(A, B).std()",
    "t += np.bincount(abs(I), minlength=c).std()",
    "a# = b# = V * 1\nb#[K] = Z\nt += a#.sum()",
    "a# = V.T\nfor row# in a#:\n    row#[K] += Z",
    "a#, b# = V[K], V[K]\na# += 1\nt += np.sum(b#)",
    "a# = V.reshape(-1)\nCHANGE\nt += a#.sum()",
    "a# = V[0, ...]\nCHANGE\nt += a#.sum()",
    "a# = V\nV = V * 2\nV[K] = Z\nt += a#.sum()",
    "a# = V[K]\nV = V + 1\nfor row# in V:\n    row# *= Z\nt += np.sum(a#)",
    "a# = None\nfor row# in A:\n    a# = row# if a# is None else a# / 2 + row#\nV += a#",
    "a# = 0\nfor row# in V[N:]:\n    a# += row#\nV -= np.tanh(a#)",
    "def change#():\n    V[K] += A\nfor _ in range(c):\n    change#()",
    "for a# in np.ndindex(*V.shape):\n    if V[a#] > 1.6:\n        break\n    V[a#] *= 2",
    "t += np.bincount(abs(I), R).max()",
    "t += sum(R) + max(R) - min(Z, N)",
]
