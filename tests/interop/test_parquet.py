"""Parquet passes between pigiron, pyarrow and DuckDB with its values intact.

Run with: PIGIRON=target/release/pigiron "$(scripts/python-env)/bin/pytest" tests/interop
"""

from datetime import date, datetime

import duckdb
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

ROW_GROUP_SIZE = 2048


def query_parts(folder):
    return duckdb.connect().read_parquet(str(folder / "part-*"))


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """The folder in which pigiron stored every column of STORED_COLUMNS."""
    return store_columns(tmp_path_factory.mktemp("stored"), "ParquetStorer()")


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


def write_with_pyarrow(table, path, codec):
    pq.write_table(table, path, compression=codec, row_group_size=ROW_GROUP_SIZE)


def write_with_duckdb(table, path, codec):
    # DuckDB ends a row group only between batches.
    batches = pa.Table.from_batches(table.to_batches(ROW_GROUP_SIZE))
    relation = duckdb.connect().from_arrow(batches)
    relation.write_parquet(str(path), compression=codec, row_group_size=ROW_GROUP_SIZE)


@pytest.mark.parametrize("codec", ["snappy", "gzip", "zstd"])
@pytest.mark.parametrize("write", [write_with_pyarrow, write_with_duckdb])
def test_pigiron_loads_flat_files(tmp_path, write, codec):
    write(flat_table(), tmp_path / "in.parquet", codec)
    assert pq.read_metadata(tmp_path / "in.parquet").num_row_groups > 1
    assert_loads_flat_table(tmp_path, "in.parquet", "ParquetLoader()")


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


def test_hives_timestamps_and_lists_load(tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    times = pa.array([datetime(9999, 12, 31, 23, 59, 59), datetime(1, 1, 1), None])
    table = pa.table({"at": times, "tags": [["a", None], [], None]})
    pq.write_table(
        table,
        tmp_path / "in.parquet",
        use_deprecated_int96_timestamps=True,
        use_compliant_nested_type=False,
    )
    script = """
        a = LOAD 'in.parquet' USING ParquetLoader('at:datetime, tags:{(tag:chararray)}'); DUMP a;
    """
    assert run_pigiron(tmp_path, script).split() == [
        "(9999-12-31T23:59:59.000Z,{(a),()})",
        "(0001-01-01T00:00:00.000Z,{})",
        "(,)",
    ]


def test_a_page_that_asks_for_gigabytes_is_refused(tmp_path):
    path = tmp_path / "in.parquet"
    pq.write_table(pa.table({"n": range(1000)}), path, use_dictionary=False)
    content = path.read_bytes()
    # After "PAR1", the page's kind and the mark of its size.
    path.write_bytes(content[:7] + b"\xfe\xff\xff\xff\x0f" + content[12:])
    script = "a = LOAD 'in.parquet' USING ParquetLoader(); DUMP a;"
    assert "a page over the limit" in run_pigiron(tmp_path, script, fails=True)


def test_a_time_before_1970_is_rounded_down(tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    pq.write_table(pa.table({"c": [datetime(1960, 1, 1, 0, 0, 0, 123_456)]}), tmp_path / "in")
    printed = run_pigiron(tmp_path, "a = LOAD 'in' USING ParquetLoader('c:datetime'); DUMP a;")
    assert printed == "(1960-01-01T00:00:00.123Z)\n"
