"""The command line."""

import argparse
import re
import shlex
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .dataset import Data
from .help_text import DESCRIPTION, STARTUP, epilog
from .jobs import BINARY_JOBS, HARD_CASES, JOBS, TEXT_FORMAT_JOBS, UDF_JOBS, Job
from .paths import BENCH
from .runners import PEERS, SPARK
from .targets import TARGETS

ALL_JOBS = JOBS | HARD_CASES
ENGINES = ("pigiron", *PEERS)
UNITS = {"KB": 10**3, "MB": 10**6, "GB": 10**9}
BUDGET_UNITS = {"k": 2**10, "m": 2**20, "g": 2**30}


@dataclass(frozen=True)
class Budget:
    text: str
    size: int


@dataclass(frozen=True)
class Options:
    memory: Budget | None
    scaling: bool
    s3: bool
    functions: bool
    udfs: bool
    binary: bool
    text_formats: bool
    tools: bool
    generate_only: bool
    size: int
    rows: int
    seed: int
    shuffle: bool
    data: Path
    discard_data: bool
    jobs: list[str]
    engines: list[str]
    pigiron: str | None
    properties: list[str]
    pig: list[str] | None
    spark: bool
    repeats: int
    check: bool
    save: Path | None
    peers_from: Path | None

    @property
    def generated_data(self) -> Data:
        return Data(self.data, self.size, self.seed, self.shuffle)

    @property
    def selected_jobs(self) -> list[Job]:
        known = ALL_JOBS | UDF_JOBS | BINARY_JOBS | TEXT_FORMAT_JOBS
        return [known[name] for name in self.jobs if name != STARTUP]

    @property
    def peers(self) -> list[str]:
        if self.scaling or self.s3 or self.tools or (self.memory and not self.check):
            return []
        if self.memory:
            return ["duckdb"]
        candidates = ["duckdb"] if self.functions or self.udfs else PEERS
        candidates = ["polars"] if self.binary else candidates
        return [peer for peer in candidates if peer in self.engines] + [SPARK] * self.spark


def parse_options() -> Options:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description=DESCRIPTION,
        epilog=epilog(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    _add_modes(parser)
    _add_data(parser)
    _add_engines(parser)
    _add_method(parser)
    arguments = parser.parse_args()
    if arguments.tools and arguments.jobs:
        parser.error("--jobs does not go with --tools")
    if arguments.jobs is None:
        arguments.jobs = _default_jobs(arguments)
    if arguments.rows is None:
        arguments.rows = TARGETS["udf_rows" if arguments.udfs else "function_rows"]
    options = Options(**vars(arguments))
    if conflict := _conflict(options):
        parser.error(conflict)
    return options


def _default_jobs(arguments: argparse.Namespace) -> list[str]:
    if arguments.udfs:
        return list(UDF_JOBS)
    if arguments.binary:
        return list(BINARY_JOBS)
    if arguments.text_formats:
        return list(TEXT_FORMAT_JOBS)
    return list(ALL_JOBS) if arguments.memory else [*JOBS, STARTUP]


def _add_modes(parser: argparse.ArgumentParser) -> None:
    add = (
        parser.add_argument_group("other kinds of run").add_mutually_exclusive_group().add_argument
    )
    add(
        "--memory",
        type=_budget,
        metavar="BUDGET",
        help="run pigiron once on every job and the hard cases below with this memory limit, such "
        "as 512m, report its peak memory and check its rows against DuckDB's",
    )
    add("--scaling", action="store_true", help="time pigiron at --size and at a tenth of it")
    add(
        "--s3",
        action="store_true",
        help="time the sessions job on a MinIO of its own, against downloading its input and "
        "running it locally; needs micromamba, mamba or conda",
    )
    add(
        "--functions",
        action="store_true",
        help="time each function of bench/functions.toml in pigiron and DuckDB, on one thread",
    )
    add(
        "--udfs",
        action="store_true",
        help="time scripts that call users' functions against --pig and DuckDB; needs a JDK, "
        "Joda-Time, Commons Logging and Jython",
    )
    add("--binary", action="store_true", help="time jobs on Avro and ORC against Polars")
    add("--text-formats", action="store_true", help="time jobs on quoted CSV and JSON Lines")
    add(
        "--tools",
        action="store_true",
        help=f"time pigiron audit on {TARGETS['audit_scripts']:,} scripts, a LIMIT of a very large "
        "input, and pigiron diff on two outputs of --size within a small memory budget",
    )
    add(
        "--generate-only",
        action="store_true",
        help="make the jobs' data, print its folder and stop",
    )


def _add_data(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("data").add_argument
    add(
        "--size",
        type=_size,
        default="600MB",
        help="how much text each job reads, before any compression, in KB, MB or GB; slightly "
        "exceeded (default: %(default)s)",
    )
    add(
        "--rows",
        type=_at_least(1),
        metavar="N",
        help=f"rows of the table of --functions (default: {TARGETS['function_rows']}) or, roughly, "
        f"of --udfs (default: {TARGETS['udf_rows']})",
    )
    add("--seed", type=_at_least(0), default=1, help="seed of the data (default: %(default)s)")
    add("--shuffle", action="store_true", help="put the same rows in random order")
    add(
        "--data",
        type=lambda text: Path(text).resolve(),
        default=BENCH / "data",
        metavar="DIR",
        help="where data is cached and outputs are written; all the jobs' data takes about ten "
        "times --size (default: bench/data)",
    )
    add("--discard-data", action="store_true", help="delete each data set after its last job")


def _add_engines(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("jobs and engines").add_argument
    add(
        "--jobs",
        type=_some_of([*ALL_JOBS, STARTUP, *UDF_JOBS, *BINARY_JOBS, *TEXT_FORMAT_JOBS]),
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
        "--pigiron",
        type=_program,
        metavar="PATH",
        help="the binary to time; --functions runs examples/time_functions in its folder "
        "(default: build this checkout with cargo build --release)",
    )
    add(
        "-D",
        dest="properties",
        type=_property,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="pass a property to pigiron; may be repeated",
    )
    add(
        "--pig",
        type=_command,
        metavar="COMMAND",
        help="add a column for another pig command, which runs the same typed scripts",
    )
    add(
        "--spark",
        action="store_true",
        help="add a column for Spark in local mode, on the jobs whose SQL it understands; needs "
        "Java 17 or later, and installs pyspark on first use",
    )


def _add_method(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("measuring").add_argument
    add(
        "--repeats",
        type=_at_least(1),
        default=3,
        metavar="N",
        help="runs of each job, of which the best counts (default: %(default)s)",
    )
    add("--no-check", dest="check", action="store_false", help="do not check the stored rows")
    add("--save", type=_new_file, metavar="FILE", help="also write the results as JSON")
    add(
        "--peers-from",
        type=Path,
        metavar="FILE",
        help="take the peers' times and the digests of their rows from a file of --save instead of "
        "running them; the jobs' targets are then not judged",
    )


def _conflict(options: Options) -> str:
    pigiron_only = options.memory or options.scaling
    if (pigiron_only or options.functions) and (options.pig or options.spark or options.peers_from):
        return "--pig, --spark and --peers-from do not go with --memory, --scaling or --functions"
    if options.save and (options.scaling or options.functions):
        return "--save does not go with --scaling or --functions"
    if options.udfs and (options.spark or options.save or options.peers_from):
        return "--spark, --save and --peers-from do not go with --udfs"
    if misplaced := [name for name in options.jobs if (name in UDF_JOBS) != options.udfs]:
        return f"{misplaced[0]} runs only {'without' if options.udfs else 'with'} --udfs"
    if options.binary and (options.spark or options.save or options.peers_from):
        return "--spark, --save and --peers-from do not go with --binary"
    if misplaced := [name for name in options.jobs if (name in BINARY_JOBS) != options.binary]:
        return f"{misplaced[0]} runs only {'without' if options.binary else 'with'} --binary"
    if options.properties and options.functions:
        return "-D does not go with --functions"
    if (pigiron_only or options.peers_from) and "pigiron" not in options.engines:
        return "--memory, --scaling and --peers-from need pigiron among the engines"
    others = options.pig or options.spark or options.save or options.peers_from
    if (options.s3 or options.tools) and (others or "pigiron" not in options.engines):
        return "--s3 and --tools time pigiron alone, and do not go with --save or --peers-from"
    if options.jobs == [STARTUP] and pigiron_only:
        return "startup is not a job of --memory or --scaling"
    if options.jobs == [STARTUP] and "pigiron" not in options.engines and not options.pig:
        return "startup is measured only for pigiron and --pig"
    hard_cases = [name for name in options.jobs if name in HARD_CASES]
    if hard_cases and not (pigiron_only or options.generate_only):
        return f"{hard_cases[0]} runs only with --memory or --scaling"
    return ""


def _budget(text: str) -> Budget:
    match = re.fullmatch(r"([1-9]\d*)([kmg])", text.lower())
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a budget such as 512m or 2g")
    return Budget(match[0], int(match[1]) * BUDGET_UNITS[match[2]])


def _property(text: str) -> str:
    if not re.match(r"[^=]+=", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form KEY=VALUE")
    return text


def _new_file(text: str) -> Path:
    """Refused now rather than after the whole run."""
    path = Path(text)
    if path.is_dir() or not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"{text!r} is not a file in an existing folder")
    return path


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
