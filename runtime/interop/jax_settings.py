"""The part of a call on JAX arrays that is fixed when it is traced."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self

import jax
import numpy as np

from opsmith.runtime._core import Op, pack_numbers
from opsmith.runtime.gradient.calculus import Form
from opsmith.runtime.interop import sizes
from opsmith.runtime.interop.calls import Call
from opsmith.runtime.library import entry_of


@dataclass(frozen=True)
class Settings:
    """A call that JAX can hash. Its text is compared, and not its numbers, as 1 == 1.0 == True."""

    op: Op
    text: str
    is_64_bit: bool  # JAX may be in another mode by the time that it lowers the call
    call: Call = field(compare=False)
    traced: tuple[str, ...] = field(compare=False)  # parameters; `call` has stand-ins for them

    @classmethod
    def of(cls, call: Call, traced: tuple[str, ...]) -> Self:
        return cls(call.op, _text(call, traced), jax.config.jax_enable_x64, call, traced)

    def with_call(self, call: Call) -> Self:
        return replace(self, text=_text(call, self.traced), call=call)

    def __repr__(self) -> str:
        return self.text

    @property
    def form(self) -> Form:
        """That of the op itself."""
        return Form.of_op(self.call.entry, self.call.names)

    @property
    def numbered(self) -> list[str]:
        """The inputs and parameters that are Python numbers."""
        entry, options = self.call.entry, self.call.options
        names = (x["name"] for x in (*entry["inputs"], *entry["parameters"]))
        return [name for name in names if options.get(name) is not None and name not in self.traced]

    def numbers(self) -> list[Any]:
        """An operand with all of their bits, even outside 64-bit mode; none if there are none."""
        values = [self.call.options[name] for name in self.numbered]
        return [np.frombuffer(pack_numbers(*values), np.uint32)] if values else []

    def blank(self) -> Self:
        """Equal for calls that differ only in numbers which change no shape and no kernel."""
        call, entry = self.call, self.call.entry
        if not (names := set(self.numbered)):
            return self
        names -= sizing_parameters(self.op)
        promoting = {x["name"] for x in entry["inputs"] if x["typing"] not in ("other", "truth")}
        if promoting.isdisjoint(call.names):  # then the range of an integer may choose T
            names -= {name for name in promoting & names if isinstance(call.options[name], int)}
        kinds = {name: type(call.options[name]) for name in names}
        return replace(self, text=_text(call.with_options(**kinds), self.traced))


def _text(call: Call, traced: tuple[str, ...]) -> str:
    fixed = (f"{name}={x!r}" for name, x in sorted(call.options.items()) if name not in traced)
    return f"{call.name}({', '.join([*call.names, *traced, *fixed])})"


@cache
def sizing_parameters(op: Op) -> frozenset[str]:
    """Those on which the shape of an operand depends."""
    parameters, computed = entry_of(op)["parameters"], sizes.computed_sizes(op).values()
    named = set[str]().union(*map(sizes.names_in, computed))
    if ("unknown",) in computed:  # a package of version 0.1.0 may not say
        named |= {x["name"] for x in parameters if x["dtype"].kind != "floating"}
    return frozenset(x["name"] for x in parameters if x["name"] in named)
