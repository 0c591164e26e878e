-- aggregates-counts
SELECT k, COUNT(*) AS a, COUNT(1) AS b, COUNT(i) AS c, COUNT(ALL s) AS e, COUNT(DISTINCT s) AS g, COUNT(DISTINCT 1) AS h, COUNT(*) FILTER (WHERE f) AS j,
  COUNT(DISTINCT i) FILTER (WHERE NOT f) AS l, COUNT(CAST(NULL AS INT)) AS o
FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY k, window_start, window_end;
-- aggregates-sums
SELECT k, SUM(i) AS a, SUM(CAST(i AS TINYINT)) AS b, SUM(m) AS c, SUM(d) AS e, SUM(CAST(d AS FLOAT)) AS g, SUM(2) AS h, `$SUM0`(i) AS j, `$SUM0`(m) AS l,
  SUM(i * m) AS o, SUM(i) / 2 AS p, SUM(i) FILTER (WHERE n > 1) AS q
FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY k, window_start, window_end;
-- aggregates-means
SELECT k, AVG(i) AS a, AVG(-i) AS b, AVG(CAST(i AS BIGINT)) AS c, AVG(m) AS e, AVG(CAST(m AS DECIMAL(20, 10))) AS g, AVG(d) AS h, AVG(CAST(d AS FLOAT)) AS j,
  AVG(CAST(i AS DECIMAL(5, 0))) AS l, AVG(i) FILTER (WHERE f) AS o
FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY k, window_start, window_end;
-- aggregates-extremes
SELECT k, MIN(i) AS a, MAX(m) AS b, MIN(d) AS c, MAX(s) AS e, MIN(f) AS g, MAX(CAST(ts AS DATE)) AS h, MIN(CAST(ts AS TIME)) AS j, MAX(CAST(ts AS TIMESTAMP(3))) AS l,
  MAX(DISTINCT i) AS o, MIN(s) FILTER (WHERE f) AS p
FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY k, window_start, window_end;
-- aggregates-spread-of-integers
SELECT k, VAR_POP(i) AS a, VAR_SAMP(i) AS b, VARIANCE(CAST(i AS BIGINT)) AS c, STDDEV(i) AS e, STDDEV_POP(i) AS g, STDDEV_SAMP(n) AS h
FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY k, window_start, window_end;
-- aggregates-spread-of-decimals
SELECT k, VAR_POP(m) AS a, VAR_SAMP(m) AS b, STDDEV(m) AS c, STDDEV_POP(m) AS e, VAR_POP(CAST(m AS DECIMAL(20, 10))) AS g, STDDEV(CAST(m AS DECIMAL(20, 10))) AS h,
  VAR_SAMP(CAST(m / 7 AS DECIMAL(10, 4))) AS j, VAR_SAMP(CAST(i AS DECIMAL(5, 0))) AS l
FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY k, window_start, window_end;
-- aggregates-spread-of-doubles
SELECT k, VAR_POP(d) AS a, VAR_SAMP(d) AS b, STDDEV(d) AS c, STDDEV_POP(d) AS e, CAST(STDDEV(CAST(d AS FLOAT)) AS DECIMAL(10, 2)) AS g
FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY k, window_start, window_end;
-- aggregates-distinct-numbers
SELECT k, SUM(DISTINCT i) AS a, SUM(DISTINCT m) AS b, SUM(DISTINCT d) AS c, AVG(DISTINCT i) AS e, AVG(DISTINCT m) AS g, VAR_POP(DISTINCT i) AS h, STDDEV(DISTINCT d) AS j,
  SUM(DISTINCT n) FILTER (WHERE f) AS l
FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY k, window_start, window_end;
-- aggregates-percentiles
SELECT k, PERCENTILE(i, 0.3) AS a, PERCENTILE(m, ARRAY[0.0, 0.25, 1.0]) AS b, PERCENTILE(d, 0.7, n) AS c, PERCENTILE(DISTINCT i, 0.5) AS e, PERCENTILE(i, 1) AS g,
  PERCENTILE(d, ARRAY[0.5, 0.1], n) AS h, PERCENTILE(i, 0.5e0) FILTER (WHERE f) AS j
FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY k, window_start, window_end;
-- aggregates-multisets
SELECT k, COLLECT(s) AS a, COLLECT(DISTINCT s) AS b, COLLECT(s) FILTER (WHERE f) AS c
FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY k, window_start, window_end;
-- aggregates-ends-by-arrival
SELECT k, FIRST_VALUE(id) AS a, LAST_VALUE(id) AS b, FIRST_VALUE(s) AS c, LAST_VALUE(m) AS e, LAST_VALUE(f) AS g, FIRST_VALUE(d) FILTER (WHERE NOT f) AS h,
  FIRST_VALUE(DISTINCT i) AS j, LAST_VALUE(DISTINCT i) AS l, LISTAGG(DISTINCT s, '|') AS o, ARRAY_AGG(DISTINCT i) AS p
FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY k, window_start, window_end;
-- aggregates-listagg
SELECT k, LISTAGG(s) AS a, LISTAGG(s, ' — ') AS b, LISTAGG(s, '') AS e, LISTAGG(s) FILTER (WHERE f) AS g,
  LISTAGG(CASE WHEN id IN (1, 2, 10) THEN '' ELSE s END) AS h
FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY k, window_start, window_end;
-- aggregates-arrays
SELECT k, ARRAY_AGG(i) AS a, ARRAY_AGG(i IGNORE NULLS) AS b, ARRAY_AGG(s RESPECT NULLS) AS c, ARRAY_AGG(i) FILTER (WHERE f) AS g, ARRAY_AGG(1) AS h,
  ARRAY_AGG(ARRAY[i, n]) AS j, ARRAY_AGG(CAST(ROW(id, s) AS ROW<id INT, s STRING>)) AS l, ARRAY_AGG(m)[2] AS o
FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY k, window_start, window_end;
-- aggregates-json
SELECT k, JSON_ARRAYAGG(s) AS a, JSON_ARRAYAGG(m NULL ON NULL) AS b, JSON_ARRAYAGG(JSON_OBJECT('i' VALUE i)) AS c, JSON_ARRAYAGG(ARRAY[i]) AS e,
  JSON_OBJECTAGG(CAST(100 - id * 7 AS STRING) VALUE d) AS g, JSON_OBJECTAGG(KEY CAST(id AS STRING) VALUE s ABSENT ON NULL) AS h
FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY k, window_start, window_end;
-- aggregates-single-value
SELECT id, SINGLE_VALUE(s) AS a
FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY id, window_start, window_end;
-- aggregates-hop
SELECT k, window_end, AVG(i) AS a, SUM(DISTINCT i) AS b, VAR_SAMP(m) AS c, COLLECT(s) AS e, PERCENTILE(d, 0.5) AS g
FROM HOP(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '30' SECOND) GROUP BY k, window_start, window_end;
-- aggregates-cumulate
SELECT k, window_end, AVG(m) AS a, SUM(DISTINCT n) AS b, STDDEV_POP(i) AS c, COLLECT(s) AS e, PERCENTILE(i, 0.25, n) AS g
FROM CUMULATE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '30' SECOND) GROUP BY k, window_start, window_end;
-- aggregates-session
SELECT k, window_end, AVG(i) AS a, LISTAGG(s) AS b, ARRAY_AGG(id) AS c, COLLECT(s) AS e, SUM(DISTINCT i) AS g
FROM SESSION(TABLE readings PARTITION BY k, DESCRIPTOR(ts), INTERVAL '5' SECOND) GROUP BY k, window_start, window_end;
-- aggregates-having
SELECT k, AVG(i) + SUM(i) AS a, UPPER(LISTAGG(s)) AS b
FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY k, window_start, window_end
HAVING AVG(i) > 0 AND STDDEV_POP(d) < 5;
-- aggregates-group-window
SELECT k, AVG(i) AS a, FIRST_VALUE(s) AS b, LISTAGG(s, ';') AS c, STDDEV_SAMP(m) AS e
FROM readings GROUP BY k, TUMBLE(ts, INTERVAL '10' SECOND);
-- aggregates-of-windows
SELECT AVG(total) AS a, FIRST_VALUE(total) AS b, ARRAY_AGG(total) AS c
FROM (SELECT window_time AS t, SUM(i) AS total FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '5' SECOND) GROUP BY window_start, window_end, window_time)
GROUP BY TUMBLE(t, INTERVAL '20' SECOND);
-- aggregates-in-a-pattern
SELECT * FROM readings MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts, id
  MEASURES COUNT(A.i) AS a, SUM(A.i) AS b, AVG(A.i) AS c, AVG(A.m) AS e, MAX(A.s) AS g, LISTAGG(A.s) AS h, FIRST_VALUE(A.i) AS j, LAST_VALUE(A.i) AS l, ARRAY_AGG(A.i) AS o,
    COLLECT(A.s) AS p, SUM(n) AS q
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A+ B) DEFINE A AS COALESCE(AVG(A.n), 0) < 2, B AS B.n >= 2) AS r;
-- aggregates-multiset-unnested
SELECT k, item FROM (SELECT k, COLLECT(i) AS items FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY k, window_start, window_end), UNNEST(items) AS u (item);
