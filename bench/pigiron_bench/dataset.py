"""The cache of generated data, which is made a data set at a time as jobs need it."""

import hashlib
import inspect
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import tables, text_formats
from .generators import (
    access_log,
    ads,
    baskets,
    binary_clicks,
    click_copies,
    clicks,
    common,
    documents,
    features,
    noted_clicks,
    shuffle,
    warehouse,
)
from .tables import Table


@dataclass(frozen=True)
class DataSet:
    """Tables that are generated together."""

    generate: Callable[[Path, int, int], None]
    tables: Sequence[Table]
    source: "DataSet | None" = None  # The set that this one is a copy of.

    @property
    def name(self) -> str:
        return self.tables[0].name

    @property
    def digest(self) -> str:
        """Changes with anything that decides the files' contents."""
        modules = (sys.modules[self.generate.__module__], clicks, common, shuffle)
        recipe = "".join(map(inspect.getsource, modules)) + repr(self.tables)
        return hashlib.sha256(recipe.encode()).hexdigest()[:12]


_CLICKS = DataSet(clicks.generate, [tables.CLICKS, tables.USERS])
DATA_SETS = (
    _CLICKS,
    DataSet(click_copies.small_files, [tables.SMALL_FILE_CLICKS], _CLICKS),
    DataSet(click_copies.gzip_files, [tables.GZIP_CLICKS], _CLICKS),
    DataSet(click_copies.parquet_file, [tables.PARQUET_CLICKS], _CLICKS),
    DataSet(click_copies.hot_key, [tables.HOT_CLICKS], _CLICKS),
    DataSet(noted_clicks.csv_file, [text_formats.CSV_CLICKS], _CLICKS),
    DataSet(noted_clicks.multiline_file, [text_formats.MULTILINE_CLICKS], _CLICKS),
    DataSet(noted_clicks.json_file, [text_formats.JSON_CLICKS], _CLICKS),
    DataSet(binary_clicks.avro_files, [tables.AVRO_CLICKS], _CLICKS),
    DataSet(binary_clicks.orc_files, [tables.ORC_CLICKS], _CLICKS),
    DataSet(ads.generate, [tables.IMPRESSIONS, tables.ENGAGEMENTS]),
    DataSet(documents.generate, [tables.DOCUMENTS]),
    DataSet(access_log.generate, [tables.ACCESS_LOG]),
    DataSet(baskets.generate, [tables.BASKETS]),
    DataSet(features.generate, [tables.FEATURES]),
    DataSet(
        warehouse.generate,
        [
            tables.LINEITEM,
            tables.ORDERS,
            tables.CUSTOMER,
            tables.PART,
            tables.SUPPLIER,
            tables.NATION,
            tables.REGION,
        ],
    ),
)
_SET_OF_TABLE = {table.name: data_set for data_set in DATA_SETS for table in data_set.tables}


@dataclass(frozen=True)
class Data:
    """The data sets of one size, seed and order."""

    cache: Path
    size: int
    seed: int
    shuffled: bool

    @property
    def folder(self) -> Path:
        order = "shuffled" if self.shuffled else "ordered"
        return self.cache / f"{self.size}-bytes-seed-{self.seed}-{order}"

    @property
    def description(self) -> str:
        order = ", rows shuffled" if self.shuffled else ""
        return f"{self.size / 1e6:,g} MB of text for each job, seed {self.seed}{order}."

    def prepare(self, needed: Iterable[Table]) -> None:
        for data_set in _sets_of(needed):
            self._generate(data_set)

    def discard(self, used: Iterable[Table], still_needed: Iterable[Table]) -> None:
        kept = _with_sources(_sets_of(still_needed))
        for data_set in _with_sources(_sets_of(used)):
            if data_set not in kept:
                self._delete(data_set)

    def _generate(self, data_set: DataSet) -> None:
        if self._stamp(data_set).exists():
            return
        if data_set.source:
            self._generate(data_set.source)
        print(f"Generating {data_set.name} in {self.folder}", file=sys.stderr)
        self.folder.mkdir(parents=True, exist_ok=True)
        self._delete(data_set)
        data_set.generate(self.folder, self.size, self.seed)
        if self.shuffled and not data_set.source:
            for table in data_set.tables:
                shuffle.shuffle_lines(table.path(self.folder), self.seed)
        self._stamp(data_set).touch()

    def _delete(self, data_set: DataSet) -> None:
        for stamp in self.folder.glob(f"{data_set.name}.generated-*"):
            stamp.unlink()
        for path in (table.path(self.folder) for table in data_set.tables):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)

    def _stamp(self, data_set: DataSet) -> Path:
        """Exists once this same generator has finished the set."""
        return self.folder / f"{data_set.name}.generated-{data_set.digest}"


def _sets_of(some_tables: Iterable[Table]) -> list[DataSet]:
    return [_SET_OF_TABLE[table.stored_as or table.name] for table in some_tables]


def _with_sources(data_sets: list[DataSet]) -> list[DataSet]:
    return data_sets + [data_set.source for data_set in data_sets if data_set.source]
