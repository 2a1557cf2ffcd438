-- Each user's three slowest requests.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

signed_in = FILTER clicks BY user_id IS NOT NULL;
by_user = GROUP signed_in BY user_id;
slowest = FOREACH by_user {
    sorted = ORDER signed_in BY duration DESC, ts DESC;
    top = LIMIT sorted 3;
    GENERATE group AS user_id, FLATTEN(top.(duration, ts, url));
};

STORE slowest INTO '$OUTPUT';
