-- The pages of each session, as a bag.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

by_session = GROUP clicks BY session_id;
paths = FOREACH by_session GENERATE group AS session_id, clicks.(ts, url) AS pages;

STORE paths INTO '$OUTPUT';
