"""Writes the lines of one C function, and gives names to its values."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ..ir.algebra import TRUE, ZERO
from ..ir.nodes import Array, Expr, walk
from ..render.c_names import is_reserved
from ..scoped import Scoped
from . import operations
from .operations import Code, Level, c_type

# The templates' own variables, and the functions and types that a kernel file defines.
_OURS = re.compile(
    r"call|failure|given|left|parameters|sizes"
    r"|(\w+_)?[fium]\d+xN|\w+_(body\d+|(loop|along|diagnosis)(_row)?|in_step|checked|batched|chosen|(fold|range)\d+(_\w+)?)"
)
_MAX_INLINE_WIDTH = 64  # a longer expression gets a name, which keeps lines readable


def _is_reserved(name: str) -> bool:
    return is_reserved(name) or bool(_OURS.fullmatch(name))


def _spelled_in_c(wanted: str) -> str:
    wanted = wanted if wanted.isidentifier() or not wanted else "size"  # such as `2 * h`
    name = re.sub(r"[^A-Za-z0-9_]", lambda found: f"u{ord(found[0]):04x}", wanted) or "t"
    return f"v{name}" if f"{name}_".startswith(("_", "opsmith_", "OPSMITH_")) else name


def _can_be_named(expr: Expr) -> bool:
    if expr.op == "primitive" and expr.detail.returns is None:
        return False  # it runs for its effect, as often as it is written
    return bool(expr.args) and expr.op != "address" and not operations.is_constant_vector(expr)


class Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.arrays = Scoped[Array, str]()
        self.memory: dict[Array, str] = {}  # the opsmith_scratch of each array on the heap
        self._depth = 0
        self._names = Scoped[str, None]()
        self._numbers = Scoped[str, int]()
        self._known = Scoped[Expr, Code]()
        self._readers: defaultdict[Array, list[Expr]] = defaultdict(list)
        self._uses: Counter[Expr] = Counter()

    def line(self, text: str) -> None:
        self.lines.append(text if text.startswith("#") else "    " * self._depth + text)

    def name(self, wanted: str) -> str:
        """A C name, as near to the wanted one as is free."""
        name = stem = _spelled_in_c(wanted)
        while (name := f"{name}_" if _is_reserved(name) else name) in self._names:
            self._numbers[stem] = self._numbers.get(stem, 0) + 1
            name = f"{stem}{'_' if stem[-1].isdigit() else ''}{self._numbers[stem] + 1}"
        self._names[name] = None
        return name

    @contextmanager
    def block(self, opening: str) -> Iterator[None]:
        """Braces. Names given inside end with them."""
        uses = self._uses
        with self._known.scope(), self._names.scope(), self._numbers.scope(), self.arrays.scope():
            closing = self.lines.pop().strip() + " " if opening == "else" else ""
            self.line(f"{closing}{opening} {{")
            self._depth += 1
            yield
            self._depth -= 1
            self.line("}")
        self._uses = uses

    @contextmanager
    def counting(self, counter: Expr, start: Code, stop: Code, step: Code | None) -> Iterator[None]:
        """A `for` loop."""
        name = self.name(counter.label)
        advance = f"{name} += {step}" if step else f"{name}++"
        with self.block(f"for (int64_t {name} = {start}; {name} < {stop}; {advance})"):
            self.bind(counter, name)
            yield
        del self._names[name]

    def expect(self, roots: Iterable[Expr]) -> None:
        """Tells what the current block will ask for, so that a value used twice gets a name."""
        roots = list(roots)
        self._uses = Counter([*roots, *(arg for expr in walk(roots) for arg in expr.args)])

    def bind(self, symbol: Expr, text: str) -> None:
        self._remember(symbol, Code(text))

    def forget(self, changed: Iterable[Expr | Array]) -> None:
        """Drops what was loaded from arrays that change."""
        for array in (item for item in changed if isinstance(item, Array)):
            for expr in self._readers.pop(array, ()):
                self._known.pop(expr, None)

    def _remember(self, expr: Expr, code: Code) -> Code:
        self._known[expr] = code
        for array in expr.arrays:
            self._readers[array].append(expr)
        return code

    def define(self, like: Expr, code: Code, label: str = "") -> Code:
        name = self.name(label or like.label)
        self.line(f"const {c_type(like.dtype)} {name} = {code};")
        return Code(name)

    def variable(self, like: Expr, first: Code | None = None) -> str:
        name = self.name(like.label)
        self.line(f"{c_type(like.dtype)} {name}{f' = {first}' if first else ''};")
        return name

    def named(self, expr: Expr, label: str = "") -> Code:
        """The expression as a name or a constant, computed here if it has not been."""
        code = self.code(expr)
        if expr not in self._known and expr.args:
            code = self._remember(expr, self.define(expr, code, label or expr.label))
        return code

    def code(self, root: Expr, *, is_assigned: bool = False) -> Code:
        """A value that is assigned to a variable has no need of the formula's name for it."""
        inline: dict[Expr, Code] = {}
        for expr in walk([root], lambda expr: expr not in self._known):
            code = self._spell(expr, [self._known.get(arg) or inline[arg] for arg in expr.args])
            is_element = expr.op == "load" and len(code.text) < 24 and expr.detail.role == "input"
            has_name = expr.label and not (is_assigned and expr is root)
            shared = (self._uses[expr] > 1 or has_name) and not is_element
            is_long = len(code.text) > _MAX_INLINE_WIDTH and expr is not root
            if _can_be_named(expr) and (shared or is_long):
                self._remember(expr, self.define(expr, code))
            else:
                inline[expr] = code
        return self._known.get(root) or inline[root]

    def _spell(self, expr: Expr, arguments: list[Code]) -> Code:
        assert expr.op != "symbol", f"{expr} is used where it has no value"
        if expr.op == "address":
            array = self.arrays[expr.detail]
            offset = arguments[0].at_most(Level.PRODUCT)
            return Code(array) if expr.args[0] is ZERO else Code(f"{array} + {offset}", Level.SUM)
        if expr.op == "load":
            element = operations.loaded(expr.detail, f"{self.arrays[expr.detail]}[{arguments[0]}]")
            if expr.args[1] is TRUE:
                return element
            return operations.conditional(arguments[1], element, operations.constant(0, expr.dtype))
        return operations.spell(expr, arguments)
