-- Turns a web server's log into a table, with times in UTC and plain paths.

lines = LOAD '$INPUT' USING TextLoader() AS (line:chararray);

parsed = FOREACH lines GENERATE
    FLATTEN(REGEX_EXTRACT_ALL(
        line, '^(\\S+) \\S+ \\S+ \\[([^\\]]+)\\] "(\\S+) (\\S+) [^"]*" (\\d+) (\\d+) .*$'))
    AS (ip:chararray, time:chararray, method:chararray, target:chararray,
        status:chararray, bytes:chararray);
complete = FILTER parsed BY ip IS NOT NULL;
cleaned = FOREACH complete GENERATE
    ip,
    ToString(ToDate(time, 'dd/MMM/yyyy:HH:mm:ss Z', 'UTC'), 'yyyy-MM-dd HH:mm:ss') AS time,
    method,
    LOWER(REPLACE(target, '\\?.*', '')) AS path,
    (int) status AS status,
    (long) bytes AS bytes;

STORE cleaned INTO '$OUTPUT';
