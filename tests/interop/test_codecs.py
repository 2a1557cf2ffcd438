"""Text passes between pigiron and other implementations of snappy, lz4 and zstd."""

import struct

import cramjam
import pytest
from common import run_pigiron

TEXT = b"".join(b"%d\tfig and kiwi\n" % number for number in range(40_000))
HALVES = TEXT[:300_001], TEXT[300_001:]

COMPRESS = {
    "snappy": cramjam.snappy.compress_raw,
    "lz4": lambda block: cramjam.lz4.compress_block(block, store_size=False),
}
DECOMPRESS = {
    "snappy": lambda block, _: cramjam.snappy.decompress_raw(block),
    "lz4": lambda block, size: cramjam.lz4.decompress_block(block, output_len=size),
}


def assert_loads(folder, extension, content):
    (folder / f"in.{extension}").write_bytes(content)
    run_pigiron(folder, f"a = LOAD 'in.{extension}'; STORE a INTO 'out';")
    assert (folder / "out/part-m-00000").read_bytes() == TEXT


@pytest.mark.parametrize("extension", COMPRESS)
def test_pigiron_loads_hadoops_blocks_of_several_parts(tmp_path, extension):
    parts = [bytes(COMPRESS[extension](half)) for half in HALVES]
    framed = b"".join(struct.pack(">I", len(part)) + part for part in parts)
    assert_loads(tmp_path, extension, struct.pack(">I", len(TEXT)) + framed + bytes(4))


@pytest.mark.parametrize(
    ("extension", "codec"),
    [("snappy", cramjam.snappy), ("lz4", cramjam.lz4), ("zst", cramjam.zstd)],
)
def test_pigiron_loads_the_frames_of_command_line_tools(tmp_path, extension, codec):
    assert_loads(tmp_path, extension, b"".join(bytes(codec.compress(half)) for half in HALVES))


@pytest.mark.parametrize(
    ("extension", "codec"), [("snappy", "Snappy"), ("lz4", "Lz4"), ("zst", "ZStandard")]
)
def test_others_read_what_pigiron_stores(tmp_path, extension, codec):
    (tmp_path / "in").write_bytes(TEXT)
    script = f"""
        a = LOAD 'in'; STORE a INTO 'named.{extension}'; exec;
        SET output.compression.enabled true;
        SET output.compression.codec org.apache.hadoop.io.compress.{codec}Codec;
        STORE a INTO 'set';
    """
    run_pigiron(tmp_path, script)
    for folder in (f"named.{extension}", "set"):
        stored = (tmp_path / folder / f"part-m-00000.{extension}").read_bytes()
        text = cramjam.zstd.decompress(stored) if extension == "zst" else unframe(stored, extension)
        assert bytes(text) == TEXT


def unframe(stored, extension):
    text = b""
    while stored:
        size, length = struct.unpack_from(">II", stored)
        assert max(size, length) <= 256 << 10, "Hadoop's buffer is no larger"
        text += bytes(DECOMPRESS[extension](stored[8 : 8 + length], size))
        stored = stored[8 + length :]
    return text
