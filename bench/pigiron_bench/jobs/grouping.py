"""Jobs that group or deduplicate a whole relation."""

import polars as pl

from ..tables import CLICKS, DOCUMENTS, ENGAGEMENTS, IMPRESSIONS, columns
from .job import Job, Output

JOBS = (
    Job(
        "many_groups",
        "nearly as many groups as rows",
        [CLICKS],
        [
            Output(
                columns=columns("session_id url hits:long total_bytes:long"),
                sql="""
                    SELECT session_id, url, count(*), sum(bytes)
                    FROM clicks GROUP BY session_id, url
                """,
                polars=lambda clicks: clicks.group_by("session_id", "url").agg(
                    pl.len(), pl.sum("bytes")
                ),
            ),
        ],
    ),
    Job(
        "group_all",
        "six aggregates after GROUP ALL",
        [CLICKS],
        [
            Output(
                columns=columns("""
                    hits:long signed_in:long first_hit:long last_hit:long
                    total_bytes:long mean_amount:double
                """),
                sql="""
                    SELECT count(*), count(user_id), min(ts), max(ts), sum(bytes), avg(amount)
                    FROM clicks
                """,
                polars=lambda clicks: clicks.select(
                    pl.len(),
                    pl.count("user_id"),
                    pl.min("ts").alias("first_hit"),
                    pl.max("ts"),
                    pl.sum("bytes"),
                    pl.mean("amount"),
                ),
            ),
        ],
        few_rows=True,
    ),
    Job(
        "word_count",
        "TOKENIZE, FLATTEN and COUNT",
        [DOCUMENTS],
        [
            Output(
                columns=columns("word occurrences:long"),
                sql="""
                    SELECT word, count(*)
                    FROM (SELECT unnest(string_split(line, ' ')) AS word FROM documents)
                    GROUP BY word
                """,
                polars=lambda documents: (
                    documents.select(word=pl.col("line").str.split(" "))
                    .explode("word")
                    .group_by("word")
                    .len()
                ),
            ),
        ],
        portable_sql=False,
    ),
    Job(
        "distinct_union",
        "DISTINCT of the UNION of two large relations",
        [IMPRESSIONS, ENGAGEMENTS],
        [
            Output(
                columns=columns("id"),
                sql="SELECT impression_id FROM impressions UNION SELECT ad_id FROM engagements",
                polars=lambda impressions, engagements: pl.union(
                    [impressions.select(id="impression_id"), engagements.select(id="ad_id")]
                ).unique(),
            ),
        ],
    ),
)
