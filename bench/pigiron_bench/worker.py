"""What the peers' worker processes share: a job comes pickled, then a line asks for each run."""

import pickle
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .tables import Table


@dataclass(frozen=True)
class Assignment:
    """A job as plain data, so that only the Polars worker has to import Polars."""

    job: str
    mode: str
    tables: Sequence[Table]
    shared_sql: str
    sql_by_folder: Mapping[Path, str]
    format: str
    ordered: bool
    data: Path
    scratch: Path
    python_functions: Path | None


def serve(prepare: Callable[[Assignment], Callable[[], object]]) -> None:
    """Answers each line of input with the seconds that one run of the prepared job took."""
    assignment: Assignment = pickle.loads(Path(sys.argv[1]).read_bytes())
    run = prepare(assignment)
    for _ in sys.stdin:
        for folder in assignment.sql_by_folder:
            folder.mkdir(parents=True)
        start = time.perf_counter()
        run()
        print(time.perf_counter() - start, flush=True)
