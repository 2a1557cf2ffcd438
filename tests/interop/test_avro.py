"""Avro passes between pigiron and fastavro with its values intact."""

import os

import fastavro
import pytest
from common import (
    LOADED_COLUMNS,
    STORED_COLUMNS,
    assert_loads_flat_table,
    flat_table,
    run_pigiron,
    store_columns,
    stored_values,
)

PIGGYBANK = "org.apache.pig.piggybank.storage.avro.AvroStorage"
CODECS = ["null", "deflate", "snappy", "bzip2", "xz", "zstandard"]
AVRO_TYPES = {"chararray": "string", "bytearray": "bytes"}

# Avro cannot hold a map without a type.
COLUMNS = [column for column in STORED_COLUMNS if column != "labels"]


def record(name, **fields):
    members = [{"name": field, "type": avro_type} for field, avro_type in fields.items()]
    return {"type": "record", "name": name, "fields": members}


def write(path, schema, rows, **options):
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        fastavro.writer(file, schema, rows, **options)


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("storer", ["AvroStorage", PIGGYBANK])
def test_fastavro_reads_what_pigiron_stores(tmp_path, storer, codec):
    settings = f"""
        SET mapred.output.compress true; SET avro.output.codec '{codec}';
        SET avro.meta.text.owner 'shop';
    """
    output = store_columns(tmp_path, f"{storer}()", COLUMNS, settings)
    with (output / "part-m-00000.avro").open("rb") as file:
        reader = fastavro.reader(file)
        assert (reader.codec, reader.metadata["owner"]) == (codec, "shop")
        rows = list(reader)
    for column in COLUMNS:
        assert [row[column] for row in rows] == stored_values(column), column


@pytest.mark.parametrize("codec", CODECS)
def test_pigiron_loads_flat_files(tmp_path, codec):
    types = {name: AVRO_TYPES.get(pig, pig) for name, (pig, _, _) in LOADED_COLUMNS.items()}
    schema = record("Row", **{name: ["null", avro_type] for name, avro_type in types.items()})
    write(tmp_path / "in.avro", schema, flat_table().to_pylist(), codec=codec, sync_interval=3000)
    assert_loads_flat_table(tmp_path, "in.avro", "AvroStorage()")


def test_a_file_may_be_one_large_block(tmp_path):
    rows = [{"n": n, "s": "x" * (n % 200)} for n in range(30_000)]
    write(tmp_path / "in.avro", record("Row", n="int", s="string"), rows, sync_interval=10**9)
    printed = run_pigiron(tmp_path, "a = LOAD 'in.avro' USING AvroStorage(); DUMP a;")
    assert printed.split() == ["({n},{s})".format(**row) for row in rows]


def test_fields_of_every_type_are_loaded_or_passed_over(tmp_path):
    point = record("Point", x="float", tags={"type": "array", "items": ["string", "null"]})
    schema = record(
        "Row",
        points={"type": "array", "items": ["null", point]},
        places={"type": "map", "values": "Point"},
        either=["null", "long", "string", {"type": "fixed", "name": "Two", "size": 2}],
        state=["null", {"type": "enum", "name": "State", "symbols": ["ON", "OFF"]}],
        nothing="null",
        last="int",
    )
    one = {"x": 0.5, "tags": ["a", None]}
    rows = [
        {"points": [one, None], "places": {"k": one}, "either": 7, "state": "OFF", "last": 1},
        {"points": [], "places": {}, "either": b"ab", "state": None, "last": 2},
    ]
    write(tmp_path / "in.avro", schema, rows)
    script = """
        a = LOAD 'in.avro' USING AvroStorage(); DUMP a;
        b = FOREACH a GENERATE last; DUMP b;
    """
    assert run_pigiron(tmp_path, script).split() == [
        "({(0.5,{(a),()}),(,)},[k#(0.5,{(a),()})],7,OFF,,1)",
        "({},[],ab,,,2)",
        "(1)",
        "(2)",
    ]


def test_the_newest_file_gives_the_schema(tmp_path):
    newer = record("Row", id="long")
    newer["fields"].append({"name": "unit", "type": "string", "default": "kg"})
    write(tmp_path / "in/a.avro", newer, [{"id": 2**40, "unit": "g"}])
    write(tmp_path / "in/b.avro", record("Row", gone="string", id="int"), [{"gone": "x", "id": 1}])
    os.utime(tmp_path / "in/b.avro", (0, 0))
    printed = run_pigiron(tmp_path, "a = LOAD 'in' USING AvroStorage(); DESCRIBE a; DUMP a;")
    assert printed == "a: {id: long,unit: chararray}\n(1099511627776,g)\n(1,kg)\n"


def test_records_nested_without_end_are_refused(tmp_path):
    chain = None
    for _ in range(250):
        chain = {"next": chain}
    write(tmp_path / "in.avro", record("Link", next=["null", "Link"]), [chain])
    script = "a = LOAD 'in.avro' USING AvroStorage('', '-r'); DUMP a;"
    assert "nested deeper than the limit" in run_pigiron(tmp_path, script, fails=True)
