"""Findings as stored between runs, as the tables of docs/accuracy.md, and as failures."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TypeAlias

import ml_dtypes
import numpy as np

from .functions import FUNCTIONS
from .measure import Worst, bound
from .survey import Findings

Record: TypeAlias = dict[str, Findings]  # of one function, by dtype

DTYPES = {
    np.dtype(scalar).name: np.dtype(scalar)
    for scalar in (np.float32, np.float64, np.float16, ml_dtypes.bfloat16)
}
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


def write_tables(records: Mapping[str, Record], page: Path) -> None:
    tables = "\n".join([*_table(records, "relative"), "", *_table(records, "absolute"), ""])
    page.write_text(TABLES.sub(lambda _: tables, page.read_text()))


def _table(records: Mapping[str, Record], kind: str) -> Iterator[str]:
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
        cells = [f"`{name}`{where}", f"{bound(function, DTYPES['float32'], kind):g}"]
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
