-- frames-peers
SELECT id, COUNT(*) OVER w AS a, SUM(i) OVER w AS b, AVG(i) OVER w AS c, MIN(s) OVER w AS e, LISTAGG(s) OVER w AS g, FIRST_VALUE(i) OVER w AS h, LAST_VALUE(i) OVER w AS j
FROM readings WINDOW w AS (PARTITION BY k ORDER BY ts);
-- frames-rows-so-far
SELECT id, COUNT(*) OVER w AS a, SUM(m) OVER w AS b, LAST_VALUE(s) OVER w AS c, ARRAY_AGG(id) OVER w AS e
FROM readings WINDOW w AS (PARTITION BY k ORDER BY ts ROWS UNBOUNDED PRECEDING);
-- frames-rows-of-numbers
SELECT id, SUM(i) OVER w AS a, AVG(i) OVER w AS b, AVG(m) OVER w AS c, VAR_POP(i) OVER w AS e, STDDEV(m) OVER w AS g, VAR_SAMP(d) OVER w AS h, MAX(d) OVER w AS j
FROM readings WINDOW w AS (PARTITION BY k ORDER BY ts ROWS 2 PRECEDING);
-- frames-rows-of-lists
SELECT id, FIRST_VALUE(i) OVER w AS a, LAST_VALUE(i) OVER w AS b, LISTAGG(s) OVER w AS c, ARRAY_AGG(i) OVER w AS e, COLLECT(s) OVER w AS g
FROM readings WINDOW w AS (PARTITION BY k ORDER BY ts ROWS BETWEEN 2 PRECEDING AND CURRENT ROW);
-- frames-one-row
SELECT id, COUNT(i) OVER w AS a, SUM(i) OVER w AS b, MAX(s) OVER w AS c
FROM readings WINDOW w AS (PARTITION BY k ORDER BY ts ROWS 0 PRECEDING);
-- frames-range
SELECT id, COUNT(*) OVER w AS a, SUM(i) OVER w AS b, AVG(m) OVER w AS c, MIN(d) OVER w AS e, STDDEV_POP(i) OVER w AS g, FIRST_VALUE(s) OVER w AS h
FROM readings WINDOW w AS (PARTITION BY k ORDER BY ts RANGE BETWEEN INTERVAL '5' SECOND PRECEDING AND CURRENT ROW);
-- frames-range-of-peers
SELECT id, COUNT(*) OVER w AS a, SUM(n) OVER w AS b
FROM readings WINDOW w AS (ORDER BY ts RANGE INTERVAL '0' SECOND PRECEDING);
-- frames-no-key
SELECT id, COUNT(DISTINCT k) OVER w AS a, SUM(i) OVER w AS b, MAX(m) OVER w AS c
FROM readings WINDOW w AS (ORDER BY ts);
-- frames-distinct-rows
SELECT id, COUNT(DISTINCT s) OVER w AS a, SUM(DISTINCT i) OVER w AS b, AVG(DISTINCT n) OVER w AS c, MAX(DISTINCT i) OVER w AS e
FROM readings WINDOW w AS (PARTITION BY k ORDER BY ts ROWS 3 PRECEDING);
-- frames-distinct-so-far
SELECT id, SUM(DISTINCT m) OVER w AS a, LISTAGG(DISTINCT s) OVER w AS b, COLLECT(DISTINCT s) OVER w AS c
FROM readings WINDOW w AS (PARTITION BY k ORDER BY ts);
-- frames-percentiles
SELECT id, PERCENTILE(i, 0.5) OVER w AS a, PERCENTILE(d, ARRAY[0.25, 0.75]) OVER w AS b
FROM readings WINDOW w AS (PARTITION BY k ORDER BY ts ROWS 3 PRECEDING);
-- frames-lag
SELECT id, LAG(i) OVER w AS a, LAG(i, 2) OVER w AS b, LAG(id, 2, -9) OVER w AS c, LAG(k, 1, 'none') OVER w AS e, LAG(i, 1, id) OVER w AS j, LAG(m, 0) OVER w AS g, LAG(id, 3, n) OVER w AS h
FROM readings WHERE id NOT IN (4, 7, 12) WINDOW w AS (PARTITION BY k ORDER BY ts);
-- frames-ranks
SELECT id, RANK() OVER w AS a, DENSE_RANK() OVER w AS b
FROM readings WHERE id NOT IN (4, 7, 12) WINDOW w AS (PARTITION BY k ORDER BY ts);
-- frames-row-number
SELECT id, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts) AS a
FROM readings;
-- frames-expressions
SELECT id, i - AVG(i) OVER w AS a, SUM(CASE WHEN f THEN 1 ELSE 0 END) OVER w AS b, COALESCE(MAX(i * n) OVER w, 0) AS c
FROM readings WINDOW w AS (PARTITION BY k, n > 1 ORDER BY ts ROWS 1 PRECEDING);
-- frames-of-windows
SELECT k, window_end, SUM(total) OVER w AS a, AVG(total) OVER w AS b, LAG(total) OVER w AS c
FROM (SELECT k, window_end, window_time, SUM(i) AS total FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '5' SECOND) GROUP BY k, window_start, window_end, window_time)
WINDOW w AS (PARTITION BY k ORDER BY window_time);
