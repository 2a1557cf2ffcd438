"""Orders, their lines and the tables around them. Shaped like TPC-H's, but with skewed keys."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.random import Generator

from ..tables import CUSTOMER, LINEITEM, NATION, ORDERS, PART, REGION, SUPPLIER
from .clicks import COUNTRIES
from .common import (
    Integers,
    by_popularity,
    by_weight,
    into_lists,
    money,
    phrases,
    row_numbers,
    skewed_keys,
    vocabulary,
    write_rows,
    write_table,
)

BYTES_PER_ORDER = 440  # With its lines; a little under the mean.
ORDERS_PER_CHUNK = 100_000
ORDERS_PER_CUSTOMER = 10
ORDERS_PER_PART = 8
ORDERS_PER_SUPPLIER = 150
MOST_LINES = 7
NATIONS = 25
FIRST_DAY = np.datetime64("1992-01-01")
DAYS = 2400

REGIONS = ("AFRICA", "AMERICA", "ASIA", "EUROPE", "MIDDLE EAST")
SEGMENTS = ("HOUSEHOLD", "BUILDING", "AUTOMOBILE", "FURNITURE", "MACHINERY")
PRIORITIES = ("3-MEDIUM", "5-LOW", "2-HIGH", "4-NOT SPECIFIED", "1-URGENT")
SHIP_MODES = ("TRUCK", "MAIL", "SHIP", "AIR", "RAIL", "FOB", "REG AIR")
RETURN_FLAGS = {"N": 50, "A": 25, "R": 25}
# fmt: off
COLOURS = (
    "black", "white", "steel", "navy", "red", "ivory", "olive", "plum", "sand", "coral", "slate",
    "green", "lemon", "peach", "rose", "tan", "violet", "wheat", "mint", "cream",
)
# fmt: on


@dataclass(frozen=True)
class Scale:
    customers: int
    parts: int
    suppliers: int


def generate(data: Path, size: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    orders = size // BYTES_PER_ORDER
    scale = Scale(
        customers=orders // ORDERS_PER_CUSTOMER + 1,
        parts=orders // ORDERS_PER_PART + 1,
        suppliers=orders // ORDERS_PER_SUPPLIER + NATIONS,
    )
    comments = phrases(rng, vocabulary(rng, 5000), 6, 100_000)

    write_table(REGION, data, [pl.DataFrame({"r_name": REGIONS}).with_row_index("r_regionkey")])
    write_table(NATION, data, [_nations()])
    write_table(SUPPLIER, data, (_suppliers(rng, keys) for keys in row_numbers(scale.suppliers)))
    write_table(PART, data, (_parts(rng, keys) for keys in row_numbers(scale.parts)))
    write_table(
        CUSTOMER, data, (_customers(rng, keys, comments) for keys in row_numbers(scale.customers))
    )
    with ORDERS.path(data).open("wb") as order_file, LINEITEM.path(data).open("wb") as line_file:
        for keys in row_numbers(orders, ORDERS_PER_CHUNK):
            days = rng.integers(0, DAYS, len(keys))
            write_rows(order_file, _orders(rng, keys, days, scale, comments))
            write_rows(line_file, _lines(rng, keys, days, scale, comments))


def _nations() -> pl.DataFrame:
    keys = np.arange(NATIONS)
    return pl.DataFrame(
        {"n_nationkey": keys, "n_name": COUNTRIES[:NATIONS], "n_regionkey": keys % len(REGIONS)}
    )


def _suppliers(rng: Generator, keys: Integers) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "s_suppkey": keys,
            "s_name": _names("Supplier", keys),
            "s_nationkey": skewed_keys(rng, NATIONS, len(keys)),
            "s_acctbal": money(rng, 3000, len(keys)),
        }
    )


def _parts(rng: Generator, keys: Integers) -> pl.DataFrame:
    count = len(keys)
    colours = into_lists(by_popularity(rng, COLOURS, 3 * count), np.full(count, 3))
    return pl.DataFrame(
        {
            "p_partkey": keys,
            "p_name": colours.list.join(" "),
            "p_brand": "Brand#" + pl.Series(rng.integers(11, 56, count)).cast(pl.String),
            "p_size": rng.integers(1, 51, count),
        }
    )


def _customers(rng: Generator, keys: Integers, comments: pl.Series) -> pl.DataFrame:
    count = len(keys)
    return pl.DataFrame(
        {
            "c_custkey": keys,
            "c_name": _names("Customer", keys),
            "c_nationkey": skewed_keys(rng, NATIONS, count),
            "c_acctbal": money(rng, 3000, count),
            "c_mktsegment": by_popularity(rng, SEGMENTS, count),
            "c_comment": _any_of(rng, comments, count),
        }
    )


def _orders(
    rng: Generator, keys: Integers, days: Integers, scale: Scale, comments: pl.Series
) -> pl.DataFrame:
    count = len(keys)
    return pl.DataFrame(
        {
            "o_orderkey": keys,
            "o_custkey": skewed_keys(rng, scale.customers, count),
            "o_totalprice": money(rng, 100_000, count),
            "o_orderdate": FIRST_DAY + days,
            "o_orderpriority": by_popularity(rng, PRIORITIES, count),
            "o_shippriority": rng.integers(0, 2, count),
            "o_comment": _any_of(rng, comments, count),
        }
    )


def _lines(
    rng: Generator, orders: Integers, days: Integers, scale: Scale, comments: pl.Series
) -> pl.DataFrame:
    lengths = rng.integers(1, MOST_LINES + 1, len(orders))
    count = int(lengths.sum())
    shipped = FIRST_DAY + np.repeat(days, lengths) + rng.integers(1, 122, count)
    return pl.DataFrame(
        {
            "l_orderkey": np.repeat(orders, lengths),
            "l_partkey": skewed_keys(rng, scale.parts, count),
            "l_suppkey": skewed_keys(rng, scale.suppliers, count),
            "l_linenumber": np.arange(count) - np.repeat(np.cumsum(lengths) - lengths, lengths) + 1,
            "l_quantity": rng.integers(1, 51, count),
            "l_extendedprice": money(rng, 25_000, count),
            "l_discount": rng.integers(0, 11, count) / 100,
            "l_tax": rng.integers(0, 9, count) / 100,
            "l_returnflag": by_weight(rng, RETURN_FLAGS, count),
            "l_shipdate": shipped,
            "l_receiptdate": shipped + rng.integers(1, 31, count),
            "l_shipmode": by_popularity(rng, SHIP_MODES, count),
            "l_comment": _any_of(rng, comments, count),
        }
    )


def _names(kind: str, keys: Integers) -> pl.Series:
    return f"{kind}#" + pl.Series(keys).cast(pl.String).str.zfill(9)


def _any_of(rng: Generator, values: pl.Series, count: int) -> pl.Series:
    return values.gather(rng.integers(0, len(values), count))
