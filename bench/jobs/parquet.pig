-- Traffic of each page, from Parquet.

clicks = LOAD '$INPUT' USING ParquetLoader();

served = FILTER clicks BY status == 200;
grouped = GROUP served BY (url, device);
traffic = FOREACH grouped GENERATE
    FLATTEN(group) AS (url, device),
    COUNT(served) AS hits,
    SUM(served.bytes) AS total_bytes,
    AVG(served.duration) AS mean_duration;

STORE traffic INTO '$OUTPUT';
