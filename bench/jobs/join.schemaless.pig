-- Revenue by customer segment and device, without a schema.

clicks = LOAD '$INPUT';
users = LOAD '$USERS';

spending = FOREACH clicks GENERATE $2, $7, $11;
segments = FOREACH users GENERATE $0, $2;
joined = JOIN spending BY $0, segments BY $0;
grouped = GROUP joined BY ($4, $1);
revenue = FOREACH grouped GENERATE FLATTEN(group), COUNT(joined), SUM(joined.$2);

STORE revenue INTO '$OUTPUT';
