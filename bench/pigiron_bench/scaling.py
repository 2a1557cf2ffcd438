"""The --scaling run: pigiron on each job at the chosen size and at a tenth of it."""

from collections.abc import Sequence
from dataclasses import replace

from .markdown import CHECK_HEADER, Report, check_cells, megabytes, seconds, table
from .measure import Method
from .options import Options
from .results import time_ratio
from .suite import run_jobs
from .targets import TARGETS, Check, size_obstacle


def check_scaling(options: Options, pigiron: Sequence[str]) -> Report:
    method = Method([], {"pigiron": pigiron}, options.repeats, check=False, variants=False)
    large = options.generated_data
    small = replace(large, size=large.size // 10)
    rows = []
    problems = []
    # A job's two sizes run back to back, so that noise hits both alike.
    for on_small, on_large in zip(
        run_jobs(options, small, method), run_jobs(options, large, method), strict=True
    ):
        before, after = on_small.best("pigiron"), on_large.best("pigiron")
        ratio = time_ratio(after, before)
        check = Check("at most", TARGETS["max_scaling_ratio"], ratio, size_obstacle(large.size))
        rows.append([on_large.name, seconds(before), seconds(after), *check_cells(check)])
        problems += on_small.problems + on_large.problems
    header = ["job", megabytes(small.size), megabytes(large.size), "ratio", *CHECK_HEADER[1:]]
    introduction = f"{large.description} Best time of {options.repeats}; rows not checked."
    return Report([introduction, table(header, rows)], problems)
