-- Each engagement with the impression that led to it.

impressions = LOAD '$IMPRESSIONS' AS (
    impression_id:chararray, shown_at:long, campaign:int, page:chararray,
    country:chararray, bid:double);
engagements = LOAD '$ENGAGEMENTS' AS (
    ad_id:chararray, engaged_at:long, action:chararray, visitor:chararray, millis:int);

joined = JOIN impressions BY impression_id, engagements BY ad_id;
attributed = FOREACH joined GENERATE
    impression_id, campaign, page, visitor, action, engaged_at - shown_at AS delay;

STORE attributed INTO '$OUTPUT';
