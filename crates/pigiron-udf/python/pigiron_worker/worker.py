"""Answers pigiron's requests. They come on a socket in place of standard input, so printing is harmless."""

from __future__ import annotations

import inspect
import os
import struct
import sys
import tokenize
import traceback
import types
import typing
from itertools import chain, repeat, starmap
from pathlib import Path
from typing import Any, Callable

import module_state
import pig_util

from . import hints
from .columns import read_column, write_column
from .values import RefusalError, Zones

Message = dict[str, Any]
_LENGTH = struct.Struct("<I")


class Worker:
    def __init__(self) -> None:
        self._modules: dict[tuple[str, int], tuple[types.ModuleType, str]] = {}
        self._instances: dict[int, Callable[..., Any]] = {}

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
            results.extend(_calls(self._instances[request["instance"]], columns, request))
            if len(results) < request["rows"]:
                raise RefusalError("it raised StopIteration")
            return write_column([{}]) + write_column(results)
        except BaseException as error:
            row = len(results) if len(results) < request.get("rows", 0) else -1
            return write_column([{"error": _describe(error), "row": row}])

    def _prepare(self, request: Message) -> Message:
        if request["do"] == "close":
            del self._instances[request["instance"]]
            return {}
        Zones.names, Zones.default = tuple(request["zones"].split()), request["zone"]
        recipe = request["recipe"]
        module, source = self._module(recipe["script"], recipe["version"])
        function = getattr(module, recipe["name"], None)
        if not callable(function):
            return {"is_absent": True}
        if request["do"] == "open":
            takes_nothing = inspect.isfunction(function) and not inspect.signature(function).parameters
            self._instances[request["instance"]] = (lambda *_: function()) if takes_nothing else function
            return {}
        keeps_state = module_state.may_keep_state(vars(module), source)
        return {"recipe": recipe, "result": _declared(function), "keeps_state": keeps_state}

    def _module(self, path: str, version: int) -> tuple[types.ModuleType, str]:
        if (path, version) not in self._modules:
            with tokenize.open(path) as file:
                source = file.read()
            module = types.ModuleType(Path(path).stem)
            vars(module).update(__file__=path, outputSchema=pig_util.outputSchema)
            sys.modules.setdefault(module.__name__, module)
            sys.path[:0] = [str(Path(path).parent), str(Path.cwd())]
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
            self._modules[path, version] = module, source
        return self._modules[path, version]


def _declared(function: Callable[..., Any]) -> Any:
    if hasattr(function, "outputSchema"):
        return function.outputSchema
    hint = typing.get_type_hints(function).get("return") if inspect.isfunction(function) else None
    return hint and (hints.field(hint),)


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
    if isinstance(error, SyntaxError):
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
