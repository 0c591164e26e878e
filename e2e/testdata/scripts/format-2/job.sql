SET 'execution.checkpointing.interval' = '20 ms';
SET 'pipeline.auto-watermark-interval' = '0';
SET 'parallelism.default' = '2';

CREATE TABLE orders (
  id INT, customer STRING, currency STRING, amount DECIMAL(10, 2), ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '3' SECOND
) WITH ('connector' = 'stdin-source', 'format' = 'csv', 'schema.ts' = 'timestamp(unix_s)');

CREATE TABLE rates (
  currency STRING, rate DECIMAL(6, 2), since TIMESTAMP(3),
  WATERMARK FOR since AS since
) WITH ('connector' = 'filesystem', 'path' = 'rates.csv', 'format' = 'csv');

CREATE VIEW latest_rates AS
SELECT currency, rate, since
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY currency ORDER BY since DESC) AS n FROM rates)
WHERE n = 1;

CREATE TABLE echo WITH ('connector' = 'filesystem', 'path' = '${OUT:-out}/echo', 'format' = 'json') AS
SELECT id FROM orders;

CREATE TABLE totals WITH ('connector' = 'filesystem', 'path' = '${OUT:-out}/totals', 'format' = 'json') AS
SELECT customer, window_start, COUNT(*) AS n, SUM(amount) AS total, COUNT(DISTINCT currency) AS currencies
FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '20' SECOND))
GROUP BY customer, window_start, window_end;

CREATE TABLE moving WITH ('connector' = 'filesystem', 'path' = '${OUT:-out}/moving', 'format' = 'json') AS
SELECT id, SUM(amount) OVER w AS total, MAX(amount) OVER w AS highest
FROM orders
WINDOW w AS (PARTITION BY customer ORDER BY ts ROWS BETWEEN 3 PRECEDING AND CURRENT ROW);

CREATE TABLE rises WITH ('connector' = 'filesystem', 'path' = '${OUT:-out}/rises', 'format' = 'json') AS
SELECT * FROM orders MATCH_RECOGNIZE (
  PARTITION BY customer ORDER BY ts
  MEASURES A.id AS first_id, COUNT(B.id) AS steps, C.id AS last_id
  AFTER MATCH SKIP TO NEXT ROW
  PATTERN (A B+ C)
  DEFINE B AS B.amount > A.amount, C AS C.amount <= A.amount
);

CREATE TABLE converted WITH ('connector' = 'filesystem', 'path' = '${OUT:-out}/converted', 'format' = 'json') AS
SELECT o.id, o.amount * r.rate AS dollars
FROM orders AS o JOIN latest_rates FOR SYSTEM_TIME AS OF o.ts AS r ON o.currency = r.currency;
