-- Each click with its user's name. One user has half of the clicks.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);
users = LOAD '$USERS' USING PigStorage('\t') AS (
    id:int, name:chararray, segment:chararray, signup_date:chararray, credit:double);

joined = JOIN users BY id, clicks BY user_id;
named = FOREACH joined GENERATE id, name, ts, session_id, url;

STORE named INTO '$OUTPUT';
