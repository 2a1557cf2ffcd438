"""Jobs that are mostly about how the input is read."""

import polars as pl

from ..tables import (
    CLICKS,
    FEATURES,
    GZIP_CLICKS,
    PARQUET_CLICKS,
    SMALL_FILE_CLICKS,
    UNTYPED_CLICKS,
    columns,
)
from .job import Job, Output, Query

_FAILED = pl.col("status") >= 400
_PURCHASE = pl.col("event") == "purchase"
_SLOW = pl.col("duration") > 500

JOBS = (
    Job(
        "split",
        "SPLIT into three STOREs",
        [CLICKS],
        [
            Output(
                columns=columns("ts:long url status:int"),
                sql="SELECT ts, url, status FROM shared WHERE status >= 400",
                polars=lambda shared: shared.filter(_FAILED).select("ts", "url", "status"),
                folder="errors",
            ),
            Output(
                columns=columns("ts:long user_id:int amount:double"),
                sql="SELECT ts, user_id, amount FROM shared WHERE event = 'purchase'",
                polars=lambda shared: shared.filter(_PURCHASE).select("ts", "user_id", "amount"),
                folder="sales",
            ),
            Output(
                columns=columns("ts:long session_id url duration:int"),
                sql="SELECT ts, session_id, url, duration FROM shared WHERE duration > 500",
                polars=lambda shared: shared.filter(_SLOW).select(
                    "ts", "session_id", "url", "duration"
                ),
                folder="delays",
            ),
        ],
        shared=Query(
            sql="""
                SELECT ts, session_id, user_id, event, url, status, duration, amount
                FROM clicks WHERE status >= 400 OR event = 'purchase' OR duration > 500
            """,
            polars=lambda clicks: clicks.filter(_FAILED | _PURCHASE | _SLOW).drop(
                "referrer", "country", "device", "bytes"
            ),
        ),
    ),
    Job(
        "no_schema",
        "filter by position and keep an open range of fields",
        [UNTYPED_CLICKS],
        [
            Output(
                columns=columns(
                    "ts event url referrer country device status bytes duration amount"
                ),
                sql="""
                    SELECT ts, upper(event), url, referrer, country, device,
                        status, bytes, duration, amount
                    FROM untyped_clicks WHERE country = 'DE' OR CAST(status AS INT) >= 400
                """,
                polars=lambda clicks: (
                    clicks.filter(
                        (pl.col("country") == "DE") | (pl.col("status").cast(pl.Int32) >= 400)
                    )
                    .drop("session_id", "user_id")
                    .with_columns(pl.col("event").str.to_uppercase())
                ),
            ),
        ],
    ),
    Job(
        "small_files",
        "aggregate 4,000 small files",
        [SMALL_FILE_CLICKS],
        [
            Output(
                columns=columns("minute:long status:int hits:long total_bytes:long"),
                sql="""
                    SELECT ts // 60000 AS minute, status, count(*), sum(bytes)
                    FROM small_file_clicks GROUP BY minute, status
                """,
                polars=lambda clicks: clicks.group_by(pl.col("ts") // 60000, "status").agg(
                    pl.len(), pl.sum("bytes")
                ),
            ),
        ],
        few_rows=True,
        portable_sql=False,
    ),
    Job(
        "gzip",
        "filter and aggregate 16 gzip files",
        [GZIP_CLICKS],
        [
            Output(
                columns=columns("url status:int hits:long last_seen:long"),
                sql="""
                    SELECT url, status, count(*), max(ts)
                    FROM gzip_clicks WHERE status >= 400 GROUP BY url, status
                """,
                polars=lambda clicks: (
                    clicks.filter(_FAILED).group_by("url", "status").agg(pl.len(), pl.max("ts"))
                ),
            ),
        ],
        few_rows=True,
    ),
    Job(
        "parquet",
        "filter and aggregate a Parquet file",
        [PARQUET_CLICKS],
        [
            Output(
                columns=columns("url device hits:long total_bytes:long mean_duration:double"),
                sql="""
                    SELECT url, device, count(*), sum(bytes), avg(duration)
                    FROM parquet_clicks WHERE status = 200 GROUP BY url, device
                """,
                polars=lambda clicks: (
                    clicks.filter(pl.col("status") == 200)
                    .group_by("url", "device")
                    .agg(pl.len(), pl.sum("bytes"), pl.mean("duration"))
                ),
            ),
        ],
    ),
    Job(
        "wide",
        "filter and aggregate 6 of 500 columns",
        [FEATURES],
        [
            Output(
                columns=columns("f10 f255 hits:long total:long mean:double highest:int"),
                sql="""
                    SELECT f10, f255, count(*), sum(f48), avg(f372), max(f499)
                    FROM features WHERE f131 > 5 GROUP BY f10, f255
                """,
                polars=lambda features: (
                    features.filter(pl.col("f131") > 5)
                    .group_by("f10", "f255")
                    .agg(pl.len(), pl.sum("f48"), pl.mean("f372"), pl.max("f499"))
                ),
            ),
        ],
        few_rows=True,
    ),
)
