"""Times every engine on a job and checks their rows against each other."""

import statistics
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from .compare import OutputError, read_rows, require_same
from .jobs import Job
from .paths import EXAMPLES, SCRIPTS
from .runners import PEER_MODES, PeerRunner, PigRunner, RunError, Runner
from .tables import CLICKS, TABLES

STARTUP_RUNS = 30


@dataclass(frozen=True)
class Engines:
    peers: Sequence[str]
    pigs: Mapping[str, Sequence[str]]  # The commands that run Pig scripts, by column name.


@dataclass
class Entry:
    """One engine's results for one form of a job."""

    engine: str
    mode: str = ""  # Of a peer.
    variant: str = ""  # Of the Pig script; empty for the typed one.
    times: list[float] = field(default_factory=list)
    peak_bytes: int = 0
    problem: str = ""

    @property
    def label(self) -> str:
        form = self.mode or self.variant
        return f"{self.engine} ({form})" if form else self.engine

    @property
    def best_seconds(self) -> float:
        return min(self.times)

    @property
    def median_seconds(self) -> float:
        return statistics.median(self.times)


Contender = tuple[Entry, Runner]


def measure_job(job: Job, engines: Engines, data: Path, repeats: int) -> list[Entry]:
    # Beside the data, as the system's temporary folder may be in memory.
    with TemporaryDirectory(prefix="scratch-", dir=data) as scratch:
        contenders = list(_contenders(job, engines, data, Path(scratch)))
        _take_turns(job.name, contenders, repeats)
        _check_rows(job, [(entry, runner) for entry, runner in contenders if not entry.problem])
    return [entry for entry, _ in contenders]


def measure_startup(engines: Engines) -> list[Entry]:
    inputs = {CLICKS.parameter: CLICKS.path(EXAMPLES)}
    with TemporaryDirectory() as scratch:
        contenders = [
            (Entry(name), PigRunner(Path(scratch), command, SCRIPTS / "startup.pig", inputs))
            for name, command in engines.pigs.items()
        ]
        _take_turns("startup", contenders, STARTUP_RUNS)
    return [entry for entry, _ in contenders]


def _contenders(job: Job, engines: Engines, data: Path, scratch: Path) -> Iterator[Contender]:
    for peer in engines.peers:
        for mode in PEER_MODES[peer]:
            yield Entry(peer, mode=mode), PeerRunner(scratch, peer, mode, job, data)
    inputs = {table.parameter: table.path(data) for table in TABLES}
    for name, command in engines.pigs.items():
        variants = job.variant_scripts if name == "pigiron" else {}
        for variant, script in {"": job.script, **variants}.items():
            yield Entry(name, variant=variant), PigRunner(scratch, command, script, inputs)


def _take_turns(title: str, contenders: Sequence[Contender], repeats: int) -> None:
    """Runs everyone once a round, so that noise hits all alike. Round 0 only warms up."""
    print(f"Timing {title}", file=sys.stderr)
    with ExitStack() as stack:
        for _, runner in contenders:
            stack.enter_context(closing(runner))
        for round_number in range(repeats + 1):
            # Alternating, so that nobody always follows the same engine.
            for entry, runner in reversed(contenders) if round_number % 2 else contenders:
                if entry.problem:
                    continue
                try:
                    seconds = runner.run()
                except RunError as error:
                    entry.problem = str(error)
                    continue
                if round_number > 0:
                    entry.times.append(seconds)
    for entry, runner in contenders:
        entry.peak_bytes = runner.peak_bytes


def _check_rows(job: Job, contenders: Sequence[Contender]) -> None:
    """Compares everyone with the first, which is a peer if any ran."""
    reference = None
    for entry, runner in contenders:
        try:
            rows = read_rows(job, runner.output)
            if reference is None:
                reference = (rows, entry.label)
            else:
                require_same(job, rows, *reference)
        except OutputError as error:
            entry.problem = str(error)
