"""A web server's log in the combined format, with some lines cut short."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.random import Generator

from ..tables import ACCESS_LOG
from .clicks import LOG_START_MILLIS, REFERRERS, STATUSES, draw_urls
from .common import Integers, by_popularity, by_weight, row_numbers, skewed_keys, write_table

BYTES_PER_LINE = 175  # A little under the mean.
MILLIS_BETWEEN_LINES = 700
ADDRESSES = 1 << 24
BROKEN_SHARE = 0.01
BROKEN_LENGTH = 45

METHODS = {"GET": 90, "POST": 8, "HEAD": 2}
OFFSETS = {"+0000": 50, "-0500": 25, "+0100": 15, "+0530": 10}
QUERIES = {"": 70, "?ref=Home": 15, "?utm_source=Mail&utm_medium=Weekly": 10, "/Reviews?p=2": 5}
AGENTS = (
    "Mozilla/5.0 (Linux; Android 14) AppleWebKit/537.36 Chrome/126.0 Mobile",
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/126.0",
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) Safari/604.1",
    "Mozilla/5.0 (X11; Linux x86_64; rv:127.0) Gecko/20100101 Firefox/127.0",
    "ExampleBot/2.1 (+https://search.example.com/bot)",
    "curl/8.5.0",
)


def generate(data: Path, size: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    urls = draw_urls(rng)
    chunks = (_lines(rng, numbers, urls) for numbers in row_numbers(size // BYTES_PER_LINE))
    write_table(ACCESS_LOG, data, chunks)


def _lines(rng: Generator, numbers: Integers, urls: pl.Series) -> pl.DataFrame:
    count = len(numbers)
    address = skewed_keys(rng, ADDRESSES, count)
    times = pl.Series(LOG_START_MILLIS + numbers * MILLIS_BETWEEN_LINES).cast(pl.Datetime("ms"))
    fields = [
        *(pl.Series(address >> shift & 255) for shift in (16, 8, 0)),
        times.dt.strftime("%d/%b/%Y:%H:%M:%S"),
        by_weight(rng, OFFSETS, count),
        by_weight(rng, METHODS, count),
        by_popularity(rng, urls, count) + by_weight(rng, QUERIES, count),
        by_weight(rng, STATUSES, count),
        pl.Series(rng.lognormal(9.5, 1.2, count).astype(np.int64)),
        by_popularity(rng, ("-", *REFERRERS), count),
        by_popularity(rng, AGENTS, count),
    ]
    line = pl.format('10.{}.{}.{} - - [{} {}] "{} {} HTTP/1.1" {} {} "{}" "{}"', *fields)
    broken = pl.Series(rng.random(count) < BROKEN_SHARE)
    return pl.select(line=line).select(
        line=pl.when(broken).then(pl.col("line").str.head(BROKEN_LENGTH)).otherwise("line")
    )
