"""The jobs, by theme.

No click lacks its time, size, duration or amount, so Pig's COUNT is a count of rows, and
Polars never gives its 0 where Pig sums only nulls.
"""

from . import (
    binary_formats,
    cleaning,
    core,
    grouping,
    hard_cases,
    inputs,
    joins,
    nested,
    ordering,
    reports,
    text_formats,
    user_functions,
)
from .job import VARIANTS, Job, Output

__all__ = [
    "BINARY_JOBS",
    "HARD_CASES",
    "JOBS",
    "TEXT_FORMAT_JOBS",
    "UDF_JOBS",
    "VARIANTS",
    "Job",
    "Output",
]

_THEMES = (core, grouping, nested, ordering, inputs, joins, cleaning, reports)
JOBS = {job.name: job for theme in _THEMES for job in theme.JOBS}
HARD_CASES = {job.name: job for job in hard_cases.JOBS}
BINARY_JOBS = {job.name: job for job in binary_formats.JOBS}
TEXT_FORMAT_JOBS = {job.name: job for job in text_formats.JOBS}
UDF_JOBS = {job.name: job for job in user_functions.JOBS}
