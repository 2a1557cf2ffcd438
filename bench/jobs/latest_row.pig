-- Each user's last click.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

signed_in = FILTER clicks BY user_id IS NOT NULL;
by_user = GROUP signed_in BY user_id;
latest = FOREACH by_user {
    sorted = ORDER signed_in BY ts DESC, bytes DESC;
    newest = LIMIT sorted 1;
    GENERATE FLATTEN(newest);
};
report = FOREACH latest GENERATE user_id, ts, event, url;

STORE report INTO '$OUTPUT';
