"""Answers pigiron's requests. They come on a socket in place of standard input, so printing is harmless."""

from __future__ import annotations

import inspect
import os
import struct
import sys
import traceback
import types
import typing
from itertools import chain, repeat, starmap
from pathlib import Path
from typing import Any, Callable

import module_state
import pig_util

from . import hints
from .columns import read_column, write_column, write_encoded
from .values import RefusalError, Zones, encode

Message = dict[str, Any]
_LENGTH = struct.Struct("<I")
_CHANGEABLE = ("bytearray", "tuple", "bag", "map")


class Worker:
    def __init__(self) -> None:
        self._modules: dict[tuple[str, int], types.ModuleType] = {}
        self._instances: dict[int, tuple[Callable[..., Any], bool]] = {}

    def answer(self, frame: bytes) -> bytes:
        [request], at = read_column(frame, 0, is_typed=False)
        results: list[Any] = []
        try:
            if request["do"] != "call":
                return write_column([self._prepare(request)])
            columns = []
            for is_typed in request["typed"]:
                column, at = read_column(frame, at, is_typed)
                columns.append(column)
            function, gives_constants = self._instances[request["instance"]]
            calls = _calls(function, columns, request)
            # A function may give the same list or dict again, changed.
            results.extend(calls if gives_constants else map(encode, calls))
            if len(results) < request["rows"]:
                raise RefusalError("it raised StopIteration")
            return write_column([{}]) + (write_column if gives_constants else write_encoded)(results)
        except BaseException as error:
            row = len(results) if len(results) < request.get("rows", 0) else -1
            return write_column([{"error": _describe(error), "row": row}])

    def _prepare(self, request: Message) -> Message:
        if request["do"] == "close":
            del self._instances[request["instance"]]
            return {}
        Zones.names, Zones.default = tuple(request["zones"].split()), request["zone"]
        recipe = request["recipe"]
        # In Pig each use has a process of its own, and so starts from the file's first values.
        module = _load(recipe["script"]) if request.get("keeps_state") else self._shared(recipe)
        function = getattr(module, recipe["name"], None)
        if not callable(function):
            return {"is_absent": True}
        if request["do"] == "open":
            takes_nothing = inspect.isfunction(function) and not inspect.signature(function).parameters
            called = (lambda *_: function()) if takes_nothing else function
            self._instances[request["instance"]] = called, recipe["result"][1] not in _CHANGEABLE
            return {}
        keeps_state = module_state.may_keep_state(vars(module))
        return {"recipe": recipe, "result": _declared(function), "keeps_state": keeps_state}

    def _shared(self, recipe: Message) -> types.ModuleType:
        key = recipe["script"], recipe["version"]
        if key not in self._modules:
            self._modules[key] = _load(recipe["script"])
        return self._modules[key]


def _load(path: str) -> types.ModuleType:
    module = types.ModuleType(Path(path).stem)
    vars(module).update(__file__=path, outputSchema=pig_util.outputSchema)
    sys.modules.setdefault(module.__name__, module)
    folders = [str(Path(path).parent), str(Path.cwd())]
    sys.path[:] = folders + [folder for folder in sys.path if folder not in folders]
    exec(compile(Path(path).read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


def _declared(function: Callable[..., Any]) -> Any:
    if hasattr(function, "outputSchema"):
        return function.outputSchema
    if not inspect.isfunction(function) or "return" not in function.__annotations__:
        return None
    # The parameters' hints may name what only a type checker imports.
    result = types.SimpleNamespace(__annotations__={"return": function.__annotations__["return"]})
    return (hints.field(typing.get_type_hints(result, inspect.unwrap(function).__globals__)["return"]),)


def _calls(function: Callable[..., Any], columns: list[list[Any]], request: Message) -> typing.Iterator[Any]:
    if columns and not request["spread"]:
        return map(function, *columns)
    rows = zip(*columns) if columns else repeat((), request["rows"])
    return starmap(function, (_spread_out(row, request["spread"]) for row in rows))


def _spread_out(row: tuple[Any, ...], spread: tuple[int, ...]) -> list[Any]:
    parts = [value if at in spread and value is not None else (value,) for at, value in enumerate(row)]
    return list(chain.from_iterable(parts))


def _describe(error: BaseException) -> str:
    if isinstance(error, RefusalError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).parent != Path(__file__).parent]
    text = "".join(traceback.format_exception_only(type(error), error) + traceback.format_list(own[-12:]))
    if isinstance(error, SyntaxError) and not error.msg.startswith("(unicode error)"):
        text += "This is Python 3; a file in Python 2 is registered USING jython."
    return text.rstrip()


def main() -> None:
    channel = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    requests, replies, worker = os.fdopen(channel, "rb"), os.fdopen(os.dup(channel), "wb"), Worker()
    while length := requests.read(_LENGTH.size):
        reply = worker.answer(requests.read(_LENGTH.unpack(length)[0]))
        sys.stdout.flush()
        replies.write(_LENGTH.pack(len(reply)) + reply)
        replies.flush()
