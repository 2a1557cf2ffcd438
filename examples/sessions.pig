-- Page views per session, from a tab-separated click log to Parquet.
--
--   pigiron examples/sessions.pig
--   pigiron -p INPUT=logs/clicks.tsv -p OUTPUT=reports/sessions examples/sessions.pig

%default INPUT 'examples/clicks.tsv'
%default OUTPUT 'output/sessions'

rmf $OUTPUT

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

views = FILTER clicks BY event == 'view';
by_session = GROUP views BY session_id;
sessions = FOREACH by_session GENERATE
    group AS session_id,
    COUNT(views) AS page_views,
    MIN(views.ts) AS first_view,
    MAX(views.ts) AS last_view;

STORE sessions INTO '$OUTPUT' USING ParquetStorer();
exec;

-- Dumping sessions itself would run the whole job again, so read back what was stored.
stored = LOAD '$OUTPUT' USING ParquetLoader();
preview = LIMIT stored 5;
DUMP preview;
