"""Findings as stored between runs, as the tables of docs/accuracy.md, and as failures."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import asdict
from pathlib import Path

from .functions import FUNCTIONS
from .measure import Worst, bound
from .survey import DTYPES, QUICK_SAMPLES, Record

TABLES = re.compile(r"(?<=<!-- make accuracy -->\n).*(?=<!-- end -->)", re.DOTALL)


def store(record: Record, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(record, default=asdict))


def recall(path: Path) -> Record:
    record: Record = json.loads(
        path.read_text(),
        object_hook=lambda d: Worst(d["error"], tuple(d["arguments"])) if "error" in d else d,
    )
    return record


def failures(name: str, record: Record) -> Iterator[str]:
    for dtype, findings in record.items():
        for target, kinds in findings.items():
            for kind, worst in kinds.items():
                limit = bound(FUNCTIONS[name], DTYPES[dtype], kind)
                if worst.error > limit:
                    yield (
                        f"{name}({_arguments(worst, dtype)}) in {dtype} on {target}:"
                        f" {kind} error {worst.error:.3f}, over the bound of {limit}"
                    )


def summary(record: Record) -> str:
    """One function's worst errors on each target, for the terminal."""
    lines = []
    for dtype, findings in record.items():
        for kind in ("relative", "absolute"):
            if worsts := [kinds[kind] for kinds in findings.values() if kind in kinds]:
                errors = " / ".join(_rounded_up(worst.error) for worst in worsts)
                lines.append(f"  {dtype} {kind}: {errors} at {_arguments(max(worsts), dtype)}")
    return "\n".join(lines)


def write_tables(records: Mapping[str, Record], quick: Set[str], page: Path) -> None:
    lines = [*_table(records, quick, "relative"), "", *_table(records, quick, "absolute")]
    if quick:
        lines += ["", f"† From `--quick`: samples of {QUICK_SAMPLES:,}, and no sweep of float32."]
    page.write_text(TABLES.sub(lambda _: "\n".join([*lines, ""]), page.read_text("utf-8")), "utf-8")


def _table(records: Mapping[str, Record], quick: Set[str], kind: str) -> Iterator[str]:
    targets = list(next(iter(records.values()))["float32"])
    unit = "ULP" if kind == "relative" else "epsilons"
    yield f"Worst {kind} error, in {unit}, on {' / '.join(targets)}:\n"
    yield "| function | bound | float32 | at | float64 | at | float16 | bfloat16 |"
    yield "| --- " * 8 + "|"
    for name, record in records.items():
        function = FUNCTIONS[name]
        if kind == "absolute" and not function.zone:
            continue
        where = f", {function.zone.label}" if function.zone and kind == "absolute" else ""
        label = f"`{name}`{'†' if name in quick else ''}{where}"
        cells = [label, f"{bound(function, DTYPES['float32'], kind):g}"]
        for dtype in DTYPES:
            worsts = [kinds[kind] for kinds in record[dtype].values() if kind in kinds]
            cells.append(" / ".join(_rounded_up(worst.error) for worst in worsts))
            if DTYPES[dtype].itemsize > 2:
                worst = max(worsts, default=Worst(0, ()))
                cells.append(_arguments(worst, dtype) if worst.error > 0.5 else "")
        yield f"| {' | '.join(cells)} |"


def _rounded_up(error: float) -> str:
    return f"{math.ceil(error * 100) / 100:.2f}" if math.isfinite(error) else "wrong"


def _arguments(worst: Worst, dtype: str) -> str:
    return ", ".join(str(DTYPES[dtype].type(x)) for x in worst.arguments)
