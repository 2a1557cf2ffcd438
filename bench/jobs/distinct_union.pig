-- Every advertisement that either log knows of, once.

impressions = LOAD '$IMPRESSIONS' AS (
    impression_id:chararray, shown_at:long, campaign:int, page:chararray,
    country:chararray, bid:double);
engagements = LOAD '$ENGAGEMENTS' AS (
    ad_id:chararray, engaged_at:long, action:chararray, visitor:chararray, millis:int);

shown = FOREACH impressions GENERATE impression_id AS id;
engaged = FOREACH engagements GENERATE ad_id AS id;
mentioned = UNION shown, engaged;
known = DISTINCT mentioned;

STORE known INTO '$OUTPUT';
