"""The decorators that Pig gives functions in Python. Jython imports this too, so it is also Python 2."""

MYPY = False
if MYPY:
    from collections.abc import Callable
    from typing import Any


def _marking(attribute, value):
    # type: (str, object) -> Callable[[Any], Any]
    def mark(function):
        # type: (Any) -> Any
        setattr(function, attribute, value)
        return function

    return mark


def outputSchema(schema):
    # type: (str) -> Callable[[Any], Any]
    """Declares the result, as in `word:chararray`."""
    return _marking("outputSchema", schema)


def outputSchemaFunction(name):
    # type: (str) -> Callable[[Any], Any]
    """Names the function that works out the result's schema from that of the arguments."""
    return _marking("outputSchemaFunction", name)


def schemaFunction(name):
    # type: (str) -> Callable[[Any], Any]
    return _marking("schemaFunction", name)
