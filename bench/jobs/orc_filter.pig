-- Slow page views, from ORC.

clicks = LOAD '$INPUT' USING OrcStorage();

slow = FILTER clicks BY event == 'view' AND duration > 300;
report = FOREACH slow GENERATE ts, session_id, user_id, url, duration;

STORE report INTO '$OUTPUT';
