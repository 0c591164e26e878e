-- windows-all-columns
SELECT order_id, CAST(ts AS TIMESTAMP(3)) AS ts, window_start, window_end, window_time FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE) WHERE qty = 9;
-- windows-cumulate-rows
SELECT order_id, window_start, window_end, window_time FROM TABLE(CUMULATE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '3' MINUTE)) WHERE order_id < 1006;
-- windows-negative-offset
SET 'pipeline.auto-watermark-interval' = '1 d';
SELECT window_start, window_end, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '5' MINUTE, INTERVAL '-2' MINUTE)) GROUP BY window_start, window_end;
-- windows-hop-offset
SET 'pipeline.auto-watermark-interval' = '1 d';
SELECT window_start, window_end, SUM(qty) AS n FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '4' MINUTE, INTERVAL '8' MINUTE, INTERVAL '70' SECOND)) GROUP BY window_end, window_start;
-- windows-cumulate-offset
SET 'pipeline.auto-watermark-interval' = '1 d';
SELECT window_start, window_end, MAX(qty) AS n FROM TABLE(CUMULATE(TABLE orders, DESCRIPTOR(ts), INTERVAL '3' MINUTE, INTERVAL '9' MINUTE, INTERVAL '1' MINUTE)) GROUP BY window_start, window_end;
-- windows-hop-named
SELECT window_start, COUNT(*) AS n FROM HOP(DATA => TABLE ticks, TIMECOL => DESCRIPTOR(ts), SLIDE => INTERVAL '2' MINUTES, SIZE => INTERVAL '4' MINUTES) GROUP BY window_start, window_end;
-- windows-of-subquery
SELECT window_end, SUM(cost) AS cost FROM TABLE(TUMBLE((SELECT ts AS at_, qty * price AS cost FROM orders WHERE currency = 'EUR'), DESCRIPTOR(at_), INTERVAL '5' MINUTE)) GROUP BY window_start, window_end;
-- windows-of-cte
WITH big AS (SELECT * FROM orders WHERE qty > 5)
SELECT w.window_start, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE big, DESCRIPTOR(ts), INTERVAL '5' MINUTE)) AS w GROUP BY w.window_start, w.window_end;
-- windows-of-union
CREATE VIEW money AS SELECT price AS amount, ts FROM orders UNION ALL SELECT -amount, ts FROM payments;
SELECT window_start, SUM(amount) AS balance FROM TABLE(TUMBLE(TABLE money, DESCRIPTOR(ts), INTERVAL '5' MINUTE)) GROUP BY window_start, window_end;
-- windows-union-of-windows
SELECT window_start, SUM(amount) AS balance FROM (
  SELECT window_start, window_end, price AS amount FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '5' MINUTE))
  UNION ALL SELECT window_start, window_end, -amount FROM TABLE(TUMBLE(TABLE payments, DESCRIPTOR(ts), INTERVAL '5' MINUTE)))
GROUP BY window_start, window_end;
-- windows-computed-keys
SELECT window_start, qty / 4 AS band, UPPER(currency) || '!' AS money, COUNT(*) + qty / 4 AS mixed FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '15' MINUTE))
GROUP BY window_start, window_end, qty / 4, currency;
-- windows-filter-on-bounds
SELECT window_start, COUNT(*) AS n FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '2' MINUTE, INTERVAL '4' MINUTE))
WHERE ts >= window_end - INTERVAL '30' SECOND GROUP BY window_start, window_end;
-- windows-aggregate-of-bounds
SELECT window_start, MAX(TIMESTAMPDIFF(SECOND, window_start, ts)) AS latest, MIN(window_end) AS ends FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '4' MINUTE)) GROUP BY window_start, window_end;
-- windows-no-aggregates
SELECT window_start, currency FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' MINUTE)) GROUP BY window_start, window_end, currency;
-- windows-distinct
SELECT DISTINCT window_start, window_end, currency FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' MINUTE));
-- windows-twice-grouped
SELECT window_start, MAX(n) AS busiest, COUNT(*) AS customers FROM (
  SELECT window_start, window_end, customer, COUNT(*) AS n FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '3' MINUTE, INTERVAL '6' MINUTE)) GROUP BY window_start, window_end, customer)
GROUP BY window_start, window_end;
-- windows-cube
SELECT window_start, currency, qty > 5 AS bulk, GROUPING(currency) AS g, GROUPING_ID(currency, qty > 5) AS id, COUNT(*) AS n, COUNT(currency) AS named
FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' DAY)) GROUP BY window_start, window_end, CUBE (currency, qty > 5);
-- windows-grouping-sets
SELECT window_end, currency, product, SUM(qty) AS n FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' DAY))
GROUP BY window_start, window_end, GROUPING SETS ((currency), (product), ()) HAVING SUM(qty) > 40;
-- windows-after-unnest
CREATE VIEW tagged AS SELECT ts, tag FROM clicks, UNNEST(tags) AS t (tag);
SELECT window_start, tag, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE tagged, DESCRIPTOR(ts), INTERVAL '10' MINUTE)) GROUP BY window_start, window_end, tag;
-- windows-session-no-key
SELECT window_start, window_end, window_time, COUNT(*) AS n FROM TABLE(SESSION(TABLE orders, DESCRIPTOR(ts), INTERVAL '14' SECOND)) GROUP BY window_start, window_end, window_time;
-- windows-session-two-keys
SELECT customer, currency, window_start, window_end, COUNT(*) AS n FROM TABLE(SESSION(TABLE orders PARTITION BY (customer, currency), DESCRIPTOR(ts), INTERVAL '3' MINUTE))
GROUP BY customer, currency, window_start, window_end HAVING COUNT(*) > 3;
-- windows-session-rows
SELECT order_id, window_start, window_end FROM TABLE(SESSION(TABLE orders PARTITION BY customer, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) WHERE customer = 'ada';
-- windows-session-filtered
SELECT customer, window_start, window_end, COUNT(*) AS n FROM TABLE(SESSION(TABLE orders PARTITION BY customer, DESCRIPTOR(ts), INTERVAL '2' MINUTE))
WHERE (qty > 7 OR window_end < window_start) GROUP BY customer, window_start, window_end;
-- windows-session-other-keys
SELECT currency, window_start, window_end, COUNT(*) AS n FROM TABLE(SESSION(TABLE orders, DESCRIPTOR(ts), INTERVAL '15' SECOND)) GROUP BY currency, window_start, window_end;
-- windows-older-hop
SELECT HOP_START(ts, INTERVAL '4' MINUTE, INTERVAL '10' MINUTE) AS a, HOP_END(ts, INTERVAL '4' MINUTE, INTERVAL '10' MINUTE) AS b2,
  HOP_ROWTIME(ts, INTERVAL '4' MINUTE, INTERVAL '10' MINUTE) AS c, COUNT(*) AS n FROM orders WHERE qty > 2 GROUP BY HOP(ts, INTERVAL '4' MINUTE, INTERVAL '10' MINUTE);
-- windows-older-cascade
SELECT TUMBLE_END(t, INTERVAL '6' MINUTE) AS ends, MAX(n) AS most FROM (
  SELECT TUMBLE_ROWTIME(ts, INTERVAL '1' MINUTE) AS t, COUNT(*) AS n FROM orders GROUP BY TUMBLE(ts, INTERVAL '1' MINUTE), currency)
GROUP BY TUMBLE(t, INTERVAL '6' MINUTE);
-- windows-older-session-filtered
SELECT customer, SESSION_START(ts, INTERVAL '2' MINUTE) AS a, SESSION_ROWTIME(ts, INTERVAL '2' MINUTE) AS b2, SUM(qty) AS n FROM orders WHERE qty > 7
GROUP BY SESSION(ts, INTERVAL '2' MINUTE), customer;
-- windows-sessions-of-windows
CREATE VIEW busy AS SELECT window_time AS t, customer FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) GROUP BY window_start, window_end, window_time, customer;
SELECT customer, window_start, window_end, COUNT(*) AS minutes_ FROM TABLE(SESSION(TABLE busy PARTITION BY customer, DESCRIPTOR(t), INTERVAL '2' MINUTE)) GROUP BY customer, window_start, window_end;
-- windows-then-over
SELECT window_end, n, SUM(n) OVER (ORDER BY window_time RANGE BETWEEN INTERVAL '4' MINUTE PRECEDING AND CURRENT ROW) AS recent FROM (
  SELECT window_end, window_time, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '2' MINUTE)) GROUP BY window_start, window_end, window_time);
-- windows-local-hop
SET 'pipeline.auto-watermark-interval' = '1 d';
SET 'table.local-time-zone' = 'Asia/Kathmandu';
SELECT window_start, window_end, window_time, COUNT(*) AS n FROM TABLE(HOP(TABLE clicks, DESCRIPTOR(ts), INTERVAL '10' MINUTE, INTERVAL '20' MINUTE)) GROUP BY window_start, window_end, window_time;
-- windows-local-cascade
SET 'pipeline.auto-watermark-interval' = '1 d';
SET 'table.local-time-zone' = 'America/St_Johns';
CREATE VIEW minutely AS SELECT window_time AS t, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) GROUP BY window_start, window_end, window_time;
SELECT window_start, SUM(n) AS n FROM TABLE(TUMBLE(TABLE minutely, DESCRIPTOR(t), INTERVAL '1' HOUR)) GROUP BY window_start, window_end;
-- windows-clocks-go-back
SET 'table.local-time-zone' = 'Europe/Berlin';
CREATE TABLE night (spread AS TO_TIMESTAMP_LTZ(1729983600000 + (order_id - 1000) * 100000, 3), WATERMARK FOR spread AS spread) LIKE orders (EXCLUDING WATERMARKS);
SELECT window_start, window_end, window_time, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE night, DESCRIPTOR(spread), INTERVAL '30' MINUTE)) GROUP BY window_start, window_end, window_time;
-- windows-clocks-go-forward
SET 'table.local-time-zone' = 'Europe/Berlin';
CREATE TABLE night (spread AS TO_TIMESTAMP_LTZ(1711839600000 + (order_id - 1000) * 100000, 3), WATERMARK FOR spread AS spread) LIKE orders (EXCLUDING WATERMARKS);
SELECT window_start, window_end, window_time, COUNT(*) AS n FROM TABLE(HOP(TABLE night, DESCRIPTOR(spread), INTERVAL '1' HOUR, INTERVAL '2' HOUR)) GROUP BY window_start, window_end, window_time;
-- windows-local-session
SET 'table.local-time-zone' = 'Asia/Tokyo';
SELECT user_id, SESSION_START(ts, INTERVAL '1' MINUTE) AS a, SESSION_END(ts, INTERVAL '1' MINUTE) AS b2, COUNT(*) AS n FROM clicks GROUP BY user_id, SESSION(ts, INTERVAL '1' MINUTE);
-- windows-general-watermark
CREATE TABLE t (WATERMARK FOR ts AS CASE WHEN qty > 2 THEN ts - INTERVAL '1' MINUTE END) LIKE orders (EXCLUDING WATERMARKS);
SELECT window_start, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '5' MINUTE)) GROUP BY window_start, window_end;
-- windows-top-rows
SELECT window_end, order_id, place FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY qty DESC, price) AS place FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '5' MINUTE, INTERVAL '10' MINUTE)))
WHERE place < 3;
-- windows-top-nulls-first
SELECT window_start, currency, order_id, qty FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end, currency ORDER BY qty, order_id DESC) AS place FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' MINUTE)))
WHERE place = 1;
-- windows-top-range
SELECT window_start, order_id, place FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY qty * price DESC) AS place FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' MINUTE)))
WHERE place BETWEEN 2 AND 3 AND customer <> 'ada';
-- windows-top-ties
SELECT window_start, order_id, place FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY qty DESC) AS place FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' MINUTE)))
WHERE 3 >= place;
-- windows-top-with-aggregate
SELECT * FROM (
  SELECT window_start, customer, SUM(price) AS money, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY SUM(price) DESC) AS place
  FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' MINUTE)) GROUP BY window_start, window_end, customer)
WHERE place <= 2;
-- windows-top-qualify
SELECT window_start, order_id FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '5' MINUTE))
QUALIFY ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY price DESC) = 1;
-- windows-first-row
SELECT window_start, currency, order_id FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end, currency ORDER BY ts) AS n FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '5' MINUTE)))
WHERE n <= 1;
-- windows-top-then-group
SELECT window_start, SUM(price) AS dearest FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end, customer ORDER BY price DESC) AS n FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '5' MINUTE)))
WHERE n = 1 GROUP BY window_start, window_end;
-- windows-after-dedupe
CREATE VIEW firsts AS SELECT ts FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY customer, product ORDER BY ts) AS n FROM orders) WHERE n = 1;
SELECT window_start, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE firsts, DESCRIPTOR(ts), INTERVAL '5' MINUTE)) GROUP BY window_start, window_end;
-- windows-after-match
CREATE VIEW rises AS SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts MEASURES MATCH_ROWTIME() AS t, B.price - A.price AS rise PATTERN (A B) DEFINE B AS B.price > A.price);
SELECT window_start, symbol, SUM(rise) AS total FROM TABLE(TUMBLE(TABLE rises, DESCRIPTOR(t), INTERVAL '5' MINUTE)) GROUP BY window_start, window_end, symbol;
-- windows-dedupe-by-arrival
SELECT customer, order_id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY customer ORDER BY PROCTIME()) AS n FROM orders) WHERE n = 1;
-- windows-over-by-arrival
CREATE TABLE t (arrived AS PROCTIME()) LIKE orders;
SELECT order_id, SUM(qty) OVER (PARTITION BY customer ORDER BY arrived ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) AS n FROM t WHERE customer = 'bo';
-- windows-match-by-arrival
CREATE TABLE t (arrived AS PROCTIME()) LIKE orders;
SELECT * FROM t MATCH_RECOGNIZE (ORDER BY arrived MEASURES A.order_id AS a, `the next`.order_id AS b2 PATTERN (A `the next`) DEFINE `the next` AS `the next`.customer = A.customer) AS m;
-- windows-on-time-rows
SELECT order_id FROM orders WHERE qty = 9 AND (CURRENT_WATERMARK(ts) IS NULL OR ts > CURRENT_WATERMARK(ts));
-- windows-late-rows
CREATE TABLE t (WATERMARK FOR ts AS ts) LIKE orders (EXCLUDING WATERMARKS);
SELECT window_start, COUNT(*) AS n FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '2' SECOND) WHERE order_id < 1040 GROUP BY window_start, window_end;
-- windows-late-for-some-hops
CREATE TABLE t (spread AS ts - (order_id % 5) * INTERVAL '1' MINUTE, WATERMARK FOR spread AS spread) LIKE orders (EXCLUDING WATERMARKS);
SELECT window_start, COUNT(*) AS n FROM HOP(TABLE t, DESCRIPTOR(spread), INTERVAL '1' MINUTE, INTERVAL '3' MINUTE) GROUP BY window_start, window_end;
-- windows-late-for-top-rows
CREATE TABLE t (spread AS ts - (order_id % 5) * INTERVAL '1' MINUTE, WATERMARK FOR spread AS spread) LIKE orders (EXCLUDING WATERMARKS);
SELECT window_start, order_id FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY price DESC) AS n FROM TUMBLE(TABLE t, DESCRIPTOR(spread), INTERVAL '2' MINUTE)) WHERE n = 1;

-- windows-running-totals-by-arrival
CREATE TABLE t (arrived AS PROCTIME()) LIKE orders;
SELECT order_id, COUNT(*) OVER w AS n, SUM(qty) OVER w AS total, LAST_VALUE(currency) OVER w AS latest FROM t WHERE order_id < 1020
WINDOW w AS (PARTITION BY customer ORDER BY arrived);

-- windows-after-first-rows-by-arrival
CREATE TABLE t (arrived AS PROCTIME()) LIKE orders;
CREATE VIEW firsts AS SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY customer, qty ORDER BY arrived) AS n FROM t) WHERE n = 1;
SELECT window_start, COUNT(*) AS n, SUM(order_id) AS ids FROM TUMBLE(TABLE firsts, DESCRIPTOR(ts), INTERVAL '5' MINUTE) GROUP BY window_start, window_end;

-- windows-after-frames-by-arrival
CREATE TABLE t (arrived AS PROCTIME()) LIKE orders;
CREATE VIEW moving AS SELECT ts, SUM(qty) OVER (PARTITION BY customer ORDER BY arrived ROWS 2 PRECEDING) AS recent FROM t;
SELECT TUMBLE_START(ts, INTERVAL '5' MINUTE) AS began, SUM(recent) AS total FROM moving GROUP BY TUMBLE(ts, INTERVAL '5' MINUTE);
