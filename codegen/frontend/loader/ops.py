"""Reads one entry of `ops`."""

import ast
import keyword
from collections.abc import Mapping
from dataclasses import replace

from ...dtypes import DTYPES, GROUP_SYNONYMS, GROUPS, DType
from ...errors import DeclarationError, did_you_mean
from ...model import CBody, Example, Formula, NativeOp, Op, Signature
from ..syntax import assigned_names, changed_names, nodes_of
from .c_bodies import read_c_body
from .excerpt import Excerpt
from .formulas import read_formula_body
from .limits import MAX_NAME_LENGTH, MAX_OPERANDS
from .literals import as_python_reads, read_example, read_number
from .nodes import Entry, Node, Pairs, Scalar, as_entries, as_scalar, as_scalars
from .signatures import read_native_signature, read_signature

_OPERATORS = (
    *("+", "-", "*", "/", "//", "%", "**", "@", "&", "|", "^", "<<", ">>"),
    *("<", "<=", "==", "!=", ">", ">=", "unary -", "unary +", "unary ~", "abs"),
)

_BODY_KEYS = ("formula", "c", "native")
_KERNEL_KEYS = ("dtypes", "types", "grad", "shortcuts", "updates")
_STANDARD_KEYS = ("method", "operator", "saturates")
_KEYS = ("signature", *_BODY_KEYS, *_KERNEL_KEYS, "doc", "examples", *_STANDARD_KEYS)
_DTYPE_WORDS = {name: (dtype,) for name, dtype in DTYPES.items()} | GROUPS

Keys = Mapping[str, Entry]


def read_name(scalar: Scalar, what: str, *, dotted: bool = False) -> str:
    name = as_python_reads(scalar.text)
    if len(name) > MAX_NAME_LENGTH:
        cause = f"{what} is longer than the limit of {MAX_NAME_LENGTH} characters"
        raise DeclarationError(scalar.where, cause)
    for part in name.split(".") if dotted else [name]:
        if keyword.iskeyword(part):
            cause = f"{what} can't be '{part}', which is a keyword of Python"
            raise DeclarationError(scalar.where, cause, f"write '{part}_'")
        if not part.isidentifier():
            hint = "use letters, digits and '_', and don't start with a digit"
            raise DeclarationError(scalar.where, f"{what} can't be '{scalar.text}'", hint)
    return name


def _named_dtypes(word: Scalar) -> tuple[DType, ...]:
    if word.text not in _DTYPE_WORDS:
        suggestion = did_you_mean(word.text, _DTYPE_WORDS, GROUP_SYNONYMS)
        hint = "write a list in brackets" if "," in word.text else ""
        raise DeclarationError(word.where, f"unknown dtype '{word.text}'{suggestion}", hint)
    return _DTYPE_WORDS[word.text]


def _read_dtypes(node: Node) -> set[DType]:
    dtypes = {dtype for word in as_scalars(node, "`dtypes`") for dtype in _named_dtypes(word)}
    if not dtypes:
        raise DeclarationError(node.where, "`dtypes` is empty")
    return dtypes


def _variables(signature: Signature) -> list[str]:
    results = signature.results if signature.results_are_named else ()
    return [*signature.defaults, *signature.size_names, *(result.name for result in results)]


def _read_body(node: Node, key: str, signature: Signature) -> Formula | CBody:
    scalar = as_scalar(node, f"`{key}`")
    return read_c_body(scalar) if key == "c" else read_formula_body(scalar, _variables(signature))


def _read_bodies(keys: Keys, key: str, signature: Signature) -> dict[DType, Formula | CBody]:
    node = keys[key].value
    listed = _read_dtypes(keys["dtypes"].value) if "dtypes" in keys else None
    bodies: dict[DType, Formula | CBody] = {}
    if isinstance(node, Pairs) and node.children:
        # Two groups are nested or apart, so the smaller is the more specific.
        entries = as_entries(node, f"`{key}`").values()
        for entry in sorted(entries, key=lambda entry: -len(_named_dtypes(entry.key))):
            bodies |= dict.fromkeys(
                _named_dtypes(entry.key), _read_body(entry.value, key, signature)
            )
    else:
        bodies = dict.fromkeys(listed or GROUPS["floating"], _read_body(node, key, signature))
    dtypes = [dtype for dtype in DTYPES.values() if dtype in (listed or bodies)]
    if missing := [dtype.name for dtype in dtypes if dtype not in bodies]:
        cause = f"`{key}` has no body for {', '.join(missing)}, which `dtypes` lists"
        raise DeclarationError(keys[key].key.where, cause)
    return {dtype: bodies[dtype] for dtype in dtypes}


def _read_grad(node: Node, signature: Signature) -> Formula:
    given = [*_variables(signature), *(f"d_{each.name}" for each in signature.operands)]
    grad = read_formula_body(as_scalar(node, "`grad`"), given, "the gradient")
    match grad.statements:
        case [ast.Return(ast.expr())]:
            names = ", ".join(f"d_{argument.name}" for argument in signature.inputs)
            cause = f"`grad` must assign the gradient of each input: {names}"
            raise DeclarationError(grad.where, cause)
    return grad


def _read_shortcuts(node: Node, signature: Signature) -> tuple[tuple[str, int | float], ...]:
    elements = [argument.name for argument in signature.inputs if not argument.dims]
    shortcuts = []
    for name, entry in as_entries(node, "`shortcuts`", elements).items():
        for scalar in as_scalars(entry.value, f"the shortcuts of '{name}'"):
            value = read_number(Excerpt.of(scalar).on_one_line().parse_expression("a number"))
            if value is None or not abs(value) <= 2**53:
                raise DeclarationError(scalar.where, "a shortcut must be a number up to 2**53")
            shortcuts.append((name, +value))
    return tuple(dict.fromkeys(shortcuts))


def _with_updates(op: Op, keys: Keys) -> Op:
    signature, entry = op.signature, keys["updates"]
    inputs = {declared.name: declared for declared in signature.inputs}
    updates = {}
    for word in as_scalars(entry.value, "`updates`"):
        if (name := as_python_reads(word.text)) not in inputs:
            raise DeclarationError(
                word.where, f"'{name}' is not an input{did_you_mean(name, inputs)}"
            )
        if not inputs[name].required or inputs[name].type in ("truth", "dtype"):
            raise DeclarationError(
                word.where, f"'{name}' is changed in place, so it has no default and no cast"
            )
        updates[name] = inputs[name]
    for key in ("c", "grad", "shortcuts"):
        if key in keys and updates:
            raise DeclarationError(keys[key].key.where, f"an op with `updates` takes no `{key}`")
    if updates and (signature.has_dtype or signature.axis is None):
        raise DeclarationError(
            entry.key.where, "an op with `updates` takes no `dtype` or `axis=None`"
        )
    if len(signature.operands) + len(updates) > MAX_OPERANDS:
        cause = (
            f"more than the limit of {MAX_OPERANDS} inputs and results; an update counts as both"
        )
        raise DeclarationError(entry.key.where, cause)
    statements = [
        s for body in op.bodies.values() if isinstance(body, Formula) for s in body.statements
    ]
    returns = any(isinstance(node, ast.Return) and node.value for node in nodes_of(statements))
    assigned = {*assigned_names(statements), *changed_names(statements)}
    if updates and not (signature.results_are_named or returns or "result" in assigned):
        signature = replace(signature, results=(), results_are_named=True)
    return replace(op, signature=replace(signature, updates=tuple(updates.values())))


def _read_examples(keys: Keys, name: str) -> tuple[Example, ...]:
    scalars = as_scalars(keys["examples"].value, "`examples`") if "examples" in keys else []
    return tuple(read_example(scalar, name) for scalar in scalars)


def _read_doc(keys: Keys) -> str:
    return as_scalar(keys["doc"].value, "`doc`").text.strip() if "doc" in keys else ""


def _read_method(keys: Keys, name: str) -> str | None:
    if "method" not in keys:
        return None
    scalar = as_scalar(keys["method"].value, "`method`")
    if scalar.text.lower() in ("true", "false"):
        return name.rpartition(".")[2] if scalar.text.lower() == "true" else None
    return read_name(scalar, "a method's name")


def _read_operator(keys: Keys) -> str | None:
    if "operator" not in keys:
        return None
    scalar = as_scalar(keys["operator"].value, "`operator`")
    if scalar.text not in _OPERATORS:
        hint = f"the operators are {', '.join(_OPERATORS)}"
        raise DeclarationError(scalar.where, f"unknown operator '{scalar.text}'", hint)
    return scalar.text


def _read_flag(keys: Keys, key: str) -> bool:
    if key not in keys:
        return False
    scalar = as_scalar(keys[key].value, f"`{key}`")
    if scalar.text not in ("true", "false"):
        raise DeclarationError(scalar.where, f"`{key}` must be true or false")
    return scalar.text == "true"


def _check_keys(entry: Entry, keys: Keys, is_standard: bool) -> str:
    """Check which keys the op has, and give that of its body."""
    name = entry.key.text
    bodies = [key for key in keys if key in _BODY_KEYS]
    if "signature" not in keys:
        cause = f"the op '{name}' has no `signature`"
        raise DeclarationError(entry.key.where, cause, "add one, as `signature: (x)`")
    if not bodies:
        cause = f"the op '{name}' has no body: it needs `formula`, `c` or `native`"
        raise DeclarationError(entry.key.where, cause)
    if len(bodies) > 1:
        cause = f"the op '{name}' has both `{bodies[0]}` and `{bodies[1]}`; it takes exactly one"
        raise DeclarationError(keys[bodies[1]].key.where, cause)
    for key, given in keys.items():
        if key in _STANDARD_KEYS and not is_standard:
            raise DeclarationError(given.key.where, f"`{key}` is for the standard library only")
        if key in _KERNEL_KEYS and "native" in keys:
            raise DeclarationError(given.key.where, f"a native op takes no `{key}`")
    return bodies[0]


def _read_native(entry: Entry, keys: Keys, is_standard: bool) -> NativeOp:
    name = read_name(entry.key, "an op's name", dotted=is_standard)
    written = as_scalar(keys["native"].value, "`native`")
    function = read_name(written, "a native function", dotted=True)
    if "." not in function:
        cause = "`native` must be the dotted name of a function"
        raise DeclarationError(written.where, cause, f"write 'module.{function}'")
    return NativeOp(
        name,
        entry.key.where,
        read_native_signature(as_scalar(keys["signature"].value, "`signature`")),
        function,
        _read_doc(keys),
        _read_examples(keys, name),
        _read_method(keys, name),
        _read_operator(keys),
    )


def read_op(entry: Entry, is_standard: bool) -> Op | NativeOp:
    keys = as_entries(entry.value, f"the op '{entry.key.text}'", _KEYS)
    body_key = _check_keys(entry, keys, is_standard)
    if as_python_reads(entry.key.text) in ("lib", "ffi"):
        cause = f"an op can't be called '{entry.key.text}': a library has `lib` and `ffi` from cffi"
        raise DeclarationError(entry.key.where, cause)
    if body_key == "native":
        return _read_native(entry, keys, is_standard)
    name = read_name(entry.key, "an op's name")
    types = as_entries(keys["types"].value, "`types`") if "types" in keys else {}
    signature = read_signature(as_scalar(keys["signature"].value, "`signature`"), types)
    op = Op(
        name,
        entry.key.where,
        signature,
        _read_bodies(keys, body_key, signature),
        _read_grad(keys["grad"].value, signature) if "grad" in keys else None,
        _read_shortcuts(keys["shortcuts"].value, signature) if "shortcuts" in keys else (),
        _read_doc(keys),
        _read_examples(keys, name),
        _read_method(keys, name),
        _read_operator(keys),
        _read_flag(keys, "saturates"),
    )
    return _with_updates(op, keys) if "updates" in keys else op
