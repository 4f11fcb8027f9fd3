"""An op's name under `torch.ops.opsmith`.

Saved programs and torch's caches know an operator by its name alone. So a user's op is named after
its declaration, and a standard op, whose shapes and dtypes don't change, by its own name."""

import re
from contextlib import suppress

from opsmith.codegen.errors import DeclarationError
from opsmith.runtime._core import Op
from opsmith.runtime.library import entry_of, home_of, live_ops


def _plain(text: str) -> str:
    return re.sub(r"\W", "_", text, flags=re.ASCII).lstrip("_")


def _is_standard(op: Op) -> bool:
    return op.__module__ == "opsmith"


def _name_by_module(op: Op) -> str:
    """What version 0.1.0 called every op. The packages that it built have no digests."""
    return _plain(op.__name__ if _is_standard(op) else f"{home_of(op)}_{op.__name__}")


def _stem(op: Op) -> str:
    return _plain(op.__name__) or "op"


def digest_of(op: Op) -> str | None:
    name = entry_of(op)["name"]  # which compiles a decorated function, and so finds its digest
    digest: str | None = vars(op)["_library"].digests.get(name)
    return digest


def name_of(op: Op) -> str:
    digest = digest_of(op)
    return f"{_stem(op)}_{digest}" if digest else _name_by_module(op)


def op_named(name: str) -> Op | None:
    """Only an op of the right stem is compiled to see if it is the one."""
    ops = [ref() for ref in live_ops.valuerefs()]  # a copy, since other threads may add some
    for op in filter(None, ops):
        with suppress(DeclarationError):  # of another function that has the same name
            if _stem(op) == name.rpartition("_")[0] and name_of(op) == name:
                return op
    shipped = (op for op in filter(None, ops) if hasattr(vars(op)["_library"], "lib"))
    return next((op for op in shipped if _name_by_module(op) == name), None)
