-- Totals of each user. One user has half of the clicks.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

by_user = GROUP clicks BY user_id;
totals = FOREACH by_user GENERATE
    group AS user_id,
    COUNT(clicks) AS hits,
    SUM(clicks.bytes) AS total_bytes,
    MAX(clicks.url) AS last_url,
    AVG(clicks.duration) AS mean_duration;

STORE totals INTO '$OUTPUT';
