-- The ten most valuable orders not yet shipped, after TPC-H query 3.

customer = LOAD '$CUSTOMER' AS (
    c_custkey:int, c_name:chararray, c_nationkey:int, c_acctbal:double,
    c_mktsegment:chararray, c_comment:chararray);
orders = LOAD '$ORDERS' AS (
    o_orderkey:long, o_custkey:int, o_totalprice:double, o_orderdate:chararray,
    o_orderpriority:chararray, o_shippriority:int, o_comment:chararray);
lineitem = LOAD '$LINEITEM' AS (
    l_orderkey:long, l_partkey:int, l_suppkey:int, l_linenumber:int, l_quantity:int,
    l_extendedprice:double, l_discount:double, l_tax:double, l_returnflag:chararray,
    l_shipdate:chararray, l_receiptdate:chararray, l_shipmode:chararray, l_comment:chararray);

builders = FILTER customer BY c_mktsegment == 'BUILDING';
placed = FILTER orders BY o_orderdate < '1995-03-15';
waiting = FILTER lineitem BY l_shipdate > '1995-03-15';

their_orders = JOIN builders BY c_custkey, placed BY o_custkey;
their_lines = JOIN their_orders BY o_orderkey, waiting BY l_orderkey;
priced = FOREACH their_lines GENERATE
    l_orderkey, o_orderdate, o_shippriority, l_extendedprice * (1 - l_discount) AS volume;

grouped = GROUP priced BY (l_orderkey, o_orderdate, o_shippriority);
totals = FOREACH grouped GENERATE
    FLATTEN(group) AS (orderkey, orderdate, priority), SUM(priced.volume) AS revenue;
sorted = ORDER totals BY revenue DESC, orderkey;
report = LIMIT sorted 10;

STORE report INTO '$OUTPUT';
