"""Jobs that read quoted CSV or JSON Lines."""

import polars as pl

from ..tables import columns
from ..text_formats import CSV_CLICKS, JSON_CLICKS, MULTILINE_CLICKS
from .job import Job, Output

JOBS = (
    Job(
        "quoted_csv",
        "filter and project CSV whose texts are quoted",
        [CSV_CLICKS],
        [
            Output(
                columns=columns("ts:long user_id:int url note"),
                sql="""
                    SELECT ts, user_id, url, note
                    FROM csv_clicks WHERE event = 'view' AND duration > 300
                """,
                polars=lambda clicks: clicks.filter(
                    pl.col("event") == "view", pl.col("duration") > 300
                ).select("ts", "user_id", "url", "note"),
            ),
        ],
        portable_sql=False,
    ),
    Job(
        "multiline_csv",
        "aggregate CSV with line breaks in its values",
        [MULTILINE_CLICKS],
        [
            Output(
                columns=columns("country event hits:long total_bytes:long mean_duration:double"),
                sql="""
                    SELECT country, event, count(*), sum(bytes), avg(duration)
                    FROM multiline_clicks GROUP BY country, event
                """,
                polars=lambda clicks: clicks.group_by("country", "event").agg(
                    pl.len(), pl.sum("bytes"), pl.mean("duration")
                ),
            ),
        ],
        few_rows=True,
        portable_sql=False,
    ),
    Job(
        "json_lines",
        "filter and project JSON Lines",
        [JSON_CLICKS],
        [
            Output(
                columns=columns("ts:long user_id:int url note"),
                sql="""
                    SELECT ts, user_id, url, note
                    FROM json_clicks WHERE event = 'view' AND duration > 300
                """,
                polars=lambda clicks: clicks.filter(
                    pl.col("event") == "view", pl.col("duration") > 300
                ).select("ts", "user_id", "url", "note"),
            ),
        ],
        portable_sql=False,
    ),
    Job(
        "json_nested",
        "aggregate JSON Lines by an inner object's member and an array's elements",
        [JSON_CLICKS],
        [
            Output(
                columns=columns("country tag hits:long total_bytes:long"),
                sql="""
                    SELECT country, tag, count(*), sum(bytes)
                    FROM (SELECT client.country, unnest(tags) AS tag, bytes FROM json_clicks)
                    GROUP BY country, tag
                """,
                polars=lambda clicks: (
                    clicks.select(pl.col("client").struct.field("country"), "tags", "bytes")
                    .explode("tags")
                    .drop_nulls("tags")
                    .group_by("country", "tags")
                    .agg(pl.len(), pl.sum("bytes"))
                ),
            ),
        ],
        few_rows=True,
        portable_sql=False,
    ),
)
