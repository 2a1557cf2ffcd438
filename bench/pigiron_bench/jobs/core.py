"""The four everyday jobs, whose scripts also come without types and without a schema."""

import polars as pl

from ..paths import EXAMPLES
from ..tables import CLICKS, USERS, columns
from .job import Job, Output

JOBS = (
    Job(
        "filter",
        "filter and project, to text",
        [CLICKS],
        [
            Output(
                columns=columns("ts:long session_id user_id:int url duration:int"),
                sql="""
                    SELECT ts, session_id, user_id, url, duration
                    FROM clicks WHERE event = 'view' AND duration > 300
                """,
                polars=lambda clicks: clicks.filter(
                    pl.col("event") == "view", pl.col("duration") > 300
                ).select("ts", "session_id", "user_id", "url", "duration"),
            ),
        ],
    ),
    Job(
        "sessions",
        "statistics of each session, to Parquet (examples/sessions.pig)",
        [CLICKS],
        [
            Output(
                columns=columns("session_id page_views:long first_view:long last_view:long"),
                sql="""
                    SELECT session_id, count(*) AS page_views,
                        min(ts) AS first_view, max(ts) AS last_view
                    FROM clicks WHERE event = 'view' GROUP BY session_id
                """,
                polars=lambda clicks: (
                    clicks.filter(pl.col("event") == "view")
                    .group_by("session_id")
                    .agg(page_views=pl.len(), first_view=pl.min("ts"), last_view=pl.max("ts"))
                ),
            ),
        ],
        format="parquet",
        script_folder=EXAMPLES,
    ),
    Job(
        "aggregate",
        "COUNT, SUM and AVG of a few hundred groups with two text keys",
        [CLICKS],
        [
            Output(
                columns=columns("country event hits:long total_bytes:long mean_duration:double"),
                sql="""
                    SELECT country, event, count(*), sum(bytes), avg(duration)
                    FROM clicks GROUP BY country, event
                """,
                polars=lambda clicks: clicks.group_by("country", "event").agg(
                    pl.len(), pl.sum("bytes"), pl.mean("duration")
                ),
            ),
        ],
        few_rows=True,
    ),
    Job(
        "join",
        "join the clicks with their far fewer users, then aggregate",
        [CLICKS, USERS],
        [
            Output(
                columns=columns("segment device hits:long total_amount:double"),
                sql="""
                    SELECT segment, device, count(*), sum(amount)
                    FROM clicks JOIN users ON user_id = id GROUP BY segment, device
                """,
                polars=lambda clicks, users: (
                    clicks.join(users, left_on="user_id", right_on="id", build_side="prefer_right")
                    .group_by("segment", "device")
                    .agg(pl.len(), pl.sum("amount"))
                ),
            ),
        ],
        few_rows=True,
    ),
)
