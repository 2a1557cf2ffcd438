"""The --udfs run: scripts that call users' functions, each in pigiron and in one rival."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from .dataset import Data
from .generators.clicks import BYTES_PER_ROW
from .jobs import Job
from .jobs.user_functions import SMALL_JOB, SMALL_JOB_ROWS
from .markdown import ABSENT, CHECK_HEADER, Report, agreement, check_cells, seconds, table
from .measure import Method, measure_job
from .options import Options
from .paths import UDF_SOURCES
from .results import Result, time_ratio
from .runners import PigRunner, RunError
from .tables import CLICKS
from .targets import TARGETS, Check
from .udf_jar import build_jar


def time_udfs(options: Options, pigs: Mapping[str, Sequence[str]]) -> Report:
    jobs = options.selected_jobs
    jar = options.data / "udfs.jar"
    if any("$JAR" in job.script.read_text() for job in jobs):
        build_jar(jar)
    parameters = ["-p", f"JAR={jar}", "-p", f"SOURCES={UDF_SOURCES}"]
    commands = {name: [*command, *parameters] for name, command in pigs.items()}

    small, large = _clicks(options, SMALL_JOB_ROWS), _clicks(options, options.rows)
    small.prepare([CLICKS])
    if "pigiron" in commands:
        _warm_up(commands["pigiron"], jobs, small)
    results = []
    for job in jobs:
        data = small if job.name == SMALL_JOB else large
        data.prepare(job.inputs)
        method = _method(job, options, commands)
        results.append(Result(job.name, measure_job(job, method, data.folder)))
    if options.discard_data:
        for data in (small, large):
            data.discard([CLICKS], [])

    engines = [*pigs, *options.peers]
    rows = [
        _row(result, engines, _rival(job), options.rows)
        for job, result in zip(jobs, results, strict=True)
    ]
    blocks = [
        f"About {options.rows:,} rows of clicks ({SMALL_JOB}: {SMALL_JOB_ROWS:,}), seed "
        f"{options.seed}. Best time of {options.repeats}. Pigiron's cache of compiled classes "
        "was filled beforehand.",
        table(["job", *engines, "figure", *CHECK_HEADER], rows),
        agreement(results, options),
    ]
    return Report(blocks, [problem for result in results for problem in result.problems])


def _clicks(options: Options, rows: int) -> Data:
    return Data(options.data, rows * BYTES_PER_ROW, options.seed, options.shuffle)


def _warm_up(pigiron: Sequence[str], jobs: Sequence[Job], data: Data) -> None:
    """Pigiron compiles its workers once, on first use."""
    print("Warming up", file=sys.stderr)
    inputs = {CLICKS.parameter: CLICKS.path(data.folder)}
    with TemporaryDirectory() as scratch:
        for job in jobs:
            # The timed run reports any failure.
            with suppress(RunError):
                PigRunner(Path(scratch), pigiron, job.script, inputs).run()


def _rival(job: Job) -> str:
    return "duckdb" if job.python_functions else "pig"


def _method(job: Job, options: Options, commands: Mapping[str, Sequence[str]]) -> Method:
    engines = ("pigiron", _rival(job))
    peers = [peer for peer in options.peers if peer in engines]
    pigs = {name: command for name, command in commands.items() if name in engines}
    return Method(peers, pigs, options.repeats, options.check, variants=False)


def _row(result: Result, engines: Sequence[str], rival: str, rows: int) -> list[str]:
    times = [seconds(result.best(engine)) if result.ran(engine) else ABSENT for engine in engines]
    ours, theirs = result.best("pigiron"), result.best(rival)
    if result.name == SMALL_JOB:
        check = Check("at most", TARGETS["max_small_udf_time_ratio"], time_ratio(ours, theirs))
        return [result.name, *times, f"time over {rival}", *check_cells(check)]
    obstacle = f"under {TARGETS['udf_rows']:,} rows" if rows < TARGETS["udf_rows"] else ""
    limit = TARGETS["min_udf_speedup_over"][rival]
    check = Check("at least", limit, time_ratio(theirs, ours), obstacle)
    return [result.name, *times, f"speed over {rival}", *check_cells(check)]
