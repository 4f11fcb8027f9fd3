"""Writes the loops that people bring: windows, recurrences, state machines and tables.

Statements drawn one by one seldom fall into these shapes, for which the compiler has passes.
"""

from .expressions import Expressions, grouped
from .formula import Operand


class Idioms:
    """Each method gives the lines of one loop, with random holes."""

    def __init__(self, expressions: Expressions, new_name, summary: str) -> None:
        self._expressions, self._summary = expressions, summary
        self._pick, self._scope = expressions.pick, expressions.scope
        self._i, self._j, self._t = map(new_name, ("i", "j", "t"))
        self._k = self._pick(*self._scope.indices * 3, "3", "1")

    def write(self, target: Operand) -> str:
        choices = {
            0: [self._escape, self._escape, self._triangle],
            1: [self._window, self._window, self._recurrence, self._sliding, self._states],
            2: [self._table],
        }
        return "\n".join(self._pick(*choices[len(target.shape)])(target))

    def _combined(self, first: str, second: str) -> str:
        return self._expressions.operation(first, second)

    def _test(self, value: str) -> str:
        return self._expressions.comparison(lambda _: value, 0)

    def _source(self, target: Operand) -> tuple[str, str]:
        """A row, as a rule an input, and the number of elements that it shares with the target."""
        rows = self._scope.of_rank(1)
        source = self._pick(rows[0], rows[0], *rows)
        sizes = source.shape[0], target.shape[0]
        return source.name, grouped(sizes[0]) if sizes[0] == sizes[
            1
        ] else f"min({', '.join(sizes)})"

    def _maybe_jump(self, value: str, indent: int) -> list[str]:
        if self._expressions.chance(0.7):
            return []
        lines = [f"if {self._test(value)}:", f"    {self._pick('break', 'break', 'continue')}"]
        return ["    " * indent + line for line in lines]

    def _escape(self, target: Operand) -> list[str]:
        i, t, first = self._i, self._t, self._expressions.scalar(0)
        count = f"int64({first}) % 7" if self._expressions.kind != "c" else self._k
        bounds = self._pick(
            "12", f"min({self._k}, 9)", count, f"{count}, 6", f"{count}, {count} + 5"
        )
        return [
            f"{t} = {first}",
            f"for {i} in range({bounds}):",
            *self._maybe_jump(t, 1),
            f"    {t} = {self._combined(t, self._pick(first, f'T({i})', f'T(99 % (6 - {i}))'))}",
            *self._maybe_jump(t, 1),
            f"{target.name} += {t}",
        ]

    def _triangle(self, target: Operand) -> list[str]:
        i, j, t = self._i, self._j, self._t
        return [
            f"{t} = {self._expressions.scalar(0)}",
            f"for {i} in range(6):",
            f"    for {j} in range({self._pick(i, f'{i}, 5', f'{i} % 3 + 3')}):",
            f"        {t} = {self._combined(t, f'T({j})')}",
            *self._maybe_jump(t, 2),
            *self._maybe_jump(t, 1),
            f"{target.name} += {t}",
        ]

    def _window(self, target: Operand) -> list[str]:
        i, j, k, t, (x, n) = self._i, self._j, self._k, self._t, self._source(target)
        outer, inner, index = self._pick(
            (f"{n} - {k} + 1", k, f"{i} + {j}"),
            (f"{n} - {k} + 1", f"{i}, {i} + {k}", j),
            (f"{k}, {n}", f"1, {k} + 1", f"{i} - {j}"),
            (n, f"max(0, {i} - {k}), {i} + 1", j),
            (n, f"{i}, min({i} + 3, {n})", j),
            (f"{n} // 2", "2", f"2 * {i} + {j}"),
        )
        element = f"{x}[{index}]"
        step = self._combined(self._pick(t, t, f"({t} + {element})"), element)
        return [
            f"for {i} in range({outer}):",
            f"    {t} = {self._pick(f'{x}[{i}]', self._expressions.scalar(0))}",
            f"    for {j} in range({inner}):",
            f"        {t} = {step}",
            *self._maybe_jump(t, 2),
            f"    {target.name}[{i}] {self._pick('=', '=', '+=')} {t}",
        ]

    def _recurrence(self, target: Operand) -> list[str]:
        i, k, y, (x, n) = self._i, self._k, target.name, self._source(target)
        bounds, is_first, earlier = self._pick(
            (f"1, {n}", "", f"{i} - 1"),
            (f"{k}, {n}", "", f"{i} - {k}"),
            (f"{n} - 2, -1, -1", "", f"{i} + 1"),
            (n, f"{i} == 0", f"{i} - 1"),
            (n, f"{i} < {k}", f"{i} - 1"),
            (n, f"{k} >= {i}", f"{i} - {k}"),
        )
        value = self._combined(f"({y}[{earlier}] + {x}[{i}])", f"{y}[{earlier}]")
        value = f"{x}[{i}] if {is_first} else {value}" if is_first else value
        return [
            f"for {i} in range({bounds}):",
            f"    {y}[{i}] = {value}",
            *self._maybe_jump(f"{y}[{i}]", 1),
        ]

    def _sliding(self, target: Operand) -> list[str]:
        i, k, t, (x, n) = self._i, self._k, self._t, self._source(target)
        return [
            f"{t} = {self._expressions.scalar(0)}",
            f"for {i} in range({n}):",
            f"    {t} += {x}[{i}]",
            f"    if {i} {self._pick('>=', '>')} {k}:",
            f"        {t} -= {x}[{i} - {k}]",
            f"    if {i} >= {self._pick(k, f'{k} - 1', '0')}:",
            f"        {target.name}[{i}] = {self._combined(t, f'{x}[{i}]')}",
        ]

    def _states(self, target: Operand) -> list[str]:
        i, t, s, (x, n) = self._i, self._t, self._summary, self._source(target)
        element = f"{x}[{i}]"
        slow = f"{t} // {element}" if self._expressions.kind in "iu" else f"{t} / {element}"
        return [
            f"{t} = {self._expressions.scalar(0)}",
            f"for {i} in range({n}):",
            f"    if {self._test(element)}:",
            f"        {t}, {s} = {self._pick(slow, self._combined(t, element))}, {t}",
            f"    elif {self._test(t)}:",
            f"        {t} = {self._combined(element, s)}",
            *self._maybe_jump(t, 1),
            f"    {target.name}[{i}] = {t}",
        ]

    def _table(self, target: Operand) -> list[str]:
        i, j, m, (height, width) = self._i, self._j, target.name, target.shape
        source = next(each for each in self._scope.values if each.shape == target.shape).name
        start, other = self._pick(
            (0, f"T({i} + {j})"),
            (0, f"{source}[{i}, {width} - 1 - {j}]"),
            (1, f"{m}[{i} - 1, {j}]"),
            (1, f"({m}[{i} - 1, {j} - 1] + {m}[{i}, {j} - 1])"),
        )
        loops = [f"for {i} in range({start}, {height}):", f"for {j} in range({start}, {width}):"]
        outer, inner = self._pick(loops, loops, loops[::-1])
        value = self._combined(other, f"{source}[{i}, {j}]")
        return [outer, f"    {inner}", f"        {m}[{i}, {j}] = {value}"]
