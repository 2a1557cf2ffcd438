"""Builds the checkout's pigiron."""

import json
import subprocess
import sys
from pathlib import Path

from .paths import CHECKOUT


def build_pigiron(*cargo_arguments: str) -> str:
    """Returns the path that the release binary has."""
    try:
        subprocess.run(["cargo", "build", "--release", *cargo_arguments], cwd=CHECKOUT, check=True)
        # The target folder can be moved by configuration, so ask where it is.
        metadata = subprocess.check_output(
            ["cargo", "metadata", "--format-version", "1", "--no-deps"], cwd=CHECKOUT
        )
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Cannot build pigiron: {error}\nTo time an existing binary, pass --pigiron PATH.")
    return str(Path(json.loads(metadata)["target_directory"], "release", "pigiron"))
