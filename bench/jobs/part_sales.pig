-- Sales of green parts by the supplier's nation and year, after TPC-H query 9.

part = LOAD '$PART' AS (p_partkey:int, p_name:chararray, p_brand:chararray, p_size:int);
nation = LOAD '$NATION' AS (n_nationkey:int, n_name:chararray, n_regionkey:int);
supplier = LOAD '$SUPPLIER' AS (
    s_suppkey:int, s_name:chararray, s_nationkey:int, s_acctbal:double);
orders = LOAD '$ORDERS' AS (
    o_orderkey:long, o_custkey:int, o_totalprice:double, o_orderdate:chararray,
    o_orderpriority:chararray, o_shippriority:int, o_comment:chararray);
lineitem = LOAD '$LINEITEM' AS (
    l_orderkey:long, l_partkey:int, l_suppkey:int, l_linenumber:int, l_quantity:int,
    l_extendedprice:double, l_discount:double, l_tax:double, l_returnflag:chararray,
    l_shipdate:chararray, l_receiptdate:chararray, l_shipmode:chararray, l_comment:chararray);

green = FILTER part BY p_name MATCHES '.*green.*';

suppliers = JOIN supplier BY s_nationkey, nation BY n_nationkey USING 'replicated';
green_lines = JOIN lineitem BY l_partkey, green BY p_partkey;
supplied = JOIN green_lines BY l_suppkey, suppliers BY s_suppkey;
dated = JOIN supplied BY l_orderkey, orders BY o_orderkey;
priced = FOREACH dated GENERATE
    n_name, SUBSTRING(o_orderdate, 0, 4) AS year, l_extendedprice * (1 - l_discount) AS volume;

grouped = GROUP priced BY (n_name, year);
totals = FOREACH grouped GENERATE FLATTEN(group) AS (nation, year), SUM(priced.volume) AS revenue;
report = ORDER totals BY nation, year DESC;

STORE report INTO '$OUTPUT';
