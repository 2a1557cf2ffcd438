"""Joins whose two sides are both large."""

import polars as pl

from ..tables import ENGAGEMENTS, IMPRESSIONS, columns
from .job import Job, Output

JOIN_LARGE = Job(
    "join_large",
    "join two large relations and store the rows",
    [IMPRESSIONS, ENGAGEMENTS],
    [
        Output(
            columns=columns("impression_id campaign:int page visitor action delay:long"),
            sql="""
                SELECT impression_id, campaign, page, visitor, action, engaged_at - shown_at
                FROM impressions JOIN engagements ON impression_id = ad_id
            """,
            polars=lambda impressions, engagements: impressions.join(
                engagements, left_on="impression_id", right_on="ad_id"
            ).select(
                "impression_id",
                "campaign",
                "page",
                "visitor",
                "action",
                pl.col("engaged_at") - pl.col("shown_at"),
            ),
        ),
    ],
)

JOBS = (
    JOIN_LARGE,
    Job(
        "join_outer",
        "LEFT OUTER join in which most rows find no match",
        [IMPRESSIONS, ENGAGEMENTS],
        [
            Output(
                columns=columns("impression_id campaign:int visitor clicked:int"),
                sql="""
                    SELECT impression_id, campaign, visitor, CAST(ad_id IS NOT NULL AS INT)
                    FROM impressions LEFT JOIN (SELECT * FROM engagements WHERE action = 'click')
                    ON impression_id = ad_id
                """,
                polars=lambda impressions, engagements: impressions.join(
                    engagements.filter(pl.col("action") == "click"),
                    left_on="impression_id",
                    right_on="ad_id",
                    how="left",
                    build_side="prefer_right",
                ).select(
                    "impression_id",
                    "campaign",
                    "visitor",
                    clicked=pl.col("visitor").is_not_null().cast(pl.Int8),
                ),
            ),
        ],
    ),
    Job(
        "anti_join",
        "anti-join by COGROUP and IsEmpty",
        [IMPRESSIONS, ENGAGEMENTS],
        [
            Output(
                columns=columns("impression_id campaign:int page"),
                sql="""
                    SELECT impression_id, campaign, page
                    FROM impressions ANTI JOIN engagements ON impression_id = ad_id
                """,
                polars=lambda impressions, engagements: impressions.join(
                    engagements, left_on="impression_id", right_on="ad_id", how="anti"
                ).select("impression_id", "campaign", "page"),
            ),
        ],
    ),
)
