"""The click log as Avro and as ORC, with Snappy, in several files as a job leaves them."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
from pyarrow import orc  # type: ignore[import-untyped]

from ..polars_io import scan
from ..tables import AVRO_CLICKS, CLICKS, ORC_CLICKS, Table

ROWS_PER_FILE = 750_000
AVRO_BLOCK_ROWS = 640  # About the 64 KB of Java's writer.
ORC_DICTIONARY_THRESHOLD = 0.8  # Java's default; pyarrow's is never to use one.


def avro_files(data: Path, size: int, seed: int) -> None:
    for path, rows in _parts(AVRO_CLICKS, data):
        blocks = pl.concat(rows.rechunk().iter_slices(AVRO_BLOCK_ROWS), rechunk=False)
        blocks.write_avro(path, compression="snappy", name="Click")


def orc_files(data: Path, size: int, seed: int) -> None:
    for path, rows in _parts(ORC_CLICKS, data):
        orc.write_table(
            rows.to_arrow(compat_level=pl.CompatLevel.oldest()),
            path,
            compression="snappy",
            compression_block_size=256 << 10,
            dictionary_key_size_threshold=ORC_DICTIONARY_THRESHOLD,
        )


def _parts(table: Table, data: Path) -> Iterator[tuple[Path, pl.DataFrame]]:
    table.path(data).mkdir()
    for number, rows in enumerate(scan(CLICKS, data).collect_batches(chunk_size=ROWS_PER_FILE)):
        yield table.path(data) / f"part-{number:05}.{table.layout}", rows
