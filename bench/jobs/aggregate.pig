-- Traffic by country and event.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

grouped = GROUP clicks BY (country, event);
traffic = FOREACH grouped GENERATE
    FLATTEN(group) AS (country, event),
    COUNT(clicks) AS hits,
    SUM(clicks.bytes) AS total_bytes,
    AVG(clicks.duration) AS mean_duration;

STORE traffic INTO '$OUTPUT';
