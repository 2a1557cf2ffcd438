"""Builds the jar of the Java functions in bench/udfs."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from .paths import CHECKOUT, UDF_SOURCES

PIG_API = CHECKOUT / "crates" / "pigiron-udf" / "java" / "api"
LIBRARIES = ("/usr/share/java/joda-time.jar", "/usr/share/java/commons-logging.jar")


def build_jar(jar: Path) -> None:
    """For Java 8 and without the API's own classes, so that it also runs in Apache Pig."""
    command = ["javac", "--release", "8", "-nowarn", "-encoding", "UTF-8", "-implicit:none"]
    command += ["-sourcepath", str(PIG_API), "-cp", os.pathsep.join(LIBRARIES)]
    with TemporaryDirectory() as classes:
        try:
            subprocess.run([*command, "-d", classes, *UDF_SOURCES.rglob("*.java")], check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            needs = f"javac 9 or later, {' and '.join(LIBRARIES)}"
            sys.exit(f"Cannot build {jar.name}: {error}\nIt needs {needs}.")
        jar.parent.mkdir(parents=True, exist_ok=True)
        with ZipFile(jar, "w") as archive:
            for path in sorted(Path(classes).rglob("*.class")):
                archive.write(path, path.relative_to(classes))
