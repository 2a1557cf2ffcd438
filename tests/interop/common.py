"""What the tests of each format store and load, and how they run pigiron."""

import os
import subprocess
from functools import cache
from pathlib import Path

import pyarrow as pa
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


def store_columns(folder, storer, columns=STORED_COLUMNS, settings=""):
    """Stores an id and these of STORED_COLUMNS, and gives the output."""
    lines = [
        "\t".join([str(row), *(stored_cases(column)[row][0] for column in columns)]) + "\n"
        for row in range(STORED_ROWS)
    ]
    (folder / "in.tsv").write_text("".join(lines), encoding="utf-8", errors="surrogateescape")
    schema = ", ".join(f"{name}:{STORED_COLUMNS[name][0]}" for name in columns)
    run_pigiron(
        folder,
        f"{settings}\na = LOAD 'in.tsv' AS (id:int, {schema});\nSTORE a INTO 'out' USING {storer};",
    )
    return folder / "out"


@cache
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


def pig_text(value):
    """Java and Python print doubles alike between 0.001 and 10,000,000, where ours all lie."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return value.decode() if isinstance(value, bytes) else str(value)


def assert_loads_flat_table(folder, location, loader):
    """In small splits, so that their edges fall everywhere."""
    script = (
        f"SET pigiron.split.size 5000; a = LOAD '{location}' USING {loader}; DESCRIBE a; DUMP a;"
    )
    described, *dumped = run_pigiron(folder, script).splitlines()
    fields = ",".join(f"{name}: {pig_type}" for name, (pig_type, _, _) in LOADED_COLUMNS.items())
    assert described == f"a: {{{fields}}}"
    assert dumped == [
        f"({','.join(map(pig_text, row.values()))})" for row in flat_table().to_pylist()
    ]
