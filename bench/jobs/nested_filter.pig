-- Views, errors and revenue of each page.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

by_url = GROUP clicks BY url;
funnel = FOREACH by_url {
    views = FILTER clicks BY event == 'view';
    errors = FILTER clicks BY status >= 400;
    purchases = FILTER clicks BY event == 'purchase';
    GENERATE
        group AS url,
        COUNT(views) AS views,
        COUNT(errors) AS errors,
        SUM(purchases.amount) AS revenue;
};

STORE funnel INTO '$OUTPUT';
