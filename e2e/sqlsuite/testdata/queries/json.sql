-- json-paths-definite
SELECT p, JSON_QUERY(j, p WITH WRAPPER EMPTY ARRAY ON EMPTY EMPTY OBJECT ON ERROR) AS strict_, JSON_QUERY(j, 'lax ' || p WITH WRAPPER EMPTY ARRAY ON EMPTY EMPTY OBJECT ON ERROR) AS lax_
FROM (SELECT p, '{"a":[{"x":1,"y":"p"},{"x":2.5},{"y":"q","x":null},7],"n":[3,1,2],"o":{"z":1,"x":{"x":5}},"s":"text","a b":1,"e":[]}' AS j FROM (VALUES
  ('$.n[-1]'), ('$.n[-9]'), ('$.n[9]'), ('$.s[0]'), ('$.s.x'), ('$.o[''z'',''x'',''no'']'), ('o.z'), ('$.a b'),
  ('$["a b"]'), ('$[''\u0073'']'), ('$.n[0].x'), ('$.n.x'), ('$.'), ('$.n.[0]'), ('$.n[9].x'), ('$.a[2].x.y'),
  ('$.a[2].x[0]'), ('$[o]'), ('[0]'), ('$.a[ 0 ].y'), ('$o'), ('$...x'), ('$.n[0')) AS v (p));
-- json-paths-indefinite
SELECT p, JSON_QUERY(j, p WITH WRAPPER EMPTY ARRAY ON EMPTY EMPTY OBJECT ON ERROR) AS strict_, JSON_QUERY(j, 'lax ' || p WITH WRAPPER EMPTY ARRAY ON EMPTY EMPTY OBJECT ON ERROR) AS lax_
FROM (SELECT p, '{"a":[{"x":1,"y":"p"},{"x":2.5},{"y":"q","x":null},7],"n":[3,1,2],"o":{"z":1,"x":{"x":5}},"s":"text","a b":1,"e":[]}' AS j FROM (VALUES
  ('$.a[*].x'), ('$.a[*].y'), ('$..x'), ('$.o.*'), ('$.n[0,2,7]'), ('$.n[1:]'), ('$.n[-2:]'), ('$.n[-2:-1]'),
  ('$.n[1:-1]'), ('$.n[-2:3]'), ('$.n[:-1]'), ('$.no[*]'), ('$.no.x[*]'), ('$.s[*]'), ('$[''o'',''s''].z'), ('$..*'),
  ('$..[0]'), ('$.a[*].x.x'), ('$.a[*][0]'), ('$.o[0:1]'), ('$..[''x'',''y'']'), ('$..x.x'), ('$.n[0:3:2]'), ('$.a[1].y.*'),
  ('$.a[9][*]'), ('$..a[0].y')) AS v (p));
-- json-paths-functions
SELECT p, JSON_QUERY(j, p WITH WRAPPER EMPTY ARRAY ON EMPTY EMPTY OBJECT ON ERROR) AS strict_, JSON_QUERY(j, 'lax ' || p WITH WRAPPER EMPTY ARRAY ON EMPTY EMPTY OBJECT ON ERROR) AS lax_
FROM (SELECT p, '{"a":[{"x":1,"y":"p"},{"x":2.5},{"y":"q","x":null},7],"n":[3,1,2],"o":{"z":1,"x":{"x":5}},"s":"text","a b":1,"e":[]}' AS j FROM (VALUES
  ('$.n.length()'), ('$.s.length()'), ('$.o.length()'), ('$.n.size()'), ('$.n.sum()'), ('$.n.avg()'), ('$.n.min()'), ('$.n.stddev()'),
  ('$.e.max()'), ('$.o.keys()'), ('$.a[*].length()'), ('$.n.first()'), ('$.n.last()'), ('$.no.length()'), ('$.length()'), ('$.n[*].sum()'),
  ('$.n.foo()'), ('$..x.length()'), ('$..x.sum()'), ('$..n.length()')) AS v (p));
-- json-validity
SELECT j, j IS JSON AS a, j IS JSON SCALAR AS b, j IS JSON OBJECT AS c, j IS NOT JSON ARRAY AS d, JSON_UNQUOTE(j) AS u
FROM (VALUES ('null'), (''), (' 1 x'), ('1x'), ('truex'), ('true,'), ('"a" b'), ('"a\n\u00e9\/"'), (' "a"'), ('"a\q"'), ('{"a":1} x'), ('{"a":01}'), ('{a:1}'), ('[1,]'), ('[]'), ('{"a":1'), ('NaN'), (CAST(NULL AS STRING))) AS v (j);
-- json-value-modes
SELECT j, JSON_VALUE(j, '$.a') AS a, JSON_VALUE(j, 'strict $.a' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) AS b, JSON_VALUE(j, 'LAX $.a' DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR) AS c,
  JSON_VALUE(j, '$' DEFAULT 5 ON ERROR) AS d, JSON_EXISTS(j, '$.a') AS e, JSON_EXISTS(j, '$.a' UNKNOWN ON ERROR) AS f, JSON_EXISTS(j, 'lax $.a' TRUE ON ERROR) AS g
FROM (VALUES ('null'), (''), ('"a"'), ('{}'), ('{"a":null}'), (' { "a" : 1 , "a" : 2 } '), ('{"a":[1]}'), ('{"a":{}}'), ('{"a":false}'), ('{"b":{"a":"}\""},"\u0061":"é\t\ud83d\ude00"}'), ('{"a":1,'), ('{"a":""}'), (CAST(NULL AS STRING))) AS v (j);
-- json-numbers
SELECT j, JSON_VALUE(j, '$[0]') AS a, JSON_QUERY(j, '$') AS b
FROM (VALUES ('[1.50]'), ('[1e3]'), ('[-12.5E-1]'), ('[0.00000001]'), ('[0.000001]'), ('[-0]'), ('[-0.0]'), ('[100.0]'), ('[0e5]'), ('[1.20e2]'), ('[123456789012345678901234567890]'), ('[-0.25]')) AS v (j);
-- json-returning
SELECT j, JSON_VALUE(j, '$.i' RETURNING INTEGER) AS i, JSON_VALUE(j, '$.d' RETURNING DOUBLE) AS d, JSON_VALUE(j, '$.b' RETURNING BOOLEAN) AS b, JSON_VALUE(j, '$.b' RETURNING VARCHAR(2)) AS s,
  JSON_VALUE(j, 'lax $.i' RETURNING INTEGER DEFAULT -1 ON EMPTY) AS filled, JSON_VALUE(j, '$.b' RETURNING BOOLEAN DEFAULT FALSE ON ERROR) AS b2
FROM (VALUES ('{"i":-7,"d":2.5e1,"b":true}'), ('{"i":null}'), ('nope'), (CAST(NULL AS STRING))) AS v (j);
-- json-query
SELECT j, JSON_QUERY(j, '$.a') AS a, JSON_QUERY(j, '$.a' WITH CONDITIONAL ARRAY WRAPPER) AS b, JSON_QUERY(j, '$.a' WITH UNCONDITIONAL WRAPPER) AS c, JSON_QUERY(j, 'lax $.a' EMPTY OBJECT ON EMPTY) AS d,
  JSON_QUERY(j, '$.a' RETURNING ARRAY<STRING>) AS e, JSON_QUERY(j, '$.a' RETURNING ARRAY<STRING> WITH CONDITIONAL WRAPPER EMPTY ARRAY ON ERROR) AS f
FROM (VALUES ('{"a": [1.0, "\u00e9\/\u001f\"", null, {"z": 1, "b": [ ], "z": 2}, true]}'), ('{"a": {"z": null, "B": "x"}}'), ('{"a": "x"}'), ('{"a": []}'), ('{"a": null}'), ('{'), (CAST(NULL AS STRING))) AS v (j);
-- json-object
SELECT id, JSON_OBJECT('s' VALUE s, 'i' VALUE i, KEY 'B' VALUE f) AS a, JSON_OBJECT('s' VALUE s, 'b' VALUE b ABSENT ON NULL) AS b, JSON_OBJECT() AS c, JSON_OBJECT('k' VALUE 1, 'k' VALUE id) AS d,
  JSON_OBJECT('o' VALUE JSON_OBJECT('i' VALUE i), 'a' VALUE JSON_ARRAY(1, 'x'), 'q' VALUE JSON_QUERY(j, '$'), 't' VALUE JSON_STRING(k)) AS e
FROM things WHERE id BETWEEN 16 AND 24;
-- json-array
SELECT id, JSON_ARRAY(i, s, b) AS a, JSON_ARRAY(i, s, b NULL ON NULL) AS b, JSON_ARRAY() AS c, JSON_ARRAY(JSON_ARRAY(i), JSON_OBJECT('k' VALUE k), ARRAY[i, k]) AS d FROM things WHERE id BETWEEN 16 AND 24;
-- json-raw
SELECT j, JSON_OBJECT('v' VALUE JSON(j)) AS a, JSON_ARRAY(JSON(j), j) AS b, JSON_STRING(JSON_ARRAY(j)) AS c
FROM (VALUES ('{"z": 1.0, "a": [1e2, null]}'), ('"x"'), ('null'), (' '), (CAST(NULL AS STRING))) AS v (j);
-- json-string
SELECT id, JSON_STRING(s) AS s, JSON_STRING(f) AS f, JSON_STRING(m) AS m, JSON_STRING(tm) AS tm, JSON_STRING(FLOOR(tm TO HOUR)) AS whole, JSON_STRING(CAST(tm AS TIMESTAMP_LTZ(3))) AS ltz, JSON_STRING(CAST(s AS BYTES)) AS b,
  JSON_STRING(CAST(ROW(i, ARRAY[s, t]) AS ROW<z INT, a ARRAY<STRING>>)) AS r, JSON_STRING(MAP['z', i, 'a', k]) AS mp
FROM things WHERE id BETWEEN 16 AND 29;
-- json-string-numbers
SELECT s, JSON_STRING(CAST(s AS DOUBLE)) AS d, JSON_STRING(CAST(s AS FLOAT)) AS f, JSON_STRING(CAST(s AS DECIMAL(30, 10))) AS m, JSON_STRING(CAST(s AS DOUBLE) / 0) AS inf
FROM (VALUES ('0'), ('100'), ('0.1'), ('-0.0001'), ('10000000'), ('12345678.9'), ('0.00000002'), ('2500000000000')) AS v (s);
-- json-quote
SELECT s, JSON_QUOTE(s) AS a, JSON_UNQUOTE(JSON_QUOTE(s)) AS back, JSON_STRING(s) AS b
FROM (VALUES ('a"b\c/d'), (U&'\0009\000A\0008'), (U&'\001F\007F'), ('é水'), (''), ('null'), (CAST(NULL AS STRING))) AS v (s);
