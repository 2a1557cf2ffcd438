-- The twenty customers who returned most in a quarter, after TPC-H query 10.

nation = LOAD '$NATION' AS (n_nationkey:int, n_name:chararray, n_regionkey:int);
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

placed = FILTER orders BY o_orderdate >= '1993-10-01' AND o_orderdate < '1994-01-01';
returned = FILTER lineitem BY l_returnflag == 'R';

their_orders = JOIN customer BY c_custkey, placed BY o_custkey;
their_lines = JOIN their_orders BY o_orderkey, returned BY l_orderkey;
located = JOIN their_lines BY c_nationkey, nation BY n_nationkey USING 'replicated';
priced = FOREACH located GENERATE
    c_custkey, c_name, c_acctbal, n_name, c_comment, l_extendedprice * (1 - l_discount) AS volume;

grouped = GROUP priced BY (c_custkey, c_name, c_acctbal, n_name, c_comment);
totals = FOREACH grouped GENERATE
    FLATTEN(group) AS (custkey, name, balance, nation, comment), SUM(priced.volume) AS revenue;
sorted = ORDER totals BY revenue DESC, custkey;
report = LIMIT sorted 20;

STORE report INTO '$OUTPUT';
