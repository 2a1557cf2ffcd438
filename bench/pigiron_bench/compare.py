"""Checks a job's stored rows. DuckDB streams through them, so their size costs no memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from .duckdb_io import connect, read_parquet, read_text
from .jobs import Job, Output
from .tables import PigType

# Sums of doubles depend on the order of addition. Whole numbers must match exactly.
RELATIVE_TOLERANCE = 1e-9
MEMORY_LIMIT = "2GB"

_COMPARABLE: dict[PigType, str] = {
    "chararray": "{0}",
    "double": "{0}::DOUBLE",
    # Scripts without types store doubles for whole numbers.
    "long": """CASE WHEN contains({0}, '.') AND {0}::DOUBLE % 1 <> 0
        THEN error('a fraction where a whole number belongs: ' || {0}) ELSE {0}::BIGINT END""",
    "bag": "[{0}[:2], {0}[-2:]] || list_sort(string_split({0}[3:-3], '),('))",
}
_COMPARABLE["int"] = _COMPARABLE["long"]


class OutputError(Exception):
    pass


@dataclass(frozen=True)
class Digest:
    """Does not depend on the order of the rows."""

    rows: int
    without_doubles: int
    whole: int


class StoredRows:
    """One output of one engine."""

    def __init__(self, job: Job, output: Output, root: Path) -> None:
        self._output = output
        self._scratch = root.parent
        self._doubles = [f'"{name}"' for name, kind in output.columns.items() if kind == "double"]
        exact = [f'"{name}"' for name, kind in output.columns.items() if kind != "double"]
        # Hashed twice, so that moving a value from one row to another changes a sum.
        self._key = f"hash(hash({', '.join(exact)}))"
        with self._database() as database:
            self._rows = _comparable_rows(database, job, output, root / output.folder)
            whole = f"hash(hash({', '.join([self._key, *self._doubles])}))"
            totals = f"SELECT count(*), sum({self._key}), sum({whole}) FROM {self._rows}"
            self.digest = Digest(*database.sql(totals).fetchall()[0])

    def require_order(self) -> None:
        """Part files count in the order of their names."""
        if not self._output.order:
            return
        key = f"create_sort_key({', '.join(map(_sort_key_part, self._output.order))})"
        within = self._output.order_within or "0"
        misplaced = self._first(f"""
            SELECT stored FROM (
                SELECT stored, {key} < lag({key}) OVER ()
                    AND {within} IS NOT DISTINCT FROM lag({within}) OVER () AS misplaced
                FROM {self._rows} AS stored
            ) WHERE misplaced
        """)
        if misplaced:
            raise OutputError(f"stored {misplaced} out of order ({', '.join(self._output.order)})")

    def require_same(self, expected: "StoredRows", source: str) -> None:
        if self.digest == expected.digest:
            return
        if self.digest.rows == expected.digest.rows:
            if extra := self._row_absent_from(expected):
                raise OutputError(f"stored {extra}, which {source} did not")
            if missing := expected._row_absent_from(self):
                raise OutputError(f"did not store {missing}, which {source} did")
        self.require_digest(expected.digest, source)

    def require_digest(self, expected: Digest, source: str) -> None:
        """Leaves doubles out, as a digest cannot allow for their rounding."""
        if self.digest.rows != expected.rows:
            raise OutputError(f"stored {self.digest.rows} rows and {source} {expected.rows}")
        if self.digest.without_doubles != expected.without_doubles:
            raise OutputError(f"stored other rows than {source}")

    def _row_absent_from(self, other: "StoredRows") -> object:
        conditions = ["ours.row_key = theirs.row_key"] + [
            f"""coalesce(
                abs(ours.{name} - theirs.{name}) <= {RELATIVE_TOLERANCE} * abs(theirs.{name}),
                ours.{name} IS NOT DISTINCT FROM theirs.{name})"""
            for name in self._doubles
        ]
        return self._first(f"""
            SELECT stored
            FROM (SELECT stored, *, {self._key} AS row_key FROM {self._rows} AS stored) AS ours
            ANTI JOIN (SELECT *, {self._key} AS row_key FROM {other._rows}) AS theirs
            ON {" AND ".join(conditions)}
        """)

    def _first(self, query: str) -> object:
        with self._database() as database:
            rows = database.sql(f"{query} LIMIT 1").fetchall()
        return rows[0][0] if rows else None

    @contextmanager
    def _database(self) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            with connect(self._scratch, memory_limit=MEMORY_LIMIT) as database:
                yield database
        except duckdb.Error as error:
            raise OutputError(f"stored unreadable rows: {error}") from error


def _comparable_rows(
    database: duckdb.DuckDBPyConnection, job: Job, output: Output, folder: Path
) -> str:
    """A subquery that gives the same values whoever wrote them."""
    parts = [part for part in sorted(folder.glob("part-*")) if part.stat().st_size > 0]
    if not parts:
        raise OutputError("stored no rows")
    if job.format == "parquet":
        source = read_parquet(parts)
        names = database.sql(f"FROM {source}").columns
        if names != list(output.columns):
            raise OutputError(f"stored the columns {names}, not {list(output.columns)}")
    else:
        source = read_text(parts, dict.fromkeys(output.columns, "chararray"))
    values = [
        _COMPARABLE[pig_type].format(f'("{name}"::VARCHAR)') + f' AS "{name}"'
        for name, pig_type in output.columns.items()
    ]
    return f"(SELECT {', '.join(values)} FROM {source})"


def _sort_key_part(key: str) -> str:
    """In Pig, null is the smallest value."""
    name, _, descending = key.partition(" ")
    return f"\"{name}\", '{'DESC NULLS LAST' if descending else 'ASC NULLS FIRST'}'"
