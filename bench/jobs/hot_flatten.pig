-- Each click with its user's number of clicks. One user has half of the clicks.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

by_user = GROUP clicks BY user_id;
counted = FOREACH by_user GENERATE
    group AS user_id, COUNT(clicks) AS hits, FLATTEN(clicks.(ts, session_id, url));

STORE counted INTO '$OUTPUT';
