-- planner-order-in-subqueries
WITH w AS (SELECT id FROM things ORDER BY s)
SELECT id FROM (SELECT * FROM w ORDER BY id DESC) WHERE id < 3
UNION ALL (SELECT id FROM things WHERE id IN (SELECT 7 FROM products ORDER BY weight) ORDER BY i);

-- planner-json-through-a-view
CREATE VIEW v AS SELECT id, JSON_OBJECT('a' VALUE i) AS o FROM things;
SELECT JSON_ARRAY(o) AS a, JSON_OBJECT('x' VALUE o) AS b, JSON_STRING(o) AS c FROM (SELECT * FROM v WHERE id < 4);

-- planner-json-after-a-union
CREATE VIEW v AS SELECT JSON_ARRAY(i) AS o FROM things WHERE id = 1 UNION ALL SELECT JSON_ARRAY(name) FROM products WHERE weight > 5;
SELECT JSON_ARRAY(o) AS a FROM v;

-- planner-json-after-a-join
CREATE VIEW v AS SELECT id, JSON_ARRAY(i) AS o FROM things WHERE id < 4;
SELECT JSON_ARRAY(o) AS a FROM v JOIN things t ON v.id = t.id;

-- planner-nested-names
SELECT device.os AS os, c.version, UPPER(os) AS loud FROM clicks c WHERE os = 'ios' AND version > 15;

-- planner-outer-join-made-inner
SELECT o.order_id, p.category FROM orders o LEFT JOIN products p ON o.product = p.name WHERE p.weight + 1 > 2 AND o.order_id < 1010
UNION ALL
SELECT o.order_id, p.name FROM orders o FULL JOIN products p ON o.product = p.name WHERE (p.name LIKE 'c%' OR p.weight IN (1, 2)) AND o.order_id < 1020
UNION ALL
SELECT o.order_id, p.name FROM products p RIGHT JOIN orders o ON o.product = p.name WHERE p.category IS NOT NULL AND o.order_id > 1135;

-- planner-bounds-in-a-shared-view
CREATE VIEW j AS SELECT o.ts, o.qty FROM orders o JOIN payments p ON o.order_id = p.order_id WHERE p.ts BETWEEN o.ts AND o.ts + INTERVAL '1' MINUTE;
SELECT SUM(qty) AS q FROM j GROUP BY TUMBLE(ts, INTERVAL '1' HOUR) UNION ALL SELECT MAX(qty) FROM j GROUP BY TUMBLE(ts, INTERVAL '1' HOUR);

-- planner-bounds-outside-a-view
CREATE VIEW j AS SELECT o.ts, p.ts AS paid, o.qty FROM orders o JOIN payments p ON o.order_id = p.order_id;
SELECT SUM(qty) AS q FROM j WHERE paid BETWEEN ts AND ts + INTERVAL '1' MINUTE GROUP BY TUMBLE(ts, INTERVAL '1' HOUR);

-- planner-bounds-through-a-cast
SELECT o.order_id, p.payment_id FROM orders o LEFT JOIN payments p
ON o.order_id = p.order_id AND CAST(p.ts AS TIMESTAMP(3)) BETWEEN o.ts AND o.ts + INTERVAL '1' MINUTE WHERE o.order_id < 1012;

-- planner-equals-any
SELECT order_id FROM orders WHERE qty = ANY (SELECT i FROM things) AND order_id < 1020;

-- planner-distinct-sets
SELECT currency, COUNT(*) AS n FROM TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' DAY)
GROUP BY DISTINCT window_start, window_end, ROLLUP (currency), ROLLUP (currency);

-- planner-rollup-of-a-key-that-is-never-null
CREATE VIEW v AS SELECT COALESCE(currency, '?') AS c, ts FROM orders;
SELECT c, COUNT(c) AS n, COUNT(*) AS m FROM TUMBLE(TABLE v, DESCRIPTOR(ts), INTERVAL '1' DAY) GROUP BY window_start, window_end, ROLLUP (c);

-- planner-alter-columns
CREATE TABLE t (a STRING, c DOUBLE) WITH ('connector' = 'filesystem', 'path' = 'data/products.csv', 'format' = 'csv');
ALTER TABLE t ADD (b STRING AFTER a, loud AS UPPER(a) FIRST);
ALTER TABLE t RENAME c TO heft;
ALTER TABLE t MODIFY loud AS LOWER(b) AFTER heft;
SELECT * FROM t;
