"""Runs a formula's text in Python, on the inputs of one element or row.

Python's own statements, indexing and errors do the work. The text is rewritten only where the
language differs from Python in a way that a class cannot express.
"""

import ast
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from .formula import Formula
from .functions import FUNCTIONS, cast, compute_type, matmul, where, zeros
from .values import Undecided, Value, check_lengths, stack

ERRORS = (IndexError, ValueError, AssertionError)
# How many nodes of the syntax tree a run may evaluate in loops: some, and more for longer inputs.
BASE_WORK = 4_000
WORK_PER_ELEMENT = 40


def _hook(name: str, *arguments: ast.expr) -> ast.Call:
    """A call of one of the oracle's functions, by a name that no variable can hide."""
    return ast.Call(ast.Name(f"<{name}>", ast.Load()), list(arguments), [])


def _size(node: ast.AST) -> int:
    return sum(isinstance(each, ast.expr) for each in ast.walk(node))


class _Rewriter(ast.NodeTransformer):
    def __init__(self, formula: Formula) -> None:
        self.results = {result.name for result in formula.results}
        self.helpers = {helper.name for helper in formula.helpers}
        self.literals: dict[str, Value] = {}

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if not isinstance(node.value, int | float | complex):
            return node
        self.literals[repr(node.value) + " "] = Value.weak(node.value)
        return ast.Name(repr(node.value) + " ", ast.Load())

    def visit_Name(self, node: ast.Name) -> ast.expr:
        """A result keeps its type and shape, so assigning to it is a store."""
        if node.id in self.results:
            return ast.Subscript(ast.Name(node.id, ast.Load()), ast.Constant(...), node.ctx)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        if isinstance(node.value, ast.Name):
            return ast.Subscript(node.value, self.visit(node.slice), node.ctx)
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        self.generic_visit(node)
        if isinstance(node.targets[0], ast.Name):
            node.value = _hook("copy", node.value)
        return node

    def visit_For(self, node: ast.For) -> ast.stmt:
        work = ast.Constant(_size(node))
        self.generic_visit(node)
        node.iter = _hook("count", node.iter, work)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        return _hook("matmul", node.left, node.right) if isinstance(node.op, ast.MatMult) else node

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        return _hook("choose", self.visit(node.test), *map(self.deferred, (node.body, node.orelse)))

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        first, *others = node.values
        rest = others[0] if len(others) == 1 else ast.BoolOp(node.op, others)
        if isinstance(node.op, ast.And):
            return self.visit(ast.IfExp(first, rest, ast.Constant(False)))
        return self.visit(ast.IfExp(first, ast.Constant(True), rest))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        if isinstance(node.op, ast.Not):
            return self.visit(ast.IfExp(node.operand, ast.Constant(False), ast.Constant(True)))
        return self.generic_visit(node)

    def deferred(self, node: ast.expr) -> ast.Lambda:
        """A function of the elements that select this operand, since only those may raise."""
        node, selected = self.visit(node), ast.Name("<selected>", ast.Load())
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
            node = _hook("power", node.left, node.right, selected)
        if isinstance(node, ast.Call) and node.func.id in self.helpers:
            node.keywords.append(ast.keyword("<selected>", selected))
        return ast.Lambda(ast.arguments([], [ast.arg("<selected>")], None, [], [], None, []), node)


def _choose(test: Value | bool, first: Callable, second: Callable) -> Value:
    if isinstance(test, bool) or not test.data.ndim:
        return first(None) if test else second(None)

    def evaluate(operand: Callable, selected: np.ndarray) -> Value:
        try:
            return operand(selected)
        except ERRORS:
            if selected.all() and selected.size:
                raise
            raise Undecided from None  # the error may belong to an element that is not selected

    return where(test, evaluate(first, test.data), evaluate(second, ~test.data))


def _power(base: Value, exponent: Value, selected: np.ndarray | None) -> Value:
    if selected is not None and exponent.kind == "i" and not exponent.is_weak:
        exponent = where(Value(selected), exponent, Value.weak(0))
    return base**exponent


class Oracle:
    def __init__(self, formula: Formula, dtype: str | None = None, caller: "Oracle | None" = None):
        """With a `dtype`, the formula runs in that type and not in its own."""
        self.formula, self.dtype = formula, dtype or formula.dtype
        self._root = caller._root if caller else self
        self._work_left = 0
        self._hooks = {
            **FUNCTIONS,
            "T": partial(cast, self.dtype),
            "zeros": partial(zeros, compute_type(self.dtype)),
            "<choose>": _choose,
            "<copy>": Value.copy,
            "<count>": self._count,
            "<matmul>": matmul,
            "<power>": _power,
            **{each.name: Oracle(each, dtype, self)._inline for each in formula.helpers},
        }
        sizes = {size for operand in formula.inputs for size in operand.shape if not size.isdigit()}
        operands = [operand.name for operand in (*formula.inputs, *formula.results)]
        tree = ast.parse(f"def body({', '.join([*operands, *sizes, *formula.parameters])}): pass")
        rewriter, body = _Rewriter(formula), ast.parse(formula.body)
        self._body_work = _size(body)
        tree.body[0].body = rewriter.visit(body).body or [ast.Pass()]
        namespace = self._hooks | rewriter.literals
        exec(compile(ast.fix_missing_locations(tree), formula.name, "exec"), namespace)
        self._body = namespace["body"]

    def __call__(self, inputs: dict[str, Value], parameters: dict[str, float]) -> list[Value]:
        """The results, rounded to their types. Raises one of `ERRORS`, or `Undecided`."""
        longest = max(value.data.size for value in inputs.values())
        self._work_left = BASE_WORK + WORK_PER_ELEMENT * min(longest, 2_100)
        with np.errstate(all="ignore"):
            weak = {name: Value.weak(number) for name, number in parameters.items()}
            results = self._run(inputs, weak)
            dtypes = [self._type_of(each.dtype) for each in self.formula.results] or [self.dtype]
            return list(map(cast, dtypes, results))

    def _type_of(self, declared: str) -> str:
        return self.dtype if declared == self.formula.dtype else declared

    def _run(self, inputs: dict[str, Value], parameters: dict[str, Value]) -> list[Value]:
        formula, sizes, arguments = self.formula, {}, {}
        for operand in formula.inputs:
            dtype = compute_type(self._type_of(operand.dtype))
            if operand.name in inputs:
                arguments[operand.name] = inputs[operand.name].to(dtype)
                sizes |= dict(zip(operand.shape, inputs[operand.name].data.shape))
            elif operand.default == "None":
                arguments[operand.name] = None
            else:
                shape = [sizes[size] for size in operand.shape]
                arguments[operand.name] = Value(np.full(shape, int(operand.default), dtype))
        sizes = {name: size for name, size in sizes.items() if not name.isdigit()}
        results = {
            result.name: zeros(
                compute_type(self._type_of(result.dtype)),
                *(eval(size, dict(sizes)) for size in result.shape),
            )
            for result in formula.results
        }
        weak = {name: Value.weak(number) for name, number in (sizes | formula.parameters).items()}
        returned = self._body(**arguments, **results, **(weak | parameters))
        if not results:
            return [returned]
        if returned is not None:
            values = returned if isinstance(returned, tuple) else [returned]
            for result, value in zip(results.values(), values):
                result[...] = value
        return list(results.values())

    def _inline(self, first: Value, second: Value, **parameters) -> Value:
        """A call from another formula. An op of elements is applied to each element of a row."""
        selected = parameters.pop("<selected>", None)
        names = [operand.name for operand in self.formula.inputs]
        if self.formula.inputs[0].shape or not first.data.ndim:
            self._spend(self._body_work)
            return self._run(dict(zip(names, (first, second))), parameters)[0]
        check_lengths(first.data.shape, second.data.shape)
        elements = [
            self._inline(first[i], second[i] if second.data.ndim else second, **parameters)
            if selected is None or selected[i]
            else first[i]
            for i in range(len(first.data))
        ]
        return stack(elements, first.data.dtype)

    def _count(self, counters: range, work: int) -> Iterator[Value]:
        for counter in counters:
            self._spend(work)
            yield Value(np.int64(counter), is_weak=True)

    def _spend(self, work: int) -> None:
        self._root._work_left -= work
        if self._root._work_left < 0:
            raise Undecided
