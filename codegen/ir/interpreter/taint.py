"""Values that a correct program may compute, but may not depend on.

Both arms of a select are computed, and so are the lanes beyond a row's end. Reading memory that was
never written is therefore no fault in itself, nor is an integer outside its span. Such a value is
tainted, and so is all that is computed from it. The interpreter traps only when a tainted value
reaches a result, the place of a store, or the flow of control.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

# A Python bool or int, a NumPy float or complex, an array of lanes, or a `Tainted` one of these.
Value: TypeAlias = Any


class Trap(Exception):
    """The program did something that its C may not."""


@dataclass(frozen=True, slots=True)
class Tainted:
    value: Value  # what the C might hold; a load at such an index must still be safe
    cause: str
    lanes: Value = True  # of a vector, a mask of those that are tainted


def plain(value: Value) -> Value:
    return value.value if type(value) is Tainted else value


def tainted_lanes(value: Value) -> Value:
    return value.lanes if type(value) is Tainted else False


def first_cause(*values: Value) -> str:
    """Empty if none of them is tainted."""
    return next((value.cause for value in values if type(value) is Tainted), "")


def trusted(value: Value, role: str) -> Value:
    if type(value) is Tainted:
        raise Trap(f"{role} depends on {value.cause}")
    return value
