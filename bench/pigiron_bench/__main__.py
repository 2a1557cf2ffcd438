"""Runs the benchmark: the report goes to stdout, progress and problems to stderr."""

import sys

from . import machine
from .binary_formats import time_binary_formats
from .build import build_pigiron
from .functions import time_functions
from .markdown import Report
from .memory import check_memory
from .object_store import time_on_s3
from .options import Options, parse_options
from .scaling import check_scaling
from .speed import compare_speed
from .tools import time_tools
from .udfs import time_udfs


def main(options: Options) -> int:
    if options.generate_only:
        data = options.generated_data
        data.prepare(table for job in options.selected_jobs for table in job.inputs)
        print(data.folder)
        return 0

    pigs = {} if options.functions else _pig_commands(options)
    report = _run(options, pigs)
    print(*report.blocks, machine.describe(pigs, options.peers), sep="\n\n", flush=True)
    for problem in report.problems:
        print(f"\n{problem}", file=sys.stderr)
    return 1 if report.problems else 0


def _run(options: Options, pigs: dict[str, list[str]]) -> Report:
    if options.functions:
        return time_functions(options)
    if options.udfs:
        return time_udfs(options, pigs)
    if options.binary:
        return time_binary_formats(options, pigs)
    if options.memory:
        return check_memory(options, pigs["pigiron"], options.memory)
    if options.scaling:
        return check_scaling(options, pigs["pigiron"])
    if options.s3:
        return time_on_s3(options, pigs["pigiron"])
    if options.tools:
        return time_tools(options, pigs["pigiron"])
    return compare_speed(options, pigs)


def _pig_commands(options: Options) -> dict[str, list[str]]:
    pigs = {}
    if "pigiron" in options.engines:
        properties = [f"-D{setting}" for setting in options.properties]
        pigs["pigiron"] = [options.pigiron or build_pigiron(), *properties]
    if options.pig:
        pigs["pig"] = options.pig
    return pigs


if __name__ == "__main__":
    try:
        sys.exit(main(parse_options()))
    except KeyboardInterrupt:
        sys.exit(130)
