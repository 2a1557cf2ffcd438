"""The --functions run: each function of the library on a column, in pigiron and in DuckDB."""

import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from itertools import product
from pathlib import Path

from .build import build_pigiron
from .function_list import Function, listed_functions, unlisted_names
from .function_timers import RUNS, Timing, duckdb_timer, pigiron_timer
from .generators import function_columns
from .markdown import ABSENT, CHECK_HEADER, Report, check_cells, table
from .options import Options
from .targets import TARGETS, Check

EXAMPLE = "time_functions"
# Below this, the clock's own cost for each batch decides.
RESOLUTION_SECONDS = 0.0002


def time_functions(options: Options) -> Report:
    listed = listed_functions()
    functions = [function for function in listed if function.pig]
    timings = _time_engines(options, functions)

    too_few = options.rows < TARGETS["function_rows"]
    obstacle = f"under {TARGETS['function_rows']:,} rows" if too_few else ""
    header = ["function", "expression", *timings, "speed over duckdb", *CHECK_HEADER[1:]]
    blocks = [
        f"{options.rows:,} rows in memory, one thread, best of {RUNS}. Both times leave out "
        "that of fetching the argument columns. "
        f"In a ratio, no time counts as under {RESOLUTION_SECONDS * 1000:g} ms.",
        table(header, [_row(function, timings, obstacle) for function in functions]),
    ]
    if untimed := [f"{entry.name} ({entry.untimed})" for entry in listed if not entry.pig]:
        blocks.append(f"Not timed: {'; '.join(untimed)}.")
    if unlisted := unlisted_names(listed):
        blocks.append(f"**Missing from bench/functions.toml:** {', '.join(unlisted)}.")
    problems = [
        f"{name}: {engine} {timing}"
        for engine, by_name in timings.items()
        for name, timing in by_name.items()
        if isinstance(timing, str)
    ]
    return Report(blocks, problems)


def _time_engines(options: Options, functions: Sequence[Function]) -> dict[str, dict[str, Timing]]:
    folder = options.data / f"functions-{options.rows}-rows-seed-{options.seed}"
    print(f"Generating {folder}", file=sys.stderr)
    folder.mkdir(parents=True, exist_ok=True)
    function_columns.generate(folder, options.rows, options.seed)

    timers = {}
    with ExitStack() as stack:
        if "pigiron" in options.engines:
            pigiron = Path(options.pigiron or build_pigiron("--example", EXAMPLE))
            program = pigiron.parent / "examples" / EXAMPLE
            timers["pigiron"] = stack.enter_context(pigiron_timer(program, folder))
        if "duckdb" in options.engines:
            timers["duckdb"] = stack.enter_context(duckdb_timer(folder))
        print("Timing", file=sys.stderr)
        timings: dict[str, dict[str, Timing]] = {engine: {} for engine in timers}
        # The engines take turns, so that noise hits both alike.
        for function, (engine, timer) in product(functions, timers.items()):
            if (timing := timer(function)) is not None:
                timings[engine][function.name] = timing
    if options.discard_data:
        shutil.rmtree(folder)
    return timings


def _row(
    function: Function, timings: Mapping[str, Mapping[str, Timing]], obstacle: str
) -> list[str]:
    times = {engine: by_name.get(function.name) for engine, by_name in timings.items()}
    expression = function.pig.replace("|", r"\|")
    row = [function.name, f"`{expression}`", *map(_milliseconds, times.values())]
    if not function.duckdb:
        return [*row, ABSENT, ABSENT, ABSENT]
    ours, theirs = times.get("pigiron"), times.get("duckdb")
    speedup = None
    if isinstance(ours, float) and isinstance(theirs, float):
        speedup = max(theirs, RESOLUTION_SECONDS) / max(ours, RESOLUTION_SECONDS)
    return row + check_cells(Check("at least", TARGETS["min_function_speedup"], speedup, obstacle))


def _milliseconds(timing: Timing | None) -> str:
    if timing is None:
        return ABSENT
    return "failed" if isinstance(timing, str) else f"{timing * 1000:.1f} ms"
