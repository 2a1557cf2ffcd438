"""Two large tables that share a key: advertisements shown, and what visitors did with them."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.random import Generator

from ..tables import ENGAGEMENTS, IMPRESSIONS
from .clicks import COUNTRIES, LOG_START_MILLIS, draw_urls
from .common import (
    Integers,
    by_popularity,
    by_weight,
    hex_ids,
    money,
    row_numbers,
    skewed_keys,
    write_table,
)

BYTES_PER_PAIR = 116  # One row of each table; a little under the mean.
CAMPAIGNS = 5000
UNKNOWN_AD_SHARE = 0.05
ACTIONS = {"hover": 50, "play": 25, "expand": 12, "click": 10, "dismiss": 3}


def generate(data: Path, size: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    rows = max(1, size // BYTES_PER_PAIR)
    pages = draw_urls(rng)
    write_table(IMPRESSIONS, data, (_impressions(rng, n, pages) for n in row_numbers(rows)))
    write_table(ENGAGEMENTS, data, (_engagements(rng, n, rows) for n in row_numbers(rows)))


def _impressions(rng: Generator, numbers: Integers, pages: pl.Series) -> pl.DataFrame:
    count = len(numbers)
    return pl.DataFrame(
        {
            "impression_id": _ids(numbers),
            "shown_at": LOG_START_MILLIS + numbers,
            "campaign": skewed_keys(rng, CAMPAIGNS, count),
            "page": by_popularity(rng, pages, count),
            "country": by_popularity(rng, COUNTRIES, count),
            "bid": money(rng, 2, count),
        }
    )


def _engagements(rng: Generator, numbers: Integers, impressions: int) -> pl.DataFrame:
    count = len(numbers)
    unknown = rng.random(count) < UNKNOWN_AD_SHARE
    return pl.DataFrame(
        {
            "ad_id": _ids(skewed_keys(rng, impressions, count) + unknown * impressions),
            "engaged_at": LOG_START_MILLIS + impressions + numbers,
            "action": by_weight(rng, ACTIONS, count),
            "visitor": hex_ids(rng.bytes(8 * count)),
            "millis": rng.lognormal(7, 1, count).astype(np.int64),
        }
    )


def _ids(numbers: Integers) -> pl.Series:
    """Look random, but an odd multiplier keeps them distinct."""
    scrambled = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return hex_ids(scrambled.astype(">u8").tobytes())
