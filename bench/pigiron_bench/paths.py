"""Places in the checkout."""

from pathlib import Path

BENCH = Path(__file__).resolve().parents[1]
CHECKOUT = BENCH.parent
SCRIPTS = BENCH / "jobs"
EXAMPLES = CHECKOUT / "examples"
UDF_SOURCES = BENCH / "udfs"
