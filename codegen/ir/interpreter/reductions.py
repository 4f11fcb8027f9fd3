"""What a map's reduction means. It shares nothing with accumulators.py, and so checks that."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import reduce

from ...dtypes import DType
from ..statements import ReductionKind
from .scalars import scalar
from .taint import Value

Reducer = Callable[[ReductionKind, DType, Sequence[Value]], Value]


def reduce_in_order(kind: ReductionKind, dtype: DType, terms: Sequence[Value]) -> Value:
    """The first NaN wins, or else the first of the best. An integer sum is yet to be wrapped."""
    if kind == "sum":
        return reduce(operator.add, terms, scalar(0, dtype))
    is_search, best = kind.startswith("arg"), max if kind.endswith("max") else min
    if not terms:
        least, greatest = (-math.inf, math.inf) if dtype.is_inexact else dtype.limits
        return 0 if is_search else scalar(least if best is max else greatest, dtype)
    nans = [index for index, term in enumerate(terms) if term != term]
    found = nans[0] if nans else best(range(len(terms)), key=terms.__getitem__)
    return found if is_search else terms[found]
