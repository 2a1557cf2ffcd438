-- Sales of each product, from bags of items.

baskets = LOAD '$INPUT' AS (
    basket_id:long, user_id:int, attributes:map[chararray],
    items:bag{item:tuple(sku:chararray, quantity:int, price:double)});

sold = FOREACH baskets GENERATE basket_id, FLATTEN(items);
priced = FOREACH sold GENERATE sku, quantity, quantity * price AS total;
by_sku = GROUP priced BY sku;
sales = FOREACH by_sku GENERATE
    group AS sku, SUM(priced.quantity) AS units, SUM(priced.total) AS revenue;

STORE sales INTO '$OUTPUT';
