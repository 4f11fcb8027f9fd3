"""What the names in a formula refer to."""

import ast
import math
import re
from collections.abc import Collection

from ...dtypes import DTYPE_SYNONYMS, DTYPES
from ...errors import DeclarationError, did_you_mean
from ...model import (
    Constant,
    Declared,
    Dialect,
    Entity,
    Formula,
    Function,
    Library,
    Named,
    Op,
    Refused,
)
from ..loader.prelude import prelude_function, prelude_names
from ..syntax import assigned_names, dotted_name, nodes_of
from .forms import FORMS
from .items import Callee, Item
from .shaping import constant_value
from .values import NONE, Mistake, literal

_CONSTANTS = {"pi": math.pi, "inf": math.inf, "nan": math.nan}
_MODULES_CONSTANTS = {**_CONSTANTS, "e": math.e, "tau": math.tau}
_MODULES_DTYPES = {"bool_": "bool", "double": "float64", "int_": "int64", "intp": "int64"}

_MODULE = re.compile(r"(?:(?:np|numpy|scipy)\.)?(?:(math|special|python)\.)?(.*)", re.DOTALL)
# After its module's name, each of these is not the standard op of that name.
_UNLIKE_THE_OP = ("np.dot", "numpy.dot", "math.remainder")

_NUMPY_ALIASES = {
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    "absolute": "abs",
    "amax": "max",
    "amin": "min",
    "around": "round",
    "concat": "concatenate",
    "conjugate": "conj",
    "cumprod": "cumulative_prod",
    "cumsum": "cumulative_sum",
    "dot": "vecdot",
    "fabs": "abs",
    "expit": "sigmoid",
    "fsum": "sum",
    "gammaln": "lgamma",
    "invert": "bitwise_invert",
    "left_shift": "bitwise_left_shift",
    "mod": "remainder",
    "power": "pow",
    "right_shift": "bitwise_right_shift",
    "rint": "round",
    "true_divide": "divide",
}

# For hints only. Near relatives don't belong here: `fabs` is `abs`, but `fmod` is not `%`.
_SYNONYMS = {
    **DTYPE_SYNONYMS,
    "bitwise_not": "bitwise_invert",
    "ceiling": "ceil",
    "clamp": "clip",
    "exit": "",
    "expi": "",  # SciPy's exponential integral
    "fix": "trunc",
    "ln": "log",
    "logistic": "sigmoid",
    "product": "prod",
    "radian": "",  # SciPy's takes degrees, minutes and seconds
    "sgn": "sign",
    "sqr": "",  # a square in Pascal, and a root in BASIC
    "swish": "silu",
}


def standard_of(library: Library) -> Library:
    return library.standard or library


def _of_the_language(path: str, standard: Library) -> Item | None:
    """Something that is written bare, or after the name of a module."""
    found = _MODULE.fullmatch(path)
    assert found
    module, name = found.groups()
    is_bare = name == path
    if name.startswith("_") or (name.startswith("random.") and not is_bare):
        return None
    if name in (_CONSTANTS if is_bare else _MODULES_CONSTANTS):
        return literal(_MODULES_CONSTANTS[name])
    if dtype := DTYPES.get(name if is_bare else _MODULES_DTYPES.get(name, name)):
        return dtype
    if name == "newaxis":
        return NONE
    if own := module and prelude_function(f"{module}.{name}"):
        return Callee(name, function=own)
    usual = _NUMPY_ALIASES.get(name, name)
    if usual in FORMS or usual.startswith("builtin."):
        return Callee(usual)
    op = None if path in _UNLIKE_THE_OP else standard.ops.get(usual)
    function = prelude_function(name) or prelude_function(usual)
    if not isinstance(op, Op) and function:
        return Callee(name, function=function)
    pairs = "python" if module == "python" else "ieee" if is_bare else ""
    if op is None:
        return None
    return Callee(name, Declared(op, standard), function, pairs if usual in ("min", "max") else "")


def _as_item(entity: Entity, library: Library) -> Item:
    match entity:
        case Constant():
            return constant_value(entity)
        case Op():
            return Callee(entity.name, Declared(entity, library))
        case Declared():
            return Callee(entity.op.name, entity)
        case Function():
            return Callee(entity.name, function=entity)
        case Named(name):
            if (
                found := NONE if name == "None" else _of_the_language(name, standard_of(library))
            ) is None:
                raise Mistake(*_unknown(name.removeprefix("python."), library))
            return found
        case Refused(cause, hint):
            raise Mistake(cause, hint)
        case tuple():
            return tuple(_as_item(part, library) for part in entity)
    return entity


def resolve(path: str, formula: Formula, library: Library) -> Item | None:
    """What a dotted name means, if its first part is no variable."""
    if path in formula.scope:
        return _as_item(formula.scope[path], library)
    if formula.dialect is Dialect.PYTHON:
        return Callee(path) if path.startswith("builtin.") else None
    if formula.dialect is Dialect.YAML:
        root = path.partition(".")[0]
        own = library.constants.get(root) or library.imported.get(root)
        own = Declared(library.ops[root], library) if root in library.ops else own
        if own and root != "builtin" and (root.startswith("_") or not library.is_standard):
            return _as_item(own, library) if root == path else None
    return _of_the_language(path, standard_of(library))


def method(name: str, library: Library) -> Callee:
    """`x.f(y)` is `np.f(x, y)`."""
    found = _of_the_language(f"np.{name}", standard_of(library))
    if not isinstance(found, Callee):
        raise Mistake(f"an array has no method '{name}'{_suggestion(name, library)}")
    return found


def is_read(name: str, formula: Formula) -> bool:
    """Whether the formula looks at what the variable holds, rather than only storing in it."""
    nodes = nodes_of(formula.statements)
    only_stored = set()
    for target in (t for node in nodes if isinstance(node, ast.Assign) for t in node.targets):
        while isinstance(target, ast.Subscript):
            target = target.value
        only_stored.add(target)
    return any(isinstance(n, ast.Name) and n.id == name and n not in only_stored for n in nodes)


def _suggestion(name: str, library: Library) -> str:
    standard = standard_of(library).ops
    kernels = (key for key, op in standard.items() if isinstance(op, Op) and not op.is_private)
    known = {
        *library.ops,
        *library.imported,
        *kernels,
        *_NUMPY_ALIASES,
        *FORMS,
        *DTYPES,
        *prelude_names(),
    }
    # A file's own `log` hides the standard one, and may mean anything.
    synonyms = {word: ours for word, ours in _SYNONYMS.items() if ours not in library.ops}
    return did_you_mean(name, known, synonyms)


def _unknown(path: str, library: Library) -> tuple[str, str]:
    """The cause and the hint, for a function that the language lacks."""
    name = re.sub(r"^(np|numpy|math|special)\.", "", path)
    if name.startswith("random."):
        hint = "write random.uniform(seed, counter) or random.normal(seed, counter), from opsmith"
        return f"'{path}' keeps a state, so its numbers would depend on the threads", hint
    hint = ""
    if name == "print":
        hint = "to see values, call the op's py_func"
    elif name != path or "." in path:
        hint = (
            "the language's manual lists its functions; write this one with those, or with a loop"
        )
    return f"unknown function '{path}'{_suggestion(name, library)}", hint


def check_names(formula: Formula, given: Collection[str], library: Library) -> None:
    """Finds unknown names everywhere, also in code that tracing shows can never run."""
    variables = {*given, *assigned_names(formula.statements), "T"}
    nodes = nodes_of(formula.statements)
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    inner = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    names = [n for n in nodes if isinstance(n, ast.Name | ast.Attribute) and n not in inner]
    for node in sorted(names, key=lambda name: (name.lineno, name.col_offset)):
        parts = (dotted_name(node) or "T").split(".")
        prefixes = (".".join(parts[: end + 1]) for end in range(len(parts)))
        if parts[0] in variables or any(resolve(p, formula, library) is not None for p in prefixes):
            continue
        path, known = ".".join(parts), {*variables, *_CONSTANTS, *library.constants} - {"T"}
        if node in called:
            raise DeclarationError(formula.locate(node), *_unknown(path, library))
        raise DeclarationError(
            formula.locate(node), f"unknown name '{path}'{did_you_mean(path, known)}"
        )
