"""`opsmith explain`: what became of each loop and each index check, by line of the formula."""

import re
from collections.abc import Iterator

from .errors import Location
from .inspection import History
from .ir.statements import Block, Check, Contract, If, Loop, Map, Statement
from .ir.traversal import children, contracts
from .schedule.vectorise import why_scalar
from .transforms.independent import why_in_order

Remark = tuple[Location, str]


def _usual_blocks(statement: Statement) -> Block:
    """Without the version of a loop that runs only if a test before it fails."""
    if isinstance(statement, If):
        if statement.is_rare:
            return statement.otherwise
        if any(each.rows for each in contracts(statement.chosen)) and _is_row_loop(statement):
            return statement.chosen
        arms = (statement.chosen, statement.otherwise)
        first, second = ([_places(each) for each in arm] for arm in arms)
        if any(first) and first == second:
            return statement.chosen
    return children(statement)


def _is_row_loop(branch: If) -> bool:
    """Whether its second arm is the plain loop that `block_rows` keeps for a few rows."""
    return [type(each) for each in branch.otherwise] == [Loop]


def _places(statement: Statement) -> tuple[Location, ...]:
    if isinstance(statement, Loop):
        return (statement.where,) if statement.where else ()
    return statement.places if isinstance(statement, Map | Contract) else ()


def _of_map(each: Map, where: Location, found: History) -> str:
    is_loop = bool(re.match(r"\s*for\b", where.text[where.column - 1 :]))
    subject = "the loop" if is_loop else "its work on arrays"
    if reason := why_scalar(each, found.lowered.scope):
        return f"{subject} is scalar: {reason}"
    axis = "its counter" if is_loop else "the last axis"
    return f"{subject} is vector code along {axis}{_fused_with(each, where)}"


def _fused_with(each: Map | Contract, where: Location) -> str:
    others = sorted({place.line for place in each.places} - {where.line})
    return f", in one pass with line {', '.join(map(str, others))}" if others else ""


def _of_contract(contract: Contract, where: Location) -> str:
    kind = "a tiled matrix product" if contract.rows else "a product of one row with a matrix"
    return f"it is part of {kind}{_fused_with(contract, where)}"


def _holds_map(block: Block) -> bool:
    return any(isinstance(each, Map | Contract) or _holds_map(children(each)) for each in block)


def _remarks(block: Block, found: History, is_in_map: bool = False) -> Iterator[Remark]:
    for statement in block:
        for where in _places(statement):
            if isinstance(statement, Map):
                yield where, _of_map(statement, where, found)
            elif isinstance(statement, Contract):
                yield where, _of_contract(statement, where)
            elif is_in_map:
                yield where, "the loop runs in order in each lane of the vector loop around it"
            elif isinstance(statement, Loop) and statement.shared_work:
                yield where, "the loop's iterations are shared among threads in a large call"
            elif _holds_map(children(statement)):
                yield where, "the loop runs in order, around inner ones"
            elif isinstance(statement, Loop):
                reason = why_in_order(statement) or "the op is too large to be optimised fully"
                yield where, f"the loop runs in order: {reason}"
        is_inner = is_in_map or isinstance(statement, Map)
        yield from _remarks(_usual_blocks(statement), found, is_inner)


def _checks(block: Block, is_repeated: bool = False) -> Iterator[tuple[str, bool]]:
    for statement in block:
        if isinstance(statement, Check) and statement.error == "index":
            yield statement.message, is_repeated
        repeats = is_repeated or isinstance(statement, Loop | Map)
        yield from _checks(_usual_blocks(statement), repeats)


def _kernels(found: History) -> Iterator[str]:
    if found.lowered.in_step:
        which = "" if found.lowered.in_step.is_recurrent else "short "
        yield f"A call with many {which}rows runs them in step, one in each lane of a vector."
    if batched := found.lowered.batched:
        names = ", ".join(found.op.signature.inputs[k].name for k in sorted(batched.matrices))
        yield f"A call whose rows all share {names} runs as tiled matrix products."
    if found.lowered.across:
        yield "Along another axis than the last, neighbouring rows fill the vectors."


def explain(found: History) -> str:
    along = [step for step in found.steps if step.kernel == "along"]
    # These would show one line of the formula as several loops.
    along = [step for step in along if step.name not in ("stage_rounding", "tile")]
    body = along[[step.name for step in along].index("vectorise") - 1].program.body
    # The insides of `sort` and its kind are not the author's to change.
    own = (each for each in _remarks(body, found) if not str(each[0].file).endswith(".formula"))
    remarks = list(dict.fromkeys(own))
    lines = [f"{found.op.name}, for {found.dtype}"]
    if not any(operand.dims for operand in found.op.signature.operands):
        for each in (statement for statement in body if isinstance(statement, Map)):
            reason = why_scalar(each, found.lowered.scope)
            state = f"scalar: {reason}" if reason else "vector code along the elements of the call"
            lines.append(f"The whole formula is {state}.")
    lines += _kernels(found)
    for file, line, text in sorted({(where.file, where.line, where.text) for where, _ in remarks}):
        notes = (note for where, note in remarks if (where.file, where.line) == (file, line))
        lines += ["", f"{file}:{line}: {text.strip()}", *(f"    {n}" for n in dict.fromkeys(notes))]
    checks = dict(sorted(_checks(body), key=lambda check: check[1]))
    lines += ["", "Index checks that remain:" if checks else "No index check remains."]
    for message, is_repeated in checks.items():
        how_often = "in a loop" if is_repeated else "once"
        lines.append(f"    {message.removeprefix('index out of range in ')}: {how_often}")
    return "\n".join(lines) + "\n"
