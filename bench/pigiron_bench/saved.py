"""Results as a JSON file."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .compare import Digest
from .dataset import Data
from .measure import Entry
from .results import Result


def save_results(file: Path, data: Data, results: Sequence[Result]) -> None:
    jobs = {result.name: list(map(asdict, result.entries)) for result in results}
    file.write_text(json.dumps({"data": _identity(data), "jobs": jobs}, indent=1) + "\n")


def load_entries(file: Path, data: Data, engines: Sequence[str]) -> dict[str, list[Entry]]:
    """The saved entries of `engines`, by job."""
    try:
        saved = json.loads(file.read_text())
        if saved["data"] != _identity(data):
            sys.exit(f"{file} was measured on {saved['data']}, not on {_identity(data)}.")
        return {
            job: [_entry(fields) for fields in entries if fields["engine"] in engines]
            for job, entries in saved["jobs"].items()
        }
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"Cannot read {file} as results of --save: {error}")


def _entry(fields: dict[str, Any]) -> Entry:
    digests = [Digest(**digest) for digest in fields.pop("digests")]
    return Entry(**fields, digests=digests)


def _identity(data: Data) -> dict[str, int]:
    return {"size": data.size, "seed": data.seed, "shuffled": data.shuffled}
