"""`op.ufunc`: whether an op can be a NumPy ufunc, its signature, and how it pickles."""

import copyreg
from typing import TYPE_CHECKING, Any

import numpy as np

from opsmith.runtime import _core
from opsmith.runtime._core import Op
from opsmith.runtime.pickling import restore_ufunc

if TYPE_CHECKING:
    from opsmith.runtime._core import _Entry

_MAX_OPERANDS = 64  # NumPy's limit
# What pandas calls its operators, where that is no name of NumPy's.
_PANDAS_OPERATORS = frozenset(
    {"sub", "mul", "truediv", "floordiv", "neg", "pos", "and", "or", "xor"}
    | {"eq", "ne", "lt", "le", "gt", "ge"}
)


class NoUfuncError(TypeError, AttributeError):
    """A ufunc can't express the op. It is an AttributeError so that `hasattr` can ask."""


def _obstacle(op: Op, entry: "_Entry") -> str | None:
    from opsmith.runtime.interop import sizes

    parameters = {parameter["name"] for parameter in entry["parameters"]}
    for position, expression in sizes.computed_sizes(op).items():
        if used := parameters & sizes.names_in(expression):
            return (
                f"the size of its result, {entry['sizes'][position][0]}, depends on the parameter"
                f" '{min(used)}', and a ufunc works out shapes before it sees any value"
            )
    if any(length == 0 for _, length in entry["sizes"]):
        return "a ufunc has no rows of fixed length 0"
    if "needs_dtype" in entry["flags"] or entry["default_dtype"]:
        return "its parameter 'dtype' sets the result's type, and a ufunc's operands are arrays"
    if entry["updates"]:
        return "it changes its inputs"
    if not entry["inputs"]:
        return "it has no inputs"
    if len(entry["inputs"]) + len(parameters) + len(entry["results"]) > _MAX_OPERANDS:
        return f"a ufunc has at most {_MAX_OPERANDS} inputs, parameters and results"
    return None


def _signature(entry: "_Entry") -> str | None:
    if not entry["sizes"]:
        return None
    names = []
    for index, (size, length) in enumerate(entry["sizes"]):
        name = size if size.isascii() and size.isidentifier() else f"size{index}"
        while name != size and name in dict(entry["sizes"]):
            name += "_"
        names.append(str(length) if length > 0 else name)
    inputs, results = (
        [f"({','.join(names[size] for size in operand['dims'])})" for operand in operands]
        for operands in (entry["inputs"], entry["results"])
    )
    return f"{','.join(inputs + ['()'] * len(entry['parameters']))}->{','.join(results)}"


def _name(op: Op, entry: "_Entry") -> str:
    """NumPy, pandas, Dask and Pint take a ufunc that has one of their names for their own function.
    One of the standard library does mean the same as NumPy's ufunc, but not as `numpy.sum`."""
    name = entry["name"]
    is_taken = name in _PANDAS_OPERATORS or name in vars(np)
    is_same = op.__module__ == "opsmith" and isinstance(vars(np).get(name), np.ufunc)
    return f"{entry['library']}.{name}" if is_taken and not is_same else name


def _make(op: Op) -> np.ufunc:
    if complete := vars(op).get("_complete"):  # a ufunc needs every dtype
        complete()
    entry = op._entry()
    if obstacle := _obstacle(op, entry):
        raise NoUfuncError(f"{entry['name']} can't be a ufunc: {obstacle}")
    names = ", ".join(argument["name"] for argument in (*entry["inputs"], *entry["parameters"]))
    doc = f"The inputs are {names}.\n\n{vars(op).get('__doc__') or ''}"
    _teach_pickle()
    return _core.make_ufunc(op, _name(op, entry), _signature(entry), _as_c_string(doc))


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
        if op is None:
            return earlier(ufunc)
        return restore_ufunc, (op, {"__name__": ufunc.__name__, "__doc__": ufunc.__doc__})

    copyreg.pickle(np.ufunc, reduce)


Op.ufunc = property(_ufunc)  # type: ignore[assignment, method-assign]
