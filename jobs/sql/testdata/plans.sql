-- filters and projections reach the source, and the watermark goes
SELECT id, cost FROM (SELECT *, qty * price AS cost FROM orders) WHERE cost > 100 AND customer <> 'test';
-- a filter stays above the watermark, and below the window
SELECT window_start, customer, SUM(qty * price) AS cost, COUNT(*) FROM HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '1' HOUR)
WHERE qty > 1 GROUP BY window_start, window_end, customer HAVING COUNT(*) > 2;
-- statements share a source, and a subquery that both write out
INSERT INTO totals SELECT customer, n FROM (
  SELECT customer, COUNT(*) AS n, MAX(id) AS last_id FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start, window_end, customer);
INSERT INTO ids SELECT last_id FROM (
  SELECT customer, COUNT(*) AS n, MAX(id) AS last_id FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start, window_end, customer) WHERE n > 9;
INSERT INTO ids SELECT id FROM orders WHERE qty > 100;
-- a join holds only what it needs, and its results are timed anew
CREATE VIEW paid AS SELECT o.customer, p.ts FROM payments p, payments q, orders o
WHERE p.id = q.id AND q.ts BETWEEN p.ts AND p.ts + INTERVAL '1' HOUR AND q.amount > p.amount AND o.id = p.id AND o.qty > 1;
INSERT INTO totals SELECT customer, 1 FROM paid;
CREATE VIEW repeats AS SELECT p.ts FROM payments p JOIN payments q ON p.id = q.id AND q.ts > p.ts AND q.ts < p.ts + INTERVAL '1' HOUR;
INSERT INTO ids SELECT COUNT(*) FROM TUMBLE(TABLE repeats, DESCRIPTOR(ts), INTERVAL '1' DAY) GROUP BY window_start, window_end;
-- a window's top-n, in a zone
SET 'table.local-time-zone' = 'Europe/Berlin';
SELECT id, window_time FROM TUMBLE(TABLE payments, DESCRIPTOR(ts), INTERVAL '1' DAY)
QUALIFY ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY amount DESC) <= 3;
-- first rows, a frame and a time to live
SET 'table.exec.state.ttl' = '36 h';
SELECT id, SUM(qty) OVER (PARTITION BY customer ORDER BY ts ROWS 9 PRECEDING) AS recent
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY ts) AS n FROM orders) WHERE n = 1;
-- versions from a view
CREATE VIEW latest AS SELECT * FROM payments QUALIFY ROW_NUMBER() OVER (PARTITION BY id ORDER BY ts DESC) = 1;
SELECT p.id, l.amount FROM payments p LEFT JOIN latest FOR SYSTEM_TIME AS OF p.ts AS l ON l.id = p.id - 1 AND l.amount > 0;
-- a pattern's time-outs, and late rows
INSERT INTO ids SELECT id FROM orders MATCH_RECOGNIZE (PARTITION BY customer ORDER BY ts MEASURES A.id AS id ONE ROW PER TIMEOUT
  PATTERN (A (B | C)+? D) WITHIN INTERVAL '1' HOUR DEFINE B AS B.qty > A.qty, D AS SUM(B.qty) > 9);
INSERT INTO totals SELECT late_for, id FROM orders$late;
-- grouping sets repeat rows before the window
SELECT customer, tag, COUNT(*) FROM TUMBLE((SELECT * FROM orders, UNNEST(tags) AS t (tag)), DESCRIPTOR(ts), INTERVAL '1' MINUTE)
GROUP BY window_start, window_end, ROLLUP (customer, tag);

-- sessions keep their key through an unnest, though nothing reads it
SELECT window_end, SUM(x) AS n FROM SESSION(TABLE orders PARTITION BY customer, DESCRIPTOR(ts), INTERVAL '1' MINUTE) AS s, UNNEST(ARRAY[1, 2]) AS u (x)
GROUP BY window_start, window_end;

-- sessions of whose rows nothing is read
SELECT window_end FROM SESSION(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE);

-- a LIMIT keeps the order in brackets before it
(SELECT id, ts FROM orders ORDER BY ts) LIMIT 3;

-- a table with timestamps is read once for each zone
SELECT ts FROM orders;
SET 'table.local-time-zone' = 'Asia/Tokyo';
SELECT ts FROM orders;
