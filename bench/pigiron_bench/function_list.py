"""The functions to time, from bench/functions.toml, and those that the list lacks."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass

from .paths import BENCH, CHECKOUT

REFERENCE = CHECKOUT / "docs" / "functions.md"


@dataclass(frozen=True)
class Function:
    name: str
    pig: str = ""
    duckdb: str = ""
    untimed: str = ""  # Why it has no expression.


def listed_functions() -> list[Function]:
    entries = tomllib.loads((BENCH / "functions.toml").read_text())["functions"]
    return [Function(**entry) for entry in entries]


def unlisted_names(functions: Sequence[Function]) -> list[str]:
    """The functions of pigiron's reference that have no entry."""
    if not REFERENCE.exists():
        return []
    documented = re.findall(r"^\| `([\w.]+)\(", REFERENCE.read_text(), re.MULTILINE)
    listed = {function.name.split()[0] for function in functions}
    return [name for name in dict.fromkeys(documented) if name not in listed]
