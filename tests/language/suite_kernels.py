"""The kinds of kernel in NPBench and numbagg, written from their definitions."""

# ruff: noqa: SIM102, SIM110, SIM300
# They are written as a user of Numba would write them.

import math

import numpy as np

KINDS = {}


def kind(signature, make_inputs, **keywords):
    def record(function):
        KINDS[function.__name__] = (function, signature, make_inputs, keywords)
        return function

    return record


def normal(*shapes):
    return lambda r: tuple(r.normal(size=shape) for shape in shapes)


def definite(r, n=6):
    a = r.normal(size=(n, n))
    return a @ a.T + n * np.eye(n)


def gappy(r, n=30):
    return np.where(r.random(n) < 0.25, np.nan, r.normal(size=n))


def one_series(r):
    return (gappy(r),)


def two_series(r):
    return gappy(r), gappy(r)


def labelled(r):
    return gappy(r), r.integers(-1, 4, 30)


# NPBench: PolyBench


@kind("(n,n)", normal((7, 7)), updates=["u"])
def adi(u, *, steps=3):
    n = u.shape[0]
    v = np.empty(u.shape, dtype=u.dtype)
    p, q = np.empty_like(u), np.empty_like(u)
    mul = n * n / steps
    a, b, d, e = -mul, 1 + 2 * mul, -mul / 2, 1 + mul
    for _ in range(steps):
        v[0, 1:-1] = v[-1, 1:-1] = 1.0
        v[:, 0] = v[:, -1] = 0.0
        p[1:-1, 0] = 0.0
        q[1:-1, 0] = v[0, 1:-1]
        for j in range(1, n - 1):
            pivot = a * p[1:-1, j - 1] + b
            p[1:-1, j] = -a / pivot
            q[1:-1, j] = (
                (1 + 2 * d) * u[j, 1:-1] - d * (u[j, :-2] + u[j, 2:]) - a * q[1:-1, j - 1]
            ) / pivot
        for j in range(n - 2, 0, -1):
            v[j, 1:-1] = p[1:-1, j] * v[j + 1, 1:-1] + q[1:-1, j]
        u[1:-1, 0] = u[1:-1, -1] = q[1:-1, 0] = 1.0
        for j in range(1, n - 1):
            pivot = d * p[1:-1, j - 1] + e
            p[1:-1, j] = -d / pivot
            q[1:-1, j] = (
                (1 + 2 * a) * v[1:-1, j] - a * (v[:-2, j] + v[2:, j]) - d * q[1:-1, j - 1]
            ) / pivot
        for j in range(n - 2, 0, -1):
            u[1:-1, j] = p[1:-1, j] * u[1:-1, j + 1] + q[1:-1, j]


@kind("(m,n),(n)", normal((5, 6), 6))
def atax(A, x):
    return A.T @ (A @ x)


@kind("(n,m),(m),(n)", normal((5, 6), 6, 5))
def bicg(A, p, r):
    return r @ A, A @ p


@kind("(n,n)", lambda r: (definite(r),), updates=["A"])
def cholesky(A):
    for i in range(len(A)):
        for j in range(i):
            A[i, j] = (A[i, j] - np.dot(A[i, :j], A[j, :j])) / A[j, j]
        A[i, i] = np.sqrt(A[i, i] - np.dot(A[i, :i], A[i, :i]))


@kind("(n,n)", lambda r: (definite(r),), updates=["A"])
def cholesky2(A):
    A[:] = np.linalg.cholesky(A) + np.triu(A, k=1)


@kind("(n,m)", normal((9, 4)), updates=["data"])
def correlation(data):
    n, m = data.shape
    spread = np.std(data, axis=0)
    spread[spread <= 0.1] = 1.0
    data -= np.mean(data, axis=0)
    data /= np.sqrt(n) * spread
    corr = np.eye(m, dtype=data.dtype)
    for i in range(m - 1):
        corr[i + 1 :, i] = corr[i, i + 1 :] = data[:, i] @ data[:, i + 1 :]
    return corr


@kind("(n,m)", normal((9, 4)), updates=["data"])
def covariance(data):
    n, m = data.shape
    data -= data.mean(axis=0)
    cov = np.zeros((m, m), dtype=data.dtype)
    for i in range(m):
        cov[i:m, i] = cov[i, i:m] = data[:, i] @ data[:, i:m] / (n - 1.0)
    return cov


@kind("(w,h)", normal((6, 7)))
def deriche(image, *, alpha=0.25):
    g = np.exp(-alpha)
    k = (1 - g) ** 2 / (1 + 2 * alpha * g - g * g)
    a1, a2, a3, a4 = k, k * g * (alpha - 1), k * g * (alpha + 1), -k * g * g
    b1, b2 = 2 * g, -g * g

    def along_rows(x):
        left, right = np.empty_like(x), np.zeros_like(x)
        left[:, 0] = a1 * x[:, 0]
        left[:, 1] = a1 * x[:, 1] + a2 * x[:, 0] + b1 * left[:, 0]
        for j in range(2, x.shape[1]):
            left[:, j] = a1 * x[:, j] + a2 * x[:, j - 1] + b1 * left[:, j - 1] + b2 * left[:, j - 2]
        right[:, -2] = a3 * x[:, -1]
        for j in range(x.shape[1] - 3, -1, -1):
            right[:, j] = (
                a3 * x[:, j + 1] + a4 * x[:, j + 2] + b1 * right[:, j + 1] + b2 * right[:, j + 2]
            )
        return left + right

    return along_rows(along_rows(image).T).T


@kind("(r,q,p),(p,p)", normal((3, 4, 5), (5, 5)), updates=["A"])
def doitgen(A, C):
    nr, nq, p = A.shape
    A[:] = np.reshape(np.reshape(A, (nr, nq, 1, p)) @ C, (nr, nq, p))


@kind("(n)", lambda r: (r.uniform(0, 0.2, 8),))
def durbin(r):
    y = np.empty_like(r)
    y[0] = alpha = -r[0]
    beta = 1.0
    for k in range(1, r.shape[0]):
        beta *= 1 - alpha * alpha
        alpha = -(r[k] + np.dot(np.flip(r[:k]), y[:k])) / beta
        y[:k] += alpha * np.flip(y[:k])
        y[k] = alpha
    return y


@kind("(n,m),(n,m),(n,m),(t)", normal((5, 6), (5, 6), (5, 6), 4), updates=["ex", "ey", "hz"])
def fdtd_2d(ex, ey, hz, source):
    for t in range(len(source)):
        ey[0, :] = source[t]
        ey[1:, :] -= 0.5 * (hz[1:, :] - hz[:-1, :])
        ex[:, 1:] -= 0.5 * (hz[:, 1:] - hz[:, :-1])
        hz[:-1, :-1] -= 0.7 * (ex[:-1, 1:] - ex[:-1, :-1] + ey[1:, :-1] - ey[:-1, :-1])


@kind(
    "(n,n)",
    lambda r: (r.integers(1, 30, (6, 6), dtype=np.int32),),
    updates=["path"],
    dtypes="int32",
)
def floyd_warshall(path):
    for k in range(path.shape[0]):
        path[:] = np.minimum(path, np.add.outer(path[:, k], path[k, :]))


@kind("(n,m),(n,k),(k,m)", normal((4, 5), (4, 3), (3, 5)), updates=["C"])
def gemm(C, A, B, *, alpha=1.5, beta=1.2):
    C[:] = alpha * A @ B + beta * C


@kind("(n,n),(n),(n),(n),(n),(n),(n),(n),(n)", normal((5, 5), *[5] * 8), updates=["A", "w", "x"])
def gemver(A, u1, v1, u2, v2, w, x, y, z, *, alpha=1.5, beta=1.2):
    A += np.outer(u1, v1) + np.outer(u2, v2)
    x += beta * y @ A + z
    w += alpha * A @ x


@kind("(n,n),(n,n),(n)", normal((5, 5), (5, 5), 5))
def gesummv(A, B, x, *, alpha=1.5, beta=1.2):
    return alpha * A @ x + beta * B @ x


@kind("(m,n)", normal((6, 4)), updates=["A"])
def gramschmidt(A):
    n = A.shape[1]
    Q, R = np.zeros_like(A), np.zeros((n, n), dtype=A.dtype)
    for k in range(n):
        R[k, k] = np.sqrt(np.dot(A[:, k], A[:, k]))
        Q[:, k] = A[:, k] / R[k, k]
        for j in range(k + 1, n):
            R[k, j] = np.dot(Q[:, k], A[:, j])
            A[:, j] -= Q[:, k] * R[k, j]
    return Q, R


def diffuse(source, target):
    centre = source[1:-1, 1:-1, 1:-1]
    target[1:-1, 1:-1, 1:-1] = centre + 0.125 * (
        source[2:, 1:-1, 1:-1]
        + source[:-2, 1:-1, 1:-1]
        + source[1:-1, 2:, 1:-1]
        + source[1:-1, :-2, 1:-1]
        + source[1:-1, 1:-1, 2:]
        + source[1:-1, 1:-1, :-2]
        - 6 * centre
    )


@kind("(n,n,n),(n,n,n)", normal((5, 5, 5), (5, 5, 5)), updates=["A", "B"])
def heat_3d(A, B, *, steps=3):
    for _ in range(steps):
        diffuse(A, B)
        diffuse(B, A)


@kind("(n),(n)", normal(9, 9), updates=["A", "B"])
def jacobi_1d(A, B, *, steps=3):
    for _ in range(steps):
        B[1:-1] = (A[:-2] + A[1:-1] + A[2:]) / 3
        A[1:-1] = (B[:-2] + B[1:-1] + B[2:]) / 3


@kind("(n,n)", normal((6, 6)))
def jacobi_2d(start, *, steps=3):
    A, B = start.copy(), start.copy()
    for _ in range(steps):
        B[1:-1, 1:-1] = 0.2 * (
            A[1:-1, 1:-1] + A[1:-1, :-2] + A[1:-1, 2:] + A[2:, 1:-1] + A[:-2, 1:-1]
        )
        A, B = B, A
    return A


@kind("(i,k),(k,j),(j,l),(i,l)", normal((3, 4), (4, 5), (5, 6), (3, 6)), updates=["D"])
def k2mm(A, B, C, D, *, alpha=1.5, beta=1.2):
    D[:] = alpha * A @ B @ C + beta * D


@kind("(i,k),(k,j),(j,m),(m,l)", normal((3, 4), (4, 5), (5, 6), (6, 2)))
def k3mm(A, B, C, D):
    return (A @ B) @ (C @ D)


@kind("(n,n)", lambda r: (definite(r),), updates=["A"])
def lu(A):
    n = A.shape[0]
    for i in range(n):
        for j in range(i):
            A[i, j] -= A[i, :j] @ A[:j, j]
            A[i, j] /= A[j, j]
        for j in range(i, n):
            A[i, j] -= A[i, :i] @ A[:i, j]


@kind("(n,n),(n)", lambda r: (definite(r), r.normal(size=6)), updates=["A"])
def ludcmp(A, b):
    lu(A)
    x, y = np.zeros_like(b), np.zeros_like(b)
    for i in range(len(b)):
        y[i] = b[i] - A[i, :i] @ y[:i]
    for i in reversed(range(len(b))):
        x[i] = (y[i] - A[i, i + 1 :] @ x[i + 1 :]) / A[i, i]
    return x, y


@kind("(n),(n),(n),(n),(n,n)", normal(5, 5, 5, 5, (5, 5)), updates=["x1", "x2"])
def mvt(x1, x2, y1, y2, A):
    x1 += A @ y1
    x2 += y2 @ A


def pairs(a, b):
    if a + b == 3:
        return 1
    return 0


@kind("(n)", lambda r: (r.integers(0, 4, 12, dtype=np.int32),), dtypes="int32")
def nussinov(bases):
    n = len(bases)
    table = np.zeros((n, n), np.int32)
    for i in range(n - 1, -1, -1):
        for j in range(i + 1, n):
            best = max(table[i, j - 1], table[i + 1, j])
            if i < j - 1:
                best = max(best, table[i + 1, j - 1] + pairs(bases[i], bases[j]))
            for k in range(i + 1, j):
                best = max(best, table[i, k] + table[k + 1, j])
            table[i, j] = best
    return table


@kind("(n,n)", normal((6, 6)), updates=["A"])
def seidel_2d(A, *, steps=3):
    n = len(A)
    for _ in range(steps):
        for i in range(1, n - 1):
            A[i, 1:-1] += (
                A[i - 1, :-2]
                + A[i - 1, 1:-1]
                + A[i - 1, 2:]
                + A[i, 2:]
                + A[i + 1, :-2]
                + A[i + 1, 1:-1]
                + A[i + 1, 2:]
            )
            for j in range(1, n - 1):
                A[i, j] = (A[i, j] + A[i, j - 1]) / 9.0


@kind("(m,n),(m,m),(m,n)", normal((4, 5), (4, 4), (4, 5)), updates=["C"])
def symm(C, A, B, *, alpha=1.5, beta=1.2):
    below = np.empty((C.shape[1],), dtype=C.dtype)
    C *= beta
    for i in range(C.shape[0]):
        for j in range(C.shape[1]):
            C[:i, j] += alpha * B[i, j] * A[i, :i]
            below[j] = B[:i, j] @ A[i, :i]
        C[i, :] += alpha * (B[i, :] * A[i, i] + below)


@kind("(n,n),(n,m),(n,m)", normal((5, 5), (5, 3), (5, 3)), updates=["C"])
def syr2k(C, A, B, *, alpha=1.5, beta=1.2):
    for i in range(A.shape[0]):
        C[i, : i + 1] *= beta
        for k in range(A.shape[1]):
            C[i, : i + 1] += alpha * (A[: i + 1, k] * B[i, k] + B[: i + 1, k] * A[i, k])


@kind("(n,n),(n,m)", normal((5, 5), (5, 3)), updates=["C"])
def syrk(C, A, *, alpha=1.5, beta=1.2):
    for i in range(A.shape[0]):
        row = C[i, : i + 1]
        row *= beta
        row += alpha * A[: i + 1] @ A[i]


@kind("(n,n),(n),(n)", lambda r: (definite(r), np.zeros(6), r.normal(size=6)), updates=["x"])
def trisolv(L, x, b):
    for i in range(x.shape[0]):
        x[i] = (b[i] - L[i, :i] @ x[:i]) / L[i, i]


@kind("(m,m),(m,n)", normal((4, 4), (4, 5)), updates=["B"])
def trmm(A, B, *, alpha=1.5):
    for i in range(B.shape[0]):
        for j in range(B.shape[1]):
            B[i, j] += np.dot(A[i + 1 :, i], B[i + 1 :, j])
    B *= alpha


# NPBench: the others


@kind("(),(),(),()", lambda r: tuple(r.random((4, 9))))
def arc_distance(lat1, lon1, lat2, lon2):
    h = (
        np.sin((lat2 - lat1) / 2) ** 2
        + np.cos(lat1) * np.cos(lat2) * np.sin((lon2 - lon1) / 2) ** 2
    )
    return 2 * np.arctan2(np.sqrt(h), np.sqrt(1 - h))


@kind("(n),(n)", lambda r: tuple(r.random((2, 60))))
def azimint_hist(data, radius, *, bins=4):
    return np.histogram(radius, bins, weights=data)[0] / np.histogram(radius, bins)[0]


@kind("(n),(n)", lambda r: tuple(r.random((2, 60))))
def azimint_naive(data, radius, *, bins=4):
    top = radius.max()
    result = np.zeros(bins, dtype=np.float64)
    for i in range(bins):
        ring = np.logical_and(top * i / bins <= radius, radius < top * (i + 1) / bins)
        values = data[ring]
        result[i] = values.mean()
    return result


def ddx(f, h):
    return (f[1:-1, 2:] - f[1:-1, :-2]) / (2 * h)


def ddy(f, h):
    return (f[2:, 1:-1] - f[:-2, 1:-1]) / (2 * h)


def neighbours(f):
    return f[1:-1, 2:] + f[1:-1, :-2] + f[2:, 1:-1] + f[:-2, 1:-1]


def relax_pressure(p, b, h, sweeps):
    for _ in range(sweeps):
        old = p.copy()
        p[1:-1, 1:-1] = (neighbours(old) - h**2 * b[1:-1, 1:-1]) / 4
        p[:, -1] = p[:, -2]
        p[0, :] = p[1, :]
        p[:, 0] = p[:, 1]
        p[-1, :] = 0


@kind("(n,m),(n,m),(n,m)", normal((6, 7), (6, 7), (6, 7)), updates=["u", "v", "p"])
def cavity_flow(u, v, p, *, steps=3, sweeps=4, dt=0.001, h=0.3, nu=0.1):
    b = np.zeros(u.shape)
    inner = (slice(1, -1), slice(1, -1))
    for _ in range(steps):
        un, vn = u.copy(), v.copy()
        b[inner] = (
            (ddx(u, h) + ddy(v, h)) / dt
            - ddx(u, h) ** 2
            - 2 * ddy(u, h) * ddx(v, h)
            - ddy(v, h) ** 2
        )
        relax_pressure(p, b, h, sweeps)
        u[inner] += dt * (
            nu * (neighbours(un) - 4 * un[inner]) / h**2
            - un[inner] * ddx(un, h)
            - vn[inner] * ddy(un, h)
            - ddx(p, h)
        )
        v[inner] += dt * (
            nu * (neighbours(vn) - 4 * vn[inner]) / h**2
            - un[inner] * ddx(vn, h)
            - vn[inner] * ddy(vn, h)
            - ddy(p, h)
        )
        u[0, :] = u[:, 0] = u[:, -1] = 0
        u[-1, :] = 1
        v[0, :] = v[-1, :] = v[:, 0] = v[:, -1] = 0


def periodic_dx(f, h):
    return (np.roll(f, -1, axis=1) - np.roll(f, 1, axis=1))[1:-1] / (2 * h)


def periodic_neighbours(f):
    return (np.roll(f, -1, axis=1) + np.roll(f, 1, axis=1))[1:-1] + f[2:] + f[:-2]


@kind("(n,m),(n,m),(n,m)", lambda r: tuple(0.1 * r.random((3, 6, 7))), updates=["u", "v", "p"])
def channel_flow(u, v, p, *, sweeps=3, dt=0.01, h=0.3, nu=0.1, force=1.0):
    change, count = 1, 0
    while change > 0.02:
        un, vn = u.copy(), v.copy()
        b = (periodic_dx(u, h) + (v[2:] - v[:-2]) / (2 * h)) / dt
        for _ in range(sweeps):
            p[1:-1] = (periodic_neighbours(p) - h * h * b) / 4
            p[0], p[-1] = p[1], p[-2]
        u[1:-1] += dt * (
            force
            - un[1:-1] * periodic_dx(un, h)
            - periodic_dx(p, h)
            + nu * (periodic_neighbours(un) - 4 * un[1:-1]) / h**2
        )
        v[1:-1] += dt * (
            nu * (periodic_neighbours(vn) - 4 * vn[1:-1]) / h**2
            - un[1:-1] * periodic_dx(vn, h)
            - (p[2:] - p[:-2]) / (2 * h)
        )
        u[[0, -1], :] = 0
        v[[0, -1], :] = 0
        change = abs((np.sum(u) - np.sum(un)) / np.sum(u))
        count += 1
    return count


@kind("(n,m),(n,m)", lambda r: tuple(r.integers(0, 20, (2, 4, 5))), dtypes="int64")
def compute(x, y, *, a=4, b=3, c=9):
    return np.clip(x, 2, 10) * a + y * b + c


def complexes(*shapes):
    return lambda r: tuple(r.normal(size=s) + 1j * r.normal(size=s) for s in shapes)


@kind("(s,n,n),(n,m),(p)", complexes((3, 4, 4), (4, 2), 5), dtypes="complex128")
def contour_integral(H, Y, points):
    slabs, n, _ = H.shape
    P0 = np.zeros(Y.shape, dtype=np.complex128)
    P1 = np.zeros(Y.shape, dtype=np.complex128)
    for z in points:
        T = np.zeros((n, n), dtype=np.complex128)
        for s in range(slabs):
            T += np.power(z, (slabs - 1) / 2 - s) * H[s]
        X = np.linalg.solve(T, Y)
        if abs(z) < 1.0:
            X = -X
        P0 += X
        P1 += z * X
    return P0, P1


def convolve(x, w):
    k = w.shape[0]
    rows, columns = x.shape[1] - k + 1, x.shape[2] - k + 1
    y = np.empty((x.shape[0], rows, columns, w.shape[3]), dtype=x.dtype)
    for i in range(rows):
        for j in range(columns):
            y[:, i, j, :] = np.sum(
                x[:, i : i + k, j : j + k, :, np.newaxis] * w[np.newaxis], axis=(1, 2, 3)
            )
    return y


@kind("(b,h,w,c),(k,k,c,o),(o)", normal((2, 5, 6, 2), (2, 2, 2, 3), 3))
def conv2d(x, weights, bias):
    return convolve(x, weights) + bias


@kind("(n)", lambda r: (r.integers(0, 256, 20, dtype=np.uint8),), dtypes="uint8")
def crc16(data, *, polynomial=0x8408):
    crc = 0xFFFF
    for byte in data:
        bits = int(byte)
        for _ in range(8):
            if (crc ^ bits) & 1:
                crc = (crc >> 1) ^ polynomial
            else:
                crc >>= 1
            bits >>= 1
    crc = ~crc & 0xFFFF
    return ((crc << 8) | (crc >> 8)) & 0xFFFF


@kind("(n,n)", normal((5, 5)))
def go_fast(a):
    trace = 0.0
    for i in range(a.shape[0]):
        trace += np.tanh(a[i, i])
    return a + trace


@kind("(i+4,j+4,k),(i,j,k),(i,j,k)", normal((7, 8, 2), (3, 4, 2), (3, 4, 2)), updates=["out"])
def hdiff(field, out, coefficient):
    lap = 4 * field[1:-1, 1:-1] - neighbours(field)
    fx = lap[1:, 1:-1] - lap[:-1, 1:-1]
    fx = np.where(fx * (field[2:-1, 2:-2] - field[1:-2, 2:-2]) > 0, 0, fx)
    fy = lap[1:-1, 1:] - lap[1:-1, :-1]
    fy = np.where(fy * (field[2:-2, 2:-1] - field[2:-2, 1:-2]) > 0, 0, fy)
    out[...] = field[2:-2, 2:-2] - coefficient * (fx[1:] - fx[:-1] + fy[:, 1:] - fy[:, :-1])


def relu(x):
    return np.maximum(x, 0)


def pool(x):
    y = np.empty([x.shape[0], x.shape[1] // 2, x.shape[2] // 2, x.shape[3]], dtype=x.dtype)
    for i in range(y.shape[1]):
        for j in range(y.shape[2]):
            y[:, i, j] = np.max(x[:, 2 * i : 2 * i + 2, 2 * j : 2 * j + 2], axis=(1, 2))
    return y


@kind(
    "(b,h,w,c),(k,k,c,d),(k,k,d,e),(f,g),(g,o)",
    normal((2, 14, 14, 1), (3, 3, 1, 2), (3, 3, 2, 3), (12, 5), (5, 4)),
)
def lenet(x, conv1, conv2, dense1, dense2):
    x = pool(relu(convolve(x, conv1)))
    x = pool(relu(convolve(x, conv2)))
    x = x.reshape(x.shape[0], -1)
    return relu(x @ dense1) @ dense2


@kind("(),(),(),()", lambda r: (-2.0, 0.6, -1.2, 1.2))
def mandelbrot(left, right, bottom, top, *, width=8, height=6, limit=12):
    C = np.linspace(left, right, width) + np.linspace(bottom, top, height)[:, None] * 1j
    N = np.zeros(C.shape, dtype=np.int64)
    Z = np.zeros(C.shape, dtype=np.complex128)
    for n in range(limit):
        inside = np.less(abs(Z), 2.0)
        N[inside] = n
        Z[inside] = Z[inside] ** 2 + C[inside]
    N[N == limit - 1] = 0
    return Z, N


@kind("(b,h,n,m)", lambda r: (r.random((2, 2, 3, 4), dtype=np.float32),))
def softmax(x):
    e = np.exp(x - np.max(x, axis=-1, keepdims=True))
    return e / np.sum(e, axis=-1, keepdims=True)


@kind("(b,i),(i,j),(j),(j,k),(k)", normal((3, 4), (4, 5), 5, (5, 2), 2))
def mlp(x, w1, b1, w2, b2):
    x = relu(x @ w1 + b1)
    return softmax(x @ w2 + b2)


def acceleration(position, mass, softening):
    x, y, z = position[:, 0:1], position[:, 1:2], position[:, 2:3]
    dx, dy, dz = x.T - x, y.T - y, z.T - z
    weight = dx**2 + dy**2 + dz**2 + softening**2
    weight[weight > 0] = weight[weight > 0] ** -1.5
    return np.hstack(((dx * weight) @ mass, (dy * weight) @ mass, (dz * weight) @ mass))


def energies(position, velocity, mass):
    distance = np.linalg.norm(position[:, None] - position[None], axis=-1)
    distance[distance > 0] = 1 / distance[distance > 0]
    return 0.5 * np.sum(mass * velocity**2), -np.sum(np.triu(mass * mass.T * distance, 1))


@kind(
    "(n,1),(n,3),(n,3)",
    lambda r: (r.random((5, 1)), *r.normal(size=(2, 5, 3))),
    updates=["position", "velocity"],
)
def nbody(mass, position, velocity, *, steps=4, dt=0.01, softening=0.1):
    velocity -= np.mean(mass * velocity, axis=0) / np.mean(mass)
    a = acceleration(position, mass, softening)
    kinetic, potential = np.empty(steps + 1), np.empty(steps + 1)
    kinetic[0], potential[0] = energies(position, velocity, mass)
    for i in range(steps):
        velocity += a * dt / 2
        position += velocity * dt
        a = acceleration(position, mass, softening)
        velocity += a * dt / 2
        kinetic[i + 1], potential[i + 1] = energies(position, velocity, mass)
    return kinetic, potential


def batch_norm(x, eps=1e-5):
    return (x - x.mean(axis=0, keepdims=True)) / np.sqrt(x.var(axis=0, keepdims=True) + eps)


@kind(
    "(b,h,w,c),(1,1,c,d),(3,3,d,d),(1,1,d,c)",
    normal((3, 4, 4, 3), (1, 1, 3, 2), (3, 3, 2, 2), (1, 1, 2, 3)),
)
def resnet(x, narrow, middle, widen):
    padded = np.zeros((x.shape[0], x.shape[1] + 2, x.shape[2] + 2, narrow.shape[3]))
    padded[:, 1:-1, 1:-1, :] = convolve(x, narrow)
    y = relu(batch_norm(padded))
    y = relu(batch_norm(convolve(y, middle)))
    return relu(batch_norm(convolve(y, widen)) + x)


def scattering_inputs(r):
    shapes = (3, 2, 2, 2, 2), (2, 3, 3, 2, 2), (2, 2, 3, 2, 2, 2), (2, 3, 3, 2, 2)
    return r.integers(0, 3, (3, 2)), *complexes(*shapes)(r)


@kind(
    "(a,b),(a,b,d,o,o),(k,e,a,o,o),(q,w,a,b,d,d),(k,e,a,o,o)",
    scattering_inputs,
    updates=["sigma"],
    dtypes="complex128",
    types={"neighbour": "int64"},
)
def scattering_self_energies(neighbour, dH, G, D, sigma):
    for k, e, q, w in np.ndindex(G.shape[0], G.shape[1], D.shape[0], D.shape[1]):
        if e < w:
            continue
        for a in range(neighbour.shape[0]):
            for b in range(neighbour.shape[1]):
                for i in range(D.shape[-2]):
                    for j in range(D.shape[-1]):
                        left = G[k, e - w, neighbour[a, b]] @ dH[a, b, i]
                        sigma[k, e, a] += left @ (dH[a, b, j] * D[q, w, a, b, i, j])


def sparse(r):
    return np.array([0, 2, 2, 5, 7]), r.integers(0, 5, 7), r.normal(size=7), r.normal(size=5)


@kind("(r),(z),(z),(n)", sparse, types={"starts": "int64", "columns": "int64"})
def spmv(starts, columns, values, x):
    y = np.empty(starts.size - 1, values.dtype)
    for i in range(starts.size - 1):
        where = columns[starts[i] : starts[i + 1]]
        y[i] = values[starts[i] : starts[i + 1]] @ x[where]
    return y


@kind("(n)", complexes(8), dtypes="complex128")
def stockham_fft(x, *, radix=2, stages=3):
    digits = np.arange(radix)
    dft = np.exp(-2j * np.pi * np.outer(digits, digits) / radix)
    y = x.copy()
    for i in range(stages):
        done, rest = radix**i, radix ** (stages - i - 1)
        block = np.transpose(np.reshape(y, (done, radix, rest)), axes=(1, 0, 2))
        twiddle = np.exp(-2j * np.pi * np.outer(digits, np.arange(done)) / (done * radix))
        y[:] = (dft @ np.reshape(block * twiddle[:, :, None], (radix, -1))).ravel()
    return y


@kind(
    "(i,j,k),(i,j,k),(i+1,j,k),(i,j,k)",
    lambda r: (r.random((3, 2, 5)), r.random((3, 2, 5)), r.random((4, 2, 5)), r.random((3, 2, 5))),
    updates=["tendency"],
)
def vadv(tendency, u, w, position, *, rate=3.0):
    levels = u.shape[2]
    c, d = np.zeros_like(u), np.zeros_like(u)
    for k in range(levels):
        lower = upper = np.zeros(u.shape[:2])
        rhs = rate * position[:, :, k] + tendency[:, :, k]
        if k > 0:
            lower = -0.125 * (w[1:, :, k] + w[:-1, :, k])
            rhs -= lower * (u[:, :, k - 1] - u[:, :, k])
        if k < levels - 1:
            upper = 0.125 * (w[1:, :, k + 1] + w[:-1, :, k + 1])
            rhs -= upper * (u[:, :, k + 1] - u[:, :, k])
        pivot = rate - lower - upper - c[:, :, k - 1] * lower
        c[:, :, k] = upper / pivot
        d[:, :, k] = (rhs - d[:, :, k - 1] * lower) / pivot
    column = np.zeros(u.shape[:2])
    for k in range(levels - 1, -1, -1):
        column = d[:, :, k] - c[:, :, k] * column
        tendency[:, :, k] = rate * (column - position[:, :, k])


# numbagg


@kind("(n)", one_series)
def nancount(a):
    count = 0
    for value in a.flat:
        if not np.isnan(value):
            count += 1
    return count


@kind("(n)", one_series)
def allnan(a):
    for value in a:
        if not math.isnan(value):
            return False
    return True


@kind("(n)", one_series)
def nanmean(a):
    total, count = 0.0, 0
    for value in a:
        if value == value:
            total += value
            count += 1
    return total / count if count else np.nan


@kind("(n)", one_series)
def nanvar(a, *, ddof=1):
    valid = a[~np.isnan(a)]
    if len(valid) <= ddof:
        return np.nan
    return np.sum((valid - valid.mean()) ** 2) / (valid.size - ddof)


@kind("(n),(q)", lambda r: (gappy(r), np.array([0.0, 0.3, 0.5, 1.0])))
def nanquantile(a, quantiles):
    count = np.count_nonzero(~np.isnan(a))
    ordered = np.sort(a)
    rank = quantiles * (count - 1)
    low, high = np.floor(rank).astype(np.int64), np.ceil(rank).astype(np.int64)
    return ordered[low] + (rank - low) * (ordered[high] - ordered[low])


@kind("(n)", one_series)
def nanargmax(a):
    best, index = -np.inf, -1
    for i, value in enumerate(a):
        if value > best or (index == -1 and not np.isnan(value)):
            best, index = value, i
    if index == -1:
        raise ValueError("every value is NaN")
    return index


@kind("(n)", one_series)
def ffill(a, *, limit=2):
    out = np.empty_like(a)
    last, left = np.nan, limit
    for i, value in enumerate(a):
        if np.isnan(value):
            if left <= 0:
                last = np.nan
            left -= 1
        else:
            last, left = value, limit
        out[i] = last
    return out


@kind("(n)", one_series)
def bfill(a, *, limit=2):
    return ffill(a[::-1], limit=limit)[::-1]


@kind("(n),(n)", lambda r: (gappy(r), np.zeros(30)), updates=["out"])
def move_sum(a, out, *, window=5, min_count=2):
    total, count = 0.0, 0
    for i in range(len(a)):
        if not np.isnan(a[i]):
            total += a[i]
            count += 1
        if i >= window and not np.isnan(a[i - window]):
            total -= a[i - window]
            count -= 1
        out[i] = total if count >= min_count else np.nan


@kind("(n)", one_series)
def move_mean(a, *, window=5, min_count=2):
    out = np.full(a.shape, np.nan)
    for i in range(a.size):
        recent = a[max(0, i - window + 1) : i + 1]
        if np.isfinite(recent).sum() >= min_count:
            out[i] = np.nanmean(recent)
    return out


@kind("(n),(n)", two_series)
def move_cov(a, b, *, window=8, min_count=3):
    out = np.empty(len(a))
    sa = sb = sab = 0.0
    count = 0
    for i, (x, y) in enumerate(zip(a, b)):
        if not (np.isnan(x) or np.isnan(y)):
            sa, sb, sab, count = sa + x, sb + y, sab + x * y, count + 1
        if i >= window:
            x, y = a[i - window], b[i - window]
            if not (np.isnan(x) or np.isnan(y)):
                sa, sb, sab, count = sa - x, sb - y, sab - x * y, count - 1
        out[i] = (sab - sa * sb / count) / (count - 1) if count >= min_count else np.nan
    return out


@kind("(n)", one_series)
def move_var(a, *, window=8, min_count=3):
    return move_cov(a, a, window=window, min_count=min_count)


@kind("(n)", one_series)
def move_std(a, *, window=8):
    return np.sqrt(move_var(a, window=window))


@kind("(n),(n)", two_series)
def move_corr(a, b, *, window=8):
    missing = np.isnan(a) | np.isnan(b)
    a, b = np.where(missing, np.nan, a), np.where(missing, np.nan, b)
    return move_cov(a, b, window=window) / (move_std(a, window=window) * move_std(b, window=window))


@kind("(n),()", lambda r: (gappy(r), 0.3))
def move_exp_nanmean(a, alpha, *, min_weight=0.1):
    out = np.empty_like(a)
    top = bottom = weight = 0.0
    for i in range(len(a)):
        top *= 1 - alpha
        bottom *= 1 - alpha
        weight *= 1 - alpha
        if not np.isnan(a[i]):
            top += a[i]
            bottom += 1
            weight += alpha
        out[i] = top / bottom if weight >= min_weight else np.nan
    return out


@kind("(n),()", lambda r: (gappy(r), 0.3))
def move_exp_nanvar(a, alpha):
    out = np.full_like(a, np.nan)
    s1 = s2 = w1 = w2 = 0
    decay = 1.0 - alpha
    for i, x in enumerate(a):
        s1, s2, w1, w2 = s1 * decay, s2 * decay, w1 * decay, w2 * decay**2
        if not np.isnan(x):
            s1, s2, w1, w2 = s1 + x, s2 + x * x, w1 + 1, w2 + 1
        if w1 * w1 - w2 > 1e-9:
            out[i] = (s2 / w1 - (s1 / w1) ** 2) / (1 - w2 / w1**2)
    return out


@kind("(n),(n),()", lambda r: (*two_series(r), 0.3))
def move_exp_nancorr(a, b, alpha):
    out = np.full(len(a), np.nan)
    sums = np.zeros(6)
    for i in range(len(a)):
        sums *= 1 - alpha
        x, y = a[i], b[i]
        if not np.isnan(x + y):
            sums += np.array([1, x, y, x * x, y * y, x * y])
        w, sx, sy, sxx, syy, sxy = sums
        spread = (w * sxx - sx**2) * (w * syy - sy**2)
        if spread > 1e-9:
            out[i] = (w * sxy - sx * sy) / math.sqrt(spread)
    return out


@kind(
    "(n),(n),(g)", lambda r: (*labelled(r), np.ones(5)), updates=["out"], types={"labels": "int64"}
)
def group_nansum(values, labels, out):
    out[:] = 0
    for index in np.ndindex(values.shape):
        label = labels[index]
        if label >= 0 and not np.isnan(values[index]):
            out[label] += values[index]


@kind("(n),(n)", labelled, types={"labels": "int64"})
def group_nanmean(values, labels, *, groups=5):
    sums, counts = np.zeros(groups), np.zeros(groups, dtype=labels.dtype)
    for value, label in zip(values, labels):
        if label < 0 or np.isnan(value):
            continue
        sums[label] += value
        counts[label] += 1
    return np.where(counts > 0, sums / counts, np.nan)


@kind("(n),(n)", labelled, types={"labels": "int64"})
def group_nanvar(values, labels, *, groups=5, ddof=1):
    keep = (labels >= 0) & ~np.isnan(values)
    counts = np.bincount(labels[keep], minlength=groups)
    sums = np.bincount(labels[keep], weights=values[keep], minlength=groups)
    squares = np.bincount(labels[keep], weights=values[keep] ** 2, minlength=groups)
    return np.where(counts > ddof, (squares - sums**2 / counts) / (counts - ddof), np.nan)


@kind("(n),(n)", labelled, types={"labels": "int64"})
def group_nanargmax(values, labels, *, groups=5):
    best, out = np.full(groups, np.nan), np.full(groups, -1)
    for i in range(len(values)):
        label = labels[i]
        if label >= 0 and not np.isnan(values[i]):
            if np.isnan(best[label]) or values[i] > best[label]:
                best[label], out[label] = values[i], i
    return out


@kind("(n),(n)", labelled, types={"labels": "int64"})
def group_nanfirst(values, labels, *, groups=5):
    out = np.empty(groups)
    out.fill(np.nan)
    seen = np.zeros(groups, dtype=np.bool_)
    for value, label in zip(values, labels):
        if label >= 0 and not seen[label] and not np.isnan(value):
            out[label] = value
            seen[label] = True
    return out
