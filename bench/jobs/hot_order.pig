-- Each user's clicks, largest response first. One user has half of the clicks.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

by_user = GROUP clicks BY user_id;
listed = FOREACH by_user {
    sorted = ORDER clicks BY bytes DESC;
    GENERATE group AS user_id, FLATTEN(sorted.(bytes, ts, url));
};

STORE listed INTO '$OUTPUT';
