"""Jobs that are hard to do in little memory. Their SQL serves only to check the rows."""

from dataclasses import replace

from ..tables import HOT_CLICKS, USERS, columns
from .job import Job, Output
from .joins import JOIN_LARGE

JOBS = (
    Job(
        "hot_aggregates",
        "aggregates, where one key holds half of the rows",
        [HOT_CLICKS],
        [
            Output(
                columns=columns("""
                    user_id:int hits:long total_bytes:long last_url
                    mean_duration:double
                """),
                sql="""
                    SELECT user_id, count(*), sum(bytes), max(url), avg(duration)
                    FROM hot_clicks GROUP BY user_id
                """,
            ),
        ],
    ),
    Job(
        "hot_distincts",
        "two nested DISTINCTs on that key",
        [HOT_CLICKS],
        [
            Output(
                columns=columns("user_id:int sessions:long moments:long"),
                sql="""
                    SELECT user_id, count(DISTINCT session_id), count(DISTINCT ts)
                    FROM hot_clicks GROUP BY user_id
                """,
            ),
        ],
    ),
    Job(
        "hot_order",
        "nested ORDER and FLATTEN on that key",
        [HOT_CLICKS],
        [
            Output(
                columns=columns("user_id:int bytes:long ts:long url"),
                sql="""
                    SELECT user_id, bytes, ts, url
                    FROM hot_clicks ORDER BY user_id, bytes DESC
                """,
                order=["bytes DESC"],
                order_within="user_id",
            ),
        ],
    ),
    Job(
        "hot_flatten",
        "FLATTEN beside COUNT on that key",
        [HOT_CLICKS],
        [
            Output(
                columns=columns("user_id:int hits:long ts:long session_id url"),
                sql="""
                    SELECT user_id, count(*) OVER (PARTITION BY user_id), ts, session_id, url
                    FROM hot_clicks
                """,
            ),
        ],
    ),
    Job(
        "hot_join",
        "a join on that key",
        [HOT_CLICKS, USERS],
        [
            Output(
                columns=columns("id:int name ts:long session_id url"),
                sql="""
                    SELECT id, name, ts, session_id, url
                    FROM users JOIN hot_clicks ON id = user_id
                """,
            ),
        ],
    ),
    replace(
        JOIN_LARGE,
        name="join_replicated",
        summary="join two large relations with the hint 'replicated'",
    ),
)
