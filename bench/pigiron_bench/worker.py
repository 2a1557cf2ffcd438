"""What the peers' worker processes share: a job comes as JSON, then a line asks for each run."""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Assignment:
    job: str
    sql: str  # Sent along so that DuckDB's memory does not include the jobs' import of Polars.
    format: str
    mode: str
    data: str
    output: str

    @property
    def output_file(self) -> Path:
        return Path(self.output, "part-0")


def serve(prepare: Callable[[Assignment], Callable[[], object]]) -> None:
    """Answers each line of input with the seconds that one run of the prepared job took."""
    assignment = Assignment(**json.loads(sys.argv[1]))
    run = prepare(assignment)
    for _ in sys.stdin:
        Path(assignment.output).mkdir()
        start = time.perf_counter()
        run()
        print(time.perf_counter() - start, flush=True)
