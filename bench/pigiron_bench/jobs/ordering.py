"""Jobs whose whole output is in order."""

import polars as pl

from ..tables import CLICKS, columns
from .job import Job, Output

JOBS = (
    Job(
        "sort",
        "sort whole rows on one number",
        [CLICKS],
        [
            Output(
                columns=CLICKS.columns,
                sql="SELECT * FROM clicks ORDER BY bytes DESC",
                polars=lambda clicks: clicks.sort("bytes", descending=True),
                order=["bytes DESC"],
            ),
        ],
    ),
    Job(
        "sort_keys",
        "sort on two text keys and a number",
        [CLICKS],
        [
            Output(
                columns=columns("country url ts:long session_id"),
                sql="""
                    SELECT country, url, ts, session_id
                    FROM clicks ORDER BY country, url, ts DESC
                """,
                polars=lambda clicks: clicks.select("country", "url", "ts", "session_id").sort(
                    "country", "url", "ts", descending=[False, False, True]
                ),
                order=["country", "url", "ts DESC"],
            ),
        ],
    ),
    Job(
        "rank",
        "RANK BY a number with many ties",
        [CLICKS],
        [
            Output(
                columns=columns("position:long ts:long url duration:int"),
                sql="""
                    SELECT rank() OVER (ORDER BY duration DESC), ts, url, duration
                    FROM clicks
                """,
                polars=lambda clicks: (
                    clicks.select("ts", "url", "duration")
                    .sort("duration", descending=True)
                    .select(pl.col("duration").rank("min", descending=True).alias("rank"), pl.all())
                ),
                order=["position"],
            ),
        ],
    ),
)
