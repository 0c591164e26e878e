SET 'table.local-time-zone' = 'Asia/Kolkata';
CREATE TABLE texts (n INT, d STRING, m STRING, s STRING, t STRING)
  WITH ('connector' = 'filesystem', 'path' = 'data/spellings.jsonl', 'format' = 'json');
CREATE VIEW v AS SELECT n, n > 2 AS yes, CAST(d AS FLOAT) AS f, CAST(d AS DOUBLE) AS d, CAST(m AS DECIMAL(30, 10)) AS m, CAST(n * 10 AS DECIMAL(5, 0)) AS whole,
  s, CAST(s AS BYTES) AS b, CAST(t AS TIMESTAMP(0)) AS t0, CAST(t AS TIMESTAMP(3)) AS t3, CAST(t AS TIMESTAMP(6)) AS t6,
  CAST(CAST(t AS TIMESTAMP(3)) AS TIMESTAMP_LTZ(3)) AS instant, CAST(CAST(t AS TIMESTAMP(0)) AS TIME) AS clock, CAST(CAST(t AS TIMESTAMP(0)) AS DATE) AS dated,
  INTERVAL '14' MONTH * (n - 3) AS span_months, INTERVAL '0 01:00:30.5' DAY TO SECOND * (n - 3) AS span_days
FROM texts;
