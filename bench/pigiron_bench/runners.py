"""Ways to run one job again and again: a Pig command, or a peer in a warm worker process."""

import json
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import mkdtemp

from . import launch
from .jobs import Job
from .worker import Assignment

# Which mode is faster depends on the job and the machine, so all are timed and the best counts.
PEER_MODES = {
    "duckdb": ("one file", "file per thread"),
    "polars": ("streaming", "in-memory"),
}
LOG_LINES_SHOWN = 20


class RunError(Exception):
    pass


class Runner(ABC):
    def __init__(self, scratch: Path) -> None:
        folder = Path(mkdtemp(dir=scratch))
        self.output = folder / "output"
        self.peak_bytes = 0  # Final once the runner is closed.
        self._log = folder / "log"
        self._report = folder / "report"

    def run(self) -> float:
        """Runs the job once and returns its seconds, which leave out removing the last output."""
        shutil.rmtree(self.output, ignore_errors=True)
        return self._run()

    @abstractmethod
    def _run(self) -> float: ...

    @abstractmethod
    def close(self) -> None: ...

    def _launcher(self, command: Sequence[str]) -> list[str]:
        return [sys.executable, "-I", "-S", launch.__file__, str(self._report), *command]

    def _read_report(self) -> float:
        seconds, peak_bytes = self._report.read_text().split()
        self.peak_bytes = max(self.peak_bytes, int(peak_bytes))
        return float(seconds)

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
                self._launcher(self._command), stdin=subprocess.DEVNULL, stdout=log, stderr=log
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
        assignment = Assignment(job.name, job.sql, job.format, mode, str(data), str(self.output))
        module = f"{__package__}.{peer}_worker"
        command = [sys.executable, "-m", module, json.dumps(asdict(assignment))]
        with self._log.open("wb") as log:
            self._worker = subprocess.Popen(
                self._launcher(command),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
            )

    def _run(self) -> float:
        assert self._worker.stdin and self._worker.stdout
        # A dead worker shows below, as a missing answer.
        with suppress(BrokenPipeError):
            self._worker.stdin.write(b"\n")
        answer = self._worker.stdout.readline()
        if not answer:
            raise self._failure(self._worker.wait())
        return float(answer)

    def close(self) -> None:
        self._worker.communicate()
        if self._worker.returncode == 0:
            self._read_report()
