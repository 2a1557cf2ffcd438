"""Whether a file of functions could carry something from one row to the next. Also Python 2, for Jython."""

import re
import types

MYPY = False
if MYPY:
    from collections.abc import Mapping

_CONSTANTS = (type(None), bool, int, type(2**99), float, bytes, str, type(b"".decode()), frozenset)
_DEFINITIONS = (type, types.ModuleType, types.BuiltinFunctionType, type(re.compile("")))


def may_keep_state(names, source):
    # type: (Mapping[str, object], str) -> bool
    if re.search(r"^\s*(global|nonlocal)\s", source, re.MULTILINE):
        return True
    return not all(_is_inert(value) for name, value in names.items() if not name.startswith("__"))


def _is_inert(value):
    # type: (object) -> bool
    if isinstance(value, types.FunctionType):
        has_variables = any(not re.search("^__|[Ss]chema", name) for name in vars(value))
        return not has_variables and _is_inert(value.__defaults__)
    if isinstance(value, tuple):
        return all(_is_inert(member) for member in value)
    return isinstance(value, _CONSTANTS + _DEFINITIONS) or type(value).__module__ in ("typing", "__future__")
