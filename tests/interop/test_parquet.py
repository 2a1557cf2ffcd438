"""Parquet passes between pigiron, pyarrow and DuckDB with its values intact.

Run with: PIGIRON=target/release/pigiron "$(scripts/python-env)/bin/pytest" tests/interop
"""

import os
import subprocess
from datetime import date, datetime
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

NULL = ("", None)

# For each column: its type in Pig and in DuckDB, and pairs of Pig's text and the value read back.
STORED_COLUMNS = {
    "flag": ("boolean", "BOOLEAN", [("true", True), ("false", False), NULL]),
    "small": ("int", "INTEGER", [("-2147483648", -(2**31)), ("2147483647", 2**31 - 1), NULL]),
    "large": (
        "long",
        "BIGINT",
        [("-9223372036854775808", -(2**63)), NULL, ("9223372036854775807", 2**63 - 1)],
    ),
    "single": ("float", "FLOAT", [NULL, ("1.5", 1.5), ("0.1", 0.10000000149011612)]),
    "precise": ("double", "DOUBLE", [("0.1", 0.1), ("1.0E10", 1e10), ("-Infinity", float("-inf"))]),
    "words": (
        "chararray",
        "VARCHAR",
        [("pêche", "pêche"), NULL, ('日本語, "quoted" and long', '日本語, "quoted" and long')],
    ),
    # The surrogate is written as the byte 0xFF, which is not UTF-8.
    "raw": ("bytearray", "BLOB", [("007", b"007"), ("a\udcffb", b"a\xffb"), NULL]),
    "pair": (
        "tuple(n:int, w:chararray)",
        "STRUCT(n INTEGER, w VARCHAR)",
        [("(7,up)", {"n": 7, "w": "up"}), NULL, ("(,only)", {"n": None, "w": "only"})],
    ),
    "pairs": (
        "bag{t:tuple(n:int, w:chararray)}",
        "STRUCT(n INTEGER, w VARCHAR)[]",
        [
            ("{(1,a),(2,b)}", [{"n": 1, "w": "a"}, {"n": 2, "w": "b"}]),
            ("{}", []),
            NULL,
            ("{(,c)}", [{"n": None, "w": "c"}]),
        ],
    ),
    "singles": (
        "bag{t:tuple(n:long)}",
        "STRUCT(n BIGINT)[]",
        [("{}", []), ("{(1),(2),(2)}", [{"n": 1}, {"n": 2}, {"n": 2}]), NULL],
    ),
    "counts": (
        "map[int]",
        "MAP(VARCHAR, INTEGER)",
        [("[k#1,z#26]", {"k": 1, "z": 26}), ("[]", {}), NULL, ("[none#]", {"none": None})],
    ),
    "labels": ("map[]", "MAP(VARCHAR, BLOB)", [("[k#v,n#1]", {"k": b"v", "n": b"1"}), NULL]),
    "tuple_of_all": (
        "tuple(p:tuple(x:double, y:boolean), g:bag{t:tuple(n:int)}, m:map[chararray])",
        "STRUCT(p STRUCT(x DOUBLE, y BOOLEAN), g STRUCT(n INTEGER)[], m MAP(VARCHAR, VARCHAR))",
        [
            (
                "((0.5,true),{(1),(2)},[k#v])",
                {"p": {"x": 0.5, "y": True}, "g": [{"n": 1}, {"n": 2}], "m": {"k": "v"}},
            ),
            NULL,
            ("((,false),{},[])", {"p": {"x": None, "y": False}, "g": [], "m": {}}),
        ],
    ),
    "bag_of_all": (
        "bag{t:tuple(p:tuple(x:int, y:float), g:bag{u:tuple(w:chararray)}, m:map[long])}",
        "STRUCT(p STRUCT(x INTEGER, y FLOAT), g STRUCT(w VARCHAR)[], m MAP(VARCHAR, BIGINT))[]",
        [
            (
                "{((1,2.5),{(a),(b)},[k#3]),((4,),{},[])}",
                [
                    {"p": {"x": 1, "y": 2.5}, "g": [{"w": "a"}, {"w": "b"}], "m": {"k": 3}},
                    {"p": {"x": 4, "y": None}, "g": [], "m": {}},
                ],
            ),
            ("{}", []),
            NULL,
        ],
    ),
    "map_of_tuples": (
        "map[tuple(n:int, w:chararray)]",
        "MAP(VARCHAR, STRUCT(n INTEGER, w VARCHAR))",
        [NULL, ("[a#(1,x),b#(,y)]", {"a": {"n": 1, "w": "x"}, "b": {"n": None, "w": "y"}})],
    ),
    "map_of_bags": (
        "map[bag{t:tuple(n:int)}]",
        "MAP(VARCHAR, STRUCT(n INTEGER)[])",
        [("[a#{(1),(2)},b#{}]", {"a": [{"n": 1}, {"n": 2}], "b": []}), ("[]", {}), NULL],
    ),
    "map_of_maps": (
        "map[map[int]]",
        "MAP(VARCHAR, MAP(VARCHAR, INTEGER))",
        [("[a#[x#1,y#2],b#[]]", {"a": {"x": 1, "y": 2}, "b": {}}), NULL],
    ),
}
# One more than any column has cases, so that the last row is null throughout.
STORED_ROWS = max(len(cases) for _, _, cases in STORED_COLUMNS.values()) + 1

# For each column: its type in Pig and in Arrow, and its value in row n.
LOADED_COLUMNS = {
    "id": ("int", pa.int32(), lambda n: n),
    "flag": ("boolean", pa.bool_(), lambda n: n % 2 == 0),
    "large": ("long", pa.int64(), lambda n: (n - 5000) * 10**12),
    "single": ("float", pa.float32(), lambda n: n / 4),
    "precise": ("double", pa.float64(), lambda n: -n / 8 - 1),
    "repeated": ("chararray", pa.string(), lambda n: ("fig", "pêche", "日本語")[n % 3]),
    "varied": ("chararray", pa.string(), lambda n: f"a longer text, number {n}"),
    "raw": ("bytearray", pa.binary(), lambda n: b"r%d" % n),
}
LOADED_ROWS = 10_000
ROW_GROUP_SIZE = 2048


def run_pigiron(folder, script, fails=False):
    binary = os.environ.get("PIGIRON")
    if not binary:
        pytest.fail("set PIGIRON to the path of the pigiron binary", pytrace=False)
    (folder / "script.pig").write_text(script)
    finished = subprocess.run(
        [Path(binary).resolve(), "-x", "local", "script.pig"],
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert (finished.returncode != 0) == fails, finished.stderr
    return finished.stderr if fails else finished.stdout


def stored_cases(column):
    cases = STORED_COLUMNS[column][2]
    return cases + [NULL] * (STORED_ROWS - len(cases))


def stored_values(column):
    return [value for _, value in stored_cases(column)]


def query_parts(folder):
    return duckdb.connect().read_parquet(str(folder / "part-*"))


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """The folder in which pigiron stored every column of STORED_COLUMNS."""
    folder = tmp_path_factory.mktemp("stored")
    lines = [
        "\t".join([str(row), *(stored_cases(column)[row][0] for column in STORED_COLUMNS)]) + "\n"
        for row in range(STORED_ROWS)
    ]
    (folder / "in.tsv").write_text("".join(lines), encoding="utf-8", errors="surrogateescape")
    schema = ", ".join(f"{name}:{pig_type}" for name, (pig_type, _, _) in STORED_COLUMNS.items())
    run_pigiron(
        folder,
        f"a = LOAD 'in.tsv' AS (id:int, {schema});\nSTORE a INTO 'out' USING ParquetStorer();",
    )
    return folder / "out"


@pytest.mark.parametrize("column", STORED_COLUMNS)
def test_pyarrow_reads_what_pigiron_stores(stored, column):
    table = pq.read_table(stored, columns=["id", column]).to_pylist(maps_as_pydicts="strict")
    rows = sorted(table, key=lambda row: row["id"])
    assert [row[column] for row in rows] == stored_values(column)


@pytest.mark.parametrize("column", STORED_COLUMNS)
def test_duckdb_reads_what_pigiron_stores(stored, column):
    relation = query_parts(stored).order("id").select(column)
    assert relation.types == [duckdb.sqltype(STORED_COLUMNS[column][1])]
    assert [value for (value,) in relation.fetchall()] == stored_values(column)


def test_pigiron_compresses_with_snappy(stored):
    group = pq.read_metadata(min(stored.glob("part-*"))).row_group(0)
    assert {group.column(index).compression for index in range(group.num_columns)} == {"SNAPPY"}


def test_bags_made_by_group_are_lists_of_structs(tmp_path):
    (tmp_path / "in.tsv").write_text("a\t1\nb\t2\na\t3\n\t4\n")
    run_pigiron(
        tmp_path,
        """
        a = LOAD 'in.tsv' AS (k:chararray, n:int);
        g = FOREACH (GROUP a BY k) GENERATE group AS k, a AS members;
        STORE g INTO 'out' USING ParquetStorer();
        """,
    )
    from_pyarrow = [tuple(row.values()) for row in pq.read_table(tmp_path / "out").to_pylist()]
    for rows in (from_pyarrow, query_parts(tmp_path / "out").fetchall()):
        assert {key: sorted(bag, key=lambda member: member["n"]) for key, bag in rows} == {
            "a": [{"k": "a", "n": 1}, {"k": "a", "n": 3}],
            "b": [{"k": "b", "n": 2}],
            None: [{"k": None, "n": 4}],
        }


@pytest.fixture(scope="module")
def flat_table():
    """Every column of LOADED_COLUMNS, each with nulls in different rows."""
    return pa.table(
        {
            name: pa.array(
                [None if n % 11 == position else value(n) for n in range(LOADED_ROWS)], arrow_type
            )
            for position, (name, (_, arrow_type, value)) in enumerate(LOADED_COLUMNS.items())
        }
    )


def write_with_pyarrow(table, path, codec):
    pq.write_table(table, path, compression=codec, row_group_size=ROW_GROUP_SIZE)


def write_with_duckdb(table, path, codec):
    # DuckDB ends a row group only between batches.
    batches = pa.Table.from_batches(table.to_batches(ROW_GROUP_SIZE))
    relation = duckdb.connect().from_arrow(batches)
    relation.write_parquet(str(path), compression=codec, row_group_size=ROW_GROUP_SIZE)


def pig_text(value):
    """Java and Python print doubles alike between 0.001 and 10,000,000, where ours all lie."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return value.decode() if isinstance(value, bytes) else str(value)


@pytest.mark.parametrize("codec", ["snappy", "gzip", "zstd"])
@pytest.mark.parametrize("write", [write_with_pyarrow, write_with_duckdb])
def test_pigiron_loads_flat_files(tmp_path, flat_table, write, codec):
    write(flat_table, tmp_path / "in.parquet", codec)
    assert pq.read_metadata(tmp_path / "in.parquet").num_row_groups > 1

    printed = run_pigiron(
        tmp_path, "a = LOAD 'in.parquet' USING ParquetLoader();\nDESCRIBE a;\nDUMP a;"
    )

    described, *dumped = printed.splitlines()
    fields = ",".join(f"{name}: {pig_type}" for name, (pig_type, _, _) in LOADED_COLUMNS.items())
    assert described == f"a: {{{fields}}}"
    assert dumped == [
        f"({','.join(map(pig_text, row.values()))})" for row in flat_table.to_pylist()
    ]


def write_folder(folder, *columns):
    (folder / "in").mkdir()
    for number, column in enumerate(columns):
        pq.write_table(pa.table({"c": column}), folder / "in" / f"{number}.parquet")


def test_times_of_any_unit_load_as_datetimes_and_never_as_mixed_numbers(tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    moment = datetime(2021, 3, 4, 5, 6, 7)
    times = [pa.array([moment], pa.timestamp(unit)) for unit in ["ms", "us", "ns"]]
    write_folder(tmp_path, *times, pa.array([date(2021, 3, 4)]))

    printed = run_pigiron(tmp_path, "a = LOAD 'in' USING ParquetLoader('c:datetime'); DUMP a;")
    assert printed.split() == ["(2021-03-04T05:06:07.000Z)"] * 3 + ["(2021-03-04T00:00:00.000Z)"]
    refusal = run_pigiron(tmp_path, "a = LOAD 'in' USING ParquetLoader(); DUMP a;", fails=True)
    assert "another unit" in refusal


def test_a_column_of_nulls_takes_its_type_from_another_file(tmp_path):
    write_folder(tmp_path, pa.array([None]), pa.array(["fig"]), pa.array([None]))
    printed = run_pigiron(tmp_path, "a = LOAD 'in' USING ParquetLoader(); DESCRIBE a; DUMP a;")
    assert printed == "a: {c: chararray}\n()\n(fig)\n()\n"


def test_two_columns_of_one_name_are_refused(tmp_path):
    pq.write_table(pa.Table.from_arrays([[1], [2]], names=["c", "c"]), tmp_path / "in.parquet")
    script = "a = LOAD 'in.parquet' USING ParquetLoader(); DUMP a;"
    assert "two columns named c" in run_pigiron(tmp_path, script, fails=True)


@pytest.mark.parametrize("write_statistics", [True, False])
def test_count_skips_nulls_whether_or_not_statistics_tell(tmp_path, write_statistics):
    table = pa.table({"whole": [1, 2, 3, 4], "gaps": [1, 2, None, 4], "name": list("abcd")})
    pq.write_table(
        table, tmp_path / "in.parquet", row_group_size=2, write_statistics=write_statistics
    )
    script = """
        a = LOAD 'in.parquet' USING ParquetLoader();
        b = FOREACH (GROUP a ALL) GENERATE COUNT(a), COUNT(a.gaps), COUNT(a.name);
        DUMP b;
        c = FOREACH (GROUP a ALL) GENERATE COUNT(a), SUM(a.$0), COUNT(a.name), MAX(a.name);
        DUMP c;
        d = FOREACH (GROUP a ALL) GENERATE COUNT(a);
        DUMP d;
    """
    assert run_pigiron(tmp_path, script) == "(4,3,4)\n(4,10,4,d)\n(4)\n"
