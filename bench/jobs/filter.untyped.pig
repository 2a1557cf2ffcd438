-- Slow page views, with names but no types.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts, session_id, user_id, event, url, referrer, country, device,
    status, bytes, duration, amount);

slow = FILTER clicks BY event == 'view' AND duration > 300;
report = FOREACH slow GENERATE ts, session_id, user_id, url, duration;

STORE report INTO '$OUTPUT';
