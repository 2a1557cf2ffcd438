-- Revenue by customer segment and device, with names but no types.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts, session_id, user_id, event, url, referrer, country, device,
    status, bytes, duration, amount);
users = LOAD '$USERS' USING PigStorage('\t') AS (id, name, segment, signup_date, credit);

joined = JOIN clicks BY user_id, users BY id;
grouped = GROUP joined BY (segment, device);
revenue = FOREACH grouped GENERATE
    FLATTEN(group) AS (segment, device),
    COUNT(joined) AS hits,
    SUM(joined.amount) AS total_amount;

STORE revenue INTO '$OUTPUT';
