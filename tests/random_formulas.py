"""Writes random declarations that are valid, though their kernels may raise."""

import random
import textwrap

FLOAT_FUNCTIONS = ["sin", "cos", "tanh", "atan", "sigmoid", "abs", "floor", "erf", "sign", "relu"]
FLOAT_PATTERNS = [
    *("{} / (1 + abs({}))", "sqrt(abs({}))", "exp(min({}, 3))", "log(1 + abs({}))", "{} ** 2"),
    *("{} / {}", "_blend({}, {})", "hypot({}, {})", "copysign({}, {})", "T(int16({}))"),
]
INTEGER_PATTERNS = [
    *("{} // {}", "{} % {}", "{} & {}", "{} | {}", "{} ^ {}", "{} << 3", "{} >> 2", "~{}"),
    *("abs({})", "{} ** 2", "{} // 7", "{} % -3", "_blend({}, {})", "T(uint8({}))"),
]
SHARED_PATTERNS = [
    *("{} + {}", "{} - {}", "{} * {}", "-{}", "min({}, {})", "max({}, {})", "{} + {}", "{} * {}"),
]
HELPERS = """
  _blend:
    signature: (a, b, *, bias=1)
    dtypes: real
    formula: |
      if a < b:
          return b - a + bias
      return a * b
"""


class Writer:
    """One op. Variables are set at the top, so that any statement may read any of them."""

    def __init__(self, seed, dtypes, has_rows):
        self.rng, self.dtypes, self.has_rows = random.Random(seed), dtypes, has_rows
        self.is_float = "float" in dtypes
        self.scalars = ["a"] if has_rows else ["a", "b", "c"]
        self.rows = ["x", "w"] if has_rows else []
        self.counters = []
        self.result = self.rng.choice(["value", "row", "named"] if has_rows else ["value", "pair"])

    def pick(self, *choices):
        return self.rng.choice(choices)

    def number(self):
        whole = self.pick(0, 1, 2, 3, 5, 100, "k", *self.counters, *["n"] * self.has_rows)
        return str(self.pick(whole, 0.5, 2.75, 0.1) if self.is_float else whole)

    def position(self):
        i = self.pick(*self.counters or ["k"])
        safe = [0, -1, "n // 2", f"{i} % n", f"({i} * 3 + 1) % n", f"min({i}, n - 1)", "argmax(x)"]
        return self.pick(*safe, *safe, i, i, f"{i} - 1", f"n - 1 - {i}", 1)

    def window(self):
        i = self.pick(*self.counters or ["k"])
        ends = ["", "", 1, -1, 2, "n // 2", i, f"{i} + 2", f"-{i}", f"{i} - 3"]
        return f"{self.pick(*ends)}:{self.pick(*ends)}{self.pick('', '', '', ':2', ':-1', ':-3')}"

    def test(self, part, depth):
        plain = f"{part(depth)} {self.pick('<', '<=', '>', '>=', '==', '!=')} {self.scalar(depth)}"
        if depth <= 0 or self.rng.random() < 0.7:
            return plain
        other = self.test(part, depth - 1)
        return f"({self.pick('', 'not ')}{plain} {self.pick('and', 'or')} {other})"

    def combine(self, part, depth):
        """An operation whose first operand is a `part`, and whose second may be a scalar."""
        if self.rng.random() < 0.15:
            test = self.test(self.pick(part, self.scalar), depth - 1)
            return f"({part(depth - 1)} if {test} else {self.pick(part, self.scalar)(depth - 1)})"
        own = INTEGER_PATTERNS
        if self.is_float:
            own = [*FLOAT_PATTERNS, *(name + "({})" for name in FLOAT_FUNCTIONS)]
        pattern = self.rng.choice(self.pick(own, SHARED_PATTERNS))
        second = self.pick(part(depth - 1), self.scalar(depth - 1), self.number())
        return f"({pattern.format(part(depth - 1), second)})"

    def scalar(self, depth):
        roll = self.rng.random()
        if self.has_rows and roll < 0.2:
            return f"{self.rng.choice(self.rows)}[{self.position()}]"
        if self.has_rows and roll < 0.35 and depth > 0:
            row = self.row(depth - 1)
            reductions = [f"T(sum({row}[{self.window()}]))", f"T(sum({row}))", f"max({row})"]
            more = [f"mean({row})", f"var({row})"] if self.is_float else [f"T(prod({row}))"]
            return self.pick(*reductions, *more, f"min({row})", f"T(any({row} > 1))")
        if depth <= 0 or roll > 0.85:
            return self.rng.choice(self.scalars)
        return self.combine(self.scalar, depth)

    def row(self, depth):
        name, roll = self.rng.choice(self.rows), self.rng.random()
        if depth <= 0 or roll > 0.8:
            return self.pick(name, name, name, f"{name}[::-1]", f"({name} + arange(n))")
        if roll < 0.1:
            return f"T(cumulative_sum({self.row(depth - 1)}))"
        return self.combine(self.row, depth)

    def assignment(self):
        sign = self.pick("=", "=", "+=", "-=")
        if not self.has_rows or self.rng.random() < 0.4:
            swap = f"s, t = {self.scalar(1)}, s"
            return self.pick(swap, *[f"{self.pick('s', 't')} {sign} {self.scalar(2)}"] * 4)
        name, window = self.pick("r", *["y"] * (self.result == "named")), self.window()
        return self.pick(
            f"{name} {sign} {self.row(2)}",
            f"{name}[{self.position()}] {sign} {self.scalar(2)}",
            f"{name}[{self.position()}] {sign} {self.scalar(1)}",
            f"{name}[{window}] {sign} {self.row(1)}[{window}]",
            f"{name}[{window}] = {self.scalar(1)}",
            f"{name}[1:] {sign} {name}[:-1]",
        )

    def ending(self):
        if self.result == "row":
            return f"return {self.row(1)} + r + s - t"
        if self.result == "value":
            return f"return {self.scalar(2)} + s - t" + " + T(sum(r))" * self.has_rows
        return "return s, t" if self.result == "pair" else "return y + r, s - t"

    def loop(self, depth):
        counter, i = "ij"[len(self.counters)], self.pick(*self.counters or ["k"])
        bounds = ["3", "k", "1, 20, 6", "k, -1, -1", f"{i}, 4"]
        if self.has_rows and not self.counters:
            bounds += ["n", "n", "n", "1, n", "n - 1, -1, -1", "0, n, 2", "n - k"]
        self.counters.append(counter)
        body = self.block(depth - 1)
        self.counters.pop()
        return f"for {counter} in range({self.rng.choice(bounds)}):\n{body}"

    def statement(self, depth):
        roll = self.rng.random()
        if depth <= 0 or roll < 0.45:
            return self.assignment()
        if roll < 0.7 and len(self.counters) < 2:
            return self.loop(depth)
        test = self.test(self.scalar, 1)
        if roll < 0.82:
            jumps = ["break", "continue"] * 2 if self.counters else []
            return f"if {test}:\n    {self.pick(self.ending(), *jumps)}"
        otherwise = self.pick("", f"\nelse:\n{self.block(depth - 1)}")
        return f"if {test}:\n{self.block(depth - 1)}{otherwise}"

    def block(self, depth):
        statements = [self.statement(depth) for _ in range(self.rng.randint(1, 3))]
        return textwrap.indent("\n".join(statements), "    ")

    def declaration(self, name):
        lines = [f"s, t = {self.scalar(1)}, {self.pick(0, 'a')}"]
        if self.has_rows:
            lines.append(f"r = {self.pick('zeros(n)', 'x', self.row(1))}")
            self.rows += ["r", *["y"] * (self.result == "named")]
        self.scalars += ["s", "t"]
        lines += [*(self.statement(2) for _ in range(3)), self.ending()]
        inputs = "x[n], w[n], a" if self.has_rows else "a, b, c"
        results = {"pair": " -> (p, q)", "named": " -> (y[n], q)"}.get(self.result, "")
        body = textwrap.indent("\n".join(lines), " " * 6)
        return (
            f"  {name}:\n    signature: ({inputs}, *, k=2){results}\n"
            f"    dtypes: {self.dtypes}\n    formula: |\n{body}\n"
        )


def declaration(seed):
    dtypes = ["float64", "int32", "float32", "int64", "float32", "uint8", "float16"][seed % 7]
    return Writer(seed, dtypes, has_rows=seed % 3 > 0).declaration(f"op{seed}")


def library_text(seeds):
    return "ops:" + HELPERS + "".join(map(declaration, seeds))
