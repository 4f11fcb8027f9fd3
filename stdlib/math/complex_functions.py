"""The elementary functions of a complex number, which are scalar C."""

from .complex_arithmetic import COMPLEX
from .language import handwritten

_UNARY = (
    *("sqrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p"),
    *("sin", "cos", "tan", "asin", "acos", "atan"),
    *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
)

for name in _UNARY:
    handwritten(name, COMPLEX, "complex_functions.h")
handwritten("pow", COMPLEX, "complex_functions.h", arity=2)
