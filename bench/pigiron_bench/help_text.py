"""The prose of bench/run --help."""

import textwrap
from collections.abc import Mapping

from .dataset import DATA_SETS
from .jobs import BINARY_JOBS, HARD_CASES, JOBS, TEXT_FORMAT_JOBS, UDF_JOBS
from .measure import CONTENDING_RATIO, STARTUP_RUNS

STARTUP = "startup"
COLUMNS_SHOWN = 15

DESCRIPTION = """\
Generates data, runs the same jobs in pigiron, DuckDB and Polars, checks that
they store the same rows, and prints a Markdown report: times, peak memory,
ratios, and whether the targets in bench/targets.toml hold.
"""
METHOD = f"""\
method:
  Every engine uses all cores, goes from file to file with its input in the page
  cache, and compresses Parquet with Snappy. Pigiron is timed as a whole process,
  on the first four jobs also without types and without a schema. Only the query
  is timed for DuckDB, Polars and Spark, in a process that serves one job, and
  they keep rows in order only where the script does. The faster of two modes
  counts (DuckDB: one file or, for many unsorted rows, one per thread; Polars:
  streaming or in-memory); a mode over {CONTENDING_RATIO - 1:.0%} behind after one run is dropped.
  The engines take turns. Removing the previous output is not timed.

  Rows are compared in any order, as are the tuples of a bag, and doubles to nine
  digits. Sorted output must also be in order across its part files.

  Python packages go into $XDG_CACHE_HOME/pigiron (by default ~/.cache/pigiron).
  Set PYTHON if python3 is older than 3.11.

examples:
  bench/run --save peers.json
  bench/run --peers-from peers.json --jobs sort,rank
  bench/run --memory 512m --size 6GB --discard-data
  bench/run --udfs --pig /opt/pig/bin/pig

exit status:
  0 if every run finished and the rows agree, even where a target is missed;
  1 if the build, a run or a function failed, or rows differ; 2 for a wrong
  command line.
"""


def epilog() -> str:
    jobs = {job.name: job.summary for job in JOBS.values()}
    jobs[STARTUP] = f"a five-line script, median of {STARTUP_RUNS} runs (Pig only)"
    hard_cases = {job.name: job.summary for job in HARD_CASES.values()}
    udf_jobs = {job.name: job.summary for job in UDF_JOBS.values()}
    binary_jobs = {job.name: job.summary for job in BINARY_JOBS.values()}
    text_jobs = {job.name: job.summary for job in TEXT_FORMAT_JOBS.values()}
    tables = {
        table.name: _column_names(list(table.columns))
        for data_set in DATA_SETS
        if not data_set.source
        for table in data_set.tables
    }
    return "\n".join(
        [
            _section("jobs (scripts in bench/jobs)", jobs),
            _section("further jobs of --memory", hard_cases),
            _section("jobs of --udfs (scripts and functions in bench/udfs)", udf_jobs),
            _section("jobs of --binary", binary_jobs),
            _section("jobs of --text-formats", text_jobs),
            _section("data (tab-separated; some jobs read a copy of clicks)", tables),
            METHOD,
        ]
    )


def _column_names(names: list[str]) -> str:
    return " ".join(names) if len(names) <= COLUMNS_SHOWN else f"{names[0]} ... {names[-1]}"


def _section(title: str, lines: Mapping[str, str]) -> str:
    entries = (
        textwrap.fill(text, 82, initial_indent=f"  {name:<18}", subsequent_indent=" " * 20)
        for name, text in lines.items()
    )
    return "\n".join([f"{title}:", *entries, ""])
