-- join_large.pig, with a hint that does not suit the size of its second input.

impressions = LOAD '$IMPRESSIONS' AS (
    impression_id:chararray, shown_at:long, campaign:int, page:chararray,
    country:chararray, bid:double);
engagements = LOAD '$ENGAGEMENTS' AS (
    ad_id:chararray, engaged_at:long, action:chararray, visitor:chararray, millis:int);

joined = JOIN impressions BY impression_id, engagements BY ad_id USING 'replicated';
attributed = FOREACH joined GENERATE
    impression_id, campaign, page, visitor, action, engaged_at - shown_at AS delay;

STORE attributed INTO '$OUTPUT';
