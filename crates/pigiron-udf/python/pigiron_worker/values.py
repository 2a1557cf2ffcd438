"""One value to and from pigiron's encoding: a byte for its type, and then its content."""

from __future__ import annotations

import datetime as dt
import numbers
import struct
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any, Callable

BOOLEAN, INT, LONG, FLOAT, DOUBLE, DATETIME, BYTES, TEXT = range(1, 9)
BIGINTEGER, BIGDECIMAL, MAP, TUPLE, BAG = range(9, 14)

NUMBER_FORMATS = {BOOLEAN: "?", INT: "i", LONG: "q", FLOAT: "f", DOUBLE: "d"}
_NUMBERS = {tag: struct.Struct("<B" + code) for tag, code in NUMBER_FORMATS.items()}
_DATETIME = struct.Struct("<Bi4xq")
_LENGTH = struct.Struct("<I")

_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.timezone.utc)
_MILLISECOND = dt.timedelta(milliseconds=1)
_NAMED_ZONES = 1 << 30


class RefusalError(Exception):
    """A mistake that the worker itself found. Its message says all, with no traceback."""


class Zones:
    """A zone's code is its offset in milliseconds, or its place in pigiron's list of names."""

    names: tuple[str, ...] = ()
    default = 0

    @classmethod
    def of(cls, code: int) -> dt.tzinfo:
        if code < _NAMED_ZONES:
            return dt.timezone(code * _MILLISECOND)
        from zoneinfo import ZoneInfo

        return ZoneInfo(cls.names[code - _NAMED_ZONES])


def decode(data: bytes) -> Any:
    return _DECODERS[data[0]](data) if data else None


def _items(data: bytes) -> Iterator[Any]:
    at = 1
    while at < len(data):
        end = at + 4 + _LENGTH.unpack_from(data, at)[0]
        yield decode(data[at + 4 : end])
        at = end


def _datetime(data: bytes) -> dt.datetime:
    _, zone, millis = _DATETIME.unpack(data)
    time: dt.datetime = _EPOCH + millis * _MILLISECOND
    return time.astimezone(Zones.of(zone))


def _number(data: bytes) -> Any:
    return _NUMBERS[data[0]].unpack(data)[1]


_DECODERS: dict[int, Callable[[bytes], Any]] = {
    **dict.fromkeys(_NUMBERS, _number),
    DATETIME: _datetime,
    BYTES: lambda data: bytearray(data[1:]),
    TEXT: lambda data: data[1:].decode(),
    BIGINTEGER: lambda data: int(data[1:]),
    BIGDECIMAL: lambda data: Decimal(data[1:].decode()),
    MAP: lambda data: dict(_items(data)),
    TUPLE: lambda data: tuple(_items(data)),
    BAG: lambda data: list(_items(data)),
}


def encode(value: Any) -> bytes:
    if value is None:
        return b""
    if isinstance(value, str):
        return _tagged(TEXT, value.encode(errors="replace"))
    if isinstance(value, bool):
        return _NUMBERS[BOOLEAN].pack(BOOLEAN, value)
    if isinstance(value, int):
        fits = -(2**63) <= value < 2**63
        return _NUMBERS[LONG].pack(LONG, value) if fits else _tagged(BIGINTEGER, b"%d" % value)
    if isinstance(value, float):
        return _NUMBERS[DOUBLE].pack(DOUBLE, value)
    if isinstance(value, tuple):
        return _listed(TUPLE, value)
    return _encode_rare(value)


def _encode_rare(value: Any) -> bytes:
    if isinstance(value, (bytes, bytearray)):
        return _tagged(BYTES, bytes(value))
    if isinstance(value, Mapping):
        return _listed(MAP, {str(key): entry for key, entry in value.items()}.items())
    if isinstance(value, Decimal):
        return _tagged(BIGDECIMAL, str(value).encode()) if value.is_finite() else encode(float(value))
    if isinstance(value, dt.date):
        return _encode_time(value)
    if isinstance(value, numbers.Real):
        return encode(int(value) if isinstance(value, numbers.Integral) else float(value))
    if isinstance(value, Iterable):
        return _listed(BAG, (item if isinstance(item, tuple) else (item,) for item in value))
    raise RefusalError(f"it gave a value of the class {type(value).__name__}, which is not a Pig type")


def _encode_time(value: dt.date) -> bytes:
    time = value if isinstance(value, dt.datetime) else dt.datetime.combine(value, dt.time())
    offset = time.utcoffset()
    if offset is None:
        time = time.replace(tzinfo=Zones.of(Zones.default))
    zone = Zones.default if offset is None else offset // _MILLISECOND
    return _DATETIME.pack(DATETIME, zone, (time - _EPOCH) // _MILLISECOND)


def _tagged(tag: int, content: bytes) -> bytes:
    return bytes((tag,)) + content


def _listed(tag: int, items: Iterable[Any]) -> bytes:
    return _tagged(tag, b"".join([_LENGTH.pack(len(item)) + item for item in map(encode, items)]))
