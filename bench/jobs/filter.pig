-- Slow page views.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

slow = FILTER clicks BY event == 'view' AND duration > 300;
report = FOREACH slow GENERATE ts, session_id, user_id, url, duration;

STORE report INTO '$OUTPUT';
