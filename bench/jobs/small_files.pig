-- Traffic by minute and status, from a folder of thousands of files.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

timed = FOREACH clicks GENERATE ts / 60000 AS minute, status, bytes;
grouped = GROUP timed BY (minute, status);
traffic = FOREACH grouped GENERATE
    FLATTEN(group) AS (minute, status), COUNT(timed) AS hits, SUM(timed.bytes) AS total_bytes;

STORE traffic INTO '$OUTPUT';
