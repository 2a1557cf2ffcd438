"""Describes the hardware and software that a run used."""

import os
import platform
import re
import subprocess
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from .runners import SPARK
from .spark_environment import spark_version


def describe(pigs: Mapping[str, Sequence[str]], peers: Sequence[str]) -> str:
    return f"Versions: {_versions(pigs, peers)}.\nHardware: {_hardware()}."


def _hardware() -> str:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    gibibytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    system = f"{platform.system()} {platform.machine()}"
    return f"{_processor()}, {cores} cores, {gibibytes:.0f} GiB of memory, {system}"


def _versions(pigs: Mapping[str, Sequence[str]], peers: Sequence[str]) -> str:
    engines = [_pig_version(name, command) for name, command in pigs.items()]
    engines += [f"{peer} {spark_version() if peer == SPARK else version(peer)}" for peer in peers]
    return ", ".join([*engines, f"Python {platform.python_version()}"])


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return model[1] if model else platform.processor() or "unknown processor"


def _pig_version(name: str, command: Sequence[str]) -> str:
    answer = subprocess.run(
        [*command, "-version"], stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    return answer.stdout.strip().partition("\n")[0] or f"{name} (version unknown)"
