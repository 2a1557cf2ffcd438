"""The cache of generated data."""

import hashlib
import inspect
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from . import generate, shuffle, tables


@dataclass(frozen=True)
class Dataset:
    cache: Path
    size: int
    seed: int
    shuffled: bool

    @property
    def folder(self) -> Path:
        order = "shuffled" if self.shuffled else "ordered"
        return self.cache / f"{self.size}-bytes-seed-{self.seed}-{order}"

    @property
    def click_megabytes(self) -> float:
        return tables.CLICKS.path(self.folder).stat().st_size / 1e6

    def prepare(self) -> None:
        """Generates the files, unless this same generator has already finished them."""
        stamp = self.folder / f"generator-{_generator_digest()}"
        if stamp.exists():
            return
        print(f"Generating {self.folder}", file=sys.stderr)
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        generate.generate(self.folder, self.size, self.seed)
        if self.shuffled:
            for table in tables.TABLES:
                shuffle.shuffle_lines(table.path(self.folder), self.seed)
        stamp.touch()


def _generator_digest() -> str:
    source = "".join(inspect.getsource(module) for module in (generate, shuffle, tables))
    return hashlib.sha256(source.encode()).hexdigest()[:12]
