-- Traffic by country and tag, from the nested parts of JSON Lines.

clicks = LOAD '$INPUT' USING JsonLoader('ts:long, session_id:chararray, user_id:int,
    event:chararray, url:chararray, referrer:chararray, status:int, bytes:long, duration:int,
    amount:double, note:chararray, client:(country:chararray, device:chararray),
    tags:{(tag:chararray)}');

tagged = FOREACH clicks GENERATE client.country, FLATTEN(tags) AS tag, bytes;
grouped = GROUP tagged BY (country, tag);
traffic = FOREACH grouped GENERATE
    FLATTEN(group) AS (country, tag), COUNT_STAR(tagged) AS hits, SUM(tagged.bytes) AS total_bytes;

STORE traffic INTO '$OUTPUT';
