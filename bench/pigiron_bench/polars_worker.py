"""Runs a job in Polars."""

from collections.abc import Callable
from typing import Literal

import polars as pl

from .binary_io import scan_binary
from .jobs import BINARY_JOBS, JOBS, TEXT_FORMAT_JOBS
from .polars_io import scan, sink
from .worker import Assignment, serve


def prepare(assignment: Assignment) -> Callable[[], object]:
    job = (JOBS | BINARY_JOBS | TEXT_FORMAT_JOBS)[assignment.job]
    read = scan_binary if job.name in BINARY_JOBS else scan
    engine: Literal["streaming", "in-memory"] = (
        "streaming" if assignment.mode == "streaming" else "in-memory"
    )

    def run() -> None:
        frames = [read(table, assignment.data) for table in job.inputs]
        if job.shared:
            # Left lazy, even with cache(), it would be scanned again for each sink.
            frames = [job.shared.polars(*frames).collect(engine=engine).lazy()]
        sinks = [
            sink(output.polars(*frames), folder / "part-0", job.format, ordered=job.ordered)
            for output, folder in zip(job.outputs, assignment.sql_by_folder, strict=True)
        ]
        pl.collect_all(sinks, engine=engine)

    return run


if __name__ == "__main__":
    serve(prepare)
