"""Judges results by the targets in bench/targets.toml."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from .jobs import JOBS
from .paths import BENCH
from .results import Result, geometric_mean_speedup

TARGETS: dict[str, float] = tomllib.loads((BENCH / "targets.toml").read_text())


@dataclass(frozen=True)
class Check:
    subject: str
    bound: Literal["at least", "at most"]
    limit: float
    measured: float | None
    obstacle: str = ""  # Why this run cannot settle the target.
    unit: str = "x"

    @property
    def verdict(self) -> str:
        if self.measured is None:
            return "not measured"
        if self.obstacle:
            return f"not judged: {self.obstacle}"
        margin = self.measured - self.limit
        holds = margin >= 0 if self.bound == "at least" else margin <= 0
        return "holds" if holds else "**missed**"


def job_checks(results: Sequence[Result], input_megabytes: float) -> Iterator[Check]:
    minimum = TARGETS["min_input_megabytes"]
    too_small = f"input under {minimum} MB" if input_megabytes < minimum else ""
    peer_missing = "" if all(result.has_every_peer for result in results) else "a peer is missing"
    job_missing = "" if len(results) == len(JOBS) else "some jobs were left out"

    for result in results:
        yield Check(
            f"{result.name}: speed over the better peer",
            "at least",
            TARGETS["min_speedup_of_each_job"],
            result.speedup,
            too_small or peer_missing,
        )
        for variant in result.variants:
            yield Check(
                f"{result.name}: {variant} time over typed",
                "at most",
                TARGETS["max_variant_time_ratio"],
                result.variant_ratio(variant),
                too_small,
            )
    yield Check(
        "geometric mean of speed over the better peer",
        "at least",
        TARGETS["min_geometric_mean_speedup"],
        geometric_mean_speedup(results),
        too_small or peer_missing or job_missing,
    )


def startup_check(startup: Result) -> Check:
    entry = startup.best("pigiron")
    milliseconds = entry.median_seconds * 1000 if entry else None
    limit = TARGETS["max_startup_milliseconds"]
    return Check("startup", "at most", limit, milliseconds, unit=" ms")
