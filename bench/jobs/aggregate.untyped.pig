-- Traffic by country and event, with names but no types.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts, session_id, user_id, event, url, referrer, country, device,
    status, bytes, duration, amount);

grouped = GROUP clicks BY (country, event);
traffic = FOREACH grouped GENERATE
    FLATTEN(group) AS (country, event),
    COUNT(clicks) AS hits,
    SUM(clicks.bytes) AS total_bytes,
    AVG(clicks.duration) AS mean_duration;

STORE traffic INTO '$OUTPUT';
