-- The whole log, largest response first.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

sorted = ORDER clicks BY bytes DESC;

STORE sorted INTO '$OUTPUT';
