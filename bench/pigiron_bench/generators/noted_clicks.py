"""The click log with a note on each click, as CSV and JSON Lines. Each has as many rows as make
it about as large as the log."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import IO

import polars as pl

from ..polars_io import scan
from ..tables import CLICKS, Table
from ..text_formats import CSV_CLICKS, JSON_CLICKS, MULTILINE_CLICKS

SAMPLE_ROWS = 10_000
TAGS = ["new", "sale", "returning", "campaign", "member"]
# Half hold a comma, and one in ten holds quotes. The bar becomes a space or a line break.
NOTES = [
    "came from the newsletter",
    "searched first, then browsed",
    'asked for "next day" delivery',
    "left the cart, came back|an hour later",
    "no remarks",
    "compared sizes, colours and prices",
    "voucher refused|second one accepted",
    "slow page, reloaded twice",
    "opened the café's menu",
    "scrolled, paused, scrolled",
]


def csv_file(data: Path, size: int, seed: int) -> None:
    _write(CSV_CLICKS, _noted(data, seed, " "), _as_csv, data, size)


def multiline_file(data: Path, size: int, seed: int) -> None:
    _write(MULTILINE_CLICKS, _noted(data, seed, "\n"), _as_csv, data, size)


def json_file(data: Path, size: int, seed: int) -> None:
    first_tag, tag_count = pl.col("bytes") % 3, pl.col("duration") % 4
    clicks = (
        _noted(data, seed, " ")
        .with_columns(
            client=pl.struct("country", "device"),
            tags=pl.concat_list(map(pl.lit, TAGS)).list.slice(first_tag, tag_count),
        )
        .drop("country", "device")
    )
    _write(JSON_CLICKS, clicks, lambda rows, file: rows.sink_ndjson(file), data, size)


def _noted(data: Path, seed: int, bar: str) -> pl.LazyFrame:
    notes = pl.Series([note.replace("|", bar) for note in NOTES])
    choice = (pl.col("ts") + pl.col("bytes") + seed) % len(NOTES)
    return scan(CLICKS, data).with_columns(note=pl.lit(notes).gather(choice))


def _as_csv(rows: pl.LazyFrame, file: IO[bytes]) -> None:
    rows.sink_csv(file, quote_style="non_numeric")


def _write(
    table: Table,
    rows: pl.LazyFrame,
    write: Callable[[pl.LazyFrame, IO[bytes]], object],
    data: Path,
    size: int,
) -> None:
    sample, written = rows.head(SAMPLE_ROWS).collect(), io.BytesIO()
    write(sample.lazy(), written)
    table.path(data).mkdir()
    with (table.path(data) / f"part-00000.{table.layout}").open("wb") as file:
        write(rows.head(size * len(sample) // len(written.getvalue())), file)
