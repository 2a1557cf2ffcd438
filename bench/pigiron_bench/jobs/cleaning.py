"""Jobs that take text apart: log lines, and maps and bags, which the peers cannot load."""

import polars as pl

from ..tables import ACCESS_LOG, BASKETS, columns
from .job import Job, Output

# Without the script's closing `.*$`, which only REGEX_EXTRACT_ALL needs, and in ASCII classes.
_REQUEST = r'^([^ ]+) [^ ]+ [^ ]+ \[([^\]]+)\] "([^ ]+) ([^ ]+) [^"]*" ([0-9]+) ([0-9]+) '
_FIELDS = ["ip", "time", "method", "target", "status", "bytes"]


def _value_of(key: str) -> str:
    return rf"{key}#([^,\]]*)"


def _clean_log(lines: pl.LazyFrame) -> pl.LazyFrame:
    hit = pl.col("line").str.extract_groups(_REQUEST).struct.rename_fields(_FIELDS)
    time = pl.col("time").str.to_datetime("%d/%b/%Y:%H:%M:%S %z", time_zone="UTC", cache=False)
    return (
        lines.select(hit)
        .unnest("line")
        .drop_nulls("ip")
        .select(
            "ip",
            time.dt.replace_time_zone(None).dt.strftime("%F %T"),
            "method",
            pl.col("target").str.splitn("?", 2).struct[0].str.to_lowercase(),
            pl.col("status").cast(pl.Int32),
            pl.col("bytes").cast(pl.Int64),
        )
    )


def _map_lookup(baskets: pl.LazyFrame) -> pl.LazyFrame:
    keys = ("channel", "country", "points")
    return (
        baskets.select(pl.col("attributes").str.extract(_value_of(key)).alias(key) for key in keys)
        .group_by("channel", "country")
        .agg(pl.len(), pl.col("points").cast(pl.Int32).sum())
    )


def _flatten_bags(baskets: pl.LazyFrame) -> pl.LazyFrame:
    items = pl.col("items").str.strip_prefix("{(").str.strip_suffix(")}").str.split("),(")
    fields = pl.col("items").str.split_exact(",", 2).struct.rename_fields(["sku", "units", "price"])
    return (
        baskets.select(items)
        .explode("items")
        .select(fields)
        .unnest("items")
        .cast({"units": pl.Int32, "price": pl.Float64})
        .group_by("sku")
        .agg(pl.sum("units"), revenue=(pl.col("units") * pl.col("price")).sum())
    )


JOBS = (
    Job(
        "clean_log",
        "regular expressions, and parsing and printing of dates",
        [ACCESS_LOG],
        [
            Output(
                columns=columns("ip time method path status:int bytes:long"),
                sql=f"""
                    SELECT hit.ip,
                        make_timestamp(epoch_us(strptime(hit.time, '%d/%b/%Y:%H:%M:%S %z'))),
                        hit.method, lower(split_part(hit.target, '?', 1)),
                        hit.status::INT, hit.bytes::BIGINT
                    FROM (
                        SELECT regexp_extract(line, '{_REQUEST}', {_FIELDS}) AS hit FROM access_log
                    )
                    WHERE hit.ip <> ''
                """,
                polars=_clean_log,
            ),
        ],
        portable_sql=False,
    ),
    Job(
        "map_lookup",
        "three lookups in a loaded map, then aggregate",
        [BASKETS],
        [
            Output(
                columns=columns("channel country baskets:long points:long"),
                sql=f"""
                    SELECT regexp_extract(attributes, '{_value_of("channel")}', 1) AS channel,
                        regexp_extract(attributes, '{_value_of("country")}', 1) AS country,
                        count(*),
                        sum(regexp_extract(attributes, '{_value_of("points")}', 1)::INT)
                    FROM baskets GROUP BY channel, country
                """,
                polars=_map_lookup,
            ),
        ],
        few_rows=True,
        portable_sql=False,
    ),
    Job(
        "flatten_bags",
        "FLATTEN a loaded bag, then aggregate",
        [BASKETS],
        [
            Output(
                columns=columns("sku units:long revenue:double"),
                sql="""
                    SELECT item[1], sum(item[2]::INT), sum(item[2]::INT * item[3]::DOUBLE)
                    FROM (
                        SELECT string_split(unnest(string_split(items[3:-3], '),(')), ',') AS item
                        FROM baskets
                    )
                    GROUP BY item[1]
                """,
                polars=_flatten_bags,
            ),
        ],
        few_rows=True,
        portable_sql=False,
    ),
)
