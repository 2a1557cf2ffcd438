"""What a job is: a Pig script in bench/jobs, and the same work as SQL and as a Polars query."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import polars as pl

from ..paths import SCRIPTS
from ..tables import Columns, Table

VARIANTS = ("untyped", "schemaless")


def _sql_only(*frames: pl.LazyFrame) -> pl.LazyFrame:
    raise NotImplementedError("this job is not written for Polars")


@dataclass(frozen=True, kw_only=True)
class Query:
    sql: str  # Empty if no peer runs the job.
    polars: Callable[..., pl.LazyFrame] = _sql_only  # Takes a frame for each input.


@dataclass(frozen=True, kw_only=True)
class Output(Query):
    columns: Columns
    folder: str = ""  # Below the job's output, when there are several.
    order: Sequence[str] = ()  # Keys such as "ts DESC" that the rows must be sorted by.
    order_within: str = ""  # If set, only neighbours that agree in this column must be in order.


@dataclass(frozen=True)
class Job:
    name: str
    summary: str
    inputs: Sequence[Table]
    outputs: Sequence[Output]
    shared: Query | None = None  # Computed once; the outputs then read it, as `shared`.
    format: Literal["text", "parquet"] = "text"
    few_rows: bool = False  # The way of writing them cannot matter.
    portable_sql: bool = True  # Spark understands it too.
    script_folder: Path = SCRIPTS
    python_functions: Path | None = None  # A file whose functions the SQL calls.

    @property
    def script(self) -> Path:
        return self.script_folder / f"{self.name}.pig"

    @property
    def variant_scripts(self) -> dict[str, Path]:
        scripts = {variant: SCRIPTS / f"{self.name}.{variant}.pig" for variant in VARIANTS}
        return {variant: script for variant, script in scripts.items() if script.exists()}

    @property
    def ordered(self) -> bool:
        return any(output.order for output in self.outputs)

    @property
    def reads_compressed(self) -> bool:
        return any(table.layout in ("gzip", "parquet") for table in self.inputs)
