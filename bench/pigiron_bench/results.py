"""The figures that follow from the timings. A failed or wrong run yields none."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from .measure import Entry
from .runners import PEER_MODES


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

    @property
    def variants(self) -> list[str]:
        return [entry.variant for entry in self.entries if entry.variant]

    @property
    def has_every_peer(self) -> bool:
        return all(self.best(peer) for peer in PEER_MODES)

    @property
    def speedup(self) -> float | None:
        return _time_ratio(self.best(*PEER_MODES), self.best("pigiron"))

    def variant_ratio(self, variant: str) -> float | None:
        return _time_ratio(self.best("pigiron", variant=variant), self.best("pigiron"))


def geometric_mean_speedup(results: Sequence[Result]) -> float | None:
    speedups = [result.speedup for result in results if result.speedup is not None]
    if not results or len(speedups) < len(results):
        return None
    return statistics.geometric_mean(speedups)


def _time_ratio(numerator: Entry | None, denominator: Entry | None) -> float | None:
    if numerator is None or denominator is None:
        return None
    return numerator.best_seconds / denominator.best_seconds
