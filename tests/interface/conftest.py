"""The binary under test, and surroundings that hold none of the developer's own settings."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def pigiron():
    binary = os.environ.get("PIGIRON")
    if not binary:
        pytest.fail("set PIGIRON to the path of the pigiron binary", pytrace=False)
    return str(Path(binary).resolve())


@pytest.fixture
def environment(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    return {"HOME": str(home), "PATH": os.environ["PATH"], "TERM": "xterm-256color"}
