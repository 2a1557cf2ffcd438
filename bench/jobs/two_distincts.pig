-- Hits, sessions and users by country and device.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

grouped = GROUP clicks BY (country, device);
audience = FOREACH grouped {
    sessions = DISTINCT clicks.session_id;
    users = DISTINCT clicks.user_id;
    GENERATE
        FLATTEN(group) AS (country, device),
        COUNT(clicks) AS hits,
        COUNT(sessions) AS sessions,
        COUNT(users) AS users;
};

STORE audience INTO '$OUTPUT';
