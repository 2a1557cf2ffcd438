"""The click log as quoted CSV and as JSON Lines."""

from .tables import CLICKS, Table, columns

_NOTED = CLICKS.columns | columns("note")
CSV_CLICKS = Table("csv_clicks", "INPUT", _NOTED, layout="csv")
MULTILINE_CLICKS = Table("multiline_clicks", "INPUT", _NOTED, layout="csv")
# Each object also has `client`, an object of country and device, and `tags`, an array of texts.
JSON_CLICKS = Table(
    "json_clicks",
    "INPUT",
    {name: kind for name, kind in _NOTED.items() if name not in ("country", "device")},
    layout="json",
)
