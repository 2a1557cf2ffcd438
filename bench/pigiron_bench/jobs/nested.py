"""Jobs that work inside the bag of each group."""

import polars as pl

from ..tables import CLICKS, columns
from .job import Job, Output

_PURCHASE = pl.col("event") == "purchase"
_WEIGHT = pl.col("bytes") * 10**9 + pl.col("ts") % 10**9
# Polars ranks by one number much faster than by two.
_DURATION_THEN_TIME = pl.col("duration").cast(pl.Int64) * 2**42 + pl.col("ts")

JOBS = (
    Job(
        "nested_distinct",
        "one nested DISTINCT in each of many groups",
        [CLICKS],
        [
            Output(
                columns=columns("url sessions:long"),
                sql="SELECT url, count(DISTINCT session_id) FROM clicks GROUP BY url",
                polars=lambda clicks: clicks.group_by("url").agg(pl.n_unique("session_id")),
            ),
        ],
        few_rows=True,
    ),
    Job(
        "two_distincts",
        "two nested DISTINCTs in each of a few large groups",
        [CLICKS],
        [
            Output(
                columns=columns("country device hits:long sessions:long users:long"),
                sql="""
                    SELECT country, device, count(*),
                        count(DISTINCT session_id), count(DISTINCT user_id)
                    FROM clicks GROUP BY country, device
                """,
                polars=lambda clicks: clicks.group_by("country", "device").agg(
                    pl.len(),
                    pl.n_unique("session_id"),
                    pl.n_unique("user_id") - (pl.col("user_id").null_count() > 0),
                ),
            ),
        ],
        few_rows=True,
    ),
    Job(
        "nested_filter",
        "aggregates over three nested FILTERs",
        [CLICKS],
        [
            Output(
                columns=columns("url views:long errors:long revenue:double"),
                sql="""
                    SELECT url,
                        count(*) FILTER (WHERE event = 'view'),
                        count(*) FILTER (WHERE status >= 400),
                        sum(amount) FILTER (WHERE event = 'purchase')
                    FROM clicks GROUP BY url
                """,
                polars=lambda clicks: clicks.group_by("url").agg(
                    views=(pl.col("event") == "view").sum(),
                    errors=(pl.col("status") >= 400).sum(),
                    revenue=pl.when(_PURCHASE.any()).then((pl.col("amount") * _PURCHASE).sum()),
                ),
            ),
        ],
        few_rows=True,
    ),
    Job(
        "top_by_order",
        "top 3 of each group by nested ORDER and LIMIT",
        [CLICKS],
        [
            Output(
                columns=columns("user_id:int duration:int ts:long url"),
                sql="""
                    SELECT user_id,
                        unnest(max(struct_pack(duration, ts, url), 3), recursive := true)
                    FROM clicks WHERE user_id IS NOT NULL GROUP BY user_id
                """,
                polars=lambda clicks: (
                    clicks.select("user_id", "duration", "ts", "url")
                    .drop_nulls("user_id")
                    .filter(
                        _DURATION_THEN_TIME.rank("ordinal", descending=True).over("user_id") <= 3
                    )
                ),
            ),
        ],
        portable_sql=False,
    ),
    Job(
        "top_by_function",
        "top 5 of each group by TOP",
        [CLICKS],
        [
            Output(
                columns=columns("url weight:long session_id"),
                sql="""
                    SELECT url, unnest(max_by(struct_pack(weight, session_id), weight, 5),
                        recursive := true)
                    FROM (SELECT *, bytes * 1000000000 + ts % 1000000000 AS weight FROM clicks)
                    GROUP BY url
                """,
                polars=lambda clicks: (
                    clicks.select("url", _WEIGHT.alias("weight"), "session_id")
                    .group_by("url")
                    .agg(top=pl.struct("weight", "session_id").top_k_by("weight", 5))
                    .explode("top")
                    .unnest("top")
                ),
            ),
        ],
        portable_sql=False,
    ),
    Job(
        "latest_row",
        "the latest row of each key",
        [CLICKS],
        [
            Output(
                columns=columns("user_id:int ts:long event url"),
                sql="""
                    SELECT user_id, max(ts), arg_max(event, recency), arg_max(url, recency)
                    FROM (SELECT *, (ts::HUGEINT << 32) + bytes AS recency FROM clicks)
                    WHERE user_id IS NOT NULL GROUP BY user_id
                """,
                polars=lambda clicks: (
                    clicks.drop_nulls("user_id")
                    .filter(pl.col("ts") == pl.max("ts").over("user_id"))
                    .group_by("user_id")
                    .agg(pl.col("ts", "event", "url").max_by("bytes"))
                ),
            ),
        ],
        portable_sql=False,
    ),
    Job(
        "stored_bags",
        "a bag for each of many groups, stored as text",
        [CLICKS],
        [
            Output(
                columns=columns("session_id pages:bag"),
                sql="""
                    SELECT session_id,
                        concat('{', string_agg(concat('(', ts, ',', url, ')'), ','), '}')
                    FROM clicks GROUP BY session_id
                """,
                polars=lambda clicks: (
                    clicks.select("session_id", page=pl.format("({},{})", "ts", "url"))
                    .group_by("session_id")
                    .agg("page")
                    .select("session_id", pages="{" + pl.col("page").list.join(",") + "}")
                ),
            ),
        ],
    ),
)
