"""A table of 500 short columns, such as a model is trained on."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.random import Generator

from ..tables import FEATURES, PigType
from .clicks import TOPICS
from .common import by_popularity, money, row_numbers, write_table

BYTES_PER_ROW = 1800  # A little under the mean.
ROWS_PER_CHUNK = 20_000


def generate(data: Path, size: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    chunks = (
        pl.DataFrame({name: _column(rng, kind, len(n)) for name, kind in FEATURES.columns.items()})
        for n in row_numbers(size // BYTES_PER_ROW, ROWS_PER_CHUNK)
    )
    write_table(FEATURES, data, chunks)


def _column(rng: Generator, pig_type: PigType, count: int) -> pl.Series:
    if pig_type == "chararray":
        return by_popularity(rng, TOPICS, count)
    if pig_type == "double":
        return money(rng, 5, count)
    return pl.Series(rng.geometric(0.05, count))
