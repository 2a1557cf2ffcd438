"""Runs a job's SQL in a local Spark session. This file runs in Spark's own environment."""

import os
from collections.abc import Callable
from typing import Any

from pyspark.sql import SparkSession  # type: ignore[import-not-found]

from .worker import Assignment, serve

TYPES = {"int": "INT", "long": "BIGINT", "double": "DOUBLE", "chararray": "STRING"}
LOOPBACK = "127.0.0.1"
TEXT = {"sep": "\t", "quote": ""}


def prepare(assignment: Assignment) -> Callable[[], object]:
    spark = _session(assignment)
    # The first query of a session loads most of Spark.
    spark.range(1000).selectExpr("id % 2 AS parity").groupBy("parity").count().collect()

    def run() -> None:
        for table in assignment.tables:
            path = str(table.path(assignment.data))
            if table.layout == "parquet":
                frame = spark.read.parquet(path)
            else:
                schema = ", ".join(f"{name} {TYPES[kind]}" for name, kind in table.columns.items())
                frame = spark.read.csv(path, schema=schema, **TEXT)
            frame.createOrReplaceTempView(table.name)
        if assignment.shared_sql:
            spark.sql(assignment.shared_sql).cache().createOrReplaceTempView("shared")
        for folder, sql in assignment.sql_by_folder.items():
            writer = spark.sql(sql).write.mode("overwrite")
            if assignment.format == "parquet":
                writer.parquet(str(folder), compression="snappy")
            else:
                writer.csv(str(folder), **TEXT)
        spark.catalog.clearCache()

    return run


def _session(assignment: Assignment) -> Any:
    os.environ["SPARK_LOCAL_IP"] = LOOPBACK
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    settings = {
        "spark.driver.host": LOOPBACK,
        "spark.driver.bindAddress": LOOPBACK,
        "spark.driver.memory": f"{memory // 3 >> 20}m",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.local.dir": str(assignment.scratch / "spill"),
        "spark.sql.warehouse.dir": str(assignment.scratch / "warehouse"),
        # The default of 200 suits a cluster.
        "spark.sql.shuffle.partitions": str(2 * (os.cpu_count() or 1)),
    }
    return SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()


if __name__ == "__main__":
    serve(prepare)
