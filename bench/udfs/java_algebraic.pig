-- An Algebraic aggregate in Java, by country and event.

REGISTER '$JAR';

clicks = LOAD '$INPUT' USING PigStorage('\t') AS (
    ts:long, session_id:chararray, user_id:int, event:chararray,
    url:chararray, referrer:chararray, country:chararray, device:chararray,
    status:int, bytes:long, duration:int, amount:double);

grouped = GROUP clicks BY (country, event);
durations = FOREACH grouped GENERATE
    FLATTEN(group) AS (country, event),
    example.RootMeanSquare(clicks.duration) AS duration;

STORE durations INTO '$OUTPUT';
