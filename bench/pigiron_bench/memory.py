"""The --memory run: pigiron once on each job within a budget, its rows checked by DuckDB's."""

from collections.abc import Sequence

from .markdown import ABSENT, CHECK_HEADER, Report, check_cells, megabytes, seconds, table
from .measure import Method
from .options import Budget, Options
from .results import Result
from .saved import save_results
from .suite import run_jobs
from .targets import TARGETS, Check, size_obstacle


def check_memory(options: Options, pigiron: Sequence[str], budget: Budget) -> Report:
    method = Method(
        peers=["duckdb"] if options.check else [],
        pigs={"pigiron": [*pigiron, f"-Dpigiron.memory.limit={budget.text}"]},
        repeats=1,
        check=options.check,
        variants=False,
        every_mode=False,
    )
    data = options.generated_data
    results = list(run_jobs(options, data, method))
    if options.save:
        save_results(options.save, data, results)
    header = ["job", "time", "rows", "peak memory", "over budget", *CHECK_HEADER[1:]]
    blocks = [
        f"{data.description} One run with a budget of {budget.text} ({megabytes(budget.size)}).",
        table(header, [_row(result, budget, size_obstacle(data.size)) for result in results]),
    ]
    return Report(blocks, [problem for result in results for problem in result.problems])


def _row(result: Result, budget: Budget, obstacle: str) -> list[str]:
    entry = result.best("pigiron")
    if entry is None:
        rows, peak, ratio = ABSENT, ABSENT, None
    else:
        rows = "same as DuckDB's" if result.best("duckdb") else "not checked"
        peak, ratio = megabytes(entry.peak_bytes), entry.peak_bytes / budget.size
    check = Check("at most", TARGETS["max_memory_ratio"], ratio, obstacle)
    return [result.name, seconds(entry), rows, peak, *check_cells(check)]
