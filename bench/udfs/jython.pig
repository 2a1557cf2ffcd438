-- A Jython function on a string of every row.

REGISTER '$SOURCES/trails_jython.py' USING jython AS trails;

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

labelled = FOREACH clicks GENERATE ts, user_id, trails.breadcrumb(url) AS trail;

STORE labelled INTO '$OUTPUT';
