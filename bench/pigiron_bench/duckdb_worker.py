"""Runs a job in DuckDB."""

from collections.abc import Callable
from pathlib import Path

import duckdb

from .tables import TABLES, Table
from .worker import Assignment, serve

TYPES = {"int": "INTEGER", "long": "BIGINT", "double": "DOUBLE", "chararray": "VARCHAR"}
FORMATS = {
    "text": "FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '', ESCAPE ''",
    "parquet": "FORMAT parquet, COMPRESSION snappy",
}


def prepare(assignment: Assignment) -> Callable[[], object]:
    connection = duckdb.connect(config={"preserve_insertion_order": False})
    connection.execute("SET enable_progress_bar = false")
    for table in TABLES:
        connection.execute(f"CREATE VIEW {table.name} AS FROM {_scan(table, assignment.data)}")

    options = FORMATS[assignment.format]
    target = assignment.output_file
    if assignment.mode == "file per thread":
        options += ", PER_THREAD_OUTPUT, FILENAME_PATTERN 'part-{i}'"
        target = target.parent
    statement = f"COPY ({assignment.sql}) TO {_literal(target)} ({options})"
    return lambda: connection.execute(statement)


def _scan(table: Table, data: str) -> str:
    columns = {name: TYPES[pig_type] for name, pig_type in table.columns.items()}
    return f"""read_csv(
        {_literal(table.path(Path(data)))}, columns = {columns}, auto_detect = false,
        header = false, delim = '\t', new_line = '\\n', quote = '', escape = ''
    )"""


def _literal(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


if __name__ == "__main__":
    serve(prepare)
