"""The pieces that the reports are made of."""

from collections.abc import Sequence
from dataclasses import dataclass

from .measure import Entry
from .options import Options
from .results import Result
from .targets import Check

ABSENT = "-"
CHECK_HEADER = ("measured", "target", "verdict")


@dataclass(frozen=True)
class Report:
    blocks: Sequence[str]
    problems: Sequence[str]  # Failed runs and wrong rows, in full.


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * width for width in widths]
    return "\n".join(
        "| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in [header, rule, *rows]
    )


def agreement(results: Sequence[Result], options: Options) -> str:
    failures = [
        f"{result.name} in {entry.label}"
        for result in results
        for entry in result.entries
        if entry.problem
    ]
    if failures:
        return f"**Failed or stored different rows:** {'; '.join(failures)}."
    if not options.check:
        return "The rows were not checked."
    alone = [
        result.name
        for result in results
        if len({entry.engine for entry in result.entries if entry.digests}) < 2
    ]
    if alone:
        return f"Not compared with another engine's rows: {', '.join(alone)}."
    if options.peers_from:
        return "The rows match the saved ones, apart from doubles, which were not compared."
    return "All engines stored the same rows."


def check_cells(check: Check) -> list[str]:
    target = f"{check.bound} {check.limit:g}{check.unit}"
    return [figure(check.measured, check.unit), target, check.verdict]


def figure(value: float | None, unit: str = "x") -> str:
    return ABSENT if value is None else f"{value:.2f}{unit}"


def seconds(entry: Entry | None) -> str:
    return f"{entry.best_seconds:.3f} s" if entry else "failed"


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.{0 if size >= 10**6 else 2}f} MB"
