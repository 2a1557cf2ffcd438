-- Totals of the whole log.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

everything = GROUP clicks ALL;
totals = FOREACH everything GENERATE
    COUNT_STAR(clicks) AS hits,
    COUNT(clicks.user_id) AS signed_in,
    MIN(clicks.ts) AS first_hit,
    MAX(clicks.ts) AS last_hit,
    SUM(clicks.bytes) AS total_bytes,
    AVG(clicks.amount) AS mean_amount;

STORE totals INTO '$OUTPUT';
