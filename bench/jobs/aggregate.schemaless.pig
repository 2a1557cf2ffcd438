-- Traffic by country and event, without a schema.

clicks = LOAD '$INPUT';

grouped = GROUP clicks BY ($6, $3);
traffic = FOREACH grouped GENERATE FLATTEN(group), COUNT(clicks), SUM(clicks.$9), AVG(clicks.$10);

STORE traffic INTO '$OUTPUT';
