"""The figures that follow from the timings. A failed or wrong run yields none."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from .measure import Entry
from .runners import PEERS


@dataclass(frozen=True)
class Result:
    name: str
    entries: Sequence[Entry]

    def best(self, *engines: str, variant: str = "") -> Entry | None:
        candidates = [
            entry
            for entry in self.entries
            if entry.engine in engines and entry.variant == variant and not entry.problem
        ]
        return min(candidates, key=lambda entry: entry.best_seconds, default=None)

    def ran(self, engine: str) -> bool:
        return any(entry.engine == engine for entry in self.entries)

    @property
    def problems(self) -> list[str]:
        return [
            f"{self.name}: {entry.label} {entry.problem}" for entry in self.entries if entry.problem
        ]

    @property
    def variants(self) -> list[str]:
        return [entry.variant for entry in self.entries if entry.variant]

    @property
    def has_every_peer(self) -> bool:
        return all(self.best(peer) for peer in PEERS)

    @property
    def speedup(self) -> float | None:
        return time_ratio(self.best(*PEERS), self.best("pigiron"))

    def variant_ratio(self, variant: str) -> float | None:
        return time_ratio(self.best("pigiron", variant=variant), self.best("pigiron"))


def geometric_mean_speedup(results: Sequence[Result]) -> float | None:
    speedups = [result.speedup for result in results if result.speedup is not None]
    if not results or len(speedups) < len(results):
        return None
    return statistics.geometric_mean(speedups)


def time_ratio(numerator: Entry | None, denominator: Entry | None) -> float | None:
    if numerator is None or denominator is None:
        return None
    return numerator.best_seconds / denominator.best_seconds
