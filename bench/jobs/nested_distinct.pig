-- Sessions that reached each page.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

by_url = GROUP clicks BY url;
reach = FOREACH by_url {
    sessions = DISTINCT clicks.session_id;
    GENERATE group AS url, COUNT(sessions) AS sessions;
};

STORE reach INTO '$OUTPUT';
