-- Every 5 seconds, the three pages with the most views in the last 10 minutes.
-- The views are made up: /blog/launch takes off halfway through and overtakes /.
SET 'pipeline.name' = 'hottest-pages';

CREATE TABLE page_views (ts TIMESTAMP_LTZ(3), page STRING, WATERMARK FOR ts AS ts - INTERVAL '5' SECOND)
WITH ('connector' = 'filesystem', 'path' = 'views.csv', 'format' = 'csv');

CREATE VIEW counts AS
SELECT page, window_start, window_end, COUNT(*) AS `views`
FROM HOP(TABLE page_views, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '10' MINUTE)
GROUP BY page, window_start, window_end;

SELECT * FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY `views` DESC, page) AS `rank` FROM counts)
WHERE `rank` <= 3;
