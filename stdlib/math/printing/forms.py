"""The C functions of one definition in one dtype, as templates/math.h.j2 takes them."""

from collections.abc import Iterator
from dataclasses import dataclass

from codegen.backend.functions import Written, write_function
from codegen.dtypes import BOOL, FLOAT32, DType
from codegen.ir import algebra
from codegen.ir.intrinsics import intrinsic
from codegen.ir.nodes import symbol
from codegen.ir.primitives import primitives
from codegen.ir.vectors import MASKS, VECTORS
from codegen.schedule.functions import vectorise_function

from ..language import Complex, ScalarC
from ..language.definitions import Definition
from .tracing import AVX512, FUSED, PLAIN, Target, Trace, cost, parameter_names, specialised, trace


@dataclass(frozen=True)
class VectorForm:
    """A fallback has two more parameters: the result so far, and the lanes to replace in it."""

    name: str
    returns: DType
    written: Written
    is_fallback: bool
    fallback: str = ""  # with it, the last of the written results tells the hard lanes


@dataclass(frozen=True)
class LaneWiseFallback:
    name: str
    parameters: list[str]
    scalar: ScalarC
    part: str  # of a complex result


Piece = VectorForm | LaneWiseFallback


@dataclass(frozen=True)
class Variant:
    """The functions for the targets that meet the condition, each after those that it calls."""

    condition: str
    pieces: list[Piece]


@dataclass(frozen=True)
class Forms:
    definition: Definition
    dtype: DType
    returns: DType
    parameters: list[str]
    vector_names: list[str]
    variants: list[Variant]
    cost: int

    @property
    def vector(self) -> DType:
        return VECTORS[self.dtype.real]

    @property
    def mask(self) -> DType:
        return MASKS[self.vector.bits]

    @property
    def scalar_expression(self) -> str:
        return (self.definition.scalar or "").format(f="f" if self.dtype.real is FLOAT32 else "")


@dataclass(frozen=True)
class _Chain:
    """Writes the function for one part of a result, and its fallbacks."""

    stem: str
    names: list[str]
    dtype: DType
    part: str
    target: Target

    def name(self, depth: int) -> str:
        hardness = ["", "hard", "harder", "hardest"][depth]
        words = self.stem, self.part, hardness, VECTORS[self.dtype.real].name
        return "_".join(filter(None, words))

    def pieces(self, traced: Trace, depth: int = 0) -> Iterator[Piece]:
        traced = specialised(traced, self.target)
        parameters, is_hard = traced.parameters, traced.is_hard
        result = traced.results[self.part == "imag"]
        if depth:
            usual, wanted = symbol("usual", result.dtype), symbol("wanted", BOOL)
            parameters = [*parameters, usual, wanted]
            result, is_hard = algebra.select(wanted, result, usual), algebra.both(wanted, is_hard)
        if isinstance(traced.fallback, ScalarC):
            yield LaneWiseFallback(self.name(depth + 1), self.names, traced.fallback, self.part)
        elif traced.fallback:
            yield from self.pieces(trace(traced.fallback, self.names, self.dtype), depth + 1)
        results = [result, is_hard] if traced.fallback else [result]
        given, block, made = vectorise_function(parameters, results)
        written = write_function(given, block, made)
        fallback = self.name(depth + 1) if traced.fallback else ""
        yield VectorForm(self.name(depth), made[0].dtype, written, depth > 0, fallback)


def forms_of(definition: Definition, dtype: DType) -> Forms:
    names = parameter_names(definition.body)
    traced = trace(definition.body, names, dtype)
    is_complex = len(traced.results) == 2
    stem = definition.name + ("_complex" if dtype.kind == "complex" else "")
    parts = Complex._fields if is_complex else ("",)
    variants: list[Variant] = []
    for target in (AVX512, FUSED, PLAIN):
        chains = [_Chain(stem, names, dtype, part, target) for part in parts]
        pieces = [piece for chain in chains for piece in chain.pieces(traced)]
        if variants and variants[-1].pieces == pieces:
            variants.pop()
        variants.append(Variant(target.condition, pieces))
    returns = dtype if is_complex else traced.results[0].dtype
    vector_names = [chain.name(0) for chain in chains]
    if vector_names[0] in primitives():  # opsmith/vector.h has it already
        if traced.fallback is None and traced.results[0] is not intrinsic(stem, *traced.parameters):
            raise ValueError(f"{vector_names[0]} is a primitive, so its body must be that alone")
        variants = []
    instructions = cost(specialised(traced, FUSED))
    return Forms(definition, dtype, returns, names, vector_names, variants, instructions)
