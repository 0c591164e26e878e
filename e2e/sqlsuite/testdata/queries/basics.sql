-- select-all
SELECT * FROM orders;
-- select-filter
SELECT order_id, qty * price AS total FROM orders WHERE product IN ('anvil', 'drum') AND price BETWEEN 20 AND 400.5;
-- select-null-logic
SELECT id, f AND i > 0 AS a, f OR i > 0 AS o, NOT f AS n, f IS NOT TRUE AS nt, i IS DISTINCT FROM k AS df, i NOT IN (1, 2, k) AS ni FROM things;
-- select-case
SELECT id, CASE WHEN i < 0 THEN 'low' WHEN i < 10 THEN 'mid' END AS band, CASE k WHEN 2 THEN 20 WHEN 3 THEN 30 ELSE -1 END AS c,
  COALESCE(s, t, 'none') AS filled, NULLIF(k, 3) AS nk, IFNULL(i, 0) AS z, GREATEST(i, k) AS hi, LEAST(i, k, 0) AS lo FROM things;
-- select-integers
SELECT id, i + k AS plus, i / k AS quotient, i % k AS rest, MOD(b, 1000) AS bm, -i AS neg, ABS(i) AS mag, SIGN(i) AS sg, b / 7 AS big FROM things;
-- select-decimals
SELECT id, m + 1.25 AS plus, m * m AS square, m * k AS scaled, ROUND(m, 2) AS r2, FLOOR(m) AS lo, CEIL(m) AS hi, TRUNCATE(m, 1) AS cut,
  CAST(m / 3 AS DECIMAL(12, 4)) AS third, CAST(m AS DECIMAL(10, 2)) AS narrow FROM things;
-- select-floats
SELECT id, d / 4 AS quarter, POWER(d, 2) AS sq, SQRT(ABS(d)) AS root, LN(ABS(d) + 1) AS lg, EXP(d / 500) AS ex, ROUND(d, 1) AS r, FLOOR(d) AS fl FROM things;
-- select-casts
SELECT id, CAST(i AS STRING) AS si, CAST(m AS STRING) AS sm, CAST(d AS INT) AS di, CAST(m AS BIGINT) AS mi, TRY_CAST(s AS INT) AS ti,
  TRY_CAST(s AS DOUBLE) AS td, CAST(tm AS STRING) AS st, CAST(tm AS DATE) AS da, CAST(dt AS TIMESTAMP(3)) AS midnight, CAST(f AS STRING) AS sf FROM things;
-- select-strings
SELECT id, UPPER(s) AS up, LOWER(s) AS low, CHAR_LENGTH(s) AS len, TRIM(s) AS tr, LTRIM(s) AS lt, s || '/' || t AS both_, CONCAT_WS('-', s, t) AS ws,
  SUBSTRING(s FROM 2 FOR 3) AS sub, SUBSTR(s, 3) AS tail, POSITION('l' IN s) AS pos, REPLACE(s, 'l', 'L') AS rep, LPAD(s, 6, '*') AS lp, REVERSE(s) AS rev,
  LEFT(s, 2) AS l2, RIGHT(s, 2) AS r2 FROM things;
-- select-matching
SELECT id, s LIKE '%l%' AS a, s LIKE '_2' AS b2, s LIKE '50#%#_%' ESCAPE '#' AS c, s NOT LIKE 'A%' AS e, REGEXP(s, '^[A-Z]') AS r,
  REGEXP_EXTRACT(s, '([0-9]+)', 1) AS digits, REGEXP_REPLACE(s, '[aeiou]', '_') AS masked, SPLIT_INDEX(s, ',', 1) AS second_ FROM things;
-- select-hashes
SELECT id, MD5(s) AS a, SHA256(s) AS c, TO_BASE64(s) AS e, FROM_BASE64(TO_BASE64(s)) AS back FROM things;
-- select-time-parts
SELECT id, EXTRACT(YEAR FROM tm) AS y, MONTH(tm) AS mo, DAYOFMONTH(tm) AS dm, HOUR(tm) AS h, MINUTE(tm) AS mi, QUARTER(dt) AS q, WEEK(dt) AS w,
  DAYOFWEEK(dt) AS dw, DAYOFYEAR(dt) AS dy, FLOOR(tm TO HOUR) AS fh, CEIL(tm TO DAY) AS cd, DATE_FORMAT(tm, 'yyyy/MM/dd HH:mm:ss.SSS') AS text_ FROM things;
-- select-time-arithmetic
SELECT id, tm + INTERVAL '90' MINUTE AS later, dt + INTERVAL '1' MONTH AS next_month, TIMESTAMPADD(DAY, k, tm) AS moved,
  TIMESTAMPDIFF(HOUR, TIMESTAMP '2024-01-01 00:00:00', tm) AS hrs, dt < DATE '2024-01-01' AS earlier FROM things;
-- select-time-parsing
SELECT id, TO_TIMESTAMP(DATE_FORMAT(tm, 'dd.MM.yyyy HH:mm'), 'dd.MM.yyyy HH:mm') AS parsed, TO_DATE(CAST(dt AS STRING)) AS d2,
  UNIX_TIMESTAMP(DATE_FORMAT(tm, 'yyyy-MM-dd HH:mm:ss')) AS secs, FROM_UNIXTIME(1700000000 + i * 3600) AS text_,
  CONVERT_TZ(DATE_FORMAT(tm, 'yyyy-MM-dd HH:mm:ss'), 'UTC', 'Asia/Shanghai') AS shanghai FROM things WHERE tm IS NOT NULL;
-- select-local-zone
SET 'table.local-time-zone' = 'Asia/Shanghai';
SELECT ms, ts, CAST(ts AS TIMESTAMP(3)) AS wall, DATE_FORMAT(ts, 'yyyy-MM-dd HH:mm') AS text_, HOUR(ts) AS h FROM clicks WHERE action = 'buy';
-- select-json
SELECT id, JSON_VALUE(j, '$.b.c') AS c, JSON_VALUE(j, '$.b.d[1]' RETURNING INTEGER) AS n, JSON_EXISTS(j, '$.e') AS has_e, JSON_QUERY(j, '$.b.d') AS list_,
  JSON_OBJECT('id' VALUE id, 's' VALUE s) AS made FROM things WHERE j IS NOT NULL;
-- select-nested
SELECT ms, device, device.os AS os, tags, tags[1] AS first_tag, CARDINALITY(tags) AS n, attrs, attrs['lang'] AS lang, items[1].sku AS sku,
  ARRAY_CONTAINS(tags, 'sale') AS sale FROM clicks WHERE action <> 'view';
-- select-constructors
SELECT id, ARRAY[i, k] AS pair, MAP['k', k] AS one_, CAST(ROW(id, s) AS ROW<n INT, w STRING>) AS rec, SPLIT(s, ',') AS parts FROM things WHERE s <> '';
-- select-url
SELECT ms, PARSE_URL(url, 'HOST') AS host, PARSE_URL(url, 'PATH') AS p, PARSE_URL(url, 'QUERY', 'ref') AS ref_ FROM clicks WHERE action = 'cart';
-- select-unnest
SELECT ms, tag FROM clicks CROSS JOIN UNNEST(tags) AS t (tag);
-- select-unnest-rows
SELECT user_id, ms, sku, n FROM clicks, UNNEST(items) AS i (sku, n) WHERE n > 1;
-- select-unnest-map
SELECT ms, k, v FROM clicks CROSS JOIN UNNEST(attrs) AS a (k, v) WHERE action = 'buy';
-- select-union-all
SELECT order_id, price AS money, ts FROM orders WHERE qty > 7 UNION ALL SELECT order_id, -amount, ts FROM payments WHERE kind = 'wire';
-- select-views
CREATE TEMPORARY VIEW `big orders` AS SELECT o.*, qty * price AS `value` FROM orders AS o WHERE qty >= 5;
WITH euro AS (SELECT * FROM `big orders` WHERE currency = 'EUR') /* a comment */ SELECT order_id, `value`, customer || '!' FROM euro;
-- select-values
SELECT n * 2 AS twice, w FROM (VALUES (1, 'one'), (2, 'two')) AS v (n, w);
-- select-like-table
CREATE TABLE costed (cost AS qty * price) LIKE orders;
SELECT order_id, cost FROM costed WHERE cost > 2000;
-- window-tumble
SELECT window_start, window_end, product, COUNT(*) AS n, COUNT(qty) AS counted, SUM(qty) AS units, SUM(price) AS money, MIN(price) AS lo, MAX(customer) AS last_name
FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '2' MINUTES)) GROUP BY window_start, window_end, product;
-- window-averages
SELECT window_start, AVG(qty) AS whole, AVG(price) AS exact_, AVG(CAST(qty AS DOUBLE)) AS fraction, ROUND(STDDEV_POP(CAST(qty AS DOUBLE)), 6) AS spread
FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '3' MINUTE) GROUP BY window_start, window_end;
-- window-offset-named
SET 'pipeline.auto-watermark-interval' = '1 d';
SELECT window_start, window_time, COUNT(*) AS n
FROM TABLE(TUMBLE(DATA => TABLE orders, TIMECOL => DESCRIPTOR(ts), SIZE => INTERVAL '5' MINUTES, `OFFSET` => INTERVAL '1' MINUTE))
GROUP BY window_start, window_end, window_time;
-- window-hop
SELECT window_start, window_end, currency, COUNT(DISTINCT customer) AS buyers, SUM(price) FILTER (WHERE qty > 4) AS bulk
FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '3' MINUTE)) GROUP BY window_start, window_end, currency;
-- window-cumulate
SELECT window_start, window_end, SUM(qty * price) AS so_far
FROM TABLE(CUMULATE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '5' MINUTE)) GROUP BY window_start, window_end;
-- window-session
SELECT user_id, window_start, window_end, COUNT(*) AS n
FROM TABLE(SESSION(TABLE clicks PARTITION BY user_id, DESCRIPTOR(ts), INTERVAL '40' SECOND)) GROUP BY user_id, window_start, window_end;
-- window-having
SELECT window_end, customer, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '4' MINUTE))
WHERE price > 50 GROUP BY window_start, window_end, customer HAVING COUNT(*) >= 4;
-- window-rows
SELECT order_id, window_start, window_end FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '30' SECOND, INTERVAL '1' MINUTE)) WHERE qty = 9;
-- window-group-functions
SELECT customer, TUMBLE_START(ts, INTERVAL '5' MINUTE) AS a, TUMBLE_END(ts, INTERVAL '5' MINUTE) AS b, SUM(qty) AS units
FROM orders GROUP BY customer, TUMBLE(ts, INTERVAL '5' MINUTE);
-- window-group-session
SELECT customer, SESSION_START(ts, INTERVAL '1' MINUTE) AS a, SESSION_END(ts, INTERVAL '1' MINUTE) AS b, COUNT(*) AS n
FROM orders GROUP BY customer, SESSION(ts, INTERVAL '1' MINUTE);
-- window-cascade
CREATE VIEW minutely AS SELECT window_time AS t, product, SUM(price) AS money
FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) GROUP BY window_start, window_end, window_time, product;
SELECT window_start, MAX(money) AS best, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE minutely, DESCRIPTOR(t), INTERVAL '5' MINUTE)) GROUP BY window_start, window_end;
-- window-rollup
SELECT window_start, currency, product, SUM(price) AS money FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' MINUTE))
GROUP BY window_start, window_end, ROLLUP (currency, product);
-- window-local-day
SET 'table.local-time-zone' = 'Europe/London';
SELECT window_start, window_end, device.os AS os, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(ts), INTERVAL '1' DAY)) GROUP BY window_start, window_end, device.os;
-- window-top-n
SELECT * FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY money DESC) AS place FROM (
    SELECT window_start, window_end, customer, SUM(price) AS money FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '5' MINUTE))
    GROUP BY window_start, window_end, customer))
WHERE place <= 3;
-- window-dedupe
SELECT window_start, symbol, price FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end, symbol ORDER BY ts DESC) AS n
  FROM TABLE(TUMBLE(TABLE ticks, DESCRIPTOR(ts), INTERVAL '1' MINUTE)))
WHERE n = 1;
-- window-join-full
SELECT o.order_id AS ordered, p.payment_id, COALESCE(o.window_start, p.window_start) AS w
FROM (SELECT * FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '2' MINUTE))) o
FULL JOIN (SELECT * FROM TABLE(TUMBLE(TABLE payments, DESCRIPTOR(ts), INTERVAL '2' MINUTE))) p
ON o.order_id = p.order_id AND o.window_start = p.window_start AND o.window_end = p.window_end;
-- window-join-anti
SELECT order_id FROM (SELECT * FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '5' MINUTE))) o WHERE NOT EXISTS (
  SELECT * FROM (SELECT * FROM TABLE(TUMBLE(TABLE payments, DESCRIPTOR(ts), INTERVAL '5' MINUTE))) p
  WHERE o.order_id = p.order_id AND o.window_start = p.window_start AND o.window_end = p.window_end);
-- interval-inner
SELECT o.order_id, p.payment_id, TIMESTAMPDIFF(SECOND, o.ts, p.ts) AS waited FROM orders o, payments p
WHERE o.order_id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '1' MINUTE;
-- interval-left-with-condition
SELECT o.order_id, p.amount FROM orders o LEFT JOIN payments p
ON o.order_id = p.order_id AND p.amount > o.price AND p.ts >= o.ts AND p.ts < o.ts + INTERVAL '45' SECOND;
-- interval-then-window
CREATE VIEW paid AS SELECT o.customer, o.ts, p.amount FROM orders o JOIN payments p ON o.order_id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '2' MINUTE;
SELECT window_start, customer, SUM(amount) AS money FROM TABLE(TUMBLE(TABLE paid, DESCRIPTOR(ts), INTERVAL '5' MINUTE)) GROUP BY window_start, window_end, customer;
-- over-running
SELECT order_id, SUM(price) OVER (PARTITION BY customer ORDER BY ts) AS spent, COUNT(*) OVER (PARTITION BY customer ORDER BY ts) AS nth FROM orders;
-- over-rows
SELECT symbol, ts, AVG(CAST(price AS DOUBLE)) OVER w AS mean, MAX(price) OVER w AS hi FROM ticks
WINDOW w AS (PARTITION BY symbol ORDER BY ts ROWS BETWEEN 4 PRECEDING AND CURRENT ROW);
-- over-range
SELECT order_id, COUNT(DISTINCT product) OVER w AS kinds, MIN(price) OVER w AS lo FROM orders
WINDOW w AS (PARTITION BY currency ORDER BY ts RANGE BETWEEN INTERVAL '1' MINUTE PRECEDING AND CURRENT ROW);
-- over-lag
SELECT symbol, ts, price - LAG(price) OVER (PARTITION BY symbol ORDER BY ts) AS delta, FIRST_VALUE(price) OVER (PARTITION BY symbol ORDER BY ts) AS opening FROM ticks;
-- over-first-row
SELECT customer, product, order_id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY customer, product ORDER BY ts) AS n FROM orders) WHERE n = 1;
-- pattern-next
SELECT * FROM clicks MATCH_RECOGNIZE (PARTITION BY user_id ORDER BY ts MEASURES A.ms AS carted, B.ms AS bought
  PATTERN (A B) DEFINE A AS A.action = 'cart', B AS B.action = 'buy') AS m;
-- pattern-v-shape
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES S.ts AS began, LAST(D.price) AS bottom, U.ts AS ended ONE ROW PER MATCH AFTER MATCH SKIP TO LAST U
  PATTERN (S D+ U)
  DEFINE D AS (LAST(D.price, 1) IS NULL AND D.price < S.price) OR D.price < LAST(D.price, 1), U AS U.price > LAST(D.price)) AS m;
-- pattern-within
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts MEASURES A.ts AS began, A.price - C.price AS fall, COUNT(B.price) AS between_
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B* C) WITHIN INTERVAL '30' SECOND DEFINE B AS B.price > A.price - 5, C AS C.price <= A.price - 5) AS m;
-- pattern-counted
SELECT * FROM clicks MATCH_RECOGNIZE (PARTITION BY user_id ORDER BY ts MEASURES FIRST(V.ms) AS began, LAST(V.ms) AS ended
  AFTER MATCH SKIP TO NEXT ROW PATTERN (V{3}) DEFINE V AS V.action = 'view') AS m;
-- pattern-reluctant
SELECT * FROM clicks MATCH_RECOGNIZE (PARTITION BY user_id ORDER BY ts MEASURES A.ms AS began, COUNT(X.ms) AS steps, B.ms AS bought
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A X*? B) DEFINE A AS A.action = 'cart', B AS B.action = 'buy') AS m;
-- pattern-aggregate
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts MEASURES FIRST(A.ts) AS began, SUM(A.volume) AS traded
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A+ B) DEFINE A AS SUM(A.volume) < 900, B AS B.volume > 0) AS m;
-- temporal-view
CREATE VIEW last_click AS SELECT user_id, action, ts FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY ts DESC) AS n FROM clicks) WHERE n = 1;
SELECT c.ms, l.action FROM (SELECT ms, ts, 'ada' AS watched FROM clicks WHERE user_id = 'bo' UNION ALL SELECT ms, ts, 'bo' || '' FROM clicks WHERE user_id = 'cy') c
JOIN last_click FOR SYSTEM_TIME AS OF c.ts AS l ON RTRIM(c.watched) = l.user_id;
-- join-inner
SELECT o.order_id, p.category, o.qty * p.weight AS load_ FROM orders o JOIN products p ON o.product = p.name;
