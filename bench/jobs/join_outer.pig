-- Every impression, with its clicks if it had any.

impressions = LOAD '$IMPRESSIONS' AS (
    impression_id:chararray, shown_at:long, campaign:int, page:chararray,
    country:chararray, bid:double);
engagements = LOAD '$ENGAGEMENTS' AS (
    ad_id:chararray, engaged_at:long, action:chararray, visitor:chararray, millis:int);

clicks = FILTER engagements BY action == 'click';
joined = JOIN impressions BY impression_id LEFT OUTER, clicks BY ad_id;
labelled = FOREACH joined GENERATE
    impression_id, campaign, visitor, (ad_id IS NULL ? 0 : 1) AS clicked;

STORE labelled INTO '$OUTPUT';
