"""The headers that define the vector types and primitives, for each CPU target.

A primitive's body comes from a macro of `templates/vector/` that is named after its family. The
target's templates are asked in turn, and the first whose macro gives any text wins.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from jinja2.runtime import Macro

from ..dtypes import BOOL, DTYPES, DType
from ..ir.primitives import HANDWRITTEN, Primitive, memory_name, primitives
from ..ir.vectors import MASKS, VECTORS, VectorType
from ..templating import macros, render


class Target(NamedTuple):
    nbytes: int
    templates: tuple[str, ...]  # those that it asks before the portable ones
    has_mask_registers: bool = False


TARGETS = {
    "portable": Target(16, ()),
    "neon": Target(16, ("neon",)),
    "sse2": Target(16, ("sse2", "x86")),
    "avx2": Target(32, ("avx2", "x86")),
    "avx512": Target(64, ("avx512", "x86"), has_mask_registers=True),
}
_PORTABLE = ("arithmetic", "conversions", "memory", "transposition")
_CALLED = re.compile(r"(\w+)\(")

# Families that share one macro.
_MACROS = {
    family: macro
    for macro, families in {
        "compare": "less less_equal equal not_equal",
        "extreme": "min max",
        "rounding": "floor ceil trunc round",
        "logic": "not and or xor",
        "widen": "widen_low widen_high",
        "horizontal": "total least greatest",
        "load_part": "load_real load_imag load_first_real load_first_imag",
        "store_parts": "store_complex store_first_complex",
    }.items()
    for family in families.split()
}


@dataclass(frozen=True)
class Register:
    """A vector type on a target, as the templates see it."""

    type: VectorType
    nbytes: int

    def __str__(self) -> str:
        return self.type.name

    def like(self, letter: str, bits: int = 0) -> "Register":
        name = f"{letter}{bits or self.bits}xN"
        return next(each for each in _registers(self.nbytes) if str(each) == name)

    @property
    def bits(self) -> int:
        return self.type.bits

    @property
    def kind(self) -> str:
        return self.type.kind

    @property
    def count(self) -> int:
        return 8 * self.nbytes // self.bits

    @property
    def c(self) -> str:
        return self.type.element.c

    @property
    def mask(self) -> "Register":
        return self.like("m")

    @property
    def signed(self) -> "Register":
        return self.like("i")

    @property
    def unsigned(self) -> "Register":
        return self.like("u")

    def shuffle(self, a: str, b: str, indices: Iterable[int]) -> str:
        return f"OPSMITH_SHUFFLE({self.signed}, {a}, {b}, {', '.join(map(str, indices))})"

    def pick(self, a: str, b: str, c: str, indices: Sequence[int]) -> str:
        """A shuffle of three vectors."""
        end = 2 * self.count
        two = self.shuffle(a, b, (i if i < end else k for k, i in enumerate(indices)))
        return self.shuffle(
            two, c, (k if i < end else i - self.count for k, i in enumerate(indices))
        )

    def unzip(self, a: str, b: str, first: int = 0) -> str:
        """Every second lane of the two."""
        indices = list(range(first, 2 * self.count, 2))
        if self.nbytes != 32:
            return self.shuffle(a, b, indices)
        # AVX2 does it in two instructions, within and then across halves, but gcc finds three.
        quarters, size = self.like("f", 64), self.count // 4
        within = self.shuffle(
            a, b, (indices[q * size + k] for q in (0, 2, 1, 3) for k in range(size))
        )
        across = quarters.shuffle(f"({quarters}){within}", f"({quarters}){{0}}", (0, 2, 1, 3))
        return f"({self}){across}"

    def zip(self, a: str, b: str, half: int = 0, block: int = 1, span: int = 0) -> str:
        """A block of each in turn, from the low or the high half of every `span` lanes."""
        span = span or self.count
        indices = (
            operand * self.count + start + half * span // 2 + place + k
            for start in range(0, self.count, span)
            for place in range(0, span // 2, block)
            for operand in (0, 1)
            for k in range(block)
        )
        return self.shuffle(a, b, indices)

    def reverse(self, a: str) -> str:
        return self.shuffle(a, a, reversed(range(self.count)))

    def swap(self, a: str, distance: int) -> str:
        return self.shuffle(a, a, (k ^ distance for k in range(self.count)))

    def each(self, text: str) -> str:
        """The text for every lane, with its number in place of `#`, as an initialiser."""
        return "{" + ", ".join(text.replace("#", str(k)) for k in range(self.count)) + "}"


@dataclass(frozen=True)
class Memory:
    """The elements of an array that fill one register."""

    dtype: DType
    register: Register

    def __str__(self) -> str:
        """How the names of its loads and stores end."""
        return memory_name("", self.dtype, self.register.type)[1:]

    @property
    def itemsize(self) -> int:
        return self.dtype.bits // 8

    @property
    def nbytes(self) -> int:
        return self.itemsize * self.register.count

    @property
    def raw_nbytes(self) -> int:
        return max(self.nbytes, 16)

    @property
    def raw(self) -> str:
        return f"opsmith_raw{self.raw_nbytes}"

    @property
    def is_plain(self) -> bool:
        """Whether it holds the very bits of the lanes."""
        return self.dtype is self.register.type.element and self.dtype is not BOOL

    def unpack(self, raw: str) -> str:
        return f"({self.register}){raw}" if self.is_plain else f"opsmith_unpack_{self}({raw})"

    def pack(self, lanes: str) -> str:
        return f"({self.raw}){lanes}" if self.is_plain else f"opsmith_pack_{self}({lanes})"


class _Function(NamedTuple):
    macro: str
    signature: str
    facts: Mapping[str, object]  # its macro is given those that it names as parameters


class _Choice(NamedTuple):
    """A signature and its bodies, or one body, that some targets share."""

    text: str
    targets: list[str]
    bodies: Sequence["_Choice"] = ()


def _registers(nbytes: int) -> list[Register]:
    return [Register(vector, nbytes) for vector in (*VECTORS.values(), *MASKS.values())]


def _c_type(dtype: DType | None) -> str:
    return "void" if dtype is None else "bool" if dtype is BOOL else dtype.c


def _parameter_names(primitive: Primitive) -> Iterator[str]:
    operands = iter("abc")
    indices = iter(("index",) if _main_type(primitive).bits == 64 else ("low", "high"))
    family = primitive.family
    for position, dtype in enumerate(primitive.parameters):
        is_stored = primitive.stores and position == 0
        if dtype in MASKS.values() and (family == "select" or (primitive.memory and not is_stored)):
            yield "mask"
        elif family in ("gather", "scatter") and not is_stored:
            yield next(indices)
        elif not isinstance(dtype, VectorType) and family != "splat":
            yield "stride" if "strided" in family else "k" if family == "lane" else "count"
        else:
            yield next(operands)


def _main_type(primitive: Primitive) -> VectorType:
    """That of the result, or of the operands if they are only tested, reduced or stored."""
    is_comparison = _MACROS.get(primitive.family) == "compare"
    types = (None if is_comparison else primitive.returns, *primitive.parameters)
    return next(dtype for dtype in types if isinstance(dtype, VectorType))


def _declare(primitive: Primitive, nbytes: int) -> _Function:
    v = Register(_main_type(primitive), nbytes)
    facts: dict[str, object] = {"family": primitive.family, "v": v}
    names = _parameter_names(primitive)
    parameters = [f"{_c_type(dtype)} {name}" for dtype, name in zip(primitive.parameters, names)]
    if primitive.memory:
        parameters.insert(0, f"{'' if primitive.stores else 'const '}{primitive.memory.c} *p")
        facts["memory"] = Memory(primitive.memory, v)
    elif primitive.parameters and isinstance(source := primitive.parameters[0], VectorType):
        facts["source"] = Register(source, nbytes)
    signature = f"{_c_type(primitive.returns)} {primitive.name}({', '.join(parameters) or 'void'})"
    return _Function(_MACROS.get(primitive.family, primitive.family), signature, facts)


def _helpers(nbytes: int) -> Iterator[_Function]:
    """Functions that the primitives share, and that each target may define in its own way."""
    pairs = [(p.memory, _main_type(p)) for p in primitives().values() if p.family == "load"]
    for dtype, vector in (*pairs, (DTYPES["uint8"], VECTORS[DTYPES["uint64"]])):
        assert dtype is not None
        v = Register(vector, nbytes)
        memory = Memory(dtype, v)
        facts = {"v": v, "memory": memory}
        if not memory.is_plain:
            yield _Function("unpack", f"{v} opsmith_unpack_{memory}({memory.raw} raw)", facts)
            yield _Function("pack", f"{memory.raw} opsmith_pack_{memory}({v} a)", facts)
    for v in (each for each in _registers(nbytes) if each.bits >= 32):
        yield _Function("reverse", f"{v} opsmith_reverse_{v}({v} a)", {"v": v})
        if v.kind == "bool":
            yield _Function("lane_bits", f"uint32_t opsmith_lane_bits_{v}({v} a)", {"v": v})
        if v.kind == "unsigned":
            signature = f"void opsmith_exchange_{v}({v} *a, {v} *b, int distance)"
            yield _Function("exchange", signature, {"v": v})
            for family in ("interleave", "deinterleave"):
                signature = f"void opsmith_{family}_{v}({v} *parts, int count)"
                yield _Function("regroup", signature, {"v": v, "family": family})
        if v.type.is_integer and v.bits == 64:
            yield _Function("stand_in", f"f64xN opsmith_stand_in_for_{v}({v} a)", {"v": v})


def _wrap(text: str) -> str:
    def fill(line: str) -> str:
        deeper = " " * (len(line) - len(line.lstrip()) + 4)
        return textwrap.fill(line, 100, subsequent_indent=deeper, break_on_hyphens=False)

    return "\n".join(line if len(line) <= 100 else fill(line) for line in text.splitlines())


def _body(function: _Function, templates: Sequence[Mapping[str, Macro]]) -> str:
    for macro in (each[function.macro] for each in templates if function.macro in each):
        if text := macro(*(function.facts[name] for name in macro.arguments)).rstrip():
            return _wrap(text)
    raise LookupError(f"templates/vector has no definition of {function.signature}")


def _templates(target: Target) -> list[Mapping[str, Macro]]:
    return [macros(f"vector/{name}.j2") for name in (*target.templates, *_PORTABLE)]


def _render_types(name: str, target: Target) -> str:
    preambles = (each["preamble"]() for each in reversed(_templates(target)) if "preamble" in each)
    return render(
        "vector/header.h.j2",
        name=name,
        target=target,
        types=_registers(target.nbytes),
        preambles=[text.rstrip() for text in preambles],
    )


def _choices(signatures: Mapping[str, Mapping[str, list[str]]]) -> list[_Choice]:
    """The commonest comes last, since `#else` names no targets."""

    def rarest_first(choices: Iterable[_Choice]) -> list[_Choice]:
        return sorted(choices, key=lambda choice: len(choice.targets))

    return rarest_first(
        _Choice(
            signature,
            [target for targets in bodies.values() for target in targets],
            rarest_first(_Choice(body, targets) for body, targets in bodies.items()),
        )
        for signature, bodies in signatures.items()
    )


def _render_primitives() -> str:
    # By name, signature and body: the targets that define it so.
    forms: dict[str, dict[str, dict[str, list[str]]]] = {}
    for target_name, target in TARGETS.items():
        templates = _templates(target)
        defined = (p for p in primitives().values() if not p.operator and p not in HANDWRITTEN)
        for function in (*_helpers(target.nbytes), *(_declare(p, target.nbytes) for p in defined)):
            signatures = forms.setdefault(_CALLED.findall(function.signature)[0], {})
            bodies = signatures.setdefault(_wrap(f"OPSMITH_INLINE {function.signature}"), {})
            bodies.setdefault(_body(function, templates), []).append(target_name)

    ordered: dict[str, None] = {}

    def define_after_callees(name: str, callers: tuple[str, ...] = ()) -> None:
        assert name not in callers, f"primitives call each other in a circle: {(*callers, name)}"
        if name in forms and name not in ordered:
            text = " ".join(body for bodies in forms[name].values() for body in bodies)
            for callee in _CALLED.findall(text):
                define_after_callees(callee, (*callers, name))
            ordered[name] = None

    for name in forms:
        define_after_callees(name)
    return render("vector/primitives.h.j2", functions=[_choices(forms[name]) for name in ordered])


def render_vector_headers() -> dict[str, str]:
    headers = {name: _render_types(name, target) for name, target in TARGETS.items()}
    headers["primitives"] = _render_primitives()
    return {f"include/opsmith/vector/{name}.h": text for name, text in headers.items()}
