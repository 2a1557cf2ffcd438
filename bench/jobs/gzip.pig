-- Errors of each page, from a folder of gzip files.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

failed = FILTER clicks BY status >= 400;
grouped = GROUP failed BY (url, status);
errors = FOREACH grouped GENERATE
    FLATTEN(group) AS (url, status), COUNT(failed) AS hits, MAX(failed.ts) AS last_seen;

STORE errors INTO '$OUTPUT';
