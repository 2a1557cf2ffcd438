-- examples/sessions.pig, without a schema.

rmf $OUTPUT

clicks = LOAD '$INPUT';

views = FILTER clicks BY $3 == 'view';
by_session = GROUP views BY $1;
sessions = FOREACH by_session GENERATE
    group AS session_id,
    COUNT(views) AS page_views,
    MIN(views.$0) AS first_view,
    MAX(views.$0) AS last_view;

STORE sessions INTO '$OUTPUT' USING ParquetStorer();
exec;

stored = LOAD '$OUTPUT' USING ParquetLoader();
preview = LIMIT stored 5;
DUMP preview;
