"""Writes the results as Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from . import machine
from .dataset import Dataset
from .jobs import VARIANTS
from .measure import STARTUP_RUNS, Engines, Entry
from .results import Result, geometric_mean_speedup
from .targets import Check, job_checks, startup_check

ABSENT = "-"


def render(
    results: Sequence[Result],
    startup: Result | None,
    engines: Engines,
    dataset: Dataset,
    repeats: int,
) -> str:
    blocks: list[str] = []
    checks: list[Check] = []
    if results:
        blocks += [_method(dataset, repeats), _job_table(results, engines), _agreement(results)]
        checks += job_checks(results, dataset.click_megabytes)
    if startup:
        blocks.append(_startup(startup))
        checks.append(startup_check(startup))
    if "pigiron" in engines.pigs:
        blocks.append(_target_table(checks))
    blocks.append(f"Versions: {machine.versions(engines)}.\nHardware: {machine.hardware()}.")
    return "\n\n".join(blocks)


def _method(dataset: Dataset, repeats: int) -> str:
    order = "random" if dataset.shuffled else "time"
    return (
        f"{dataset.click_megabytes:,.1f} MB of clicks in {order} order, seed {dataset.seed}. "
        f"Best time of {repeats} and peak memory, with each peer in its faster mode."
    )


def _job_table(results: Sequence[Result], engines: Engines) -> str:
    names = [*engines.pigs, *engines.peers]
    header = ["job", *names, "speed over better peer"]
    header += [f"{variant} time over typed" for variant in VARIANTS]
    rows = [list(_job_row(result, names)) for result in results]
    mean = _figure(geometric_mean_speedup(results))
    rows.append(["geometric mean", *[""] * len(names), mean, *[""] * len(VARIANTS)])
    return _table(header, rows)


def _job_row(result: Result, engines: Sequence[str]) -> Iterator[str]:
    yield result.name
    for engine in engines:
        yield _cost(result.best(engine))
    yield _figure(result.speedup)
    for variant in VARIANTS:
        yield _figure(result.variant_ratio(variant))


def _cost(entry: Entry | None) -> str:
    if entry is None:
        return "failed"
    cost = f"{entry.best_seconds:.3f} s, {entry.peak_bytes / 1e6:,.0f} MB"
    return f"{cost} ({entry.mode})" if entry.mode else cost


def _agreement(results: Sequence[Result]) -> str:
    failures = [
        f"{result.name} in {entry.label}"
        for result in results
        for entry in result.entries
        if entry.problem
    ]
    if failures:
        return f"**Failed or stored different rows:** {'; '.join(failures)}."
    if len({entry.engine for result in results for entry in result.entries}) == 1:
        return "The rows were not compared with another engine's."
    return "All engines stored the same rows."


def _startup(startup: Result) -> str:
    medians = ", ".join(
        f"{entry.engine} "
        + ("failed" if entry.problem else f"{entry.median_seconds * 1000:.1f} ms")
        for entry in startup.entries
    )
    return f"A five-line script on a small file, median of {STARTUP_RUNS} runs: {medians}."


def _target_table(checks: Iterable[Check]) -> str:
    rows = [
        [
            check.subject,
            f"{check.bound} {check.limit:g}{check.unit}",
            _figure(check.measured, check.unit),
            check.verdict,
        ]
        for check in checks
    ]
    return _table(["target", "limit", "measured", "verdict"], rows)


def _figure(value: float | None, unit: str = "x") -> str:
    return ABSENT if value is None else f"{value:.2f}{unit}"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * width for width in widths]
    return "\n".join(
        "| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in [header, rule, *rows]
    )
