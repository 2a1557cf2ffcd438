"""The --tools run: an audit of many scripts, a peek at a large input, a diff within a budget."""

import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from .generators import scripts
from .markdown import ABSENT, CHECK_HEADER, Report, check_cells, megabytes, table
from .options import Options
from .runners import LOG_LINES_SHOWN, RunError, launcher, read_launch_report
from .tables import CLICKS
from .targets import TARGETS, Check, size_obstacle

PEEK_BYTES = 10**10
DIFF_BUDGET_BYTES = 512 * 2**20


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Pigiron:
    command: Sequence[str]
    folder: Path

    def run(self, arguments: Sequence[str], last_line: str, status: int = 0) -> Run:
        """`last_line` is a pattern for the end of what it must print."""
        program, *properties = self.command
        report = self.folder / "report"
        finished = subprocess.run(
            # The name of a tool must come first.
            launcher(report, [str(Path(program).resolve()), *arguments, *properties]),
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        last = finished.stdout.rstrip().rpartition("\n")[2]
        if finished.returncode != status or not re.match(last_line, last):
            lines = (finished.stdout + finished.stderr).splitlines()[-LOG_LINES_SHOWN:]
            ending = f"pigiron {' '.join(arguments)} exited with status {finished.returncode}"
            raise RunError("\n".join([ending, *lines]))
        return Run(*read_launch_report(report))

    def best(self, repeats: int, arguments: Sequence[str], last_line: str, status: int = 0) -> Run:
        runs = [self.run(arguments, last_line, status) for _ in range(repeats)]
        return min(runs, key=lambda run: run.seconds)


def time_tools(options: Options, command: Sequence[str]) -> Report:
    data = options.generated_data
    data.prepare([CLICKS])
    clicks = CLICKS.path(data.folder)
    rows: list[list[str]] = []
    problems = []
    with TemporaryDirectory(prefix="scratch-", dir=data.folder) as scratch:
        pigiron = Pigiron(command, Path(scratch))
        tasks = {
            "audit": _audit(pigiron, options),
            "peek": _peek(pigiron, clicks, options.repeats),
            "diff": _diff(pigiron, clicks),
        }
        for name, task in tasks.items():
            print(f"Timing {name}", file=sys.stderr)
            try:
                rows.extend(task)
            except RunError as error:
                rows.append([name, ABSENT, "failed", *[ABSENT] * (1 + len(CHECK_HEADER))])
                problems.append(str(error))
    if options.discard_data:
        data.discard([CLICKS], [])
    blocks = [
        f"Seed {options.seed}. Best time of {options.repeats}, and one run of diff, whose outputs "
        "hold the same rows in different orders. Its peak memory is measured over its budget.",
        table(["task", "input", "time", "peak memory", *CHECK_HEADER], rows),
    ]
    return Report(blocks, problems)


def _audit(pigiron: Pigiron, options: Options) -> Iterator[list[str]]:
    count = TARGETS["audit_scripts"]
    paths = scripts.generate(pigiron.folder / "scripts", count, options.seed)
    texts = [path.read_text() for path in paths]
    # A script that stops at an error is quick to audit, so only those meant to may do so.
    broken = sum(scripts.MISSPELT_FIELD in text for text in texts)
    totals = f"{count:,} scripts: .* {broken:,} blocked"
    run = pigiron.best(options.repeats, ["audit", "scripts"], totals, status=1 if broken else 0)
    lines = sum(text.count("\n") for text in texts)
    check = Check("at most", TARGETS["max_audit_seconds"], run.seconds, unit=" s")
    yield _row("audit", f"{count:,} scripts of {lines:,} lines", run, check)


def _peek(pigiron: Pigiron, clicks: Path, repeats: int) -> Iterator[list[str]]:
    size = clicks.stat().st_size
    copies = -(-PEEK_BYTES // size)
    (pigiron.folder / "large").mkdir()
    for number in range(copies):
        # Links make a large input that takes no room.
        (pigiron.folder / f"large/part-{number:05}").symlink_to(clicks)
    schema = ", ".join(map(":".join, CLICKS.columns.items()))
    first = f"clicks = LOAD 'large' AS ({schema}); first = LIMIT clicks 10;"
    for command, last_line in [("SHOW", r"\(10 rows\)"), ("DUMP", r"\(\d+,")]:
        run = pigiron.best(repeats, ["-x", "local", "-e", f"{first} {command} first;"], last_line)
        check = Check("at most", TARGETS["max_peek_milliseconds"], 1000 * run.seconds, unit=" ms")
        yield _row(
            f"LIMIT 10, {command}", f"{megabytes(copies * size)} in {copies} files", run, check
        )


def _diff(pigiron: Pigiron, clicks: Path) -> Iterator[list[str]]:
    (pigiron.folder / "first").symlink_to(clicks)
    # Without types, every line stays as it is.
    key = list(CLICKS.columns).index("bytes")
    reorder = f"a = LOAD 'first'; b = ORDER a BY ${key}; STORE b INTO 'second';"
    pigiron.run(["-x", "local", "-e", reorder], "$")
    budget = f"-Dpigiron.memory.limit={DIFF_BUDGET_BYTES >> 20}m"
    run = pigiron.run(["diff", "-x", "local", budget, "first", "second"], "the same")
    size, ratio = clicks.stat().st_size, run.peak_bytes / DIFF_BUDGET_BYTES
    check = Check("at most", TARGETS["max_memory_ratio"], ratio, size_obstacle(size))
    yield _row(
        f"diff within {megabytes(DIFF_BUDGET_BYTES)}", f"twice {megabytes(size)}", run, check
    )


def _row(task: str, subject: str, run: Run, check: Check) -> list[str]:
    return [task, subject, f"{run.seconds:.3f} s", megabytes(run.peak_bytes), *check_cells(check)]
