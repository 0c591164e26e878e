-- numbers-types-of-integers
SELECT TYPEOF(y + y) AS x1, TYPEOF(y * h) AS x2, TYPEOF(i / i) AS x3, TYPEOF(y / b) AS x4, TYPEOF(b % i) AS x5, TYPEOF(i % b) AS x6,
  TYPEOF(MOD(b, y)) AS x7, TYPEOF(z % i) AS x8, TYPEOF(i % z) AS x9, TYPEOF(-y) AS x10, TYPEOF(+h) AS x11, TYPEOF(1 / 2) AS x12,
  TYPEOF(2147483648) AS x13, TYPEOF(-2147483648) AS x14
FROM (SELECT id, CAST(k AS TINYINT) AS y, CAST(i AS SMALLINT) AS h, i, b, m, CAST(m AS DECIMAL(38, 18)) AS w, CAST(b AS DECIMAL(38, 0)) AS z,
  CAST(d AS FLOAT) AS r, d, s, CAST(s AS CHAR(3)) AS c, CAST(s AS VARCHAR(5)) AS v, f, tm, CAST(tm AS TIMESTAMP_LTZ(3)) AS lz, ARRAY[i] AS a FROM things WHERE id = 1);
-- numbers-types-of-decimals
SELECT TYPEOF(m + i) AS x1, TYPEOF(m + 1) AS x2, TYPEOF(m * 2) AS x3, TYPEOF(m / 2) AS x4, TYPEOF(2 / m) AS x5, TYPEOF(m * b) AS x6,
  TYPEOF(m / m) AS x7, TYPEOF(m % i) AS x8, TYPEOF(b % m) AS x9, TYPEOF(y + m) AS x10, TYPEOF(h * m) AS x11, TYPEOF(0.05) AS x12, TYPEOF(.05) AS x13,
  TYPEOF(-0.5) AS x14, TYPEOF(00.50) AS x15, TYPEOF(1.0 / 3) AS x16, TYPEOF(i * 0.05) AS x17
FROM (SELECT id, CAST(k AS TINYINT) AS y, CAST(i AS SMALLINT) AS h, i, b, m, CAST(m AS DECIMAL(38, 18)) AS w, CAST(b AS DECIMAL(38, 0)) AS z,
  CAST(d AS FLOAT) AS r, d, s, CAST(s AS CHAR(3)) AS c, CAST(s AS VARCHAR(5)) AS v, f, tm, CAST(tm AS TIMESTAMP_LTZ(3)) AS lz, ARRAY[i] AS a FROM things WHERE id = 1);
-- numbers-types-of-wide-decimals
SELECT TYPEOF(w * w) AS x1, TYPEOF(w + z) AS x2, TYPEOF(w + w) AS x3, TYPEOF(w / w) AS x4, TYPEOF(z / z) AS x5, TYPEOF(z / m) AS x6,
  TYPEOF(z * m) AS x7, TYPEOF(w * m) AS x8, TYPEOF(w + 1) AS x9, TYPEOF(w * 2) AS x10, TYPEOF(w % z) AS x11, TYPEOF(w / m) AS x12, TYPEOF(z - m) AS x13
FROM (SELECT id, CAST(k AS TINYINT) AS y, CAST(i AS SMALLINT) AS h, i, b, m, CAST(m AS DECIMAL(38, 18)) AS w, CAST(b AS DECIMAL(38, 0)) AS z,
  CAST(d AS FLOAT) AS r, d, s, CAST(s AS CHAR(3)) AS c, CAST(s AS VARCHAR(5)) AS v, f, tm, CAST(tm AS TIMESTAMP_LTZ(3)) AS lz, ARRAY[i] AS a FROM things WHERE id = 1);
-- numbers-types-of-floats
SELECT TYPEOF(m + r) AS x1, TYPEOF(i + r) AS x2, TYPEOF(b + r) AS x3, TYPEOF(r + r) AS x4, TYPEOF(r + d) AS x5, TYPEOF(d + r) AS x6,
  TYPEOF(r * 1.5) AS x7, TYPEOF(m / d) AS x8, TYPEOF(r / i) AS x9, TYPEOF(1e0) AS x10, TYPEOF(-r) AS x11
FROM (SELECT id, CAST(k AS TINYINT) AS y, CAST(i AS SMALLINT) AS h, i, b, m, CAST(m AS DECIMAL(38, 18)) AS w, CAST(b AS DECIMAL(38, 0)) AS z,
  CAST(d AS FLOAT) AS r, d, s, CAST(s AS CHAR(3)) AS c, CAST(s AS VARCHAR(5)) AS v, f, tm, CAST(tm AS TIMESTAMP_LTZ(3)) AS lz, ARRAY[i] AS a FROM things WHERE id = 1);
-- numbers-types-of-functions
SELECT TYPEOF(ABS(y)) AS x1, TYPEOF(ABS(m)) AS x2, TYPEOF(SIGN(i)) AS x3, TYPEOF(SIGN(m)) AS x4, TYPEOF(SIGN(r)) AS x5, TYPEOF(FLOOR(y)) AS x6,
  TYPEOF(FLOOR(m)) AS x7, TYPEOF(CEIL(w)) AS x8, TYPEOF(FLOOR(r)) AS x9, TYPEOF(ROUND(m)) AS x10, TYPEOF(ROUND(m, 1)) AS x11,
  TYPEOF(ROUND(m, 5)) AS x12, TYPEOF(ROUND(m, -1)) AS x13, TYPEOF(ROUND(m, i)) AS x14, TYPEOF(ROUND(w, 2)) AS x15, TYPEOF(ROUND(z, -1)) AS x16,
  TYPEOF(ROUND(y, -1)) AS x17, TYPEOF(ROUND(r, 1)) AS x18, TYPEOF(TRUNCATE(m)) AS x19, TYPEOF(TRUNCATE(m, 1)) AS x20, TYPEOF(TRUNCATE(i, -1)) AS x21,
  TYPEOF(POWER(i, i)) AS x22, TYPEOF(EXP(r)) AS x23, TYPEOF(PI) AS x24, TYPEOF(BIN(i)) AS x25, TYPEOF(UNHEX(s)) AS x26, TYPEOF(RAND_INTEGER(5)) AS x27,
  TYPEOF(UUID()) AS x28
FROM (SELECT id, CAST(k AS TINYINT) AS y, CAST(i AS SMALLINT) AS h, i, b, m, CAST(m AS DECIMAL(38, 18)) AS w, CAST(b AS DECIMAL(38, 0)) AS z,
  CAST(d AS FLOAT) AS r, d, s, CAST(s AS CHAR(3)) AS c, CAST(s AS VARCHAR(5)) AS v, f, tm, CAST(tm AS TIMESTAMP_LTZ(3)) AS lz, ARRAY[i] AS a FROM things WHERE id = 1);
-- numbers-types-of-conditions
SELECT TYPEOF(COALESCE(i, b)) AS x1, TYPEOF(COALESCE(i, m)) AS x2, TYPEOF(COALESCE(m, r)) AS x3, TYPEOF(COALESCE(r, d)) AS x4,
  TYPEOF(COALESCE(w, z)) AS x5, TYPEOF(COALESCE(c, 'ab')) AS x6, TYPEOF(COALESCE(tm, lz)) AS x7, TYPEOF(IFNULL(m, 0)) AS x8,
  TYPEOF(IFNULL(v, 'abcdefgh')) AS x9, TYPEOF(NULLIF(i, b)) AS x10, TYPEOF(NULLIF(m, 1)) AS x11, TYPEOF(GREATEST(i, m)) AS x12,
  TYPEOF(LEAST(r, m)) AS x13, TYPEOF(IF(f, 'a', 'bc')) AS x14, TYPEOF(IF(f, r, m)) AS x15, TYPEOF(IF(f, r, d)) AS x16,
  TYPEOF(IF(f, 1.5, 10.25)) AS x17, TYPEOF(IF(f, tm, lz)) AS x18, TYPEOF(CASE WHEN f THEN 1 ELSE 2.5 END) AS x19,
  TYPEOF(CASE WHEN f THEN r ELSE d END) AS x20, TYPEOF(CASE WHEN f THEN lz ELSE tm END) AS x21, TYPEOF(c || c) AS x22, TYPEOF(c || v) AS x23,
  TYPEOF(v || s) AS x24
FROM (SELECT id, CAST(k AS TINYINT) AS y, CAST(i AS SMALLINT) AS h, i, b, m, CAST(m AS DECIMAL(38, 18)) AS w, CAST(b AS DECIMAL(38, 0)) AS z,
  CAST(d AS FLOAT) AS r, d, s, CAST(s AS CHAR(3)) AS c, CAST(s AS VARCHAR(5)) AS v, f, tm, CAST(tm AS TIMESTAMP_LTZ(3)) AS lz, ARRAY[i] AS a FROM things WHERE id = 1);
-- numbers-type-names
SELECT TYPEOF(NULL) AS x1, TYPEOF('ab') AS x2, TYPEOF(s, TRUE) AS x3, TYPEOF(lz) AS x4, TYPEOF(lz, TRUE) AS x5, TYPEOF(a) AS x6,
  TYPEOF(MAP['a', s], TRUE) AS x7, TYPEOF(ROW(i, s)) AS x8, TYPEOF(x'00') AS x9, TYPEOF(INTERVAL '1' DAY) AS x10, TYPEOF(CAST(tm AS TIME(3))) AS x11,
  TYPEOF(TRY_CAST(s AS INT)) AS x12, TYPEOF(ARRAY[r, d]) AS x13, TYPEOF(i IS NULL) AS x14
FROM (SELECT id, CAST(k AS TINYINT) AS y, CAST(i AS SMALLINT) AS h, i, b, m, CAST(m AS DECIMAL(38, 18)) AS w, CAST(b AS DECIMAL(38, 0)) AS z,
  CAST(d AS FLOAT) AS r, d, s, CAST(s AS CHAR(3)) AS c, CAST(s AS VARCHAR(5)) AS v, f, tm, CAST(tm AS TIMESTAMP_LTZ(3)) AS lz, ARRAY[i] AS a FROM things WHERE id = 1);
-- numbers-integer-division
SELECT a, b, a / b AS x1, a % b AS x2, MOD(a, b) AS x3, -a AS x4, a - b AS x5, a * b AS x6, CAST(a AS BIGINT) * 2147483647 AS x7,
  CAST(a AS TINYINT) / CAST(b AS TINYINT) AS x8
FROM (VALUES (7, 2), (-7, 2), (7, -2), (-7, -2), (0, 5), (CAST(NULL AS INT), 0), (3, CAST(NULL AS INT))) AS t (a, b);
-- numbers-guarded-division
SELECT a, b, CASE WHEN b <> 0 THEN a / b END AS x1, a / NULLIF(b, 0) AS x2, IF(b = 0, -1, a / b) AS x3, b <> 0 AND a / b > 1 AS x4,
  b = 0 OR a % b = 0 AS x5, COALESCE(NULLIF(b, 1), a / 2) AS x6
FROM (VALUES (7, 2), (7, 0), (4, 1)) AS t (a, b);
-- numbers-decimal-arithmetic
SELECT id, CAST(m + i AS STRING) AS x1, CAST(m - 0.0005 AS STRING) AS x2, CAST(m * b AS STRING) AS x3, CAST(m / 3 AS STRING) AS x4,
  CAST(2 / m AS STRING) AS x5, CAST(m / y AS STRING) AS x6, CAST(m % 7 AS STRING) AS x7, CAST(b % m AS STRING) AS x8, CAST(m % 0.25 AS STRING) AS x9,
  CAST(-m AS STRING) AS x10, CAST(m * 0.908 AS STRING) AS x11, CAST(1.0 / 3 AS STRING) AS x12
FROM (SELECT id, CAST(k AS TINYINT) AS y, CAST(i AS SMALLINT) AS h, i, b, m, CAST(m AS DECIMAL(38, 18)) AS w, CAST(b AS DECIMAL(38, 0)) AS z,
  CAST(d AS FLOAT) AS r, d, s, CAST(s AS CHAR(3)) AS c, CAST(s AS VARCHAR(5)) AS v, f, tm, CAST(tm AS TIMESTAMP_LTZ(3)) AS lz, ARRAY[i] AS a FROM things WHERE id < 10);
-- numbers-wide-decimal-arithmetic
SELECT id, CAST(w * w AS STRING) AS x1, CAST(w + z AS STRING) AS x2, CAST(w / 7 AS STRING) AS x3, CAST(w / w AS STRING) AS x4,
  CAST(z / m AS STRING) AS x5, CAST(z * m AS STRING) AS x6, CAST(w * m AS STRING) AS x7, CAST(z % y AS STRING) AS x8,
  CAST(i % CAST(7 AS DECIMAL(38, 0)) AS STRING) AS x9, CAST(w % 0.7 AS STRING) AS x10, CAST(w / 3 * 3 AS STRING) AS x11,
  CAST(w - w / 3 AS STRING) AS x12
FROM (SELECT id, CAST(k AS TINYINT) AS y, CAST(i AS SMALLINT) AS h, i, b, m, CAST(m AS DECIMAL(38, 18)) AS w, CAST(b AS DECIMAL(38, 0)) AS z,
  CAST(d AS FLOAT) AS r, d, s, CAST(s AS CHAR(3)) AS c, CAST(s AS VARCHAR(5)) AS v, f, tm, CAST(tm AS TIMESTAMP_LTZ(3)) AS lz, ARRAY[i] AS a FROM things WHERE id < 10);
-- numbers-float-arithmetic
SELECT id, CAST(r + r AS STRING) AS x1, CAST(r / 3 AS STRING) AS x2, CAST(r * 1.1 AS STRING) AS x3, CAST(r / 7 * 7 AS STRING) AS x4,
  CAST(r + d / 3 AS STRING) AS x5, CAST(d / 3 + r AS STRING) AS x6, CAST(b + r AS STRING) AS x7, CAST(i / r AS STRING) AS x8, CAST(-r AS STRING) AS x9
FROM (SELECT id, CAST(k AS TINYINT) AS y, CAST(i AS SMALLINT) AS h, i, b, m, CAST(m AS DECIMAL(38, 18)) AS w, CAST(b AS DECIMAL(38, 0)) AS z,
  CAST(d AS FLOAT) AS r, d, s, CAST(s AS CHAR(3)) AS c, CAST(s AS VARCHAR(5)) AS v, f, tm, CAST(tm AS TIMESTAMP_LTZ(3)) AS lz, ARRAY[i] AS a FROM things WHERE id < 10);
-- numbers-division-of-doubles
SELECT a, b, CAST(a / b AS STRING) AS x1, CAST(-a / b AS STRING) AS x2, CAST(a / 0 AS STRING) AS x3, CAST(a * b AS STRING) AS x4, a / b = b / a AS x5,
  a / b > 0 AS x6, a / b <> 1 AS x7
FROM (VALUES (1e0, 0e0), (0e0, 0e0), (1e0, 3e0), (1e200, 1e200)) AS t (a, b);
-- numbers-rounding-decimals
SELECT m, CAST(ROUND(m) AS STRING) AS x1, CAST(ROUND(m, 2) AS STRING) AS x2, CAST(ROUND(m, 5) AS STRING) AS x3, CAST(ROUND(m, -1) AS STRING) AS x4,
  CAST(ROUND(m, -4) AS STRING) AS x5, CAST(TRUNCATE(m) AS STRING) AS x6, CAST(TRUNCATE(m, 2) AS STRING) AS x7, CAST(TRUNCATE(m, -1) AS STRING) AS x8,
  CAST(TRUNCATE(m, -50) AS STRING) AS x9, CAST(FLOOR(m) AS STRING) AS x10, CAST(CEILING(m) AS STRING) AS x11, CAST(ABS(m) AS STRING) AS x12,
  CAST(SIGN(m) AS STRING) AS x13
FROM (VALUES (12.345), (-12.355), (999.995), (-0.500), (0.000), (CAST(NULL AS DECIMAL(6, 3)))) AS t (m);
-- numbers-rounding-by-a-column
SELECT m, n, ROUND(m, n + 9) AS x1, TRUNCATE(m, n + 9) AS x2, ROUND(CAST(m AS DOUBLE), n) AS x3, TRUNCATE(CAST(m AS DOUBLE), n) AS x4, ROUND(1555, n) AS x5,
  TRUNCATE(-1555, n) AS x6
FROM (VALUES (15.555, 1), (-15.555, 2), (15.555, -1), (15.555, 9), (15.555, CAST(NULL AS INT))) AS t (m, n);
-- numbers-rounding-doubles
SELECT d, CAST(ROUND(d) AS STRING) AS x1, CAST(ROUND(d, 2) AS STRING) AS x2, CAST(ROUND(d, -2) AS STRING) AS x3, CAST(TRUNCATE(d) AS STRING) AS x4,
  CAST(TRUNCATE(d, 2) AS STRING) AS x5, CAST(TRUNCATE(d, -1) AS STRING) AS x6, CAST(FLOOR(d) AS STRING) AS x7, CAST(CEIL(d) AS STRING) AS x8,
  CAST(SIGN(d) AS STRING) AS x9, CAST(ABS(d) AS STRING) AS x10, CAST(ROUND(CAST(d AS FLOAT), 2) AS STRING) AS x11,
  CAST(TRUNCATE(CAST(d AS FLOAT), 2) AS STRING) AS x12
FROM (VALUES (1.005e0), (-0.001e0), (0.29e0), (2.5e0), (-2.5e0), (1250e0), (0e0), (1e15)) AS t (d);
-- numbers-rounding-integers
SELECT n, ROUND(n) AS x1, ROUND(n, 2) AS x2, ROUND(n, -1) AS x3, ROUND(n, -20) AS x4, TRUNCATE(n, -2) AS x5, FLOOR(n) AS x6, CEIL(n) AS x7,
  ABS(n) AS x8, SIGN(n) AS x9
FROM (VALUES (15), (-15), (149), (0), (123456789012345675)) AS t (n);
-- numbers-powers
SELECT x, CAST(POWER(x, 3) AS STRING) AS x1, CAST(POWER(x, -2) AS STRING) AS x2, CAST(POWER(x, 0.5) AS STRING) AS x3,
  CAST(POWER(2, x) AS STRING) AS x4, CAST(POWER(x, 1.0e0 / 3) AS STRING) AS x5, CAST(SQRT(x) AS STRING) AS x6, CAST(EXP(x) AS STRING) AS x7,
  CAST(LN(x) AS STRING) AS x8, CAST(LOG(x) AS STRING) AS x9, CAST(LOG(10, x) AS STRING) AS x10, CAST(LOG2(x) AS STRING) AS x11,
  CAST(LOG10(x) AS STRING) AS x12
FROM (VALUES (1000e0), (8e0), (1.1e0), (0.001e0), (1e0), (0e0), (-8e0)) AS t (x);
-- numbers-trigonometry
SELECT x, ROUND(SIN(x), 9) AS x1, ROUND(COS(x), 9) AS x2, ROUND(TAN(x), 9) AS x3, ROUND(COT(x), 9) AS x4, ROUND(ASIN(x), 9) AS x5,
  ROUND(ACOS(x), 9) AS x6, ROUND(ATAN(x), 9) AS x7, ROUND(ATAN2(x, -2.0), 9) AS x8, ROUND(SINH(x), 9) AS x9, ROUND(COSH(x), 9) AS x10,
  ROUND(TANH(x), 9) AS x11, ROUND(ACOS(x) * 6371000, 9) AS x12, CAST(DEGREES(x) AS STRING) AS x13, CAST(RADIANS(x) AS STRING) AS x14,
  CAST(PI * x AS STRING) AS x15, CAST(E() * x AS STRING) AS x16, CAST(ASIN(x + 3) AS STRING) AS x17
FROM (VALUES (0.5), (-1.0), (0.25), (0.9999999999)) AS t (x);
-- numbers-digits
SELECT n, BIN(n) AS x1, HEX(n) AS x2, HEX(s) AS x3, CAST(UNHEX(s) AS STRING) AS x4, UNHEX(s) IS NULL AS x5, CAST(UNHEX(HEX(s)) AS STRING) AS x6
FROM (VALUES (10, '4a4B'), (-1, '146'), (0, ''), (255, 'g41'), (1, 'é水'), (CAST(NULL AS INT), CAST(NULL AS STRING))) AS t (n, s);
-- numbers-random
SELECT id, RAND() BETWEEN 0 AND 1 AS x1, RAND_INTEGER(3) < 3 AS x2, RAND(id) AS x3, RAND_INTEGER(id, 10) AS x4, RAND_INTEGER(i, 16) AS x5,
  RAND_INTEGER(id, 2000000000) AS x6, CAST(UUID() AS CHAR(36)) <> '' AS x7
FROM things WHERE id < 12;
-- numbers-hash-codes
SELECT id, HASH_CODE(y) AS x1, HASH_CODE(i) AS x2, HASH_CODE(b) AS x3, HASH_CODE(m) AS x4, HASH_CODE(w) AS x5, HASH_CODE(r) AS x6, HASH_CODE(d) AS x7,
  HASH_CODE(s) AS x8, HASH_CODE(f) AS x9, HASH_CODE(tm) AS x10, HASH_CODE(CAST(tm AS DATE)) AS x11, HASH_CODE(CAST(tm AS TIME)) AS x12,
  HASH_CODE(s || '😀') AS x13
FROM (SELECT id, CAST(k AS TINYINT) AS y, CAST(i AS SMALLINT) AS h, i, b, m, CAST(m AS DECIMAL(38, 18)) AS w, CAST(b AS DECIMAL(38, 0)) AS z,
  CAST(d AS FLOAT) AS r, d, s, CAST(s AS CHAR(3)) AS c, CAST(s AS VARCHAR(5)) AS v, f, tm, CAST(tm AS TIMESTAMP_LTZ(3)) AS lz, ARRAY[i] AS a FROM things WHERE id < 10);
-- numbers-conditions
SELECT id, COALESCE(b, i, 0) AS x1, COALESCE(NULL, m, 0) AS x2, IFNULL(s, 'none') AS x3, IF(f, i, m) AS x4, IF(f, 'a', 'bcd') AS x5,
  NULLIF(k, 2.0) AS x6, NULLIF(i, -10e0) AS x7, NULLIF(s, t) AS x8, NULLIF(d, 36) AS x9, GREATEST(i, k, 0) AS x10, LEAST(s, t) AS x11,
  GREATEST(d, i) AS x12, CAST(LEAST(dt, DATE '2022-01-01') AS STRING) AS x13
FROM things;
-- numbers-classes-of-text
SELECT s, IS_ALPHA(s) AS x1, IS_DIGIT(s) AS x2, IS_DECIMAL(s) AS x3
FROM (VALUES ('abc'), ('é水'), ('a1'), ('12'), ('-12'), (' 12 '), ('1.5e3'), ('1.5d'), ('NaN'), ('nan'), ('1e400'), ('0x10'), ('.'), (''), (U&'\0661\0662'), (CAST(NULL AS STRING))) AS t (s);
-- numbers-comparisons
SELECT id, i < m AS x1, m = w AS x2, b > d AS x3, r = d AS x4, r / 3 = d / 3 AS x5, z >= b AS x6, i BETWEEN -10.5 AND 3 AS x7,
  i NOT BETWEEN SYMMETRIC 3 AND -10 AS x8, f > FALSE AS x9, s < 'a' AS x10, c = s AS x11, i IS NOT DISTINCT FROM m AS x12, b IS DISTINCT FROM z AS x13,
  d / 3 = r / 3 AS x14, r / r / 10 = 0.1 AS x15, r / r / 10 = 0.1e0 AS x16, 0.1e0 = r / r / 10 AS x17, r / r / 10 > 0.1 AS x18
FROM (SELECT id, CAST(k AS TINYINT) AS y, CAST(i AS SMALLINT) AS h, i, b, m, CAST(m AS DECIMAL(38, 18)) AS w, CAST(b AS DECIMAL(38, 0)) AS z,
  CAST(d AS FLOAT) AS r, d, s, CAST(s AS CHAR(3)) AS c, CAST(s AS VARCHAR(5)) AS v, f, tm, CAST(tm AS TIMESTAMP_LTZ(3)) AS lz, ARRAY[i] AS a FROM things WHERE id < 10);
-- numbers-text-beside-other-types
SELECT s, s > i AS x1, s <= 2.5 AS x2, s BETWEEN 1 AND 2 AS x3, i IN ('2', '3') AS x4, s IN (3, 10) AS x5, d < '2020-02-01' AS x6,
  '2020-01-31' = d AS x7, CAST(d AS TIMESTAMP(3)) >= '2020-01-31 00:00:00.001' AS x8
FROM (VALUES ('2.5', 2, DATE '2020-01-31'), ('10', 4, DATE '2020-02-01')) AS t (s, i, d);
-- numbers-in
SELECT id, i IN (2, 3, -10) AS x1, i NOT IN (2, 3, NULL) AS x2, i IN (k, 12) AS x3, m IN (399.8, 237.07, 1) AS x4, d IN (36, 47.0625) AS x5,
  s IN ('', 'Hello World') AS x6, dt IN (DATE '2024-01-31', DATE '2021-01-03') AS x7, (i, k) IN ((2, 5), (3, 2)) AS x8,
  (i, k) NOT IN ((2, 5), (3, 2)) AS x9, CASE k WHEN 2, 3 THEN 'few' WHEN 5 THEN 'five' END AS x10
FROM things;
-- numbers-concatenation
SELECT id, s || t AS x1, s || '' AS x2, 'é' || CAST(i AS STRING) || 'x' AS x3, CAST(s AS CHAR(3)) || '|' AS x4, CAST(s || t AS VARCHAR(4)) AS x5
FROM things WHERE id < 12;
