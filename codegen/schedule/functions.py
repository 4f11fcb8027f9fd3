"""The vector form of a math function."""

from collections.abc import Sequence

from ..dtypes import BOOL
from ..ir.nodes import Expr
from ..ir.statements import Block
from .accesses import Lanes
from .divergence import Varying
from .expansions import expander
from .shape import Shape


def vectorise_function(
    parameters: Sequence[Expr], results: Sequence[Expr]
) -> tuple[list[Expr], Block, list[Expr]]:
    """Returns the parameters' registers, the statements to run, and the results' registers.

    The first parameter sets the lanes. A wider value has two registers, and a bool is a mask.
    """
    varying = Varying((), parameters)
    shape = Shape(next(each.dtype.real.bits for each in parameters if each.dtype is not BOOL))
    registers = Lanes(shape, varying, {}).registers
    given = [registers.symbols(parameter) for parameter in parameters]
    for parameter, parts in zip(parameters, given, strict=True):
        registers.bind(parameter, parts)
    expand = expander(varying)
    made = [part for result in results for part in registers.of(expand(result))]
    return [part for parts in given for part in parts], tuple(registers.statements), made
