-- Traffic by country and event, from Avro.

clicks = LOAD '$INPUT' USING AvroStorage();

grouped = GROUP clicks BY (country, event);
traffic = FOREACH grouped GENERATE
    FLATTEN(group) AS (country, event),
    COUNT(clicks) AS hits,
    SUM(clicks.bytes) AS total_bytes,
    AVG(clicks.duration) AS mean_duration;

STORE traffic INTO '$OUTPUT';
