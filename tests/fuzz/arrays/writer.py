"""Writes the body for a seed.

A form is filled at random until Python takes it at two sets of sizes, so this knows no shapes.
"""

import random
import re
from dataclasses import replace

import numpy as np

from . import forms
from .cases import USUAL
from .declarations import Written
from .oracle import by_python

_HOLE = re.compile(r"(?<![.\w'])([ABCRUIJMZNQVKSXY]|CHANGE)\b")
_INPUTS = [(case.inputs(), case.c) for case in USUAL]
_TRIES, _STATEMENTS, _VARIABLES = 25, 6, 4


def _is_tame(result: np.ndarray) -> bool:
    return result.size < 50_000 and result.dtype.kind in "if" and not (abs(result) > 1e4).any()


class Writer:
    def __init__(self, seed: int) -> None:
        self._rng = rng = random.Random(seed)
        front_end, updates = ("python", "yaml", "python", "bare yaml")[seed % 4], rng.random() < 0.3
        self._is_python = front_end == "python"
        self.written = Written(front_end, updates, variables=("w",) * updates)

    def _runs(self, written: Written, cases=_INPUTS) -> bool:
        outcomes = (by_python(written.function, *case) for case in cases)
        return all(isinstance(ys, list) and all(map(_is_tame, ys)) for ys in outcomes)

    def _with(self, statement: str, *new: str) -> Written:
        statements, variables = self.written.statements, self.written.variables
        return replace(
            self.written, statements=(*statements, statement), variables=(*variables, *new)
        )

    def _operand(self, hole: str, depth: int) -> str:
        choose, hole = self._rng.choice, {"B": "A", "C": "A", "U": "R", "J": "I"}.get(hole, hole)
        plain, nested = forms.HOLES.get(hole) or (
            ["x", "m", "u", "x", "m", "u", "p", *self.written.variables * 2],
            choose(forms.EXPRESSIONS),
        )
        if depth and self._rng.random() < 0.45:
            form = choose(nested)
            # YAML takes the reduction of a single value for a slip.
            tests = {"R": "(_,) = y.shape", "A": "y.ndim" if self._is_python else "y.shape[0]"}
            test = tests.get(hole, "len(y)" if hole in "IM" else "")
            for _ in range(_TRIES // 5):
                text = f"({self.filled(form, depth - 1)})"
                if self._runs(self._with(f"y = {text}\n{test}"), _INPUTS[:1]):
                    return text
        return choose(plain)

    def filled(self, form: str, depth: int) -> str:
        choose, chosen = self._rng.choice, {}
        lists = {"K": forms.KEYS, "S": forms.SLICES, "X": forms.AXES, "Y": forms.AXIS_KEYWORDS}

        def fill(match: re.Match[str]) -> str:
            hole = match[0]
            if hole in lists:
                return self.filled(choose(lists[hole]), depth)
            if hole == "CHANGE":  # tried alone, since its block may skip it
                return self._statement(choose(forms.CHANGES), depth, tries=5) or "pass"
            if hole not in chosen:
                is_variable = hole == "V"
                chosen[hole] = (
                    choose(self.written.variables) if is_variable else self._operand(hole, depth)
                )
            return chosen[hole]

        if not self._is_python:
            form = re.sub(r"(?<=[#\])])(?<!M\])\.(sum|max)\(\)", r".ravel()\g<0>", form)
        return _HOLE.sub(fill, form)

    def _statement(self, form: str, depth: int, *new: str, tries: int = _TRIES) -> str | None:
        number = self._rng.choice(["_", *[str(len(self.written.statements))] * 3])
        for _ in range(tries):
            statement = self.filled(form, depth).replace("#", number)
            tested = "\n".join([statement, "float(t)", *(f"len({name})" for name in new)])
            loses_w = re.search(r"^ *w = ", statement, re.MULTILINE)
            if not loses_w and self._runs(self._with(tested, *new)):
                return statement
        return None

    def add(self, form: str, depth: int, *new: str, tries: int = _TRIES) -> bool:
        """Appends a statement of this form, which sets the `new` variables."""
        if statement := self._statement(form, depth, *new, tries=tries):
            self.written = self._with(statement, *new)
        return bool(statement)

    def _add_any(self) -> None:
        rng, count = self._rng, len(self.written.variables)
        if not count or (count < _VARIABLES and rng.random() < 0.45):
            # In YAML a store widens an array of integers, where NumPy casts the value.
            ending = rng.choice([" + 0.0", ".copy()", " * 1"]) if self._is_python else " + 0.0"
            form = rng.choice(rng.choice(forms.EXPRESSIONS))
            if not self.add(f"v{count} = ({form}){ending}", 2, f"v{count}"):
                self.add(f"t = t / 2 + ({form})", 2)
        else:
            kinds = (
                [forms.CHANGES] * 3 + [forms.BLOCKS] * 2 + [forms.PYTHON_BLOCKS] * self._is_python
            )
            self.add(rng.choice(rng.choice(kinds)), 1)

    def write(self) -> Written:
        for _ in range(5 * _STATEMENTS):
            if len(self.written.statements) < _STATEMENTS:
                self._add_any()
        return self.written
