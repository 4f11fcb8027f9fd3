"""Ops that exercise each rule for the types inside a formula."""

from support.declarations import op

WIDE = {"types": {"result": "int64"}}
SECONDS = {"types": {"result": "float64"}}


def over_row(start, step, end="return total"):
    return f"{start}\nfor i in range(n):\n    {step}\n{end}"


OPS = {
    "elapsed": op("(t, t0)", "t = t - t0\nt = t / 1e9\nreturn t", "int64", **SECONDS),
    "elapsed_row": op(
        "(t[n], t0)", "r = t\nr[0] = t0\nr = r - t0\nr[0] = 0.5\nreturn r", "int64", **SECONDS
    ),
    "elapsed_branch": op(
        "(t, t0)", "d = t\nd = d - t0\nif d > 0:\n    d = d / 8\nreturn d", "int64", **SECONDS
    ),
    "index_again": op("(x[n])", "k = n / 2\nk = int64(k)\nreturn x[k]"),
    "row_in_loop": op(
        "(x[n])",
        "r = x\nfor i in range(n):\n    r = r[1:] / 2 + 0 * sum(r)\n    break\nreturn r[0]",
        "int32",
        **SECONDS,
    ),
    "mean": op("(x[n])", over_row("total = 0.0", "total += x[i]", "return total / n"), "float32"),
    "named": op("(x[n]) -> total", over_row("", "total += x[i]", "total /= n"), "float32"),
    "debits": op("(x[n])", over_row("total = 0", "total -= x[i]"), ["uint8", "int32"], **WIDE),
    "running": op("(x[n]) -> y[n]", over_row("t = 0", "t += x[i]\n    y[i] = t", ""), "float32"),
    "columns": op("(m[n, k])", over_row("total = 0.0", "total += m[i]"), "float32"),
    "rgb": op("(r, g, b)", "r * 65536 + g * 256 + b", "uint8", **WIDE),
    "moment": op("(x[n])", "sum(x * arange(n))", "uint8", **WIDE),
    "unrolled": op("(x)", "s = 0\nfor i in range(4):\n    s = x * i\nreturn s", "uint8", **WIDE),
    "per_size": op("(x[n])", "x * n // n", "int8"),
    "scaled": op("(x, *, k=1)", "x * k", "int16", **WIDE),
    "least": op("(x[n])", over_row("total = 1000", "total = min(total, x[i])"), "uint8", **WIDE),
    "either": op("(x)", "x if x > 9 else -1", "uint8", **WIDE),
    "shifted": op(
        "(x[n])", over_row("total = 0", "total = total | x[i] << 8 * i"), "uint8", **WIDE
    ),
    "large": op("(x)", "x * 10**10", "int32", **WIDE),
    "hash8": op(
        "(x[n])", over_row("total = g = 7", "total, g = g * 31 + x[i], total"), "uint8", **WIDE
    ),
    "hash32": op(
        "(x[n])",
        over_row("total = 2166136261", "total = ((total ^ x[i]) * 16777619 + i & ~3) >> 1"),
        "uint32",
        **WIDE,
    ),
    "hash_unrolled": op(
        "(x[4])",
        "h = 2166136261\nfor i in range(4):\n    h = (h * 16777619) ^ x[i]\nreturn h",
        "uint32",
        **WIDE,
    ),
    "seeded": op("(x)", "a = 6364136223846793005\nh = a * a + 1\nreturn x ^ h", "uint64"),
    "checksum": op(
        "(x[n])",
        over_row("total = 0", "total += x[i]\n    total += x[i] > 3", "return total >> 1"),
        "uint64",
    ),
    "marked": op("(x[2])", "r = x\nr[0] = 1000\nreturn r", "uint8", **WIDE),
    "two_exits": op("(x)", "if x > 0:\n    return x\nreturn 0.5", "int64"),
    "light": op("(x)", "c = 299792458\nk = -2\nreturn x / c**3 * 2**k"),
    "wraps": op("(x)", "h = 3\nfor i in range(4):\n    h *= 10**9 + 7\nreturn x + h", "int64"),
    "votes": op("(a, b, c)", "(a > 0) + (b > 0) + (c > 0)"),
    "sign": op("(a)", "((a > 0) - (a < 0)) * a", "float32"),
    "changes": op("(a, b, c)", "(a != b) + (b != c)", "bool", **WIDE),
    "twice": op("(a, b)", "same = a == b\nreturn same + same", "bool", **WIDE),
    "any_of": op("(a, b)", "a + b", "bool"),
    "third": op("(x, *, dtype=None)", "x / 3", ["float32", "float64"]),
    "inlined_third": op("(x)", "third(x, dtype=float64)", "float32", **SECONDS),
}
