"""Times every engine on a job and checks their rows against each other."""

import statistics
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from .compare import Digest, OutputError, StoredRows
from .jobs import Job
from .paths import EXAMPLES, SCRIPTS
from .runners import PeerRunner, PigRunner, RunError, Runner, peer_modes
from .tables import CLICKS

STARTUP_RUNS = 30
# A peer's mode is timed again only if its first run took at most this many times the best mode's.
CONTENDING_RATIO = 1.3
READ_BYTES = 1 << 22


@dataclass(frozen=True)
class Method:
    peers: Sequence[str]
    pigs: Mapping[str, Sequence[str]]  # The commands that run Pig scripts, by column name.
    repeats: int
    check: bool
    variants: bool = True  # Also run pigiron's scripts without types and without a schema.
    every_mode: bool = True  # Otherwise a peer runs in its first mode only.


@dataclass
class Entry:
    """One engine's results for one form of a job."""

    engine: str
    mode: str = ""  # Of a peer.
    variant: str = ""  # Of the Pig script; empty for the typed one.
    times: list[float] = field(default_factory=list)
    peak_bytes: int = 0
    problem: str = ""
    digests: list[Digest] = field(default_factory=list)  # Of each output, if they were checked.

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


def measure_job(job: Job, method: Method, data: Path, saved: Sequence[Entry] = ()) -> list[Entry]:
    """The `saved` entries of an earlier run join the new ones, whose rows must match theirs."""
    _read_into_page_cache(job, data)
    # Beside the data, as the system's temporary folder may be in memory.
    with TemporaryDirectory(prefix="scratch-", dir=data) as scratch:
        contenders = list(_contenders(job, method, data, Path(scratch)))
        contenders = _take_turns(job.name, contenders, method.repeats)
        if method.check:
            _check_rows(job, contenders, saved)
    return [*saved, *(entry for entry, _ in contenders)]


def measure_startup(method: Method) -> list[Entry]:
    inputs = {CLICKS.parameter: CLICKS.path(EXAMPLES)}
    with TemporaryDirectory() as scratch:
        contenders = [
            (Entry(name), PigRunner(Path(scratch), command, SCRIPTS / "startup.pig", inputs))
            for name, command in method.pigs.items()
        ]
        _take_turns("startup", contenders, STARTUP_RUNS)
    return [entry for entry, _ in contenders]


def _read_into_page_cache(job: Job, data: Path) -> None:
    """So that whoever runs first does not wait for the disk."""
    buffer = bytearray(READ_BYTES)
    for table in job.inputs:
        for path in table.files(data):
            with path.open("rb", buffering=0) as file:
                while file.readinto(buffer):
                    pass


def _contenders(job: Job, method: Method, data: Path, scratch: Path) -> Iterator[Contender]:
    for peer in method.peers:
        for mode in peer_modes(peer, job)[: None if method.every_mode else 1]:
            yield Entry(peer, mode=mode), PeerRunner(scratch, peer, mode, job, data)
    inputs = {table.parameter: table.path(data) for table in job.inputs}
    for name, command in method.pigs.items():
        variants = job.variant_scripts if name == "pigiron" and method.variants else {}
        for variant, script in {"": job.script, **variants}.items():
            yield Entry(name, variant=variant), PigRunner(scratch, command, script, inputs)


def _take_turns(title: str, contenders: Sequence[Contender], repeats: int) -> list[Contender]:
    """Runs everyone once a round, so that noise hits all alike. Drops each peer's slower modes."""
    print(f"Timing {title}", file=sys.stderr)
    with ExitStack() as stack:
        for _, runner in contenders:
            stack.enter_context(closing(runner))
        for round_number in range(repeats):
            # Alternating, so that nobody always follows the same engine.
            for entry, runner in reversed(contenders) if round_number % 2 else contenders:
                if not entry.problem:
                    try:
                        entry.times.append(runner.run())
                    except RunError as error:
                        entry.problem = str(error)
            if round_number == 0:
                contenders = _drop_slower_modes(contenders, CONTENDING_RATIO)
    for entry, runner in contenders:
        entry.peak_bytes = runner.peak_bytes
    return _drop_slower_modes(contenders, 1)


def _drop_slower_modes(contenders: Sequence[Contender], ratio: float) -> list[Contender]:
    modes = [entry for entry, _ in contenders if entry.mode and not entry.problem]
    kept = []
    for entry, runner in contenders:
        if entry in modes and any(
            other.engine == entry.engine and entry.best_seconds > ratio * other.best_seconds
            for other in modes
        ):
            runner.discard()
        else:
            kept.append((entry, runner))
    return kept


def _check_rows(job: Job, contenders: Sequence[Contender], saved: Sequence[Entry]) -> None:
    """Compares everyone with the first, which is a peer if any ran."""
    earlier = next((entry for entry in saved if entry.digests and not entry.problem), None)
    for number, output in enumerate(job.outputs):
        reference = None
        for entry, runner in contenders:
            if entry.problem:
                continue
            try:
                rows = StoredRows(job, output, runner.output)
                rows.require_order()
                if earlier:
                    rows.require_digest(earlier.digests[number], earlier.label)
                if reference:
                    rows.require_same(*reference)
            except OutputError as error:
                entry.problem = f"{error} in {output.folder}" if output.folder else str(error)
            else:
                entry.digests.append(rows.digest)
                reference = reference or (rows, entry.label)
