"""Reports that join several tables, after four of the TPC-H queries."""

import polars as pl

from ..tables import CUSTOMER, LINEITEM, NATION, ORDERS, PART, REGION, SUPPLIER, columns
from .job import Job, Output

_REVENUE_SQL = "sum(l_extendedprice * (1 - l_discount)) AS revenue"
_REVENUE = (pl.col("l_extendedprice") * (1 - pl.col("l_discount"))).sum().alias("revenue")


def _ordered_in(first_day: str, end_day: str) -> pl.Expr:
    return (pl.col("o_orderdate") >= first_day) & (pl.col("o_orderdate") < end_day)


JOBS = (
    Job(
        "unshipped_orders",
        "three tables, like TPC-H query 3",
        [CUSTOMER, ORDERS, LINEITEM],
        [
            Output(
                columns=columns("orderkey:long orderdate priority:int revenue:double"),
                sql=f"""
                    SELECT l_orderkey, o_orderdate, o_shippriority, {_REVENUE_SQL}
                    FROM customer, orders, lineitem
                    WHERE c_custkey = o_custkey AND o_orderkey = l_orderkey
                        AND c_mktsegment = 'BUILDING'
                        AND o_orderdate < '1995-03-15' AND l_shipdate > '1995-03-15'
                    GROUP BY l_orderkey, o_orderdate, o_shippriority
                    ORDER BY revenue DESC, l_orderkey LIMIT 10
                """,
                polars=lambda customer, orders, lineitem: (
                    customer.filter(pl.col("c_mktsegment") == "BUILDING")
                    .join(
                        orders.filter(pl.col("o_orderdate") < "1995-03-15"),
                        left_on="c_custkey",
                        right_on="o_custkey",
                    )
                    .join(
                        lineitem.filter(pl.col("l_shipdate") > "1995-03-15"),
                        left_on="o_orderkey",
                        right_on="l_orderkey",
                        build_side="prefer_left",
                    )
                    .group_by("o_orderkey", "o_orderdate", "o_shippriority")
                    .agg(_REVENUE)
                    .sort("revenue", "o_orderkey", descending=[True, False])
                    .head(10)
                ),
                order=["revenue DESC"],
            ),
        ],
        few_rows=True,
    ),
    Job(
        "local_suppliers",
        "six tables, like TPC-H query 5",
        [REGION, NATION, SUPPLIER, CUSTOMER, ORDERS, LINEITEM],
        [
            Output(
                columns=columns("nation revenue:double"),
                sql=f"""
                    SELECT n_name, {_REVENUE_SQL}
                    FROM region, nation, customer, orders, lineitem, supplier
                    WHERE r_regionkey = n_regionkey AND n_nationkey = c_nationkey
                        AND c_custkey = o_custkey AND o_orderkey = l_orderkey
                        AND l_suppkey = s_suppkey AND c_nationkey = s_nationkey AND r_name = 'ASIA'
                        AND o_orderdate >= '1994-01-01' AND o_orderdate < '1995-01-01'
                    GROUP BY n_name ORDER BY revenue DESC
                """,
                polars=lambda region, nation, supplier, customer, orders, lineitem: (
                    region.filter(pl.col("r_name") == "ASIA")
                    .join(nation, left_on="r_regionkey", right_on="n_regionkey")
                    .join(customer, left_on="n_nationkey", right_on="c_nationkey")
                    .join(
                        orders.filter(_ordered_in("1994-01-01", "1995-01-01")),
                        left_on="c_custkey",
                        right_on="o_custkey",
                    )
                    .join(
                        lineitem,
                        left_on="o_orderkey",
                        right_on="l_orderkey",
                        build_side="prefer_left",
                    )
                    .join(
                        supplier,
                        left_on=["l_suppkey", "n_nationkey"],
                        right_on=["s_suppkey", "s_nationkey"],
                    )
                    .group_by("n_name")
                    .agg(_REVENUE)
                    .sort("revenue", descending=True)
                ),
                order=["revenue DESC"],
            ),
        ],
        few_rows=True,
    ),
    Job(
        "part_sales",
        "five tables, like TPC-H query 9",
        [PART, NATION, SUPPLIER, ORDERS, LINEITEM],
        [
            Output(
                columns=columns("nation year revenue:double"),
                sql=f"""
                    SELECT n_name, substring(o_orderdate, 1, 4) AS year, {_REVENUE_SQL}
                    FROM part, lineitem, supplier, nation, orders
                    WHERE p_partkey = l_partkey AND l_suppkey = s_suppkey
                        AND s_nationkey = n_nationkey AND l_orderkey = o_orderkey
                        AND p_name LIKE '%green%'
                    GROUP BY n_name, year ORDER BY n_name, year DESC
                """,
                polars=lambda part, nation, supplier, orders, lineitem: (
                    part.filter(pl.col("p_name").str.contains("green", literal=True))
                    .join(
                        lineitem,
                        left_on="p_partkey",
                        right_on="l_partkey",
                        build_side="prefer_left",
                    )
                    .join(
                        supplier.join(nation, left_on="s_nationkey", right_on="n_nationkey"),
                        left_on="l_suppkey",
                        right_on="s_suppkey",
                    )
                    .join(orders, left_on="l_orderkey", right_on="o_orderkey")
                    .group_by("n_name", year=pl.col("o_orderdate").str.head(4))
                    .agg(_REVENUE)
                    .sort("n_name", "year", descending=[False, True])
                ),
                order=["nation", "year DESC"],
            ),
        ],
        few_rows=True,
    ),
    Job(
        "returned_items",
        "four tables, like TPC-H query 10",
        [NATION, CUSTOMER, ORDERS, LINEITEM],
        [
            Output(
                columns=columns("custkey:int name balance:double nation comment revenue:double"),
                sql=f"""
                    SELECT c_custkey, c_name, c_acctbal, n_name, c_comment, {_REVENUE_SQL}
                    FROM customer, orders, lineitem, nation
                    WHERE c_custkey = o_custkey AND o_orderkey = l_orderkey
                        AND c_nationkey = n_nationkey AND l_returnflag = 'R'
                        AND o_orderdate >= '1993-10-01' AND o_orderdate < '1994-01-01'
                    GROUP BY c_custkey, c_name, c_acctbal, n_name, c_comment
                    ORDER BY revenue DESC, c_custkey LIMIT 20
                """,
                polars=lambda nation, customer, orders, lineitem: (
                    customer.join(
                        orders.filter(_ordered_in("1993-10-01", "1994-01-01")),
                        left_on="c_custkey",
                        right_on="o_custkey",
                    )
                    .join(
                        lineitem.filter(pl.col("l_returnflag") == "R"),
                        left_on="o_orderkey",
                        right_on="l_orderkey",
                        build_side="prefer_left",
                    )
                    .join(nation, left_on="c_nationkey", right_on="n_nationkey")
                    .group_by("c_custkey", "c_name", "c_acctbal", "n_name", "c_comment")
                    .agg(_REVENUE)
                    .sort("revenue", "c_custkey", descending=[True, False])
                    .head(20)
                ),
                order=["revenue DESC"],
            ),
        ],
        few_rows=True,
    ),
)
