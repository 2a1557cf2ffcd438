"""Times expressions over the table of function_columns, on one thread, in each engine."""

import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import duckdb

from .duckdb_io import connect, read_parquet
from .function_list import Function

RUNS = 3

# Seconds, or what went wrong.
Timing = float | str


def time_in_pigiron(
    program: Path, folder: Path, functions: Sequence[Function]
) -> dict[str, Timing]:
    requests = "".join(f"{function.name}\t{function.pig}\n" for function in functions)
    try:
        finished = subprocess.run(
            [program, folder], input=requests, stdout=subprocess.PIPE, text=True
        )
    except OSError as error:
        sys.exit(f"Cannot run {program}: {error}\nIt is built by cargo build --release --examples.")
    silent = f"error: no answer; the program's exit status was {finished.returncode}"
    answers = dict(line.partition("\t")[::2] for line in finished.stdout.splitlines())
    return {function.name: _timing(answers.get(function.name, silent)) for function in functions}


def _timing(answer: str) -> Timing:
    try:
        return float(answer)
    except ValueError:
        return answer


def time_in_duckdb(folder: Path, functions: Sequence[Function]) -> dict[str, Timing]:
    with connect(folder, threads=1) as database:
        database.execute(f"""
            CREATE TABLE input AS
            SELECT * REPLACE (map_from_entries(m) AS m, dt::TIMESTAMP AS dt,
                other_dt::TIMESTAMP AS other_dt, dts::TIMESTAMP[] AS dts)
            FROM {read_parquet([folder / "columns.parquet"])}
        """)
        return {
            function.name: _net_seconds(database, function.duckdb)
            for function in functions
            if function.duckdb
        }


def _net_seconds(database: duckdb.DuckDBPyConnection, expression: str) -> Timing:
    """Less the time to scan and consume a stored column of the same values."""
    query = f"SELECT {expression} AS result FROM input"
    try:
        database.execute(f"CREATE OR REPLACE TABLE results AS {query}")
        return max(0.0, _best_seconds(database, query) - _best_seconds(database, "FROM results"))
    except duckdb.Error as error:
        return f"error: {error}"


def _best_seconds(database: duckdb.DuckDBPyConnection, query: str) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        # Computes every value and drops it. count() could be answered from statistics.
        database.execute(f"EXPLAIN ANALYZE {query}").fetchall()
        times.append(time.perf_counter() - start)
    return min(times)
