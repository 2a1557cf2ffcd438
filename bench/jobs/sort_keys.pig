-- Visits by country and page, newest first.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

visits = FOREACH clicks GENERATE country, url, ts, session_id;
sorted = ORDER visits BY country, url, ts DESC;

STORE sorted INTO '$OUTPUT';
