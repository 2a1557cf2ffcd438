"""Columns to and from lists. One of plain text or numbers is converted whole, with no loop in Python."""

from __future__ import annotations

import struct
from array import array
from itertools import accumulate, chain, repeat
from typing import Any

from .values import BOOLEAN, DOUBLE, LONG, NUMBER_FORMATS, TEXT, decode, encode

_HEADER = struct.Struct("<II")
_NULL = -1
_NULL_BYTES = struct.pack("<i", _NULL)
_TEXT_TAG = chr(TEXT)
_TAGS = {bool: BOOLEAN, int: LONG, float: DOUBLE}


def read_column(frame: bytes, start: int, is_typed: bool) -> tuple[list[Any], int]:
    """The values of the column at `start`, and where it ends. `is_typed` says that they have one type."""
    rows, length = _HEADER.unpack_from(frame, start)
    first = start + _HEADER.size + 4 * rows
    sizes, data = array("i", frame[start + _HEADER.size : first]), frame[first : first + length]
    nulls = sizes.count(_NULL) if frame.find(_NULL_BYTES, start, first) >= 0 else 0
    values = _simple(data, rows - nulls) if is_typed and data else None
    if values is None:
        ends = list(accumulate(size + 1 for size in sizes))
        values = [decode(data[at:end]) for at, end in zip(chain([0], ends), ends)]
    elif len(values) < rows:
        present = iter(values)
        values = [None if size == _NULL else next(present) for size in sizes]
    return values, first + length


def _simple(data: bytes, count: int) -> list[Any] | None:
    """The values that are not null. Texts are told apart by their tags, unless one holds that byte."""
    if data[0] in NUMBER_FORMATS:
        return list(chain.from_iterable(struct.iter_unpack("<x" + NUMBER_FORMATS[data[0]], data)))
    texts = data[1:].decode().split(_TEXT_TAG) if data[0] == TEXT else []
    return texts if len(texts) == count else None


def write_column(values: list[Any]) -> bytes:
    if values and type(values[0]) is str and (texts := _plain(values, str)):
        return _column(*texts)
    kinds = set(map(type, values))
    present = [value for value in values if value is not None] if type(None) in kinds else values
    kinds.discard(type(None))
    plain = _plain(present, kinds.pop()) if len(kinds) == 1 else None
    if plain is None:
        return write_encoded(list(map(encode, values)))
    sizes, data = plain
    if len(present) < len(values):
        known = iter(sizes)
        sizes = array("i", [_NULL if value is None else next(known) for value in values])
    return _column(sizes, data)


def write_encoded(values: list[bytes]) -> bytes:
    return _column(array("i", [len(value) - 1 for value in values]), b"".join(values))


def _column(sizes: array[int], data: bytes) -> bytes:
    return _HEADER.pack(len(sizes), len(data)) + sizes.tobytes() + data


def _plain(values: list[Any], kind: type) -> tuple[array[int], bytes] | None:
    try:
        if kind is str:
            text = _TEXT_TAG + _TEXT_TAG.join(values)
            encoded = values if text.isascii() else map(str.encode, values)
            return array("i", struct.pack(f"{len(values)}i", *map(len, encoded))), text.encode()
        tag = _TAGS[kind]
        number = struct.Struct("<B" + NUMBER_FORMATS[tag])
        data = b"".join(map(number.pack, repeat(tag), values))
        return array("i", [number.size - 1]) * len(values), data
    except (KeyError, TypeError, UnicodeEncodeError, struct.error):
        return None
