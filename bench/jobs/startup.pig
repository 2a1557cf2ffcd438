clicks = LOAD '$INPUT' AS (ts:long, session_id:chararray, user_id:int, event:chararray);
known = FILTER clicks BY user_id IS NOT NULL;
by_event = GROUP known BY event;
counts = FOREACH by_event GENERATE group, COUNT(known);
DUMP counts;
