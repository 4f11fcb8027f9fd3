"""Puts the measured figures into docs/model.md, between its two marks."""

from pathlib import Path

START = "<!-- Written by `make model COMPARE=--publish`, as far as the next mark. Do not edit. -->"
END = "<!-- End of the measured figures. -->"


def publish(figures: str, path: Path) -> None:
    before, _, rest = path.read_text(encoding="utf-8").partition(START)
    _, end, after = rest.partition(END)
    if not end:
        raise ValueError(f"{path} lacks the marks between which the figures go:\n{START}\n{END}")
    path.write_text(f"{before}{START}\n\n{figures}\n\n{END}{after}", encoding="utf-8")
