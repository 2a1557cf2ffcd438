-- Views by page, with a Java function, on so few rows that starting takes most of the time.

REGISTER '$JAR';

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

views = FILTER clicks BY event == 'view';
labelled = FOREACH views GENERATE example.Breadcrumb(url) AS trail;
grouped = GROUP labelled BY trail;
counts = FOREACH grouped GENERATE group AS trail, COUNT(labelled) AS views;

STORE counts INTO '$OUTPUT';
