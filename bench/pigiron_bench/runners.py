"""Ways to run one job again and again: a Pig command, or a peer in a warm worker process."""

import pickle
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

from . import launch
from .jobs import Job
from .spark_environment import spark_python
from .worker import Assignment

PEERS = ("duckdb", "polars")  # Those that the targets measure against.
SPARK = "spark"
LOG_LINES_SHOWN = 20


def peer_modes(peer: str, job: Job) -> tuple[str, ...]:
    """Which mode is faster depends on the job and the machine, so the best of them counts."""
    if peer == "polars":
        return ("streaming", "in-memory")
    if peer == SPARK:
        return ("",) if job.portable_sql else ()
    return ("one file",) if job.ordered or job.few_rows else ("one file", "file per thread")


def launcher(report: Path, command: Sequence[str]) -> list[str]:
    return [sys.executable, "-I", "-S", launch.__file__, str(report), *command]


def read_launch_report(report: Path) -> tuple[float, int]:
    seconds, peak_bytes = report.read_text().split()
    return float(seconds), int(peak_bytes)


class RunError(Exception):
    pass


class Runner(ABC):
    def __init__(self, scratch: Path) -> None:
        self._folder = Path(mkdtemp(dir=scratch))
        self.output = self._folder / "output"
        self.peak_bytes = 0  # Final once the runner is closed.
        self._log = self._folder / "log"
        self._report = self._folder / "report"

    def run(self) -> float:
        """Runs the job once and returns its seconds, which leave out removing the last output."""
        shutil.rmtree(self.output, ignore_errors=True)
        return self._run()

    def discard(self) -> None:
        """Frees the memory and disk of a runner whose rows are not needed."""
        self.close()
        shutil.rmtree(self.output, ignore_errors=True)

    @abstractmethod
    def _run(self) -> float: ...

    @abstractmethod
    def close(self) -> None: ...

    def _read_report(self) -> float:
        seconds, peak_bytes = read_launch_report(self._report)
        self.peak_bytes = max(self.peak_bytes, peak_bytes)
        return seconds

    def _failure(self, status: int) -> RunError:
        lines = self._log.read_text(errors="replace").splitlines()[-LOG_LINES_SHOWN:]
        return RunError("\n".join([f"exited with status {status}", *lines]))


class PigRunner(Runner):
    """Times a whole process, from start to exit."""

    def __init__(
        self, scratch: Path, pig: Sequence[str], script: Path, inputs: Mapping[str, Path]
    ) -> None:
        super().__init__(scratch)
        self._command = [*pig, "-x", "local"]
        for name, path in {**inputs, "OUTPUT": self.output}.items():
            self._command += ["-p", f"{name}={path}"]
        self._command.append(str(script))

    def _run(self) -> float:
        with self._log.open("wb") as log:
            status = subprocess.call(
                launcher(self._report, self._command),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        if status != 0:
            raise self._failure(status)
        return self._read_report()

    def close(self) -> None:
        pass


class PeerRunner(Runner):
    """Times only the query, in a process that serves this one job in this one mode."""

    def __init__(self, scratch: Path, peer: str, mode: str, job: Job, data: Path) -> None:
        super().__init__(scratch)
        assignment = Assignment(
            job=job.name,
            mode=mode,
            tables=job.inputs,
            shared_sql=job.shared.sql if job.shared else "",
            sql_by_folder={self.output / output.folder: output.sql for output in job.outputs},
            format=job.format,
            ordered=job.ordered,
            data=data,
            scratch=self._folder,
            python_functions=job.python_functions,
        )
        assignment_file = self._folder / "assignment"
        assignment_file.write_bytes(pickle.dumps(assignment))
        python = spark_python() if peer == SPARK else sys.executable
        self._command = [python, "-m", f"{__package__}.{peer}_worker", str(assignment_file)]
        self._worker: subprocess.Popen[bytes] | None = None

    def _run(self) -> float:
        # Started on its first turn, as starting would disturb whoever is being timed.
        worker = self._worker = self._worker or self._start()
        assert worker.stdin and worker.stdout
        # A dead worker shows below, as a missing answer.
        with suppress(BrokenPipeError):
            worker.stdin.write(b"\n")
        answer = worker.stdout.readline()
        if not answer:
            raise self._failure(worker.wait())
        return float(answer)

    def _start(self) -> subprocess.Popen[bytes]:
        with self._log.open("wb") as log:
            return subprocess.Popen(
                launcher(self._report, self._command),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
            )

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.communicate()
            if worker.returncode == 0:
                self._read_report()
