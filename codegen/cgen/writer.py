"""Writes the lines of one C function, and gives names to its values."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ..ir.algebra import TRUE
from ..ir.nodes import Array, Expr, walk
from . import spelling
from .spelling import Code, c_type

C_KEYWORDS = frozenset(
    [
        "alignas",
        "alignof",
        "asm",
        "auto",
        "bool",
        "break",
        "case",
        "char",
        "const",
        "constexpr",
        "continue",
        "default",
        "do",
        "double",
        "else",
        "enum",
        "extern",
        "false",
        "float",
        "for",
        "goto",
        "if",
        "inline",
        "int",
        "long",
        "nullptr",
        "register",
        "restrict",
        "return",
        "short",
        "signed",
        "sizeof",
        "static",
        "static_assert",
        "struct",
        "switch",
        "thread_local",
        "true",
        "typedef",
        "typeof",
        "union",
        "unsigned",
        "void",
        "volatile",
        "while",
    ]
)
# Macros of the headers that kernels include, and the templates' own variables.
_TAKEN = frozenset(
    [
        "alloca",
        "call",
        "context",
        "done",
        "failure",
        "given",
        "into",
        "linux",
        "main",
        "offsetof",
        "other",
        "parameters",
        "sizes",
        "status",
        "total",
        "unix",
    ]
)
_MAX_INLINE_WIDTH = 64  # a longer expression gets a name, which keeps lines readable


def _spelled_in_c(wanted: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_]", lambda found: f"u{ord(found[0]):04x}", wanted) or "t"
    if name.startswith(("_", "opsmith_", "OPSMITH_")):
        name = f"v{name}"
    is_macro_like = len(name) > 1 and name[:2].isupper()
    is_type_like = name.endswith("_t") or name in ("opsmith", *C_KEYWORDS)
    return f"{name}_" if is_macro_like or is_type_like or name in _TAKEN else name


class Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.arrays: dict[Array, str] = {}
        self._depth = 0
        self._names: set[str] = set()
        self._numbers: Counter[str] = Counter()
        self._known: dict[Expr, Code] = {}
        self._uses: Counter[Expr] = Counter()

    def line(self, text: str) -> None:
        self.lines.append(text if text.startswith("#") else "    " * self._depth + text)

    def name(self, wanted: str) -> str:
        """A C name, as near to the wanted one as is free."""
        name = stem = _spelled_in_c(wanted)
        while name in self._names:
            self._numbers[stem] += 1
            name = f"{stem}{'_' if stem[-1].isdigit() else ''}{self._numbers[stem] + 1}"
        self._names.add(name)
        return name

    @contextmanager
    def block(self, opening: str) -> Iterator[None]:
        """Braces. Names given inside end with them."""
        outer = self._known, self._names, self._numbers, self._uses
        self._known, self._names = dict(self._known), set(self._names)
        self._numbers = Counter(self._numbers)
        self.line(f"{opening} {{".lstrip())
        self._depth += 1
        yield
        self._depth -= 1
        self.line("}")
        self._known, self._names, self._numbers, self._uses = outer

    @contextmanager
    def counting(self, counter: Expr, start: object, stop: object) -> Iterator[str]:
        """A `for` loop, in which the symbol `counter` has the name that this yields."""
        name = self.name(counter.label)
        with self.block(f"for (int64_t {name} = {start}; {name} < {stop}; {name}++)"):
            self.bind(counter, name)
            yield name
        self._names.remove(name)

    def expect(self, roots: Iterable[Expr]) -> None:
        """Tells what the current block will ask for, so that a value used twice gets a name."""
        roots = list(roots)
        self._uses = Counter([*roots, *(arg for expr in walk(roots) for arg in expr.args)])

    def bind(self, symbol: Expr, text: str) -> None:
        self._known[symbol] = Code(text)

    def forget(self, changed: Iterable[Expr | Array]) -> None:
        """Drops what was loaded from arrays that change."""
        arrays = {item for item in changed if isinstance(item, Array)}
        if arrays:
            self._known = {e: code for e, code in self._known.items() if arrays.isdisjoint(e.free)}

    def define(self, like: Expr, code: Code | str, label: str = "", *, const: bool = True) -> Code:
        name = self.name(label or like.label or "t")
        self.line(f"{'const ' if const else ''}{c_type(like.dtype)} {name} = {code};")
        return Code(name)

    def named(self, expr: Expr, label: str = "") -> Code:
        """The expression as a name or a constant, computed here if it has not been."""
        code = self.code(expr)
        if expr not in self._known and not expr.is_constant:
            code = self._known[expr] = self.define(expr, code, expr.label or label)
        return code

    def code(self, root: Expr) -> Code:
        inline: dict[Expr, Code] = {}
        for expr in walk([root], lambda expr: expr not in self._known):
            code = self._spell(expr, [self._known.get(arg) or inline[arg] for arg in expr.args])
            is_element = expr.op == "load" and len(code.text) < 24 and expr.detail.role == "input"
            shared = (self._uses[expr] > 1 and not is_element) or (expr.label and not is_element)
            if expr.args and (shared or (len(code.text) > _MAX_INLINE_WIDTH and expr is not root)):
                self._known[expr] = self.define(expr, code)
            else:
                inline[expr] = code
        return self._known.get(root) or inline[root]

    def _spell(self, expr: Expr, arguments: list[Code]) -> Code:
        assert expr.op != "symbol", f"{expr} is used where it has no value"
        if expr.op == "load":
            element = spelling.loaded(expr.detail, f"{self.arrays[expr.detail]}[{arguments[0]}]")
            if expr.args[1] is TRUE:
                return element
            return spelling.conditional(arguments[1], element, spelling.constant(0, expr.dtype))
        return spelling.spell(expr, arguments)
