"""Puts the lines of a file of any size in random order."""

from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

BYTES_IN_MEMORY = 64_000_000


def shuffle_lines(path: Path, seed: int) -> None:
    """Deals the lines at random onto piles that fit in memory, then shuffles each pile."""
    rng = np.random.default_rng(seed)
    pile_count = path.stat().st_size // BYTES_IN_MEMORY + 1
    with TemporaryDirectory(dir=path.parent) as scratch:
        piles = [Path(scratch, str(number)) for number in range(pile_count)]
        with path.open("rb") as source:
            while lines := source.readlines(BYTES_IN_MEMORY):
                rng.shuffle(lines)
                undealt = iter(lines)
                shares = rng.multinomial(len(lines), [1 / pile_count] * pile_count)
                for pile, share in zip(piles, shares, strict=True):
                    with pile.open("ab") as file:
                        file.writelines(islice(undealt, share))
        with path.open("wb") as target:
            for pile in piles:
                lines = pile.read_bytes().splitlines(keepends=True)
                rng.shuffle(lines)
                target.writelines(lines)
                pile.unlink()
