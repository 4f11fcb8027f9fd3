"""The reference page of a library's public ops."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..model import CBody, Library, NativeOp, Op
from .c_files import RenderedOp
from .calling import kernel_signature
from .prose import bodies_by_dtypes, markdown_block, markdown_text, name_dtypes
from .provenance import render_file
from .python_files import modules_of


@dataclass(frozen=True)
class _Section:
    title: str
    call: str
    doc: str
    facts: dict[str, str]
    listings: dict[str, str]


def _facts(op: Op | NativeOp) -> dict[str, str]:
    facts = {"Method": op.method and f"Tensor.{op.method}", "Operator": op.operator}
    if isinstance(op, Op):
        typed = [f"{a.name}: {a.type}" for a in op.signature.operands if a.type not in ("T", None)]
        facts = {
            "Declared as": op.signature.text.replace("`", "'"),
            "Dtypes": name_dtypes(op.dtypes),
            "Types": ", ".join(typed),
            **facts,
        }
    return {label: fact for label, fact in facts.items() if fact}


def _listings(op: Op | NativeOp) -> dict[str, str]:
    listings = {}
    if isinstance(op, Op):
        bodies = bodies_by_dtypes(op)
        for dtypes, body in bodies.items():
            label, language = ("C", "c") if isinstance(body, CBody) else ("Formula", "python")
            label += f" for {dtypes}" if len(bodies) > 1 else ""
            listings[label] = markdown_block(body.text, language)
        if op.grad:
            listings["Gradient"] = markdown_block(op.grad.text, "python")
    if op.examples:
        listings["Examples"] = markdown_block("\n".join(e.text for e in op.examples), "python")
    return listings


def _section(op: Op | NativeOp, ops: Mapping[str, RenderedOp]) -> _Section:
    signature = f"({kernel_signature(op, ops[op.name])})" if isinstance(op, Op) else op.signature
    call = markdown_block(op.name + signature, "python")
    return _Section(markdown_text(op.name), call, markdown_text(op.doc), _facts(op), _listings(op))


def render_reference(library: Library, ops: Mapping[str, RenderedOp]) -> str:
    public = [m.ops[name] for m in modules_of(library) for name in m.exports if name in m.ops]
    sections = [_section(op, ops) for op in public]
    title = markdown_text(library.name)
    return render_file("reference.md.j2", library, title=title, sections=sections)
