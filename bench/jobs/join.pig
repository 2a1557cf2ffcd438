-- Revenue by customer segment and device.

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);
users = LOAD '$USERS' USING PigStorage('\t') AS (
    id:int, name:chararray, segment:chararray, signup_date:chararray, credit:double);

joined = JOIN clicks BY user_id, users BY id;
grouped = GROUP joined BY (segment, device);
revenue = FOREACH grouped GENERATE
    FLATTEN(group) AS (segment, device),
    COUNT(joined) AS hits,
    SUM(joined.amount) AS total_amount;

STORE revenue INTO '$OUTPUT';
