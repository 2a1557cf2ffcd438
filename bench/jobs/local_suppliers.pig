-- Revenue from suppliers in the customer's own nation, after TPC-H query 5.

region = LOAD '$REGION' AS (r_regionkey:int, r_name:chararray);
nation = LOAD '$NATION' AS (n_nationkey:int, n_name:chararray, n_regionkey:int);
supplier = LOAD '$SUPPLIER' AS (
    s_suppkey:int, s_name:chararray, s_nationkey:int, s_acctbal:double);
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

asia = FILTER region BY r_name == 'ASIA';
placed = FILTER orders BY o_orderdate >= '1994-01-01' AND o_orderdate < '1995-01-01';

nations = JOIN nation BY n_regionkey, asia BY r_regionkey USING 'replicated';
customers = JOIN customer BY c_nationkey, nations BY n_nationkey USING 'replicated';
their_orders = JOIN customers BY c_custkey, placed BY o_custkey;
their_lines = JOIN their_orders BY o_orderkey, lineitem BY l_orderkey;
local_lines = JOIN their_lines BY (l_suppkey, c_nationkey), supplier BY (s_suppkey, s_nationkey);
priced = FOREACH local_lines GENERATE n_name, l_extendedprice * (1 - l_discount) AS volume;

grouped = GROUP priced BY n_name;
totals = FOREACH grouped GENERATE group AS nation, SUM(priced.volume) AS revenue;
report = ORDER totals BY revenue DESC;

STORE report INTO '$OUTPUT';
