-- Traffic of each page in each session.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

grouped = GROUP clicks BY (session_id, url);
traffic = FOREACH grouped GENERATE
    FLATTEN(group) AS (session_id, url),
    COUNT(clicks) AS hits,
    SUM(clicks.bytes) AS total_bytes;

STORE traffic INTO '$OUTPUT';
