"""The click log again, in other layouts or with other keys."""

import gzip
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import polars as pl

from ..polars_io import scan, sink
from ..tables import CLICKS, GZIP_CLICKS, HOT_CLICKS, PARQUET_CLICKS, SMALL_FILE_CLICKS, Table

SMALL_FILES = 4000
GZIP_FILES = 16
GZIP_LEVEL = 3  # Three times as quick to write as the usual 6.
ROWS_PER_ROW_GROUP = 500_000
HOT_USER = 1
COPY_BYTES = 1 << 24


def small_files(data: Path, size: int, seed: int) -> None:
    for part, span in _parts(SMALL_FILE_CLICKS, data, SMALL_FILES):
        with part.open("wb") as file:
            file.writelines(_blocks(data, span))


def gzip_files(data: Path, size: int, seed: int) -> None:
    def compress(part: Path, span: range) -> None:
        with gzip.GzipFile(part.with_suffix(".gz"), "wb", GZIP_LEVEL, mtime=0) as file:
            file.writelines(_blocks(data, span))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for task in [
            pool.submit(compress, *part) for part in _parts(GZIP_CLICKS, data, GZIP_FILES)
        ]:
            task.result()


def parquet_file(data: Path, size: int, seed: int) -> None:
    scan(CLICKS, data).sink_parquet(
        PARQUET_CLICKS.path(data) / "part-00000.parquet",
        compression="snappy",
        row_group_size=ROWS_PER_ROW_GROUP,
        mkdir=True,
        engine="streaming",
    )


def hot_key(data: Path, size: int, seed: int) -> None:
    """Gives every other click to one user."""
    hot = pl.col("index") % 2 == 0
    # The longer URL makes up for the shorter user, so that the log keeps its size.
    clicks = (
        scan(CLICKS, data)
        .with_row_index()
        .with_columns(
            user_id=pl.when(hot).then(HOT_USER).otherwise("user_id"),
            url=pl.when(hot).then(pl.col("url") + "?crawl").otherwise("url"),
        )
        .drop("index")
    )
    sink(clicks, HOT_CLICKS.path(data), "text", ordered=True).collect(engine="streaming")


def _parts(table: Table, data: Path, count: int) -> list[tuple[Path, range]]:
    """Up to `count` part files, each with a span of whole lines of the click log."""
    log = CLICKS.path(data)
    cuts = {0}
    with log.open("rb") as file:
        for number in range(1, count + 1):
            file.seek(log.stat().st_size * number // count)
            file.readline()
            cuts.add(file.tell())
    table.path(data).mkdir()
    return [
        (table.path(data) / f"part-{number:05}", range(*ends))
        for number, ends in enumerate(pairwise(sorted(cuts)))
    ]


def _blocks(data: Path, span: range) -> Iterator[bytes]:
    with CLICKS.path(data).open("rb") as file:
        file.seek(span.start)
        for start in span[::COPY_BYTES]:
            yield file.read(min(COPY_BYTES, span.stop - start))
