"""What the generators share: skewed draws, and writing chunks of rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, TypeVar

import numpy as np
import polars as pl
from numpy.random import Generator
from numpy.typing import NDArray

from ..tables import Table

Value = TypeVar("Value", str, int)
Integers = NDArray[np.int64]

ROWS_PER_CHUNK = 250_000
SYLLABLES = [consonant + vowel for consonant in "bcdfghlmnprstvw" for vowel in "aeiou"]


def write_table(table: Table, data: Path, chunks: Iterable[pl.DataFrame]) -> None:
    with table.path(data).open("wb") as file:
        for chunk in chunks:
            write_rows(file, chunk.select(list(table.columns)))


def write_rows(file: BinaryIO, rows: pl.DataFrame) -> None:
    rows.write_csv(file, separator="\t", include_header=False, quote_style="never")


def row_numbers(rows: int, per_chunk: int = ROWS_PER_CHUNK) -> Iterator[Integers]:
    """The numbers below `rows`, and at least 0, a chunk at a time."""
    rows = max(1, rows)
    for first in range(0, rows, per_chunk):
        yield np.arange(first, min(first + per_chunk, rows))


def by_weight(rng: Generator, weights: Mapping[Value, float], count: int) -> pl.Series:
    shares = np.array(list(weights.values())) / sum(weights.values())
    return pl.Series(list(weights)).gather(rng.choice(len(weights), count, p=shares))


def by_popularity(rng: Generator, values: Sequence[str] | pl.Series, count: int) -> pl.Series:
    """Draws the nth value about 1/n as often as the first, as in Zipf's law."""
    ranks = ((len(values) + 1) ** rng.random(count)).astype(np.int64) - 1
    return pl.Series(values).gather(ranks)


def skewed_keys(rng: Generator, keys: int, count: int) -> Integers:
    """Draws numbers below `keys`, half of the time from a quarter of them."""
    ranks = (keys * rng.random(count) ** 2).astype(np.int64)
    # A prime above any count of keys scatters the popular ones without merging two.
    return ranks * 2_654_435_761 % keys


def hex_ids(eight_bytes_each: bytes) -> pl.Series:
    return pl.Series(np.frombuffer(eight_bytes_each.hex().encode(), "S16")).cast(pl.String)


def money(rng: Generator, median: float, count: int) -> pl.Series:
    return pl.Series(rng.lognormal(np.log(median), 0.8, count).round(2))


def sometimes_null(rng: Generator, values: pl.Series, share: float) -> pl.Series:
    return values.set(pl.Series(rng.random(len(values)) < share), None)


def into_lists(items: pl.Series, lengths: Integers) -> pl.Series:
    """Cuts `items` into consecutive lists. No length may be 0."""
    owners = pl.Series(np.repeat(np.arange(len(lengths)), lengths)).set_sorted()
    grouped = pl.DataFrame({"owner": owners, "item": items}).group_by("owner", maintain_order=True)
    return grouped.agg("item")["item"]


def vocabulary(rng: Generator, words: int) -> pl.Series:
    """Made-up words that grow longer as they grow rarer."""
    wanted = np.log(np.arange(words) + 2) / np.log(12) + rng.random(words)
    lengths = np.maximum(1, wanted.astype(np.int64))
    syllables = pl.Series(SYLLABLES).gather(rng.integers(0, len(SYLLABLES), lengths.sum()))
    return into_lists(syllables, lengths).list.join("")


def phrases(rng: Generator, words: pl.Series, mean_words: int, count: int) -> pl.Series:
    lengths = rng.poisson(mean_words - 1, count) + 1
    return into_lists(by_popularity(rng, words, int(lengths.sum())), lengths).list.join(" ")
