"""Runs the chosen jobs one after another, making and discarding their data on the way."""

from collections.abc import Iterator, Mapping, Sequence

from .dataset import Data
from .measure import Entry, Method, measure_job
from .options import Options
from .results import Result


def run_jobs(
    options: Options, data: Data, method: Method, saved: Mapping[str, Sequence[Entry]] | None = None
) -> Iterator[Result]:
    jobs = options.selected_jobs
    for number, job in enumerate(jobs, start=1):
        data.prepare(job.inputs)
        earlier = saved.get(job.name, ()) if saved else ()
        yield Result(job.name, measure_job(job, method, data.folder, earlier))
        if options.discard_data:
            data.discard(job.inputs, [table for later in jobs[number:] for table in later.inputs])
