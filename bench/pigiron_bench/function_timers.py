"""Times expressions over the table of function_columns, on one thread, in each engine."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from .duckdb_io import connect, read_parquet
from .function_list import Function

RUNS = 5

# Seconds, or what went wrong.
Timing = float | str

# Gives None for a function that the engine lacks.
Timer = Callable[[Function], Timing | None]


@contextmanager
def pigiron_timer(program: Path, folder: Path) -> Iterator[Timer]:
    def time(function: Function) -> Timing:
        assert process.stdin
        assert process.stdout
        if process.poll() is not None:
            return f"error: the program's exit status was {process.returncode}"
        print(function.name, function.pig, sep="\t", file=process.stdin, flush=True)
        answer = process.stdout.readline().rstrip().partition("\t")[2]
        try:
            return float(answer)
        except ValueError:
            return answer or "error: no answer"

    if not program.exists():
        sys.exit(f"There is no {program}. It is built by cargo build --release --examples.")
    pipe = subprocess.PIPE
    with subprocess.Popen([program, folder], stdin=pipe, stdout=pipe, text=True) as process:
        yield time


@contextmanager
def duckdb_timer(folder: Path) -> Iterator[Timer]:
    def time(function: Function) -> Timing | None:
        if not function.duckdb:
            return None
        query = f"EXPLAIN (ANALYZE, FORMAT JSON) SELECT {function.duckdb} FROM input"
        try:
            profiles = [json.loads(database.execute(query).fetchall()[0][1]) for _ in range(RUNS)]
        except duckdb.Error as error:
            return f"error: {error}"
        return min(_projection_seconds(profile["operator"]) for profile in profiles)

    with connect(folder, threads=1) as database:
        database.execute(f"""
            CREATE TABLE input AS
            SELECT * REPLACE (map_from_entries(m) AS m, dt::TIMESTAMP AS dt,
                other_dt::TIMESTAMP AS other_dt, dts::TIMESTAMP[] AS dts)
            FROM {read_parquet([folder / "columns.parquet"])}
        """)
        yield time


def _projection_seconds(operators: list[dict[str, Any]]) -> float:
    return float(
        sum(
            operator["timing"] * (operator["type"] == "PROJECTION")
            + _projection_seconds(operator.get("children", []))
            for operator in operators
        )
    )
