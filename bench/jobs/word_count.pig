-- How often each word occurs.

lines = LOAD '$INPUT' USING TextLoader() AS (line:chararray);

words = FOREACH lines GENERATE FLATTEN(TOKENIZE(line)) AS word;
grouped = GROUP words BY word;
counts = FOREACH grouped GENERATE group AS word, COUNT(words) AS occurrences;

STORE counts INTO '$OUTPUT';
