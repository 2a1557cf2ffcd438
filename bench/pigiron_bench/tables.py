"""The generated tables: tab-separated, without a header, an empty field for a null."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

PigType = Literal["int", "long", "double", "chararray"]
Columns = dict[str, PigType]


@dataclass(frozen=True)
class Table:
    name: str
    parameter: str  # Pig scripts get the file's path under this name.
    columns: Columns

    def path(self, data: Path) -> Path:
        return data / f"{self.name}.tsv"


CLICKS = Table(
    "clicks",
    "INPUT",
    {
        "ts": "long",
        "session_id": "chararray",
        "user_id": "int",
        "event": "chararray",
        "url": "chararray",
        "referrer": "chararray",
        "country": "chararray",
        "device": "chararray",
        "status": "int",
        "bytes": "long",
        "duration": "int",
        "amount": "double",
    },
)
USERS = Table(
    "users",
    "USERS",
    {
        "id": "int",
        "name": "chararray",
        "segment": "chararray",
        "signup_date": "chararray",
        "credit": "double",
    },
)
TABLES = (CLICKS, USERS)
