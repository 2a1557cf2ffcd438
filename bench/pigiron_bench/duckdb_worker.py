"""Runs a job in DuckDB."""

import inspect
import runpy
from collections.abc import Callable
from pathlib import Path

from .duckdb_io import connect, literal, read_csv, read_json, read_parquet, read_text
from .worker import Assignment, serve

FORMATS = {
    "text": "FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '', ESCAPE ''",
    "parquet": "FORMAT parquet, COMPRESSION snappy",
}


def prepare(assignment: Assignment) -> Callable[[], object]:
    connection = connect(assignment.scratch, preserve_insertion_order=assignment.ordered)
    for table in assignment.tables:
        files = [table.pattern(assignment.data)]
        read = {"csv": read_csv, "json": read_json}.get(table.layout, read_text)
        scan = read_parquet(files) if table.layout == "parquet" else read(files, table.columns)
        connection.execute(f"CREATE VIEW {table.name} AS FROM {scan}")
    if assignment.python_functions:
        for name, value in runpy.run_path(str(assignment.python_functions)).items():
            if inspect.isfunction(value):
                connection.create_function(name, value)

    statements = [_copy(assignment, *output) for output in assignment.sql_by_folder.items()]
    if assignment.shared_sql:
        statements = [f"CREATE TABLE shared AS {assignment.shared_sql}", *statements]
        statements.append("DROP TABLE shared")
    return lambda: connection.execute(";".join(statements))


def _copy(assignment: Assignment, folder: Path, sql: str) -> str:
    options = FORMATS[assignment.format]
    if assignment.mode == "file per thread":
        options += ", PER_THREAD_OUTPUT, FILENAME_PATTERN 'part-{i}'"
        return f"COPY ({sql}) TO {literal(folder)} ({options})"
    return f"COPY ({sql}) TO {literal(folder / 'part-0')} ({options})"


if __name__ == "__main__":
    serve(prepare)
