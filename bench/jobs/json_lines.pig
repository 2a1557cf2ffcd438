-- The notes on slow views, from JSON Lines.

clicks = LOAD '$INPUT' USING JsonLoader('ts:long, session_id:chararray, user_id:int,
    event:chararray, url:chararray, referrer:chararray, status:int, bytes:long, duration:int,
    amount:double, note:chararray, client:(country:chararray, device:chararray),
    tags:{(tag:chararray)}');

slow = FILTER clicks BY event == 'view' AND duration > 300;
noted = FOREACH slow GENERATE ts, user_id, url, note;

STORE noted INTO '$OUTPUT';
