-- Revenue by customer segment and device, without a schema.

clicks = LOAD '$INPUT';
users = LOAD '$USERS';

joined = JOIN clicks BY $2, users BY $0;
grouped = GROUP joined BY ($14, $7);
revenue = FOREACH grouped GENERATE FLATTEN(group), COUNT(joined), SUM(joined.$11);

STORE revenue INTO '$OUTPUT';
