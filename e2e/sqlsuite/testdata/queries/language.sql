-- language-no-from
SELECT 1 AS one_, 'it''s' AS quoted, TRUE AS yes, -2147483648 AS least_int, 2147483648 AS big, 1.50 AS exact_, 1e3 AS approximate, .5 AS half;
-- language-string-forms
SELECT 'one '
  'two' AS joined, U&'caf\00e9 \D83D\DE00' AS unicode_, U&'#0041' UESCAPE '#' AS own_escape, E'tab\there\x41\101' AS c_style, x'7f00' AS raw_, _UTF16'wide' AS prefixed;
-- language-comments
SELECT /* before */ order_id -- to the end of the line; with a semicolon in it
, '-- not a comment' AS text_ // another kind
FROM orders WHERE order_id < 1003;
-- language-quoted-names
CREATE VIEW `select` AS SELECT order_id AS `order id`, qty AS `a``b`, customer AS `from`, price AS `größe`, qty AS `in`, product AS `nil` FROM orders;
SELECT `order id`, `a``b` + `in` AS `x.y`, `select`.`from`, `größe`, `nil` FROM `select` WHERE `order id` < 1004;
-- language-keywords-in-any-case
sElEcT order_id As id fRoM orders wHeRe qty BeTwEeN 9 aNd 9 AnD NoT product Is NuLl;
-- language-unnamed-columns
SELECT *, qty + 1, qty, (customer) FROM (SELECT order_id, qty, customer FROM orders) WHERE order_id < 1003;
-- language-precedence
SELECT id, NOT i > 0 AND f OR k = 2 AS a, -i * k + 1 AS b2, i - k - 1 AS c, i = k IS NULL AS d2, NOT i IN (1, 2) AS e, i + 1 BETWEEN k AND k * 5 AND f AS g FROM things;
-- language-truth-tests
SELECT id, f IS TRUE AS a, f IS FALSE AS b2, f IS NOT FALSE AS c, f IS UNKNOWN AS d2, f IS NOT UNKNOWN AS e, s IS NOT DISTINCT FROM t AS g,
  i BETWEEN SYMMETRIC 10 AND -10 AS h, i NOT BETWEEN -5 AND k AS j2 FROM things;
-- language-case-lists
SELECT id, CASE k WHEN 1, 2 THEN 'few' WHEN 3 THEN 'three' ELSE 'many' END AS a, CASE WHEN f THEN i END AS b2, CASE WHEN i > 0 THEN 1 WHEN i < 0 THEN -0.5 END AS c FROM things;
-- language-row-in
SELECT order_id FROM orders WHERE (customer, qty) IN (('ada', 1), ('eli', 5), ('hal', 2));
-- language-row-star
SELECT ms, c.device.*, c.device.os AS again, items[1].n AS first_n FROM clicks c WHERE action = 'buy' AND user_id = 'ada';
-- language-qualified-names
CREATE DATABASE shop;
CREATE VIEW shop.dear AS SELECT order_id, price FROM default_catalog.default_database.orders WHERE price > 480;
USE shop;
SELECT dear.order_id, shop.dear.price, CURRENT_DATABASE() AS db FROM default_catalog.shop.dear;
-- language-temporary-hides
CREATE VIEW v AS SELECT 'lasting' AS which;
CREATE TEMPORARY VIEW v AS SELECT 'temporary' AS which;
CREATE VIEW IF NOT EXISTS v AS SELECT 'ignored' AS which;
CREATE VIEW w AS SELECT 'dropped' AS which;
DROP VIEW w;
DROP TABLE IF EXISTS nothing_;
CREATE VIEW w AS SELECT 'again' AS which;
SELECT * FROM v UNION ALL SELECT * FROM w;
-- language-view-columns
CREATE VIEW v (id, cost) COMMENT 'what each costs' AS SELECT order_id, qty * price FROM orders;
SELECT t.a, t.b2 FROM v AS t (a, b2) WHERE b2 > 3500;
-- language-with-chain
WITH a (id, n) AS (SELECT order_id, qty FROM orders), b2 AS (SELECT id, n * 2 AS n FROM a WHERE n = 9), orders AS (SELECT * FROM b2)
SELECT total FROM (WITH c AS (SELECT id + n AS total FROM orders) SELECT * FROM c) AS t;
-- language-values-types
SELECT * FROM (VALUES (1, 'a', 1.5, CAST(NULL AS INT)), (3000000000, 'longer', 20.25, 4), (-1, '', 0, 5));
-- language-values-rows
SELECT * FROM (VALUES ROW(1, ARRAY[1, 2]), ROW(2, ARRAY[3])) AS t (n, l);
-- language-union-types
SELECT qty AS n, customer AS who FROM orders WHERE order_id < 1002 UNION ALL (SELECT 0.25, 'x') UNION ALL SELECT payment_id, kind FROM payments WHERE payment_id < 2;
-- language-union-of-one-table
SELECT order_id FROM (SELECT * FROM orders UNION ALL SELECT * FROM orders UNION ALL TABLE orders) WHERE order_id < 1002;
-- language-guarded-division
SELECT id, q FROM (SELECT id, i, 1000 / i AS q FROM things) WHERE i <> 0 AND q > 60;
-- language-limit
SELECT order_id FROM orders WHERE qty > 5 LIMIT 4;
-- language-order-by-time
SELECT order_id FROM orders WHERE qty = 9 ORDER BY ts, price DESC;
-- language-options-hint
SELECT name FROM products /*+ OPTIONS('csv.quote-character' = '|') */ AS p WHERE weight > 10;
-- language-computed-columns
CREATE TABLE t (
  twice AS weight * 2 COMMENT 'before its column', name STRING NOT NULL COMMENT 'the name', shout AS UPPER(name), category STRING, weight DOUBLE PRECISION,
  CONSTRAINT pk PRIMARY KEY (name) NOT ENFORCED
) COMMENT 'products' WITH ('connector' = 'filesystem', 'path' = 'data/products.csv', 'format' = 'csv');
SELECT * FROM t;
-- language-like-options
CREATE TABLE base (total AS qty * 2) LIKE orders;
CREATE TABLE t (total AS qty * 3, WATERMARK FOR ts AS ts) WITH ('csv.null-literal' = '') LIKE base (OVERWRITING GENERATED EXCLUDING WATERMARKS);
SELECT * FROM t WHERE order_id < 1003;
-- language-alter
CREATE TABLE t WITH ('path' = 'data/nothing.csv') LIKE products;
ALTER TABLE t RENAME TO u;
ALTER TABLE u ADD heavy AS weight > 10;
ALTER TABLE u SET ('path' = 'data/products.csv');
SELECT * FROM u;
-- language-unnest-left
SELECT ms, tag FROM clicks LEFT JOIN UNNEST(tags) AS t (tag) ON TRUE WHERE user_id = 'ada' AND action = 'buy';
-- language-unnest-ordinality
SELECT ms, tag, place FROM clicks, UNNEST(tags) WITH ORDINALITY AS t (tag, place) WHERE user_id = 'bo' AND action = 'buy';
-- language-unnest-twice
SELECT ms, tag, i.sku FROM clicks c CROSS JOIN UNNEST(c.tags) AS t (tag) CROSS JOIN UNNEST(c.items) AS i WHERE action = 'buy' AND i.n > 2;
-- language-unnest-alone
SELECT t, t * t AS square FROM UNNEST(ARRAY[1, 2, 3]) AS t;
-- language-unnest-nested-arrays
SELECT n, item FROM (VALUES (1, ARRAY[ARRAY[1, 2], ARRAY[3]]), (2, ARRAY[ARRAY[4]])) AS v (n, l), UNNEST(l) AS o (inner_), UNNEST(inner_) AS i (item);
-- language-distinct
SELECT DISTINCT currency, qty > 5 AS bulk FROM orders;
-- language-union
SELECT currency FROM orders UNION SELECT kind FROM payments;
-- language-intersect
SELECT qty, currency FROM orders WHERE customer = 'ada' INTERSECT SELECT qty, currency FROM orders WHERE customer <> 'ada';
