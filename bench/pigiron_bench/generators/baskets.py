"""Shopping baskets, each with a map of attributes and a bag of items in Pig's notation."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.random import Generator

from ..tables import BASKETS
from .clicks import COUNTRIES, DEVICES, TOPICS
from .common import (
    Integers,
    by_popularity,
    by_weight,
    into_lists,
    money,
    row_numbers,
    skewed_keys,
    sometimes_null,
    write_table,
)

BYTES_PER_BASKET = 145  # A little under the mean.
BASKETS_PER_USER = 10
ITEMS_PER_BASKET = 4
PRODUCTS = 100_000
CHANNELS = {"web": 50, "app": 35, "store": 12, "phone": 3}


def generate(data: Path, size: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    rows = size // BYTES_PER_BASKET
    users = max(1, rows // BASKETS_PER_USER)
    skus = "SKU-" + pl.Series(rng.permutation(PRODUCTS)).cast(pl.String)
    write_table(BASKETS, data, (_baskets(rng, n, users, skus) for n in row_numbers(rows)))


def _baskets(rng: Generator, numbers: Integers, users: int, skus: pl.Series) -> pl.DataFrame:
    count = len(numbers)
    return pl.DataFrame(
        {
            "basket_id": numbers,
            "user_id": skewed_keys(rng, users, count),
            "attributes": _attributes(rng, count),
            "items": _items(rng, count, skus),
        }
    )


def _attributes(rng: Generator, count: int) -> pl.Series:
    values = {
        "device": sometimes_null(rng, by_weight(rng, DEVICES, count), 0.1),
        "coupon": sometimes_null(rng, by_popularity(rng, TOPICS, count), 0.7),
        "channel": by_weight(rng, CHANNELS, count),
        "country": by_popularity(rng, COUNTRIES, count),
        "referral": sometimes_null(rng, pl.Series(rng.integers(0, 10**6, count)), 0.5),
        "points": pl.Series(rng.geometric(0.01, count)),
    }
    entries = [f"{key}#" + value.cast(pl.String) for key, value in values.items()]
    joined = pl.concat_str(entries, separator=",", ignore_nulls=True)
    return pl.select(pl.format("[{}]", joined)).to_series()


def _items(rng: Generator, count: int, skus: pl.Series) -> pl.Series:
    lengths = rng.geometric(1 / ITEMS_PER_BASKET, count)
    total = int(lengths.sum())
    quantities = pl.Series(rng.geometric(0.6, total))
    item = pl.format(
        "({},{},{})", by_popularity(rng, skus, total), quantities, money(rng, 15, total)
    )
    return "{" + into_lists(pl.select(item).to_series(), lengths).list.join(",") + "}"
