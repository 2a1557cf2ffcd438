"""ORC passes between pigiron and pyarrow with its values intact."""

import os
import random
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from common import (
    STORED_COLUMNS,
    assert_loads_flat_table,
    flat_table,
    run_pigiron,
    store_columns,
    stored_values,
)
from pyarrow import orc

DUMP = "a = LOAD 'in' USING OrcStorage(); DUMP a;"
TIMES = {
    "2021-03-04T05:06:07.089Z": datetime(2021, 3, 4, 5, 6, 7, 89_000),
    "1960-01-01T00:00:01.250Z": datetime(1960, 1, 1, 0, 0, 1, 250_000),
    "1969-12-31T23:59:59.500Z": datetime(1969, 12, 31, 23, 59, 59, 500_000),
    "1969-12-31T23:59:59.000Z": datetime(1969, 12, 31, 23, 59, 59),
}


@pytest.fixture(autouse=True)
def utc(monkeypatch):
    monkeypatch.setenv("TZ", "UTC")


def integers():
    """Stretches that call for each kind of run: repeats, steps, jumps, and small with outliers."""
    chance = random.Random(1)
    values = []
    for bits in [*range(1, 64), 63]:
        jumps = [chance.randrange(-(2**bits), 2**bits) for _ in range(chance.randrange(1, 600))]
        values += jumps + sorted(jumps[:50]) + sorted(jumps[:50], reverse=True)
        values += [jumps[0]] * chance.randrange(1, 30) + list(range(bits, 40 * bits, bits))
        values += [2 ** min(bits, 60) if n % 290 == 7 else n % 7 - 3 for n in range(700)]
    return values


@pytest.mark.parametrize("codec", ["NONE", "ZLIB", "SNAPPY", "LZ4", "ZSTD"])
def test_pyarrow_reads_what_pigiron_stores(tmp_path, codec):
    output = store_columns(tmp_path, f"OrcStorage('-k -c {codec}')")
    rows = orc.read_table(output / "part-m-00000").to_pylist(maps_as_pydicts="strict")
    for column in STORED_COLUMNS:
        assert [row[column] for row in rows] == stored_values(column), column


def test_pyarrow_reads_many_stripes(tmp_path):
    rows = [{"n": n, "word": f"w{n % 9}", "text": f"t{at}"} for at, n in enumerate(integers())]
    (tmp_path / "in").write_text("".join("{n}\t{word}\t{text}\n".format(**row) for row in rows))
    script = """
        a = LOAD 'in' AS (n:long, word:chararray, text:chararray);
        STORE a INTO 'out' USING OrcStorage('-s 600000 -b 5000');
    """
    run_pigiron(tmp_path, script)
    stored = orc.ORCFile(tmp_path / "out/part-m-00000")
    assert stored.nstripes > 2
    assert stored.read().to_pylist() == rows


def test_pyarrow_reads_times_decimals_and_lists(tmp_path):
    (tmp_path / "in").write_text(
        "".join(f"{time}\t-12.50\t{10**37}\t{{(1),()}}\n" for time in TIMES)
    )
    script = """
        a = LOAD 'in' AS (at:datetime, exact:bigdecimal, big:biginteger, ones:{(n:int)});
        STORE a INTO 'out' USING OrcStorage();
    """
    run_pigiron(tmp_path, script)
    assert orc.read_table(tmp_path / "out/part-m-00000").to_pylist() == [
        {"at": time, "exact": Decimal("-12.5"), "big": 10**37, "ones": [1, None]}
        for time in TIMES.values()
    ]


@pytest.mark.parametrize("codec", ["uncompressed", "zlib", "snappy", "lz4", "zstd"])
@pytest.mark.parametrize(("version", "dictionaries"), [("0.11", 0.8), ("0.12", 0), ("0.12", 0.8)])
def test_pigiron_loads_flat_files(tmp_path, codec, version, dictionaries):
    orc.write_table(
        flat_table(),
        tmp_path / "in",
        file_version=version,
        compression=codec,
        stripe_size=20_000,
        dictionary_key_size_threshold=dictionaries,
    )
    assert_loads_flat_table(tmp_path, "in", "OrcStorage()")


@pytest.mark.parametrize("version", ["0.11", "0.12"])
@pytest.mark.parametrize("strategy", ["speed", "compression"])
def test_pigiron_loads_every_kind_of_run(tmp_path, version, strategy):
    values = integers()
    table = pa.table({"n": values})
    orc.write_table(table, tmp_path / "in", file_version=version, compression_strategy=strategy)
    assert run_pigiron(tmp_path, DUMP).split() == [f"({value})" for value in values]


def test_pigiron_loads_times_and_decimals(tmp_path):
    table = {
        "at": pa.array(TIMES.values(), pa.timestamp("us")),
        "instant": pa.array(TIMES.values(), pa.timestamp("ms", "UTC")),
        "day": [date(1, 1, 1)] * len(TIMES),
        "exact": pa.array([Decimal(-(10**30)).scaleb(-4)] * len(TIMES), pa.decimal128(38, 4)),
        "tiny": pa.array([-128] * len(TIMES), pa.int8()),
    }
    orc.write_table(pa.table(table), tmp_path / "in")
    assert run_pigiron(tmp_path, DUMP).split() == [
        f"({time},{time},0001-01-01T00:00:00.000Z,-{10**26},-128)" for time in TIMES
    ]


def test_timestamps_are_clock_times_in_the_machines_zone(tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "America/New_York")
    noon = datetime(2021, 7, 4, 12)
    table = {
        "at": [noon],
        "day": [noon.date()],
        "instant": pa.array([noon], pa.timestamp("s", "UTC")),
    }
    orc.write_table(pa.table(table), tmp_path / "in")
    # The clocks showed 01:30 twice that night.
    (tmp_path / "text").write_text("2021-11-07T05:30:00.000Z\n2021-11-07T06:30:00.000Z\n")
    script = f"""{DUMP}
        b = LOAD 'text' AS (at:datetime); STORE b INTO 'out' USING OrcStorage();
        c = LOAD 'out' USING OrcStorage(); DUMP c;
    """
    assert run_pigiron(tmp_path, script).split() == [
        "(2021-07-04T12:00:00.000-04:00,2021-07-04T00:00:00.000-04:00,2021-07-04T08:00:00.000-04:00)",
        "(2021-11-07T01:30:00.000-04:00)",
        "(2021-11-07T01:30:00.000-05:00)",
    ]
    stored = orc.read_table(tmp_path / "out/part-m-00000")
    assert stored["at"].to_pylist() == [datetime(2021, 11, 7, 1, 30)] * 2


def test_pigiron_loads_nested_values(tmp_path):
    point = {"x": 1, "tags": ["a", None]}
    table = {
        "point": [point, None, {"x": None, "tags": None}],
        "points": [[point, None], [], None],
        "by_number": pa.array([[(1, [2])], None, []], pa.map_(pa.int32(), pa.list_(pa.int32()))),
    }
    orc.write_table(pa.table(table), tmp_path / "in")
    assert run_pigiron(tmp_path, DUMP).split() == [
        "((1,{(a),()}),{(1,{(a),()}),(,)},[1#{(2)}])",
        "(,{},)",
        "((,),,[])",
    ]


def test_files_are_matched_with_the_newest_by_name_or_else_by_position(tmp_path):
    (tmp_path / "in").mkdir()
    tables = [
        {"id": [1], "name": ["fig"], "point": [{"x": 1, "y": 2}]},
        {"point": [{"y": 4}], "id": pa.array([2], pa.int32())},
        {"_col0": [3], "_col1": ["kiwi"]},
    ]
    for number, table in enumerate(tables):
        orc.write_table(pa.table(table), tmp_path / f"in/{number}")
        os.utime(tmp_path / f"in/{number}", (0, 10 - number))
    (tmp_path / "in/empty-bucket").touch()
    assert run_pigiron(tmp_path, DUMP).split() == ["(1,fig,(1,2))", "(2,,(,4))", "(3,kiwi,)"]


def test_an_older_file_with_a_wider_column_is_not_cut_down(tmp_path):
    (tmp_path / "in").mkdir()
    orc.write_table(pa.table({"n": pa.array([2**40], pa.int64())}), tmp_path / "in/old")
    orc.write_table(pa.table({"n": pa.array([1], pa.int32())}), tmp_path / "in/new")
    os.utime(tmp_path / "in/old", (0, 0))
    assert "its column n is long" in run_pigiron(tmp_path, DUMP, fails=True)


@pytest.mark.parametrize(
    ("write", "loader"), [(orc.write_table, "OrcStorage"), (pq.write_table, "ParquetLoader")]
)
def test_the_last_of_a_repeated_map_key_counts(tmp_path, write, loader):
    maps = [[("k", 1), ("k", 2)], None, [("k", n) for n in range(40)], [("j", 3)]]
    write(pa.table({"m": pa.array(maps, pa.map_(pa.string(), pa.int32()))}), tmp_path / "in")
    printed = run_pigiron(tmp_path, f"a = LOAD 'in' USING {loader}(); DUMP a;")
    assert printed == "([k#2])\n()\n([k#39])\n([j#3])\n"
