"""Seeded click logs and their users, made a chunk at a time so that size costs no memory."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from numpy.random import Generator
from numpy.typing import NDArray

from ..tables import CLICKS, USERS
from .common import by_popularity, by_weight, hex_ids, write_table

BYTES_PER_ROW = 96  # A little under the mean, so that a log reaches the size asked for.
ROWS_PER_SESSION = 6
ROWS_PER_USER = 30
SESSIONS_PER_CHUNK = 100_000
USERS_PER_CHUNK = 500_000
URL_COUNT = 50_000

# Together these keep about 30,000 sessions open at any moment of the log.
MILLIS_BETWEEN_SESSIONS = 5
MEAN_MILLIS_BETWEEN_CLICKS = 30_000
LOG_START_MILLIS = 1_735_689_600_000

ANONYMOUS_SHARE = 0.15
REFERRED_SHARE = 0.3

EVENTS = {"view": 60, "click": 18, "scroll": 11, "search": 6, "add_to_cart": 3.5, "purchase": 1.5}
DEVICES = {"mobile": 55, "desktop": 35, "tablet": 8, "tv": 2}
STATUSES = {200: 90, 304: 5, 302: 2, 404: 2, 500: 1}
SEGMENTS = {"free": 50, "trial": 15, "basic": 14, "plus": 9, "family": 6, "student": 4, "pro": 2}

# fmt: off
COUNTRIES = (
    "US", "IN", "BR", "DE", "GB", "JP", "FR", "ID", "MX", "CA", "IT", "ES", "KR", "AU", "TR",
    "PL", "NL", "PH", "VN", "AR", "TH", "NG", "EG", "ZA", "CO", "SE", "PK", "MY", "UA", "BE",
    "CH", "AT", "CL", "PE", "RO", "PT", "CZ", "GR", "IL", "SG", "DK", "NO", "FI", "IE", "NZ",
    "HU", "KE", "MA", "BD", "AE", "SK", "BG", "HR", "LT", "UY", "EC", "GH", "EE", "LV", "IS",
)
SECTIONS = ("shop", "blog", "help", "deals", "p", "c", "reviews", "brands")
TOPICS = (
    "lamps", "boots", "tea", "cameras", "bikes", "rugs", "toys", "garden", "audio", "pans",
    "maps", "watches", "desks", "tents", "ink", "café", "phones", "bags", "tools", "games",
)
REFERRERS = (
    "https://search.example.com/", "https://social.example.net/feed", "https://mail.example.com/",
    "https://news.example.org/today", "app://home", "https://video.example.net/watch",
    "https://forum.example.org/t/best-deals", "https://ads.example.com/c?id=spring",
)
GIVEN_NAMES = (
    "Ana", "Wei", "Omar", "Priya", "John", "Zoë", "Kofi", "Yuki", "Lars", "Fatima", "Mateo", "Olga",
)
FAMILY_NAMES = (
    "Silva", "Chen", "Khan", "Patel", "Smith", "Müller", "Mensah", "Sato", "Berg", "Okafor",
)
# fmt: on


def generate(data: Path, size: int, seed: int) -> None:
    """Writes a click log of about `size` bytes, and its users, into the folder `data`."""
    rng = np.random.default_rng(seed)
    rows = size // BYTES_PER_ROW
    # In random order, so that an id says nothing of how active its user is.
    user_ids = rng.permutation(max(1, rows // ROWS_PER_USER)) + 1
    write_table(CLICKS, data, _clicks(rng, max(1, rows // ROWS_PER_SESSION), user_ids))
    write_table(USERS, data, _users(rng, len(user_ids)))


def _clicks(rng: Generator, sessions: int, user_ids: NDArray[np.int64]) -> Iterator[pl.DataFrame]:
    urls = draw_urls(rng)
    pending = pl.DataFrame()
    for first in range(0, sessions, SESSIONS_PER_CHUNK):
        end = min(first + SESSIONS_PER_CHUNK, sessions)
        visits = _visits(rng, first, end, user_ids)
        rows = visits.hstack(_requests(rng, visits.height, urls))
        pending = pl.concat([pending, rows]).sort("ts", maintain_order=True)
        # Rows later than this must be merged with those of sessions still to come.
        settled = pl.col("ts") < LOG_START_MILLIS + end * MILLIS_BETWEEN_SESSIONS
        yield pending.filter(settled)
        pending = pending.filter(~settled)
    yield pending


def _visits(rng: Generator, first: int, end: int, user_ids: NDArray[np.int64]) -> pl.DataFrame:
    """The time and the session's attributes, for each row of the sessions numbered first..end."""
    count = end - first
    activity_rank = (len(user_ids) * rng.random(count) ** 3).astype(np.int64)
    anonymous = pl.Series(rng.random(count) < ANONYMOUS_SHARE)
    sessions = pl.DataFrame(
        {
            "session_id": hex_ids(rng.bytes(8 * count)),
            "user_id": pl.Series(user_ids[activity_rank]).set(anonymous, None),
            "country": by_popularity(rng, COUNTRIES, count),
            "device": by_weight(rng, DEVICES, count),
        }
    )

    lengths = rng.geometric(1 / ROWS_PER_SESSION, count)
    session_of_row = np.repeat(np.arange(count), lengths)
    pauses = rng.exponential(MEAN_MILLIS_BETWEEN_CLICKS, len(session_of_row)).astype(np.int64)
    clock = np.cumsum(pauses)
    since_start = clock - clock[np.cumsum(lengths) - lengths][session_of_row]
    start = rng.integers(first * MILLIS_BETWEEN_SESSIONS, end * MILLIS_BETWEEN_SESSIONS, count)
    times = LOG_START_MILLIS + start[session_of_row] + since_start
    return sessions[session_of_row].with_columns(ts=pl.Series(times))


def _requests(rng: Generator, count: int, urls: pl.Series) -> pl.DataFrame:
    direct = pl.Series(rng.random(count) >= REFERRED_SHARE)
    return pl.DataFrame(
        {
            "event": by_weight(rng, EVENTS, count),
            "url": by_popularity(rng, urls, count),
            "referrer": by_popularity(rng, REFERRERS, count).set(direct, None),
            "status": by_weight(rng, STATUSES, count),
            "bytes": rng.lognormal(9.5, 1.2, count).astype(np.int64),
            "duration": rng.lognormal(5.5, 1.0, count).astype(np.int64),
            "amount": rng.lognormal(0.0, 1.5, count).round(2),
        }
    )


def draw_urls(rng: Generator) -> pl.Series:
    sections = by_popularity(rng, SECTIONS, URL_COUNT)
    topics = by_popularity(rng, TOPICS, URL_COUNT)
    pages = pl.Series(rng.permutation(URL_COUNT)).cast(pl.String)
    return "/" + sections + "/" + topics + "/" + pages


def _users(rng: Generator, users: int) -> Iterator[pl.DataFrame]:
    for first in range(0, users, USERS_PER_CHUNK):
        count = min(USERS_PER_CHUNK, users - first)
        given = by_popularity(rng, GIVEN_NAMES, count)
        family = by_popularity(rng, FAMILY_NAMES, count)
        yield pl.DataFrame(
            {
                "id": np.arange(first, first + count) + 1,
                "name": given + " " + family,
                "segment": by_weight(rng, SEGMENTS, count),
                "signup_date": np.datetime64("2015-01-01") + rng.integers(0, 3650, count),
                "credit": rng.exponential(20, count).round(2),
            }
        )
