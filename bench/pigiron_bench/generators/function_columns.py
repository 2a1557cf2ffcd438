"""The table that functions are timed on: as text for pigiron, and as Parquet for DuckDB."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.random import Generator

from .clicks import LOG_START_MILLIS, TOPICS, draw_urls
from .common import by_popularity, into_lists, money, phrases, vocabulary, write_rows

MEAN_BAG_SIZE = 4
DECADE_MILLIS = 10 * 365 * 86_400_000
ISO_FORMAT = "%Y-%m-%dT%H:%M:%S%.3fZ"
MAP_KEYS = ("colour", "size", "origin")

SCHEMA = {
    "i": "int",
    "small": "int",
    "l": "long",
    "millis": "long",
    "f": "float",
    "d": "double",
    "unit": "double",
    "bi": "biginteger",
    "bd": "bigdecimal",
    "word": "chararray",
    "other_word": "chararray",
    "padded": "chararray",
    "url": "chararray",
    "sentence": "chararray",
    "digits": "chararray",
    "iso": "chararray",
    "other_iso": "chararray",
    "log_time": "chararray",
    "zoned_log_time": "chararray",
    "day": "chararray",
    "other_day": "chararray",
    "search_url": "chararray",
    "xml": "chararray",
    "dt": "datetime",
    "other_dt": "datetime",
    "ints": "bag{(n:int)}",
    "other_ints": "bag{(n:int)}",
    "longs": "bag{(n:long)}",
    "floats": "bag{(n:float)}",
    "doubles": "bag{(n:double)}",
    "other_doubles": "bag{(n:double)}",
    "bis": "bag{(n:biginteger)}",
    "bds": "bag{(n:bigdecimal)}",
    "words": "bag{(w:chararray)}",
    "dts": "bag{(t:datetime)}",
    "m": "map[chararray]",
    "pair": "tuple(w:chararray, n:int)",
}


def generate(folder: Path, rows: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    table = pl.DataFrame(_scalars(rng, rows) | _nested(rng, rows)).select(list(SCHEMA))
    table.write_parquet(folder / "columns.parquet")
    with (folder / "columns.tsv").open("wb") as file:
        for chunk in table.iter_slices(100_000):
            write_rows(file, chunk.select(_column_text(name, chunk[name].dtype) for name in SCHEMA))
    schema = ", ".join(f"{name}:{pig_type}" for name, pig_type in SCHEMA.items())
    (folder / "columns.schema").write_text(schema + "\n")


def _scalars(rng: Generator, rows: int) -> dict[str, pl.Series]:
    words = vocabulary(rng, 50_000).str.to_titlecase()
    time, other_time = _times(rng, rows), _times(rng, rows)
    return {
        "i": _ints(rng, -(10**6), 10**6, rows),
        "small": _ints(rng, 1, 10, rows),
        "l": _longs(rng, rows),
        "millis": time.dt.epoch("ms"),
        "f": money(rng, 50, rows).cast(pl.Float32),
        "d": pl.Series(rng.lognormal(1.0, 1.0, rows)),
        "unit": pl.Series(rng.uniform(-1, 1, rows)),
        "bi": _longs(rng, rows),
        "bd": _decimals(rng, rows),
        "word": by_popularity(rng, words, rows),
        "other_word": by_popularity(rng, words, rows),
        "padded": "  " + by_popularity(rng, words, rows) + "   ",
        "url": by_popularity(rng, draw_urls(rng), rows),
        "sentence": phrases(rng, words, 12, rows),
        "digits": _ints(rng, 0, 10**6, rows).cast(pl.String),
        "iso": time.dt.strftime(ISO_FORMAT),
        "other_iso": other_time.dt.strftime(ISO_FORMAT),
        "log_time": time.dt.strftime("%d/%b/%Y:%H:%M:%S"),
        "zoned_log_time": time.dt.strftime("%d/%b/%Y:%H:%M:%S -0500"),
        "day": time.dt.strftime("%Y%m%d"),
        "other_day": other_time.dt.strftime("%Y%m%d"),
        "search_url": "http://www.google.com/search?q=" + by_popularity(rng, words, rows),
        "xml": "<item><name>" + by_popularity(rng, words, rows) + "</name></item>",
        "dt": time,
        "other_dt": other_time,
    }


def _nested(rng: Generator, rows: int) -> dict[str, pl.Series]:
    """DuckDB gets a bag as a list of plain values, and a map as a list of its entries."""
    lengths = rng.poisson(MEAN_BAG_SIZE - 1, rows) + 1
    count = int(lengths.sum())
    items = {
        "ints": _ints(rng, 0, 20, count),
        "other_ints": _ints(rng, 0, 20, count),
        "longs": _longs(rng, count),
        "floats": money(rng, 50, count).cast(pl.Float32),
        "doubles": money(rng, 50, count),
        "other_doubles": money(rng, 50, count),
        "bis": _longs(rng, count),
        "bds": _decimals(rng, count),
        "words": by_popularity(rng, TOPICS, count),
        "dts": _times(rng, count),
    }
    entries = pl.DataFrame(
        {"key": MAP_KEYS * rows, "value": by_popularity(rng, TOPICS, len(MAP_KEYS) * rows)}
    )
    pairs = pl.DataFrame({"w": by_popularity(rng, TOPICS, rows), "n": _ints(rng, 0, 100, rows)})
    return {name: into_lists(values, lengths) for name, values in items.items()} | {
        "m": into_lists(entries.to_struct(), np.full(rows, len(MAP_KEYS))),
        "pair": pairs.to_struct(),
    }


def _ints(rng: Generator, low: int, high: int, count: int) -> pl.Series:
    return pl.Series(rng.integers(low, high, count), dtype=pl.Int32)


def _longs(rng: Generator, count: int) -> pl.Series:
    return pl.Series(rng.integers(-(10**10), 10**10, count))


def _decimals(rng: Generator, count: int) -> pl.Series:
    return money(rng, 50, count).cast(pl.Decimal(18, 2))


def _times(rng: Generator, count: int) -> pl.Series:
    millis = LOG_START_MILLIS - rng.integers(0, DECADE_MILLIS, count)
    return pl.Series(millis).cast(pl.Datetime("ms"))


def _column_text(name: str, dtype: pl.DataType) -> pl.Expr:
    column, item = pl.col(name), pl.element()
    if SCHEMA[name].startswith("map"):
        entry = item.struct.field("key") + "#" + item.struct.field("value")
        text = "[" + column.list.eval(entry).list.join(",") + "]"
    elif isinstance(dtype, pl.List):
        text = "{(" + column.list.eval(_scalar_text(item, dtype.inner)).list.join("),(") + ")}"
    elif isinstance(dtype, pl.Struct):
        text = "(" + pl.concat_str(column.struct.unnest(), separator=",") + ")"
    else:
        text = _scalar_text(column, dtype)
    return text.alias(name)


def _scalar_text(value: pl.Expr, dtype: object) -> pl.Expr:
    return value.dt.strftime(ISO_FORMAT) if dtype == pl.Datetime else value.cast(pl.String)
