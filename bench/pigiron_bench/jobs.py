"""The jobs, each as DuckDB's SQL and as a Polars query. Their Pig scripts are in bench/jobs.

No click lacks its time, size, duration or amount, so Pig's COUNT is a count of rows, and
Polars never gives its 0 where Pig sums only nulls.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import polars as pl

from .paths import EXAMPLES, SCRIPTS
from .tables import Columns

Format = Literal["text", "parquet"]

VARIANTS = ("untyped", "schemaless")


@dataclass(frozen=True)
class Job:
    name: str
    summary: str
    columns: Columns
    sql: str
    polars: Callable[[Mapping[str, pl.LazyFrame]], pl.LazyFrame]
    format: Format = "text"
    script_folder: Path = SCRIPTS

    @property
    def script(self) -> Path:
        return self.script_folder / f"{self.name}.pig"

    @property
    def variant_scripts(self) -> dict[str, Path]:
        scripts = {variant: SCRIPTS / f"{self.name}.{variant}.pig" for variant in VARIANTS}
        return {variant: script for variant, script in scripts.items() if script.exists()}


_JOBS = (
    Job(
        name="filter",
        summary="filter and project, to text",
        columns={
            "ts": "long",
            "session_id": "chararray",
            "user_id": "int",
            "url": "chararray",
            "duration": "int",
        },
        sql="""
            SELECT ts, session_id, user_id, url, duration
            FROM clicks WHERE event = 'view' AND duration > 300
        """,
        polars=lambda tables: (
            tables["clicks"]
            .filter(pl.col("event") == "view", pl.col("duration") > 300)
            .select("ts", "session_id", "user_id", "url", "duration")
        ),
    ),
    Job(
        name="sessions",
        summary="statistics of each session, to Parquet (examples/sessions.pig)",
        script_folder=EXAMPLES,
        format="parquet",
        columns={
            "session_id": "chararray",
            "page_views": "long",
            "first_view": "long",
            "last_view": "long",
        },
        sql="""
            SELECT session_id, count(*) AS page_views, min(ts) AS first_view, max(ts) AS last_view
            FROM clicks WHERE event = 'view' GROUP BY session_id
        """,
        polars=lambda tables: (
            tables["clicks"]
            .filter(pl.col("event") == "view")
            .group_by("session_id")
            .agg(page_views=pl.len(), first_view=pl.min("ts"), last_view=pl.max("ts"))
        ),
    ),
    Job(
        name="aggregate",
        summary="COUNT, SUM and AVG of a few hundred groups with two text keys",
        columns={
            "country": "chararray",
            "event": "chararray",
            "hits": "long",
            "total_bytes": "long",
            "mean_duration": "double",
        },
        sql="""
            SELECT country, event, count(*), sum(bytes), avg(duration)
            FROM clicks GROUP BY country, event
        """,
        polars=lambda tables: (
            tables["clicks"]
            .group_by("country", "event")
            .agg(pl.len(), pl.sum("bytes"), pl.mean("duration"))
        ),
    ),
    Job(
        name="join",
        summary="join the clicks with their users, then aggregate",
        columns={
            "segment": "chararray",
            "device": "chararray",
            "hits": "long",
            "total_amount": "double",
        },
        sql="""
            SELECT segment, device, count(*), sum(amount)
            FROM clicks JOIN users ON user_id = id GROUP BY segment, device
        """,
        polars=lambda tables: (
            tables["clicks"]
            .join(tables["users"], left_on="user_id", right_on="id", build_side="prefer_right")
            .group_by("segment", "device")
            .agg(pl.len(), pl.sum("amount"))
        ),
    ),
)
JOBS = {job.name: job for job in _JOBS}
