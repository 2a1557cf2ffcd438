"""The usual run: every engine's time on each job, side by side."""

from collections.abc import Iterator, Mapping, Sequence

from .help_text import STARTUP
from .jobs import JOBS, TEXT_FORMAT_JOBS, VARIANTS
from .markdown import (
    ABSENT,
    CHECK_HEADER,
    Report,
    agreement,
    check_cells,
    figure,
    megabytes,
    seconds,
    table,
)
from .measure import STARTUP_RUNS, Method, measure_startup
from .options import Options
from .results import Result, geometric_mean_speedup
from .runners import SPARK
from .saved import load_entries, save_results
from .suite import run_jobs
from .targets import TARGETS, Check, size_obstacle


def compare_speed(options: Options, pigs: Mapping[str, Sequence[str]]) -> Report:
    data = options.generated_data
    saved = load_entries(options.peers_from, data, options.peers) if options.peers_from else None
    method = Method(options.peers if saved is None else [], pigs, options.repeats, options.check)
    results = list(run_jobs(options, data, method, saved))
    blocks: list[str] = []
    checks: dict[str, Check] = {}
    if results:
        engines = [*pigs, *options.peers]
        blocks += [_method(options), _job_table(results, engines), agreement(results, options)]
        checks |= _job_checks(results, options)
    if STARTUP in options.jobs and pigs:
        startup = Result(STARTUP, measure_startup(method))
        results.append(startup)
        blocks.append(_startup(startup))
        checks[STARTUP] = _startup_check(startup)
    if "pigiron" in pigs:
        rows = [[subject, *check_cells(check)] for subject, check in checks.items()]
        blocks.append(table(["figure", *CHECK_HEADER], rows))
    if options.save:
        save_results(options.save, data, results)
    return Report(blocks, [problem for result in results for problem in result.problems])


def _method(options: Options) -> str:
    text = (
        f"{options.generated_data.description} Best time of {options.repeats} and peak memory, "
        "with each peer in its faster mode."
    )
    if options.peers_from:
        text += f" **The peers did not run now: their figures are from {options.peers_from}.**"
    return text


def _job_table(results: Sequence[Result], engines: Sequence[str]) -> str:
    header = ["job", *engines, "speed over better peer"]
    header += [f"{variant} time over typed" for variant in VARIANTS]
    rows = [
        [
            result.name,
            *(_cost(result, engine) for engine in engines),
            figure(result.speedup),
            *(figure(result.variant_ratio(variant)) for variant in VARIANTS),
        ]
        for result in results
    ]
    mean = figure(geometric_mean_speedup(results))
    rows.append(["geometric mean", *[""] * len(engines), mean, *[""] * len(VARIANTS)])
    return table(header, rows)


def _cost(result: Result, engine: str) -> str:
    if not result.ran(engine):
        return ABSENT
    entry = result.best(engine)
    # Spark's memory is in a JVM that outlives the process we measure.
    if entry is None or engine == SPARK:
        return seconds(entry)
    cost = f"{seconds(entry)}, {megabytes(entry.peak_bytes)}"
    return f"{cost} ({entry.mode})" if entry.mode else cost


def _job_checks(results: Sequence[Result], options: Options) -> Iterator[tuple[str, Check]]:
    obstacle = "saved peer times" if options.peers_from else size_obstacle(options.size)
    job_missing = (
        "" if {result.name for result in results} == set(JOBS) else "some jobs were left out"
    )

    for result in results:
        limit = _min_speedup(result.name)
        check = Check("at least", limit, result.speedup, obstacle or _peer_obstacle([result]))
        yield f"{result.name}: speed over the better peer", check
        for variant in result.variants:
            limit = TARGETS["max_variant_time_ratio"]
            check = Check("at most", limit, result.variant_ratio(variant), obstacle)
            yield f"{result.name}: {variant} time over typed", check

    if options.text_formats:
        return
    limit = TARGETS["min_geometric_mean_speedup"]
    mean = geometric_mean_speedup(results)
    check = Check("at least", limit, mean, obstacle or _peer_obstacle(results) or job_missing)
    yield "geometric mean of speed over the better peer", check


def _peer_obstacle(results: Sequence[Result]) -> str:
    return "" if all(result.has_every_peer for result in results) else "a peer is missing"


def _min_speedup(job: str) -> float:
    if job in TEXT_FORMAT_JOBS:
        return float(TARGETS["min_speedup_on_csv_or_json"])
    kind = "parquet_or_gzip" if JOBS[job].reads_compressed else "text"
    return float(TARGETS["min_speedup_of"].get(job, TARGETS[f"min_speedup_on_{kind}"]))


def _startup(startup: Result) -> str:
    medians = ", ".join(
        f"{entry.engine} "
        + ("failed" if entry.problem else f"{entry.median_seconds * 1000:.1f} ms")
        for entry in startup.entries
    )
    return f"A five-line script on a small file, median of {STARTUP_RUNS} runs: {medians}."


def _startup_check(startup: Result) -> Check:
    entry = startup.best("pigiron")
    milliseconds = entry.median_seconds * 1000 if entry else None
    return Check("at most", TARGETS["max_startup_milliseconds"], milliseconds, unit=" ms")
