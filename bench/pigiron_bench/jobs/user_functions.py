"""The jobs of --udfs, whose scripts call the functions in bench/udfs."""

from ..paths import UDF_SOURCES
from ..tables import CLICKS, columns
from .job import Job, Output

SMALL_JOB = "java_small"
SMALL_JOB_ROWS = 1_000

_LABELLED = Output(
    columns=columns("ts:long user_id:int trail"),
    sql="SELECT ts, user_id, breadcrumb(url) FROM clicks",
)

JOBS = (
    Job(
        "java_string",
        "a Java function on a string, against --pig",
        [CLICKS],
        [_LABELLED],
        script_folder=UDF_SOURCES,
    ),
    Job(
        "java_algebraic",
        "an Algebraic aggregate in Java under GROUP, against --pig",
        [CLICKS],
        [Output(columns=columns("country event duration:double"), sql="")],
        script_folder=UDF_SOURCES,
    ),
    Job(
        "jython",
        "a Jython function on a string, against --pig",
        [CLICKS],
        [_LABELLED],
        script_folder=UDF_SOURCES,
    ),
    Job(
        "cpython",
        "a Python 3 function on a string, against the same as a DuckDB UDF",
        [CLICKS],
        [_LABELLED],
        script_folder=UDF_SOURCES,
        python_functions=UDF_SOURCES / "trails_python.py",
    ),
    Job(
        SMALL_JOB,
        f"a Java function and a GROUP on about {SMALL_JOB_ROWS:,} rows, against --pig",
        [CLICKS],
        [Output(columns=columns("trail views:long"), sql="")],
        script_folder=UDF_SOURCES,
    ),
)
