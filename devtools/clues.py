"""What the text of an op says about the inputs on which it is valid, or behaves differently."""

import ast
import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from opsmith.codegen.frontend.loader.literals import read_number
from opsmith.codegen.frontend.syntax import nodes_of
from opsmith.codegen.model import Formula, Library, Op

_WHOLE_ARITHMETIC: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: lambda a, b: a // b if b else 0,
    ast.Pow: lambda a, b: a**b if 0 <= b < 16 and abs(a) < 2**16 else 0,
}


def with_callees(op: Op, library: Library) -> list[Op]:
    found = [op]
    for caller in found:
        formulas = [body for body in caller.bodies.values() if isinstance(body, Formula)]
        for name in dict.fromkeys(call.id for formula in formulas for call in formula.calls):
            if isinstance(callee := library.ops.get(name), Op) and callee not in found:
                found.append(callee)
    return found


def _numbers(root: ast.AST) -> Iterator[float]:
    for node in ast.walk(root):
        number = read_number(node) if isinstance(node, ast.expr) else None
        if number is not None and abs(number) < 1e300:
            yield float(number)


def whole_value(node: ast.expr, known: Mapping[str, int]) -> int | None:
    """The value of integer arithmetic on the known names, if the expression is that."""
    match node:
        case ast.Constant(int(value)):
            return value
        case ast.Name(name):
            return known.get(name)
        case ast.Call(ast.Name("min" | "max" as name), [_, _, *_] as arguments):
            values = [whole_value(argument, known) for argument in arguments]
            pick = min if name == "min" else max
            return None if None in values else pick(value or 0 for value in values)
        case ast.BinOp(left, how, right) if type(how) in _WHOLE_ARITHMETIC:
            a, b = whole_value(left, known), whole_value(right, known)
            return None if a is None or b is None else _WHOLE_ARITHMETIC[type(how)](a, b)
    return None


class Clues:
    """Gathered from the op and from the ops of its file that it calls."""

    def __init__(self, op: Op, library: Library) -> None:
        ops = with_callees(op, library)
        bodies = list(dict.fromkeys(body for each in ops for body in each.bodies.values()))
        formulas = [body for body in bodies if isinstance(body, Formula)]
        self.has_c_body = len(formulas) < len(bodies)
        formulas += [dim for result in op.signature.results for dim in result.dims]
        statements = [statement for formula in formulas for statement in formula.statements]
        defaults = (value for each in ops for value in each.signature.defaults.values())
        self.literals = sorted(
            {0.0, *(float(value) for value in defaults if value and math.isfinite(value))}
            | {number for statement in statements for number in _numbers(statement)}
        )
        # The numbers in each comparison, under every name that it holds.
        self.bounds: dict[str, set[float]] = defaultdict(set)
        self.equations: list[tuple[str, ast.expr]] = []
        for node in (node for statement in statements for node in ast.walk(statement)):
            if isinstance(node, ast.Compare):
                self._take(node)
        self.thresholds = sorted(set().union(*self.bounds.values()))
        self.grads = [each.grad for each in ops if each.grad]
        self.equalities_in_grads = [
            node
            for grad in self.grads
            for node in nodes_of(grad.statements)
            if isinstance(node, ast.Compare)
            and any(isinstance(test, ast.Eq | ast.NotEq) for test in node.ops)
        ]

    @property
    def numbers_that_grads_single_out(self) -> list[float]:
        """Zero is always one, since `abs`, `sign` and a bare `if x` single it out too."""
        return sorted({0.0}.union(*map(_numbers, self.equalities_in_grads)), key=abs)

    def _take(self, comparison: ast.Compare) -> None:
        numbers = set(_numbers(comparison))
        for node in ast.walk(comparison):
            if isinstance(node, ast.Name):
                self.bounds[node.id] |= numbers
        match comparison:
            case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]):
                sides = ((left, right), (right, left))
                self.equations += [(a.id, b) for a, b in sides if isinstance(a, ast.Name)]
