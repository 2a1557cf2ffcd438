"""Installs Spark on first use, apart from the other packages because it is large."""

import functools
import subprocess
import sys
from pathlib import Path

from .paths import BENCH

REQUIREMENTS = BENCH / "requirements-spark.txt"


def spark_version() -> str:
    return REQUIREMENTS.read_text().partition("==")[2].strip()


@functools.cache
def spark_python() -> str:
    """The interpreter of an environment that holds Spark, beside the benchmark's own."""
    environment = Path(f"{sys.prefix}-spark-{spark_version()}")
    python = str(environment / "bin" / "python")
    stamp = environment / "complete"
    if not stamp.exists():
        print(f"Installing Spark into {environment}", file=sys.stderr)
        install = ["install", "--quiet", "--disable-pip-version-check", "-r", str(REQUIREMENTS)]
        try:
            subprocess.run([sys.executable, "-m", "venv", "--clear", environment], check=True)
            subprocess.run([python, "-m", "pip", *install], stdout=sys.stderr, check=True)
        except subprocess.CalledProcessError as error:
            sys.exit(f"Cannot install Spark: {error}")
        stamp.touch()
    return python
