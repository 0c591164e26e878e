-- Groups each user's clicks into visits that end after 30 quiet minutes.
-- A click that a browser sent twice is dropped first.
SET 'pipeline.name' = 'user-sessions';

CREATE TABLE clicks (`user` STRING, ts TIMESTAMP_LTZ(3), page STRING, WATERMARK FOR ts AS ts - INTERVAL '2' MINUTE)
WITH ('connector' = 'filesystem', 'path' = 'clicks.jsonl', 'format' = 'json', 'json.timestamp-format.standard' = 'ISO-8601');

CREATE VIEW distinct_clicks AS
SELECT `user`, ts, page
FROM (SELECT *, LAG(ts) OVER (PARTITION BY `user`, page ORDER BY ts) AS previous FROM clicks)
WHERE previous IS NULL OR ts >= previous + INTERVAL '2' SECOND;

SELECT `user`, window_start, window_end, COUNT(*) AS clicks, MAX(ts) AS last_click
FROM SESSION(TABLE distinct_clicks PARTITION BY `user`, DESCRIPTOR(ts), INTERVAL '30' MINUTE)
GROUP BY `user`, window_start, window_end;
