"""The --binary run: Avro and ORC, in pigiron and in Polars with the fastest reader of each."""

from collections.abc import Mapping, Sequence

from .markdown import (
    ABSENT,
    CHECK_HEADER,
    Report,
    agreement,
    check_cells,
    megabytes,
    seconds,
    table,
)
from .measure import Method
from .options import Options
from .results import Result
from .suite import run_jobs
from .targets import TARGETS, Check, size_obstacle


def time_binary_formats(options: Options, pigs: Mapping[str, Sequence[str]]) -> Report:
    data = options.generated_data
    method = Method(options.peers, pigs, options.repeats, options.check)
    results = list(run_jobs(options, data, method, None))
    engines = [*pigs, *options.peers]
    rows = [_row(result, engines, size_obstacle(options.size)) for result in results]
    blocks = [
        f"{data.description} Best time of {options.repeats} and peak memory. Polars gets only the "
        "columns in use, with a thread for each file, and ORC through pyarrow.",
        table(["job", *engines, *CHECK_HEADER], rows),
        agreement(results, options),
    ]
    return Report(blocks, [problem for result in results for problem in result.problems])


def _row(result: Result, engines: Sequence[str], obstacle: str) -> list[str]:
    entries = [result.best(engine) for engine in engines]
    costs = [f"{seconds(it)}, {megabytes(it.peak_bytes)}" if it else ABSENT for it in entries]
    check = Check("at least", TARGETS["min_speedup_on_avro_or_orc"], result.speedup, obstacle)
    return [result.name, *costs, *check_cells(check)]
