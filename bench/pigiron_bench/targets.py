"""The targets in bench/targets.toml, and how a figure is judged by one."""

import tomllib
from dataclasses import dataclass
from typing import Any, Literal

from .paths import BENCH

TARGETS: dict[str, Any] = tomllib.loads((BENCH / "targets.toml").read_text())


@dataclass(frozen=True)
class Check:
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


def size_obstacle(input_bytes: int) -> str:
    minimum = TARGETS["min_input_megabytes"]
    return f"input under {minimum} MB" if input_bytes < minimum * 10**6 else ""
