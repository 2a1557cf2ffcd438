"""Whether a file of functions could carry something from one row to the next. Also Python 2, for Jython."""

import os
import re
import sys
import types

MYPY = False
if MYPY:
    from typing import Any

_CONSTANTS = (type(None), bool, int, type(2**99), float, bytes, str, type(b"".decode()), frozenset)
_INERT = _CONSTANTS + (types.BuiltinFunctionType, type(re.compile("")))

# An outer variable, an attribute that is set inside a function, or a repeatable run of random numbers.
_CHANGES = re.compile(
    r"^\s*(global|nonlocal)\s|^[ \t]+(?!self\.)[\w.]+\.\w+\s*[-+*/|]?=(?!=)|\bseed\(", re.MULTILINE
)


def may_keep_state(names):
    # type: (dict[str, Any]) -> bool
    """`names` are the file's globals. The user's own modules that it imports count too."""
    folders = (os.path.dirname(names["__file__"]) + os.sep, os.getcwd() + os.sep)
    seen = []  # type: list[object]

    def is_new(value):
        # type: (object) -> bool
        if any(value is known for known in seen):
            return False
        seen.append(value)
        return True

    def in_module(variables):
        # type: (dict[str, Any]) -> bool
        if not ((variables is names or _is_users(variables, folders)) and is_new(variables)):
            return False
        own = [value for name, value in variables.items() if not name.startswith("__")]
        return bool(_CHANGES.search(_source(variables))) or in_value(tuple(own))

    def in_value(value):
        # type: (Any) -> bool
        if isinstance(value, tuple):
            return any(in_value(member) for member in value)
        if isinstance(value, types.ModuleType):
            return in_module(vars(value))
        if isinstance(value, types.FunctionType):
            return is_new(value) and (in_module(value.__globals__) or in_value(_variables(value)))
        if isinstance(value, type):
            return bool(_collections(value))
        return not _is_inert(value)

    return in_module(names)


def _is_inert(value):
    # type: (object) -> bool
    kind = type(value)
    is_of_jython = value is sys or kind.__name__ in ("javapackage", "reflectedfunction")
    return is_of_jython or isinstance(value, _INERT) or kind.__module__ in ("typing", "__future__")


def _variables(function):
    # type: (Any) -> tuple[object, ...]
    by_keyword = tuple((getattr(function, "__kwdefaults__", None) or {}).values())
    enclosed = tuple(cell.cell_contents for cell in function.__closure__ or ())
    attributes = tuple(
        value for name, value in vars(function).items() if not re.search("^__|[Ss]chema", name)
    )
    return function.__defaults__, by_keyword, enclosed, attributes


def _collections(kind):
    # type: (type) -> list[object]
    """Without those that Python itself gives classes, enums and named tuples."""
    own = (value for name, value in vars(kind).items() if not re.search("_$|^_field_", name))
    return [value for value in own if isinstance(value, (list, dict, set))]


def _is_users(names, folders):
    # type: (dict[str, Any], tuple[str, str]) -> bool
    path = names.get("__file__") or ""
    is_installed = "-packages" in path or path.startswith(os.path.dirname(os.__file__))
    return path.startswith(folders) and not is_installed and names["__name__"] != "pig_util"


def _source(names):
    # type: (dict[str, Any]) -> str
    try:
        with open(names["__file__"].replace("$py.class", ".py"), "rb") as file:
            return file.read().decode("ascii", "ignore")
    except EnvironmentError:
        return ""
