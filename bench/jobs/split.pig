-- Three extracts of one log.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

SPLIT clicks INTO
    failed IF status >= 400,
    purchases IF event == 'purchase',
    slow IF duration > 500;

errors = FOREACH failed GENERATE ts, url, status;
sales = FOREACH purchases GENERATE ts, user_id, amount;
delays = FOREACH slow GENERATE ts, session_id, url, duration;

STORE errors INTO '$OUTPUT/errors';
STORE sales INTO '$OUTPUT/sales';
STORE delays INTO '$OUTPUT/delays';
