"""Checks that two outputs of a job hold the same rows, in any order."""

from pathlib import Path

import polars as pl

from .jobs import Job
from .tables import PigType

# Sums of doubles depend on the order of addition. Whole numbers must match exactly.
RELATIVE_TOLERANCE = 1e-9


class OutputError(Exception):
    pass


def read_rows(job: Job, output: Path) -> pl.DataFrame:
    """The rows of the folder `output`, in an order that does not depend on who wrote them."""
    parts = [part for part in sorted(output.glob("part-*")) if part.stat().st_size > 0]
    if not parts:
        raise OutputError("stored no rows")
    # Doubles come last in the order, as their rounding may differ.
    order = sorted(job.columns, key=lambda name: job.columns[name] == "double")
    try:
        rows = pl.concat(_read_part(job, part) for part in parts)
        if rows.columns != list(job.columns):
            raise OutputError(f"stored the columns {rows.columns}, not {list(job.columns)}")
        return pl.DataFrame(
            [_comparable(rows[name], pig_type) for name, pig_type in job.columns.items()]
        ).sort(order)
    except pl.exceptions.PolarsError as error:
        raise OutputError(f"stored unreadable rows: {error}") from error


def require_same(job: Job, rows: pl.DataFrame, expected: pl.DataFrame, source: str) -> None:
    if rows.height != expected.height:
        raise OutputError(f"stored {rows.height} rows where {source} stored {expected.height}")
    for name, pig_type in job.columns.items():
        same = rows[name].eq_missing(expected[name])
        if pig_type == "double":
            same |= rows[name].is_close(expected[name], rel_tol=RELATIVE_TOLERANCE).fill_null(False)
        if not same.all():
            first = (~same).arg_true()[0]
            raise OutputError(
                f"stored {rows.row(first)} where {source} stored {expected.row(first)}"
            )


def _read_part(job: Job, part: Path) -> pl.DataFrame:
    if job.format == "parquet":
        return pl.read_parquet(part, glob=False)
    schema = dict.fromkeys(job.columns, pl.String)
    return pl.read_csv(part, schema=schema, separator="\t", has_header=False, quote_char=None)


def _comparable(column: pl.Series, pig_type: PigType) -> pl.Series:
    """Scripts without types store bytes for text, and doubles for whole numbers."""
    if column.dtype == pl.Binary:
        column = column.cast(pl.String)
    if pig_type == "chararray":
        return column
    doubles = column.cast(pl.Float64)
    if pig_type == "double":
        return doubles
    if (doubles != doubles.floor()).any():
        raise OutputError(f"stored a fraction in {column.name}")
    # A long may have more digits than a double holds, so the direct cast goes first.
    return column.cast(pl.Int64, strict=False).fill_null(doubles.cast(pl.Int64, strict=False))
