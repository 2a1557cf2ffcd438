"""The --s3 run: the main job on MinIO, against downloading its input and running it locally."""

import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from pyarrow import fs  # type: ignore[import-untyped]

from .compare import OutputError, StoredRows
from .jobs import JOBS
from .markdown import CHECK_HEADER, Report, check_cells, table
from .minio import BUCKET, running_minio
from .options import Options
from .runners import PigRunner
from .tables import CLICKS
from .targets import TARGETS, Check, size_obstacle

JOB = JOBS["sessions"]
INPUT, OUTPUT = f"{BUCKET}/clicks.tsv", f"{BUCKET}/sessions"
COPY_BYTES = 4 << 20


def time_on_s3(options: Options, pigiron: Sequence[str]) -> Report:
    data = options.generated_data
    data.prepare([CLICKS])
    clicks = CLICKS.path(data.folder)
    with TemporaryDirectory(dir=options.data) as name, running_minio(Path(name, "minio")) as minio:
        scratch, client = Path(name), minio.client()
        fs.copy_files(str(clicks), INPUT, destination_filesystem=client)
        local = PigRunner(scratch, pigiron, JOB.script, {CLICKS.parameter: clicks})
        copy, command = scratch / "copy", [*pigiron, *minio.properties, "-x", "local"]
        places = ["-p", f"{CLICKS.parameter}=s3://{INPUT}", "-p", f"OUTPUT=s3://{OUTPUT}"]

        def download(action: Callable[[], object]) -> float:
            copy.unlink(missing_ok=True)
            return _timed(action)

        steps: dict[str, Callable[[], float]] = {
            "download with pyarrow": lambda: download(
                lambda: fs.copy_files(
                    INPUT, str(copy), source_filesystem=client, chunk_size=COPY_BYTES
                )
            ),
            "download with `fs -get`": lambda: download(
                lambda: _run([*command, "-e", f"fs -get s3://{INPUT} {copy}"])
            ),
            "run locally": local.run,
            "run on MinIO": lambda: _timed(lambda: _run([*command, *places, str(JOB.script)])),
        }
        rounds = [[step() for step in steps.values()] for _ in range(options.repeats)]
        best = [min(times) for times in zip(*rounds, strict=True)]

        stored = scratch / "stored"
        stored.mkdir()
        fs.copy_files(OUTPUT, str(stored), source_filesystem=client)
        problems = _differences(stored, local.output)

    *downloads, local_run, remote_run = best
    ratio = remote_run / (min(downloads) + local_run)
    check = Check("at most", TARGETS["max_s3_time_ratio"], ratio, size_obstacle(data.size))
    times = [[step, f"{seconds:.3f} s"] for step, seconds in zip(steps, best, strict=True)]
    verdict = ["MinIO over the quicker download and the local run", *check_cells(check)]
    blocks = [
        f"{data.description} Best time of {options.repeats}. MinIO runs on the same cores.",
        table(["step", "time"], times),
        table(["figure", *CHECK_HEADER], [verdict]),
    ]
    return Report(blocks, problems)


def _differences(stored: Path, expected: Path) -> list[str]:
    [output] = JOB.outputs
    try:
        rows = StoredRows(JOB, output, stored)
        rows.require_same(StoredRows(JOB, output, expected), "the local run")
    except OutputError as error:
        return [f"{JOB.name} on MinIO {error}"]
    return []


def _run(command: Sequence[str]) -> None:
    subprocess.run(command, check=True, capture_output=True)


def _timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start
