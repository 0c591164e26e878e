-- misspelt keywords
SELCT id FROM orders;
SELECT id FORM orders;
SELECT id FROM orders WHER qty > 1;
SELECT id FROM orders GROUP id;
-- commas and brackets
SELECT id, qty, FROM orders;
SELECT (id + 1 FROM orders;
CREATE TABLE t (a INT, b STRING,) WITH ('connector' = 'print');
SELECT id FROM orders
SELECT qty FROM orders;
-- other dialects
SELECT id::STRING FROM orders;
SELECT id FROM orders WHERE id == 1;
SELECT id FROM orders WHERE customer ILIKE 'a%';
SELECT id FROM orders o LEFT ANTI JOIN payments p ON o.id = p.id;
-- double quotes
SELECT id FROM orders WHERE customer = "ada";
-- an open quote
SELECT 'größe FROM orders;
-- a variable with no value
SELECT id FROM orders WHERE qty > ${LEAST};
-- definitions
CREATE TABLE a (n INTEGR);
CREATE TABLE b (n DECIMAL(40, 2));
CREATE TABLE c (n INT PRIMARY KEY);
CREATE TABLE d (order INT, v VARIANT);
-- what Flink has and tidemark has not
INSERT OVERWRITE ids SELECT id FROM orders;
UPDATE orders SET qty = 0;
CREATE MATERIALIZED TABLE m FRESHNESS = INTERVAL '1' MINUTE AS SELECT 1;
SELECT * FROM orders TABLESAMPLE BERNOULLI (10);
SELECT SUM(qty) OVER (ORDER BY ts ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM orders;
SELECT * FROM orders MATCH_RECOGNIZE (ORDER BY ts ALL ROWS PER MATCH PATTERN (A));
-- names
SELECT id FROM order_s;
SELECT custmer FROM orders;
SELECT ID FROM orders;
SELECT o.amount FROM orders o;
SELECT x.id FROM orders o;
SELECT id FROM orders, payments;
SELECT UPER(customer) FROM orders;
SELECT qty * price AS cost FROM orders WHERE cost > 1;
SELECT window_start FROM orders;
-- one fault in a view is reported once
CREATE VIEW v AS SELECT nothing FROM orders;
SELECT * FROM v;
CREATE TABLE orders (id INT);
CREATE FUNCTION f AS 'com.example.Mask';
CREATE CATALOG lake WITH ('type' = 'hive');
-- types
SELECT id FROM orders WHERE qty;
SELECT CASE WHEN qty > 1 THEN tags ELSE 0 END FROM orders;
SELECT id FROM orders UNION ALL SELECT id, amount FROM payments;
INSERT INTO totals SELECT qty, customer, id FROM orders;
INSERT INTO totals SELECT customer, ts FROM orders;
INSERT INTO totals (nme) SELECT customer FROM orders;
SELECT customer.first FROM orders;
-- groups and windows
SELECT customer, qty FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start, window_end, customer;
SELECT id FROM orders WHERE COUNT(*) > 1;
SELECT * FROM TUMBLE(TABLE payments, DESCRIPTOR(ms), INTERVAL '1' MINUTE);
SELECT * FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MONTH);
SELECT * FROM HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE);
SELECT * FROM CUMULATE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' HOUR, INTERVAL '1' MINUTE);
SELECT TUMBLE_END(ts, INTERVAL '2' MINUTE) FROM orders GROUP BY TUMBLE(ts, INTERVAL '1' MINUTE);
SELECT LEAD(qty) OVER (ORDER BY ts) FROM orders;
SELECT ROW_NUMBER() FROM orders;
SELECT * FROM orders MATCH_RECOGNIZE (ORDER BY ts MEASURES Z.id AS id PATTERN (A B) DEFINE B AS qty > 1);
SELECT id FROM orders WHERE price > (SELECT MAX(amount) FROM payments);
CREATE TABLE t (n BIGINT, WATERMARK FOR n AS n);
-- a total that changes
SELECT customer, SUM(qty) FROM orders GROUP BY customer;
-- an outer join that changes
SELECT o.id FROM orders o LEFT JOIN payments p ON o.id = p.id;
-- a top-n that changes
SELECT id FROM orders QUALIFY ROW_NUMBER() OVER (ORDER BY price) <= 3;
-- a time that a join has lost
SELECT COUNT(*) FROM TUMBLE((SELECT o.ts FROM orders o JOIN payments p ON o.id = p.id), DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start, window_end;
-- a table with no versions
SELECT o.id FROM payments o JOIN payments FOR SYSTEM_TIME AS OF o.ts p ON o.id = p.id;
-- late rows that nothing judges
SELECT * FROM orders$late;

-- an outer join whose unmatched rows may pass its WHERE
SELECT o.id FROM orders o LEFT JOIN payments p ON o.id = p.id WHERE COALESCE(p.amount, 0) < 5 AND (p.ms > 1 OR o.qty > 1) AND p.id IS DISTINCT FROM 1;

-- a field of two rows
SELECT x FROM (SELECT CAST(ROW(1) AS ROW<x INT>) AS a, CAST(ROW(2) AS ROW<x INT>) AS b);
-- a slide and a size that are swapped
SELECT COUNT(*) FROM HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' MINUTE, INTERVAL '1' MINUTE) GROUP BY window_start, window_end;
SELECT COUNT(*) FROM (SELECT * FROM HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' MINUTE, INTERVAL '1' MINUTE) WHERE qty > 1) GROUP BY window_start, window_end, ROLLUP (id);
SELECT DISTINCT window_start, window_end FROM HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' MINUTE, INTERVAL '1' MINUTE);
-- no fault: gaps between windows where Flink allows them
SELECT id, window_start FROM HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' MINUTE, INTERVAL '1' MINUTE);
SELECT COUNT(*) FROM orders GROUP BY HOP(ts, INTERVAL '10' MINUTE, INTERVAL '1' MINUTE);
-- text that is compared with a time, and is none
SELECT id FROM orders WHERE 1 = 1 AND qty > 1 AND ts > '2024-01-01T00:00:00';
-- text in a list that is no date
SELECT id FROM orders WHERE CAST(ts AS DATE) IN ('2024-01-01', '01/02/2024');
-- text that is cast to a number, and is none
SELECT qty + CAST('1,000' AS INT) FROM orders;
-- text that is cast to too small a type
SELECT CAST('300' AS TINYINT);
-- no fault: text that does not convert, where no row need reach it
SELECT CASE WHEN qty > 9 THEN CAST('x' AS INT) END, IF(qty > 9, CAST('x' AS INT), 1), COALESCE(qty, CAST('' AS INT)), TRY_CAST('x' AS INT) FROM orders;
SELECT id FROM (SELECT id, CAST('x' AS INT) AS unread FROM orders);
SELECT id FROM orders WHERE '${FROM:-}' = '' OR ts > '${FROM:-}';
-- no fault: text that does not convert, in a query that is switched off
SELECT CAST('${N:-}' AS INT) FROM orders WHERE '${N:-}' <> '';
-- a grouping by a window's start alone
SELECT COUNT(*) FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start;
-- a grouping by a window's end alone
SELECT COUNT(*) FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY id, window_end;
-- an interval's unit within its quotes
SELECT ts - INTERVAL '1 hour' FROM orders;
SELECT ts - INTERVAL '30 Days' FROM orders;
