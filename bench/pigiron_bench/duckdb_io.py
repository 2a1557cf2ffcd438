"""Reads the benchmark's files with DuckDB."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import duckdb

TYPES = {"int": "INTEGER", "long": "BIGINT", "double": "DOUBLE", "chararray": "VARCHAR"}


def connect(scratch: Path, **settings: str | int | bool) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config={"temp_directory": str(scratch / "spill"), **settings})
    connection.execute("SET enable_progress_bar = false")
    return connection


def read_text(files: Sequence[Path], columns: Mapping[str, str]) -> str:
    return f"""read_csv(
        {_list(files)}, columns = {_types(columns)}, auto_detect = false, header = false,
        delim = '\t', new_line = '\\n', quote = '', escape = ''
    )"""


def read_csv(files: Sequence[Path], columns: Mapping[str, str]) -> str:
    return f"""read_csv(
        {_list(files)}, columns = {_types(columns)}, auto_detect = false, header = true,
        delim = ',', new_line = '\\n', quote = '"', escape = '"'
    )"""


def read_json(files: Sequence[Path], columns: Mapping[str, str]) -> str:
    nested = {"client": "STRUCT(country VARCHAR, device VARCHAR)", "tags": "VARCHAR[]"}
    return f"read_ndjson({_list(files)}, columns = {_types(columns) | nested})"


def read_parquet(files: Sequence[Path]) -> str:
    return f"read_parquet({_list(files)})"


def literal(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def _types(columns: Mapping[str, str]) -> dict[str, str]:
    return {name: TYPES[pig_type] for name, pig_type in columns.items()}


def _list(files: Sequence[Path]) -> str:
    return f"[{', '.join(map(literal, files))}]"
