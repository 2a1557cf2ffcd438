"""Runs a job in Polars."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

import polars as pl

from .jobs import JOBS
from .tables import TABLES, Table
from .worker import Assignment, serve

TYPES = {"int": pl.Int32, "long": pl.Int64, "double": pl.Float64, "chararray": pl.String}


def prepare(assignment: Assignment) -> Callable[[], object]:
    job = JOBS[assignment.job]
    engine: Literal["streaming", "in-memory"] = (
        "streaming" if assignment.mode == "streaming" else "in-memory"
    )

    def run() -> None:
        query = job.polars({table.name: _scan(table, assignment.data) for table in TABLES})
        if job.format == "parquet":
            query.sink_parquet(
                assignment.output_file, compression="snappy", maintain_order=False, engine=engine
            )
        else:
            query.sink_csv(
                assignment.output_file,
                separator="\t",
                include_header=False,
                quote_style="never",
                maintain_order=False,
                engine=engine,
            )

    return run


def _scan(table: Table, data: str) -> pl.LazyFrame:
    return pl.scan_csv(
        table.path(Path(data)),
        schema={name: TYPES[pig_type] for name, pig_type in table.columns.items()},
        separator="\t",
        has_header=False,
        quote_char=None,
        glob=False,
    )


if __name__ == "__main__":
    serve(prepare)
