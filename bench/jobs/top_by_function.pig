-- The five largest responses of each page.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

-- TOP ranks by one column, so the time goes into it to break ties.
responses = FOREACH clicks GENERATE
    url, bytes * 1000000000L + ts % 1000000000L AS weight, session_id;
by_url = GROUP responses BY url;
largest = FOREACH by_url GENERATE FLATTEN(TOP(5, 1, responses));

STORE largest INTO '$OUTPUT';
