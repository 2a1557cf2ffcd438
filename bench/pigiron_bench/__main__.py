"""Runs the benchmark: the report goes to stdout, progress and problems to stderr."""

import sys

from .build import build_pigiron
from .dataset import Dataset
from .jobs import JOBS
from .measure import Engines, measure_job, measure_startup
from .options import STARTUP, Options, parse_options
from .report import render
from .results import Result
from .runners import PEER_MODES


def main(options: Options) -> int:
    dataset = Dataset(options.data, options.size, options.seed, options.shuffle)
    if options.generate_only:
        dataset.prepare()
        print(dataset.folder)
        return 0

    engines = _engines(options)
    jobs = [JOBS[name] for name in options.jobs if name != STARTUP]
    if jobs:
        dataset.prepare()
    results = [
        Result(job.name, measure_job(job, engines, dataset.folder, options.repeats)) for job in jobs
    ]
    startup = None
    if STARTUP in options.jobs and engines.pigs:
        startup = Result(STARTUP, measure_startup(engines))
    print(render(results, startup, engines, dataset, options.repeats), flush=True)

    problems = [
        f"{result.name}: {entry.label} {entry.problem}"
        for result in filter(None, [*results, startup])
        for entry in result.entries
        if entry.problem
    ]
    for problem in problems:
        print(f"\n{problem}", file=sys.stderr)
    return 1 if problems else 0


def _engines(options: Options) -> Engines:
    pigs = {}
    if "pigiron" in options.engines:
        pigs["pigiron"] = [options.pigiron or build_pigiron()]
    if options.pig:
        pigs["pig"] = options.pig
    return Engines([name for name in options.engines if name in PEER_MODES], pigs)


if __name__ == "__main__":
    try:
        sys.exit(main(parse_options()))
    except KeyboardInterrupt:
        sys.exit(130)
