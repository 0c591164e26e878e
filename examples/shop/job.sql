-- Each minute's takings. The orders are made up: 4 is out of order and counts, and 7 is late.
CREATE TABLE orders (
  id INT, customer STRING, price DECIMAL(10, 2), currency STRING, tags ARRAY<STRING>, ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '30' SECOND
) WITH ('connector' = 'filesystem', 'path' = 'orders.csv', 'format' = 'csv');

SELECT window_start, COUNT(*) AS orders, SUM(price) AS takings
FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
GROUP BY window_start, window_end;
