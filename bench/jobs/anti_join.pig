-- Impressions that nobody engaged with.

impressions = LOAD '$IMPRESSIONS' AS (
    impression_id:chararray, shown_at:long, campaign:int, page:chararray,
    country:chararray, bid:double);
engagements = LOAD '$ENGAGEMENTS' AS (
    ad_id:chararray, engaged_at:long, action:chararray, visitor:chararray, millis:int);

paired = COGROUP impressions BY impression_id, engagements BY ad_id;
unmatched = FILTER paired BY IsEmpty(engagements);
ignored = FOREACH unmatched GENERATE FLATTEN(impressions);
report = FOREACH ignored GENERATE impression_id, campaign, page;

STORE report INTO '$OUTPUT';
