-- Sessions and moments of activity of each user. One user has half of the clicks.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

by_user = GROUP clicks BY user_id;
activity = FOREACH by_user {
    sessions = DISTINCT clicks.session_id;
    moments = DISTINCT clicks.ts;
    GENERATE group AS user_id, COUNT(sessions) AS sessions, COUNT(moments) AS moments;
};

STORE activity INTO '$OUTPUT';
