-- Requests ranked by how long they took.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

requests = FOREACH clicks GENERATE ts, url, duration;
ranked = RANK requests BY duration DESC;

STORE ranked INTO '$OUTPUT';
