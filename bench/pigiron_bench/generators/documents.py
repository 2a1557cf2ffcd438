"""Lines of prose whose words follow Zipf's law."""

from pathlib import Path

import numpy as np

from ..tables import DOCUMENTS
from .common import phrases, row_numbers, vocabulary, write_table

BYTES_PER_LINE = 78  # A little under the mean.
WORDS_PER_LINE = 13
VOCABULARY = 500_000


def generate(data: Path, size: int, seed: int) -> None:
    rng = np.random.default_rng(seed)
    words = vocabulary(rng, VOCABULARY)
    chunks = (
        phrases(rng, words, WORDS_PER_LINE, len(numbers)).to_frame("line")
        for numbers in row_numbers(size // BYTES_PER_LINE)
    )
    write_table(DOCUMENTS, data, chunks)
