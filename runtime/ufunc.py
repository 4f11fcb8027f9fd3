"""`op.ufunc`: whether an op can be a NumPy ufunc, its signature, and how it pickles."""

import copyreg
import re
from typing import TYPE_CHECKING, Any

import numpy as np

from opsmith.runtime import _core
from opsmith.runtime._core import Op

if TYPE_CHECKING:
    from opsmith.runtime._core import _Entry

_MAX_OPERANDS = 64  # NumPy's limit
_COMPUTED = -2  # OPSMITH_SIZE_COMPUTED


class NoUfuncError(TypeError, AttributeError):
    """A ufunc can't express the op. It is an AttributeError so that `hasattr` can ask."""


def _obstacle(entry: "_Entry") -> str | None:
    parameters = {parameter["name"] for parameter in entry["parameters"]}
    for size, length in entry["sizes"].items():
        if length == _COMPUTED and (used := parameters & set(re.findall(r"\w+", size))):
            return (
                f"the size '{size}' of its result depends on the parameter '{min(used)}',"
                " and a ufunc works out shapes before it sees any value"
            )
        if length == 0:
            return "a ufunc has no rows of fixed length 0"
    if "needs_dtype" in entry["flags"] or entry["default_dtype"]:
        return "its parameter 'dtype' sets the result's type, and a ufunc's operands are arrays"
    if not entry["inputs"]:
        return "it has no inputs"
    if len(entry["inputs"]) + len(parameters) + len(entry["results"]) > _MAX_OPERANDS:
        return f"a ufunc has at most {_MAX_OPERANDS} inputs, parameters and results"
    return None


def _signature(entry: "_Entry") -> str | None:
    if not entry["sizes"]:
        return None
    names: dict[str, str] = {}
    for index, (size, length) in enumerate(entry["sizes"].items()):
        name = size if size.isascii() and size.isidentifier() else f"size{index}"
        while name != size and name in entry["sizes"]:
            name += "_"
        names[size] = str(length) if length > 0 else name
    inputs, results = (
        [f"({','.join(names[size] for size in operand['dims'])})" for operand in operands]
        for operands in (entry["inputs"], entry["results"])
    )
    return f"{','.join(inputs + ['()'] * len(entry['parameters']))}->{','.join(results)}"


def _make(op: Op) -> np.ufunc:
    entry = op._entry()
    if obstacle := _obstacle(entry):
        raise NoUfuncError(f"{entry['name']} can't be a ufunc: {obstacle}")
    names = ", ".join(argument["name"] for argument in (*entry["inputs"], *entry["parameters"]))
    doc = f"The inputs are {names}.\n\n{vars(op).get('__doc__') or ''}"
    _teach_pickle()
    return _core.make_ufunc(op, _signature(entry), _as_c_string(doc))


def _as_c_string(text: str) -> str:
    """The text as a C string can hold it."""
    return text.replace("\0", "\\0").encode(errors="backslashreplace").decode()


def _ufunc(op: Op) -> np.ufunc:
    """A `numpy.ufunc` on the same kernels. The op's parameters are its trailing inputs."""
    made: np.ufunc = vars(op).get("_ufunc") or vars(op).setdefault("_ufunc", _make(op))
    return made


def _teach_pickle() -> None:
    """NumPy pickles a ufunc by its name in a module, and ours are in none."""
    earlier: Any = copyreg.dispatch_table.get(np.ufunc, np.ufunc.__reduce__)
    if getattr(earlier, "__module__", None) == __name__:
        return

    def reduce(ufunc: np.ufunc) -> Any:
        op = _core.op_of_ufunc(ufunc)
        return earlier(ufunc) if op is None else (getattr, (op, "ufunc"))

    copyreg.pickle(np.ufunc, reduce)


Op.ufunc = property(_ufunc)  # type: ignore[assignment, method-assign]
