"""The standard library's elementwise functions, one at a time."""

from functools import partial

import ml_dtypes
import numpy as np
import torch
from torch.nn import functional

import opsmith

from ..inputs import FLOATS, Span, uniform
from ..math_peers import numba_function
from ..model import NUMBA, NUMPY, OURS, TORCH, Calls, Mean, Race, Section
from ..peers import Function, bind

COUNT = 65_536
WIDE, UNIT, POSITIVE = (-10, 10), (-0.999, 0.999), (0.01, 100)

TRANSCENDENTALS: dict[str, tuple[Span, ...]] = {
    **dict.fromkeys(["exp", "exp2", "expm1", "sin", "cos", "tan", "atan"], (WIDE,)),
    **dict.fromkeys(["sinh", "cosh", "tanh", "asinh", "cbrt"], (WIDE,)),
    **dict.fromkeys(["log", "log2", "log10", "log1p", "rsqrt", "lgamma"], (POSITIVE,)),
    **dict.fromkeys(["asin", "acos", "atanh"], (UNIT,)),
    **dict.fromkeys(["erf", "erfc", "gelu", "gelu_tanh"], ((-4, 4),)),
    **dict.fromkeys(["sigmoid", "softplus", "silu"], (WIDE,)),
    **dict.fromkeys(["atan2", "hypot", "logaddexp"], (WIDE, WIDE)),
    "acosh": ((1, 100),),
    "pow": (POSITIVE, (-4, 4)),
}
BINARY = ["add", "subtract", "multiply", "divide", "maximum", "less", "equal"]
UNARY = ["negative", "abs", "sqrt", "floor"]
CASTS = [
    ("float32", "float64"),
    ("float64", "float32"),
    ("int32", "float32"),
    ("int64", "float64"),
    ("uint8", "float32"),
    ("int64", "int32"),
    ("float32", "float16"),
    ("float16", "float32"),
    ("float32", "bfloat16"),
    ("bfloat16", "float32"),
]
SATURATING_CASTS = [("float32", "int32"), ("float64", "int64")]

TORCH_SPELLINGS = {
    "equal": torch.eq,
    "gelu": functional.gelu,
    "gelu_tanh": partial(functional.gelu, approximate="tanh"),
    "silu": functional.silu,
    "softplus": functional.softplus,
}


def numpy_dtype(name: str) -> np.dtype:
    return np.dtype(ml_dtypes.bfloat16 if name == "bfloat16" else name)


def library_functions(name: str) -> dict[str, Function]:
    functions = {
        OURS: getattr(opsmith, name),
        NUMPY: getattr(np, name, None),
        TORCH: TORCH_SPELLINGS.get(name) or getattr(torch, name, None),
    }
    return {peer: function for peer, function in functions.items() if function}


def function_calls(name: str, dtype: str, *spans: Span) -> Calls:
    return bind(library_functions(name), uniform(COUNT, numpy_dtype(dtype), *spans))


def transcendental_calls(name: str, dtype: str) -> Calls:
    spans = TRANSCENDENTALS[name]
    functions = library_functions(name) | {NUMBA: numba_function(name, dtype, len(spans))}
    return bind(functions, uniform(COUNT, dtype, *spans))


def transcendental_races(target: float | None) -> list[Race]:
    return [
        Race(f"{name} {dtype}", partial(transcendental_calls, name, dtype), target)
        for name in sorted(TRANSCENDENTALS)
        for dtype in FLOATS
    ]


def function_race(name: str, dtype: str, spans: tuple[Span, ...], target: float) -> Race:
    return Race(f"{name} {dtype}", partial(function_calls, name, dtype, *spans), target)


def where_calls(dtype: str) -> Calls:
    x, y = uniform(COUNT, dtype, WIDE, WIDE)
    return bind({OURS: opsmith.where, NUMPY: np.where, TORCH: torch.where}, [x < y, x, y])


def cast_race(source: str, result: str, target: float | None) -> Race:
    def prepare() -> Calls:
        ours, numpys, torchs = getattr(opsmith, result), numpy_dtype(result), getattr(torch, result)
        functions = {
            OURS: lambda x: opsmith.astype(x, ours),
            NUMPY: lambda x: x.astype(numpys),
            TORCH: lambda x: x.to(torchs),
        }
        return bind(functions, uniform(COUNT, numpy_dtype(source), POSITIVE))

    return Race(f"{source} to {result}", prepare, target)


SECTIONS = [
    Section(
        "math",
        "Transcendental functions",
        "65,536 elements, with all that the CPU has. With AVX-512, NumPy uses SVML.",
        transcendental_races(0.9),
        [Mean(1.7)],
    ),
    Section(
        "math-avx2",
        "Transcendental functions with AVX2",
        "The same, with opsmith and every peer held to AVX2.",
        transcendental_races(None),
        [Mean(3)],
        on_avx2=True,
    ),
    Section(
        "hard",
        "Hard inputs",
        "65,536 elements that leave the vector path: angles up to 1e30, and negative `lgamma`.",
        [
            Race(f"{name} {dtype}", partial(function_calls, name, dtype, span))
            for name, span in (("sin", (0, 1e30)), ("lgamma", (-9.99, -9.01)))
            for dtype in FLOATS
        ],
    ),
    Section(
        "arithmetic",
        "Arithmetic, comparisons and casts",
        "65,536 elements. Only opsmith saturates a cast to an integer, so those have no target.",
        [
            *(
                function_race(name, dtype, (POSITIVE,) * arity, 0.95)
                for names, arity in ((BINARY, 2), (UNARY, 1))
                for name in names
                for dtype in FLOATS
            ),
            *(Race(f"where {dtype}", partial(where_calls, dtype), 0.95) for dtype in FLOATS),
            *(cast_race(*pair, 0.95) for pair in CASTS),
            *(cast_race(*pair, None) for pair in SATURATING_CASTS),
        ],
    ),
    Section(
        "halves",
        "float16 and bfloat16",
        "65,536 elements.",
        [
            function_race(name, dtype, ((0.5, 8),) * arity, 1.0)
            for name, arity in (("add", 2), ("multiply", 2), ("divide", 2), ("exp", 1))
            for dtype in ("float16", "bfloat16")
        ],
    ),
]
