-- Slow page views, without a schema.

clicks = LOAD '$INPUT';

slow = FILTER clicks BY $3 == 'view' AND $10 > 300;
report = FOREACH slow GENERATE $0, $1, $2, $4, $10;

STORE report INTO '$OUTPUT';
