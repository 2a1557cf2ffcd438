"""Reads and writes the benchmark's files with Polars."""

from pathlib import Path

import polars as pl

from .tables import Table

TYPES = {"int": pl.Int32, "long": pl.Int64, "double": pl.Float64, "chararray": pl.String}


def scan(table: Table, data: Path) -> pl.LazyFrame:
    source = table.pattern(data)
    glob = table.layout != "file"
    if table.layout == "parquet":
        return pl.scan_parquet(source)
    if list(table.columns) == ["line"]:
        return pl.scan_lines(source, glob=glob)
    schema = {name: TYPES[pig_type] for name, pig_type in table.columns.items()}
    if table.layout == "csv":
        return pl.scan_csv(source, schema=schema)
    if table.layout == "json":
        client = pl.Struct({"country": pl.String, "device": pl.String})
        return pl.scan_ndjson(
            source, schema={**schema, "client": client, "tags": pl.List(pl.String)}
        )
    return pl.scan_csv(
        source,
        schema=schema,
        separator="\t",
        has_header=False,
        quote_char=None,
        glob=glob,
    )


def sink(query: pl.LazyFrame, file: Path, file_format: str, *, ordered: bool) -> pl.LazyFrame:
    """A query that writes the file when it is collected."""
    if file_format == "parquet":
        return query.sink_parquet(file, compression="snappy", maintain_order=ordered, lazy=True)
    return query.sink_csv(
        file,
        separator="\t",
        include_header=False,
        quote_style="never",
        maintain_order=ordered,
        lazy=True,
    )
