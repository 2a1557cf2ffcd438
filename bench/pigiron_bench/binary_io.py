"""Avro and ORC as lazy frames. Polars reads the first on one thread, and the second not at all."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
from polars.io.plugins import register_io_source
from pyarrow import orc  # type: ignore[import-untyped]

from .polars_io import TYPES
from .tables import Table


def scan_binary(table: Table, data: Path) -> pl.LazyFrame:
    schema = pl.Schema({name: TYPES[pig_type] for name, pig_type in table.columns.items()})

    def frames(
        columns: list[str] | None, predicate: pl.Expr | None, *limits: int | None
    ) -> Iterator[pl.DataFrame]:
        def read(path: Path) -> pl.DataFrame:
            if table.layout == "avro":
                rows = pl.read_avro(path, columns=columns)
            else:
                stored = orc.ORCFile(path).read(columns)
                rows = pl.DataFrame(stored)
            rows = rows.select(columns or schema.names())
            return rows if predicate is None else rows.filter(predicate)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            yield from pool.map(read, table.files(data))

    return register_io_source(frames, schema=schema)
