"""Filters skip row groups and stripes, and keep the rows that they keep from text."""

import math

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from common import run_pigiron
from pyarrow import orc

GROUPS = [
    {"n": [1, 2, 3], "d": [1.0, math.nan, 2.0], "s": ["a", "b", "z"], "f": [0.1, 0.2, 0.3]},
    {"n": [5, 5, 5], "d": [0.0, -0.0, 1.0], "s": ["é", "日本", "😀"], "f": [1.0, 1.0, 1.0]},
    {"n": [None] * 3, "d": [math.nan] * 3, "s": [None] * 3, "f": [None] * 3},
    {
        "n": [-9, None, 10],
        "d": [math.nan, -0.0, None],
        "s": ["z" * 2000, "a", None],
        "f": [2.0] * 3,
    },
]
SCHEMA = pa.schema({"n": pa.int32(), "d": pa.float64(), "s": pa.string(), "f": pa.float32()})
CONDITIONS = [
    *(
        f"{field} {comparison} {constant}"
        for comparison in ("==", "!=", "<", "<=", ">", ">=")
        for field, constant in [
            ("n", 5),
            ("n", "3L"),
            ("n", 2.5),
            ("d", 0.0),
            ("d", 3),
            ("f", "0.3F"),
            ("f", 0.1),
            ("s", "'z'"),
            ("s", "'日本'"),
            ("(chararray)n", "'2'"),
            ("(int)f", 0),
        ]
    ),
    "n IS NULL",
    "s IS NOT NULL",
    "NOT (n > 3 OR s == 'a')",
    "NOT (n < 3 AND d < 5)",
    "n IN (10, 2) AND 1.5 <= f",
]
LOADERS = {"parquet": "ParquetLoader()", "orc": "OrcStorage()", "own": "OrcStorage()"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Each group is a file of its own, in each format."""
    folder = tmp_path_factory.mktemp("groups")
    for name, write in [("parquet", pq.write_table), ("orc", orc.write_table)]:
        (folder / name).mkdir()
        for number, group in enumerate(GROUPS):
            write(pa.table(group, SCHEMA), folder / name / str(number))
    for number in range(len(GROUPS)):
        script = f"a = LOAD 'orc/{number}' USING OrcStorage();"
        run_pigiron(folder, f"{script} STORE a INTO 'own/{number}' USING OrcStorage();")
    run_pigiron(folder, "a = LOAD 'parquet' USING ParquetLoader(); STORE a INTO 'text';")
    return folder


def filtered(folder, load):
    filters = (f"b = FILTER a BY {it}; DUMP b; DESCRIBE b;" for it in CONDITIONS)
    printed = run_pigiron(folder, f"a = LOAD {load};" + "\n".join(filters))
    return dict(zip(CONDITIONS, printed.split("b: {")[:-1], strict=True))


@pytest.mark.parametrize("name", LOADERS)
def test_no_row_that_passes_is_skipped(folder, name):
    from_text = filtered(folder, "'text' AS (n:int, d:double, s:chararray, f:float)")
    assert filtered(folder, f"'{name}' USING {LOADERS[name]}") == from_text


@pytest.mark.parametrize("name", LOADERS)
def test_groups_that_cannot_pass_are_not_read(folder, tmp_path, name):
    """A file whose data is wiped out fails only the scripts that read it."""
    whole = next(path for path in sorted((folder / name).rglob("[0p]*")) if path.is_file())
    content = whole.read_bytes()
    length = 100 if name == "parquet" else orc.ORCFile(whole).content_length - 4
    (tmp_path / "in").write_bytes(content[:4] + b"\xff" * length + content[4 + length :])
    script = f"a = LOAD 'in' USING {LOADERS[name]}; b = FILTER a BY %s; DUMP b;"
    for condition in ("n > 3", "n IS NULL", "s > 'zz' OR n == 4L", "d < -1.0", "n < -1"):
        assert run_pigiron(tmp_path, script % condition) == ""
    assert "cannot read" in run_pigiron(tmp_path, script % "n > 2", fails=True)
