"""Usage: launch.py REPORT COMMAND... Writes the command's seconds and peak bytes to REPORT.

A child's peak memory starts from that of the process that made it. So this runs in an
interpreter of its own and imports next to nothing.
"""

import os
import sys
import time


def main(report: str, command: list[str]) -> int:
    start = time.perf_counter()
    child = os.posix_spawnp(command[0], command, os.environ)
    _, status, usage = os.wait4(child, 0)
    seconds = time.perf_counter() - start
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    with open(report, "w") as file:  # noqa: PTH123
        file.write(f"{seconds} {peak_bytes}")
    code = os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
