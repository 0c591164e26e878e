-- joins-interval-right
SELECT o.order_id, p.payment_id FROM orders o RIGHT JOIN payments p ON o.order_id = p.order_id AND o.ts > p.ts - INTERVAL '20' SECOND AND o.ts <= p.ts WHERE p.payment_id < 25;
-- joins-interval-full
SELECT o.order_id, p.payment_id FROM (SELECT * FROM orders WHERE order_id < 1015) o FULL OUTER JOIN (SELECT * FROM payments WHERE payment_id < 15) p
ON o.order_id = p.order_id AND p.ts BETWEEN o.ts + INTERVAL '5' SECOND AND o.ts + INTERVAL '40' SECOND;
-- joins-interval-before
SELECT p.payment_id, o.order_id FROM payments p LEFT JOIN orders o ON p.order_id = o.order_id AND o.ts BETWEEN p.ts - INTERVAL '1' MINUTE AND p.ts - INTERVAL '10' SECOND WHERE payment_id < 25;
-- joins-interval-unpaid
SELECT o.order_id FROM orders o LEFT JOIN payments p ON o.order_id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '2' MINUTE WHERE p.payment_id IS NULL AND o.qty > 5;
-- joins-interval-left-side-condition
SELECT o.order_id, p.payment_id FROM orders o LEFT JOIN payments p ON o.order_id = p.order_id AND o.qty > 5 AND p.kind = 'card' AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '2' MINUTE
WHERE o.order_id < 1030;
-- joins-interval-self
SELECT a.order_id AS first_, b2.order_id AS second_ FROM orders a JOIN orders b2 ON a.customer = b2.customer AND b2.ts > a.ts AND b2.ts < a.ts + INTERVAL '8' SECOND;
-- joins-interval-equal-times
SELECT a.order_id, b2.qty FROM orders a, orders b2 WHERE a.customer = b2.customer AND a.ts = b2.ts AND a.qty = 9;
-- joins-interval-no-key
SELECT o.order_id, t.symbol FROM orders o, ticks t WHERE t.ts BETWEEN o.ts - INTERVAL '0.3' SECOND AND o.ts + INTERVAL '0.3' SECOND;
-- joins-interval-computed-keys
SELECT o.order_id, p.payment_id FROM orders o JOIN payments p ON CAST(o.order_id AS STRING) = CAST(p.order_id AS STRING) AND o.qty = p.payment_id % 9 + 1
AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '5' MINUTE;
-- joins-interval-empty
SELECT o.order_id, p.payment_id FROM orders o LEFT JOIN payments p ON o.order_id = p.order_id AND p.ts > o.ts + INTERVAL '1' MINUTE AND p.ts < o.ts WHERE o.order_id < 1004;
-- joins-interval-three
SELECT o.order_id, p.payment_id, t.symbol FROM orders o JOIN payments p ON o.order_id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '1' MINUTE
JOIN ticks t ON t.price % 9 = o.qty AND t.ts BETWEEN o.ts - INTERVAL '10' SECOND AND o.ts + INTERVAL '10' SECOND;
-- joins-interval-then-right-time
CREATE VIEW paid AS SELECT p.ts, o.qty FROM orders o JOIN payments p ON o.order_id = p.order_id AND p.ts BETWEEN o.ts - INTERVAL '1' MINUTE AND o.ts + INTERVAL '2' MINUTE;
SELECT window_start, SUM(qty) AS n FROM TABLE(TUMBLE(TABLE paid, DESCRIPTOR(ts), INTERVAL '3' MINUTE)) GROUP BY window_start, window_end;
-- joins-interval-left-then-over
SELECT o.order_id, COUNT(p.payment_id) OVER (PARTITION BY o.customer ORDER BY o.ts) AS paid FROM (SELECT * FROM orders WHERE customer = 'ada') o
LEFT JOIN payments p ON o.order_id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '1' MINUTE;
-- joins-interval-to-windows
CREATE VIEW highs AS SELECT window_time, MAX(price) AS high FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '2' MINUTE)) GROUP BY window_start, window_end, window_time;
SELECT order_id, high FROM orders JOIN highs ON price = high AND ts BETWEEN window_time - INTERVAL '2' MINUTE AND window_time;
-- joins-window-inner
SELECT o.order_id, p.payment_id, o.window_end FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '30' SECOND) o JOIN TUMBLE(TABLE payments, DESCRIPTOR(ts), INTERVAL '30' SECOND) p
ON o.order_id = p.order_id AND o.window_start = p.window_start AND o.window_end = p.window_end AND p.amount > o.price;
-- joins-window-hop-left
SELECT o.order_id, p.payment_id, o.window_start FROM (SELECT * FROM HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '30' SECOND, INTERVAL '1' MINUTE) WHERE qty = 9) o
LEFT JOIN HOP(TABLE payments, DESCRIPTOR(ts), INTERVAL '30' SECOND, INTERVAL '1' MINUTE) p ON o.window_end = p.window_end AND p.window_start = o.window_start AND o.order_id = p.order_id;
-- joins-window-using
SELECT window_start, ordered, paid FROM
  (SELECT window_start, window_end, COUNT(*) AS ordered FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '2' MINUTE) GROUP BY window_start, window_end) o FULL JOIN
  (SELECT window_start, window_end, COUNT(*) AS paid FROM TUMBLE(TABLE payments, DESCRIPTOR(ts), INTERVAL '2' MINUTE) GROUP BY window_start, window_end) p USING (window_start, window_end);
-- joins-window-in-where
WITH counts AS (SELECT window_start, window_end, customer, COUNT(*) AS n FROM HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '4' MINUTE, INTERVAL '8' MINUTE) GROUP BY window_start, window_end, customer),
  most AS (SELECT window_start, window_end, MAX(n) AS n FROM counts GROUP BY window_start, window_end)
SELECT c.window_end, customer FROM counts c, most m WHERE c.window_start = m.window_start AND c.window_end = m.window_end AND c.n >= m.n;
-- joins-window-exists
SELECT order_id FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '30' SECOND) o WHERE EXISTS (
  SELECT 1 FROM TUMBLE(TABLE payments, DESCRIPTOR(ts), INTERVAL '30' SECOND) p WHERE p.order_id = o.order_id AND p.window_start = o.window_start AND p.window_end = o.window_end);
-- joins-window-in
SELECT order_id FROM (SELECT * FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '30' SECOND)) o WHERE o.order_id IN (
  SELECT order_id FROM (SELECT * FROM TUMBLE(TABLE payments, DESCRIPTOR(ts), INTERVAL '30' SECOND)) p WHERE p.window_start = o.window_start AND p.window_end = o.window_end AND amount > 300);
-- joins-window-not-in
SELECT symbol, ts FROM (SELECT * FROM TUMBLE(TABLE ticks, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) t WHERE volume < 150 AND MOD(price, 10) NOT IN (
  SELECT qty FROM (SELECT * FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) o WHERE o.window_start = t.window_start AND o.window_end = t.window_end);
-- joins-window-then-group
SELECT o.window_start, SUM(amount) AS paid FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '4' MINUTE) o JOIN TUMBLE(TABLE payments, DESCRIPTOR(ts), INTERVAL '4' MINUTE) p
ON o.order_id = p.order_id AND o.window_start = p.window_start AND o.window_end = p.window_end GROUP BY o.window_start, o.window_end;
-- joins-window-sessions
SELECT a.order_id, b2.order_id AS other FROM SESSION(TABLE orders PARTITION BY customer, DESCRIPTOR(ts), INTERVAL '10' SECOND) a
JOIN SESSION(TABLE orders PARTITION BY customer, DESCRIPTOR(ts), INTERVAL '10' SECOND) b2
ON a.customer = b2.customer AND a.window_start = b2.window_start AND a.window_end = b2.window_end AND a.order_id < b2.order_id;
-- joins-temporal-primary-key
CREATE TABLE prices (symbol STRING PRIMARY KEY NOT ENFORCED, price INT, volume BIGINT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND)
WITH ('connector' = 'filesystem', 'path' = 'data/ticks.csv', 'format' = 'csv');
SELECT o.order_id, p.price FROM (SELECT *, CASE currency WHEN 'EUR' THEN 'AAA' WHEN 'GBP' THEN 'BBB' ELSE 'none' END AS symbol FROM orders WHERE qty > 7) o
LEFT JOIN prices FOR SYSTEM_TIME AS OF o.ts AS p ON o.symbol = p.symbol;
-- joins-temporal-condition
CREATE VIEW latest AS SELECT order_id, amount * 2 AS twice, ts FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY order_id ORDER BY ts DESC) AS n FROM payments) WHERE n = 1;
SELECT o.order_id, l.twice FROM (SELECT order_id, order_id - 10 AS earlier, price, ts FROM orders WHERE qty > 6) o
LEFT JOIN latest FOR SYSTEM_TIME AS OF o.ts l ON o.earlier = l.order_id AND l.twice > o.price;
-- joins-temporal-then-window
CREATE TABLE prices (symbol STRING PRIMARY KEY NOT ENFORCED, price INT, volume BIGINT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND)
WITH ('connector' = 'filesystem', 'path' = 'data/ticks.csv', 'format' = 'csv');
CREATE VIEW priced AS SELECT o.ts, o.qty * p.price AS cost FROM (SELECT *, IF(qty > 4, 'AAA', 'CCC') AS symbol FROM orders) o JOIN prices FOR SYSTEM_TIME AS OF o.ts p ON p.symbol = o.symbol;
SELECT window_start, SUM(cost) AS cost FROM TUMBLE(TABLE priced, DESCRIPTOR(ts), INTERVAL '4' MINUTE) GROUP BY window_start, window_end;
-- joins-plain-natural
SELECT * FROM (SELECT order_id, qty FROM orders WHERE qty = 9) NATURAL JOIN (SELECT amount, order_id FROM payments);
-- joins-plain-cross
SELECT name, n FROM products CROSS JOIN (VALUES (1), (2)) AS v (n);
-- joins-plain-unequal
SELECT a.name, b2.name AS lighter FROM products a JOIN products b2 ON a.weight > b2.weight * 3;
-- joins-plain-null-keys
SELECT a.id, b2.id AS other FROM things a JOIN things b2 ON a.i IS NOT DISTINCT FROM b2.i AND a.id < b2.id;
-- joins-plain-mixed-keys
SELECT t.id, o.order_id FROM things t, orders o WHERE t.k = CAST(o.qty AS DECIMAL(5, 1)) AND t.id + 1000 < o.order_id AND o.order_id < 1012 AND o.price > 300;
-- joins-plain-in
SELECT order_id FROM orders WHERE qty > 7 AND order_id IN (SELECT order_id FROM payments WHERE kind = 'card');
-- joins-plain-exists
SELECT name FROM products p WHERE EXISTS (SELECT * FROM orders o WHERE o.product = p.name AND o.qty * p.weight > 150);
-- joins-plain-then-unnest
SELECT c.ms, tag, o.order_id FROM clicks c JOIN orders o ON c.user_id = o.customer AND o.order_id < 1003, UNNEST(c.tags) AS t (tag) WHERE c.action = 'buy';
