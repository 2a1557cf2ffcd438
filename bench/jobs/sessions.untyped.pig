-- examples/sessions.pig, with names but no types.

rmf $OUTPUT

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts, session_id, user_id, event, url, referrer, country, device,
    status, bytes, duration, amount);

views = FILTER clicks BY event == 'view';
by_session = GROUP views BY session_id;
sessions = FOREACH by_session GENERATE
    group AS session_id,
    COUNT(views) AS page_views,
    MIN(views.ts) AS first_view,
    MAX(views.ts) AS last_view;

STORE sessions INTO '$OUTPUT' USING ParquetStorer();
exec;

stored = LOAD '$OUTPUT' USING ParquetLoader();
preview = LIMIT stored 5;
DUMP preview;
