"""What the names in a formula refer to."""

import ast
import math
from collections.abc import Collection, Iterable

from ..dtypes import DTYPES
from ..errors import DeclarationError, did_you_mean
from ..model import Formula, Library, NativeOp, Op

CONSTANTS = {"pi": math.pi, "inf": math.inf, "nan": math.nan}

# Calls that are part of the language, and no kernel op.
FORMS = ("range", "arange", "zeros", "len", "astype", "T", *DTYPES)

_NUMPY_SPELLINGS = {
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    "absolute": "abs",
    "amax": "max",
    "amin": "min",
    "conjugate": "conj",
    "cumprod": "cumulative_prod",
    "cumsum": "cumulative_sum",
    "dot": "vecdot",
    "fabs": "abs",
    "invert": "bitwise_invert",
    "left_shift": "bitwise_left_shift",
    "mod": "remainder",
    "power": "pow",
    "right_shift": "bitwise_right_shift",
    "rint": "round",
    "true_divide": "divide",
}


def standard_of(library: Library) -> Library:
    return library.standard or library


def find_op(name: str, library: Library) -> tuple[Op | NativeOp, Library] | None:
    """The op that a call means, with the library that declares it."""
    if name in library.ops:
        return library.ops[name], library
    standard = standard_of(library)
    found = standard.ops.get(_NUMPY_SPELLINGS.get(name, name))
    return (found, standard) if found and not name.startswith("_") else None


def assigned_names(statements: Iterable[ast.stmt]) -> list[str]:
    """The variables that the statements bind, in order."""
    nodes = (node for statement in statements for node in ast.walk(statement))
    stored = (n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
    return list(dict.fromkeys(stored))


def is_read(name: str, formula: Formula) -> bool:
    """Whether the formula looks at what the variable holds, rather than only storing in it."""
    nodes = [node for statement in formula.statements for node in ast.walk(statement)]
    only_stored = set()
    for target in (t for node in nodes if isinstance(node, ast.Assign) for t in node.targets):
        while isinstance(target, ast.Subscript):
            target = target.value
        only_stored.add(target)
    return any(isinstance(n, ast.Name) and n.id == name and n not in only_stored for n in nodes)


def check_names(formula: Formula, given: Collection[str], library: Library) -> None:
    """Finds unknown names everywhere, also in code that tracing shows can never run."""
    variables = {*given, *assigned_names(formula.statements)}
    nodes = [node for statement in formula.statements for node in ast.walk(statement)]
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    owners = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    names = [n for n in nodes if isinstance(n, ast.Name) and n not in owners]
    for node in sorted(names, key=lambda name: (name.lineno, name.col_offset)):
        name = node.id
        if name in variables or name in CONSTANTS or name in FORMS or find_op(name, library):
            continue
        if node in called:
            standard = standard_of(library).ops
            kernels = (key for key, op in standard.items() if isinstance(op, Op))
            known = {*library.ops, *(key for key in kernels if not key.startswith("_")), *FORMS}
            cause = f"unknown function '{name}'{did_you_mean(name, known)}"
        else:
            cause = f"unknown name '{name}'{did_you_mean(name, {*variables, *CONSTANTS})}"
        raise DeclarationError(formula.locate(node), cause)
