"""Times Pig scripts in pigiron against the same jobs written for DuckDB and Polars."""
