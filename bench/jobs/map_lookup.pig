-- Loyalty points by channel and country, from a map of attributes.

baskets = LOAD '$INPUT' AS (
    basket_id:long, user_id:int, attributes:map[chararray],
    items:bag{item:tuple(sku:chararray, quantity:int, price:double)});

fields = FOREACH baskets GENERATE
    attributes#'channel' AS channel,
    attributes#'country' AS country,
    (int) attributes#'points' AS points;
grouped = GROUP fields BY (channel, country);
report = FOREACH grouped GENERATE
    FLATTEN(group) AS (channel, country),
    COUNT(fields) AS baskets,
    SUM(fields.points) AS points;

STORE report INTO '$OUTPUT';
