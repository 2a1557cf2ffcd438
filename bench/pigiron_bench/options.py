"""The command line."""

import argparse
import re
import shlex
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .jobs import JOBS
from .measure import STARTUP_RUNS
from .paths import BENCH
from .runners import PEER_MODES
from .tables import TABLES

STARTUP = "startup"
JOB_SUMMARIES = {
    **{job.name: job.summary for job in JOBS.values()},
    STARTUP: f"a five-line script on a small file, median of {STARTUP_RUNS} runs (Pig only)",
}
ENGINES = ("pigiron", *PEER_MODES)
UNITS = {"KB": 10**3, "MB": 10**6, "GB": 10**9}

DESCRIPTION = """\
Generates a click log, runs the same jobs in pigiron, DuckDB and Polars, checks
that they store the same rows, and prints a Markdown report: times, peak memory,
ratios, and whether the targets in bench/targets.toml hold.
"""
METHOD = """\
method:
  Every engine uses all cores, goes from file to file and compresses Parquet with
  Snappy. Pigiron is timed as a whole process, and also on each job's scripts
  without types and without a schema. Only the query is timed for DuckDB and
  Polars, in a warm process that serves one job; they need not keep the order of
  rows, and the faster of two modes counts (DuckDB: one file or one per thread;
  Polars: streaming or in-memory). After a round of warming up, the engines take
  turns. Removing the previous output is not timed.

  Python packages go into $XDG_CACHE_HOME/pigiron (by default ~/.cache/pigiron).
  Set PYTHON if python3 is older than 3.11.

exit status:
  0 if every run finished and the rows agree, even where a target is missed;
  1 if the build or a run failed, or rows differ; 2 for a wrong command line.
"""


@dataclass(frozen=True)
class Options:
    size: int
    seed: int
    shuffle: bool
    data: Path
    generate_only: bool
    jobs: list[str]
    engines: list[str]
    repeats: int
    pigiron: str | None
    pig: list[str] | None


def parse_options() -> Options:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description=DESCRIPTION,
        epilog=_epilog(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add(
        "--size",
        type=_size,
        default="600MB",
        help="approximate size of the click log, in KB, MB or GB (default: %(default)s)",
    )
    add("--seed", type=_at_least(0), default=1, help="seed of the data (default: %(default)s)")
    add("--shuffle", action="store_true", help="put the same rows in random, not time, order")
    add(
        "--data",
        type=lambda text: Path(text).resolve(),
        default=BENCH / "data",
        metavar="DIR",
        help="where data is cached and outputs are written (default: bench/data)",
    )
    add("--generate-only", action="store_true", help="make the data, print its folder and stop")
    add(
        "--jobs",
        type=_some_of(list(JOB_SUMMARIES)),
        default=list(JOB_SUMMARIES),
        metavar="A,B",
        help="which of the jobs below to run (default: all)",
    )
    add(
        "--engines",
        type=_some_of(ENGINES),
        default=list(ENGINES),
        metavar="A,B",
        help=f"which of {', '.join(ENGINES)} to run (default: all)",
    )
    add(
        "--repeats",
        type=_at_least(1),
        default=5,
        metavar="N",
        help="timed runs of each job, of which the best counts (default: %(default)s)",
    )
    add(
        "--pigiron",
        type=_program,
        metavar="PATH",
        help="the binary to time (default: build this checkout with cargo build --release)",
    )
    add(
        "--pig",
        type=_command,
        metavar="COMMAND",
        help="add a column for another pig command, which runs the same typed scripts",
    )
    options = Options(**vars(parser.parse_args()))
    if options.jobs == [STARTUP] and "pigiron" not in options.engines and not options.pig:
        parser.error("startup is measured only for pigiron and --pig")
    return options


def _epilog() -> str:
    jobs = "".join(f"  {name:<11}{summary}\n" for name, summary in JOB_SUMMARIES.items())
    files = "".join(f"  {table.path(Path())}: {' '.join(table.columns)}\n" for table in TABLES)
    return f"jobs:\n{jobs}\ndata (tab-separated):\n{files}\n{METHOD}"


def _size(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMG]B)", text.upper())
    size = round(float(match[1]) * UNITS[match[2]]) if match else 0
    if size == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 600MB or 1.5GB")
    return size


def _at_least(minimum: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) < minimum:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {minimum} up")
        return int(text)

    return parse


def _some_of(known: Sequence[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        chosen = text.split(",")
        for name in chosen:
            if name not in known:
                raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(known)}")
        return [name for name in known if name in chosen]

    return parse


def _program(text: str) -> str:
    program = shutil.which(text)
    if program is None:
        raise argparse.ArgumentTypeError(f"{text!r} is not a program that can be run")
    return program


def _command(text: str) -> list[str]:
    program, *arguments = shlex.split(text) or [""]
    return [_program(program), *arguments]
