"""How a family declares its functions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from codegen.dtypes import FLOAT32, FLOAT64, DType

from .values import Value

FLOATS = (FLOAT32, FLOAT64)


class Complex(NamedTuple):
    """An argument or a result of a function whose dtypes are complex."""

    real: Value
    imag: Value


@dataclass(frozen=True)
class ScalarC:
    """A C function of the same arguments, to be called lane by lane."""

    name: str
    header: str  # as it follows #include, in quotes or angle brackets


@dataclass(frozen=True)
class Rare:
    """A result that is `usual`, except in the lanes where `is_hard`.

    Those take the fallback, which is kept out of line and runs only if some lane needs it. A Python
    fallback takes the same arguments, is given every lane, and may itself return a `Rare`.
    """

    usual: Value | Complex
    is_hard: Value
    fallback: "Body | ScalarC"


Result = Value | Complex | Rare | ScalarC
Body = Callable[..., Result]
B = TypeVar("B", bound=Body)


@dataclass(frozen=True)
class Definition:
    name: str
    family: str
    dtypes: tuple[DType, ...]
    body: Body
    scalar: str | None


@dataclass(frozen=True)
class Handwritten:
    """The scalar C function `opsmith_<name>_<dtype>`, which has no vector form."""

    name: str
    dtype: DType
    returns: DType
    arity: int
    header: str
    is_inline: bool
    cost: int


DEFINITIONS: list[Definition] = []
HANDWRITTEN: list[Handwritten] = []


def function(
    *, name: str = "", dtypes: Sequence[DType] = FLOATS, scalar: str | None = None
) -> Callable[[B], B]:
    """Makes a Python function `builtin.<name>`, in its module's header.

    Its docstring and the names of its variables carry over to the C. Calling it from another
    function inlines it.

    The scalar form is one lane of the vector form, unless `scalar` is a C expression that gives
    the same bits. In that, `{f}` is the C library's suffix: "__builtin_floor{f}(x)".
    """

    def register(body: B) -> B:
        family = body.__module__.rpartition(".")[2]
        DEFINITIONS.append(Definition(name or body.__name__, family, tuple(dtypes), body, scalar))
        return body

    return register


def handwritten(
    name: str,
    dtypes: Sequence[DType],
    header: str,
    *,
    arity: int = 1,
    returns: Callable[[DType], DType] = lambda dtype: dtype,
    is_inline: bool = False,
    cost: int = 100,
) -> None:
    """Declares scalar functions of runtime/include/opsmith/math/<header>."""
    path = f"opsmith/math/{header}"
    HANDWRITTEN.extend(
        Handwritten(name, dtype, returns(dtype), arity, path, is_inline, cost) for dtype in dtypes
    )
