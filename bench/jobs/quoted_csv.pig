-- The notes on slow views, from CSV.

DEFINE Csv org.apache.pig.piggybank.storage.CSVExcelStorage(
    ',', 'NO_MULTILINE', 'NOCHANGE', 'SKIP_INPUT_HEADER');
clicks = LOAD '$INPUT' USING Csv AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double, note:chararray);

slow = FILTER clicks BY event == 'view' AND duration > 300;
noted = FOREACH slow GENERATE ts, user_id, url, note;

STORE noted INTO '$OUTPUT';
