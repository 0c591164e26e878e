CREATE TABLE shown WITH ('connector' = 'print', 'print-identifier' = 'seen', 'sink.parallelism' = '1') AS
SELECT n, yes, f, d, m, whole, REGEXP_REPLACE(s, '[^ -~é]', '') AS s, t0, t3, t6, instant, clock, dated, span_months, span_days, ARRAY[t3, NULL] AS times, ROW(n, dated) AS pair,
  ARRAY[CAST('é' AS BYTES)] AS blobs, MAP['zebra', n, 'apple', 2, 'k', CAST(NULL AS INT), 'b', 4] AS by_text, MAP[100, ARRAY[n], 17, ARRAY[n + 1], 3, ARRAY[n + 2], -1, ARRAY[n + 3]] AS by_number
FROM v;
