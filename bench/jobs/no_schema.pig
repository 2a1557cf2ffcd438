-- German and failed requests, by position alone.

clicks = LOAD '$INPUT';

wanted = FILTER clicks BY $6 == 'DE' OR $8 >= 400;
extract = FOREACH wanted GENERATE $0, UPPER($3), $4 ..;

STORE extract INTO '$OUTPUT';
