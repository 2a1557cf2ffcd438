-- Traffic by country and event, from CSV whose notes span lines.

DEFINE Csv org.apache.pig.piggybank.storage.CSVExcelStorage(
    ',', 'YES_MULTILINE', 'NOCHANGE', 'SKIP_INPUT_HEADER');
clicks = LOAD '$INPUT' USING Csv AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double, note:chararray);

grouped = GROUP clicks BY (country, event);
traffic = FOREACH grouped GENERATE
    FLATTEN(group) AS (country, event),
    COUNT(clicks) AS hits,
    SUM(clicks.bytes) AS total_bytes,
    AVG(clicks.duration) AS mean_duration;

STORE traffic INTO '$OUTPUT';
