"""A result's schema from a type hint. A field is its name, its type's keyword and its inner fields."""

from __future__ import annotations

import datetime as dt
import types
import typing
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

_KEYWORDS = {
    bool: "boolean",
    int: "long",
    float: "double",
    str: "chararray",
    Decimal: "bigdecimal",
    dt.datetime: "datetime",
    dt.date: "datetime",
    bytes: "bytearray",
    bytearray: "bytearray",
}
_UNIONS = (typing.Union, getattr(types, "UnionType", typing.Union))


def field(hint: Any, name: str | None = None) -> tuple[str | None, str, Any]:
    kind, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind in _UNIONS:
        choices = [part for part in parts if part is not type(None)]
        return field(choices[0] if len(choices) == 1 else Any, name)
    if kind in _KEYWORDS or not isinstance(kind, type):
        return name, _KEYWORDS.get(kind, "bytearray"), None
    if issubclass(kind, tuple):
        return name, "tuple", _members(kind, parts) or None
    if issubclass(kind, Mapping):
        values = field(parts[1] if parts else Any)
        return name, "map", None if values[1] == "bytearray" else (values,)
    if issubclass(kind, Iterable):
        return name, "bag", tuple(map(field, parts[:1])) or None
    return name, "bytearray", None


def _members(kind: type, parts: tuple[Any, ...]) -> tuple[Any, ...]:
    if hasattr(kind, "_fields"):
        hints = typing.get_type_hints(kind)
        return tuple(field(hints.get(name, Any), name) for name in kind._fields)
    return () if ... in parts else tuple(map(field, parts))
