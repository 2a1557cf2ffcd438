"""The first jobs again, on the click log as Avro and as ORC."""

from dataclasses import replace

from ..tables import AVRO_CLICKS, ORC_CLICKS
from . import core

JOBS = tuple(
    replace(
        job,
        name=f"{table.layout}_{job.name}",
        summary=f"the job {job.name}, from {title}",
        inputs=[table],
    )
    for title, table in (("Avro", AVRO_CLICKS), ("ORC", ORC_CLICKS))
    for job in core.JOBS
    if job.name in ("filter", "aggregate")
)
