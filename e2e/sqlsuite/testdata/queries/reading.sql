-- reading-csv-text
CREATE TABLE t (a STRING, b STRING, c STRING)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/text.csv', 'format' = 'csv');
SELECT * FROM t;

-- reading-csv-totals-are-rows
CREATE TABLE t (k STRING, n INT, m DECIMAL(6, 2))
WITH ('connector' = 'filesystem', 'path' = 'data/reading/totals.csv', 'format' = 'csv');
SELECT * FROM t;

-- reading-csv-bad-lines
CREATE TABLE t (a STRING, b STRING, c STRING)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/ragged.csv', 'format' = 'csv', 'csv.ignore-parse-errors' = 'true');
SELECT * FROM t;

-- reading-csv-short-rows-projected
CREATE TABLE t (a INT, b INT, c INT)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/short.csv', 'format' = 'csv');
SELECT a, c FROM t;

-- reading-csv-unread-fields-are-not-checked
CREATE TABLE t (a INT, b INT, c STRING)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/unread.csv', 'format' = 'csv');
SELECT c, a FROM t;

-- reading-csv-one-column
CREATE TABLE t (a STRING)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/one.csv', 'format' = 'csv');
SELECT * FROM t;

-- reading-csv-numbers
CREATE TABLE t (t TINYINT, s SMALLINT, i INT, b BIGINT, f FLOAT, d DOUBLE, m DECIMAL(5, 2), w DECIMAL(30, 10))
WITH ('connector' = 'filesystem', 'path' = 'data/reading/numbers.csv', 'format' = 'csv');
SELECT *, CAST(f AS DOUBLE) AS wide FROM t;

-- reading-csv-bad-fields
CREATE TABLE t (k STRING, t TINYINT, i INT, d DOUBLE, m DECIMAL(5, 2), b BOOLEAN)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/bad-fields.csv', 'format' = 'csv', 'csv.ignore-parse-errors' = 'true');
SELECT * FROM t;

-- reading-csv-times
CREATE TABLE t (k STRING, t TIME(3), ts TIMESTAMP(3), lt TIMESTAMP_LTZ(6), d DATE, y BYTES)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/times.csv', 'format' = 'csv');
SELECT * FROM t;

-- reading-csv-bad-times
CREATE TABLE t (k STRING, t TIME(3), ts TIMESTAMP(3), lt TIMESTAMP_LTZ(6), d DATE, y BYTES)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/bad-times.csv', 'format' = 'csv', 'csv.ignore-parse-errors' = 'true');
SELECT * FROM t;

-- reading-csv-local-zone
SET 'table.local-time-zone' = 'Asia/Tokyo';
CREATE TABLE t (k STRING, t TIME(3), ts TIMESTAMP(3), lt TIMESTAMP_LTZ(6), d DATE, y BYTES)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/times.csv', 'format' = 'csv');
SELECT k, ts, lt, CAST(lt AS STRING) AS shown FROM t;

-- reading-csv-arrays-and-rows
CREATE TABLE t (k STRING, a ARRAY<STRING>, n ARRAY<INT>, r ROW<x INT, y STRING>)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/parts.csv', 'format' = 'csv', 'csv.ignore-parse-errors' = 'true');
SELECT * FROM t;

-- reading-csv-comments-and-escapes
CREATE TABLE t (k STRING, s STRING, i INT, a ARRAY<STRING>)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/escapes.csv', 'format' = 'csv', 'csv.null-literal' = 'N', 'csv.allow-comments' = 'true', 'csv.escape-character' = '\', 'csv.array-element-delimiter' = ':');
SELECT * FROM t;

-- reading-csv-empty-is-null
CREATE TABLE t (k STRING, s STRING, c CHAR(3), v VARCHAR(2), b BOOLEAN, a ARRAY<STRING>, r ROW<x INT, y STRING>)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/empty.csv', 'format' = 'csv', 'csv.null-literal' = '');
SELECT * FROM t;

-- reading-csv-number-for-null
CREATE TABLE t (i INT, d DOUBLE, s STRING)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/minus-one.csv', 'format' = 'csv', 'csv.null-literal' = '-1');
SELECT * FROM t;

-- reading-csv-tabs-without-quotes
CREATE TABLE t (a STRING, b STRING, i INT)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/plain.tsv', 'format' = 'csv', 'csv.field-delimiter' = '\t', 'csv.disable-quote-character' = 'true');
SELECT * FROM t;

-- reading-csv-other-marks
CREATE TABLE t (a STRING, b STRING, d DOUBLE)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/marks.csv', 'format' = 'csv', 'csv.field-delimiter' = '¦', 'csv.quote-character' = '~');
SELECT * FROM t;

-- reading-csv-semicolons-keep-the-point
CREATE TABLE t (a STRING, d DOUBLE, m DECIMAL(8, 3))
WITH ('connector' = 'filesystem', 'path' = 'data/reading/semicolons.csv', 'format' = 'csv', 'csv.field-delimiter' = ';');
SELECT * FROM t;

-- reading-compressed
CREATE TABLE t (n INT)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/packed', 'format' = 'csv');
SELECT * FROM t;

-- reading-json-conversions
CREATE TABLE t (k STRING, i INT, d DOUBLE, m DECIMAL(5, 2), b BOOLEAN, s STRING, t TINYINT)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/values.jsonl', 'format' = 'json');
SELECT * FROM t;

-- reading-json-as-text
CREATE TABLE t (s STRING)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/values.jsonl', 'format' = 'json');
SELECT * FROM t;

-- reading-json-keys
CREATE TABLE t (id INT, `a.b` INT, user_name STRING, r ROW<x INT, `Y` INT>)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/keys.jsonl', 'format' = 'json');
SELECT * FROM t;

-- reading-json-lines
CREATE TABLE t (k STRING)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/lines.jsonl', 'format' = 'json');
SELECT * FROM t;

-- reading-json-bad-lines
CREATE TABLE t (k STRING, i INT)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/bad-lines.jsonl', 'format' = 'json', 'json.ignore-parse-errors' = 'true');
SELECT * FROM t;

-- reading-json-bad-fields
CREATE TABLE t (k STRING, i INT, d DOUBLE, m DECIMAL(5, 2), b BOOLEAN, s STRING, t TINYINT)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/bad-fields.jsonl', 'format' = 'json', 'json.ignore-parse-errors' = 'true');
SELECT * FROM t;

-- reading-json-nested
CREATE TABLE t (k STRING, a ARRAY<ARRAY<SMALLINT>>, m MAP<STRING, ROW<f FLOAT, d DATE>>, r ROW<t TIME, l ARRAY<DECIMAL(3, 1)>, ts TIMESTAMP(3)>, ms MULTISET<STRING>, y ARRAY<BYTES>)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/nested.jsonl', 'format' = 'json');
SELECT * FROM t;

-- reading-json-bad-parts
CREATE TABLE t (k STRING, a ARRAY<INT>, m MAP<STRING, INT>, r ROW<x TINYINT, y STRING>)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/bad-parts.jsonl', 'format' = 'json', 'json.ignore-parse-errors' = 'true');
SELECT * FROM t;

-- reading-json-iso-times
CREATE TABLE t (k STRING, t TIME(3), ts TIMESTAMP(6), lt TIMESTAMP_LTZ(3), d DATE)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/iso.jsonl', 'format' = 'json', 'json.ignore-parse-errors' = 'true', 'json.timestamp-format.standard' = 'ISO-8601');
SELECT * FROM t;

-- reading-json-required-fields
CREATE TABLE t (k STRING, i INT)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/required.jsonl', 'format' = 'json', 'json.fail-on-missing-field' = 'true');
SELECT k FROM t;

-- reading-raw-lines
CREATE TABLE t (line STRING)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/lines.txt', 'format' = 'raw');
SELECT * FROM t;

-- reading-raw-bytes
CREATE TABLE t (line BYTES)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/bytes.bin', 'format' = 'raw');
SELECT * FROM t;

-- reading-raw-number
CREATE TABLE t (n INT)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/ints.bin', 'format' = 'raw', 'raw.endianness' = 'little-endian');
SELECT * FROM t;

-- reading-raw-charset
CREATE TABLE t (line STRING)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/latin1.txt', 'format' = 'raw', 'raw.charset' = 'ISO-8859-1');
SELECT * FROM t;

-- reading-folder-and-metadata
CREATE TABLE t (n INT, name STRING METADATA FROM 'file.name', `file.size` INT METADATA, p STRING METADATA FROM 'file.path' VIRTUAL, m TIMESTAMP_LTZ(3) METADATA FROM 'file.modification-time')
WITH ('connector' = 'filesystem', 'path' = 'data/reading/folder', 'format' = 'csv');
SELECT n, name, `file.size`, p LIKE '/%/reading/folder/%' AS is_absolute, m IS NOT NULL AS has_time FROM t;

-- reading-path-pattern
CREATE TABLE t (n INT)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/folder', 'format' = 'csv', 'source.path.regex-pattern' = '.*/sub|.*\.csv');
SELECT * FROM t;

-- reading-partitions
CREATE TABLE t (n INT, d DATE, s STRING, city STRING) PARTITIONED BY (d, city)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/days', 'format' = 'csv', 'partition.default-name' = 'none');
SELECT * FROM t WHERE city IS NOT NULL;

-- reading-partitions-filtered
CREATE TABLE t (n INT, d DATE, s STRING, city STRING) PARTITIONED BY (d, city)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/days', 'format' = 'csv', 'partition.default-name' = 'none');
SELECT s, city FROM t WHERE d = DATE '2026-01-01' AND n > 1 AND city <> 'x';

-- reading-no-columns
CREATE TABLE t (n INT, s STRING)
WITH ('connector' = 'filesystem', 'path' = 'data/reading/days', 'format' = 'csv');
SELECT 1 AS n FROM t;

-- reading-datagen-sequences
CREATE TABLE t (i TINYINT, s STRING, y BYTES, f FLOAT, b BIGINT) WITH (
  'connector' = 'datagen',
  'fields.i.kind' = 'sequence', 'fields.i.start' = '-2', 'fields.i.end' = '100',
  'fields.s.kind' = 'sequence', 'fields.s.start' = '-1', 'fields.s.end' = '2',
  'fields.y.kind' = 'sequence', 'fields.y.start' = '255', 'fields.y.end' = '300',
  'fields.f.kind' = 'sequence', 'fields.f.start' = '1', 'fields.f.end' = '9',
  'fields.b.kind' = 'sequence', 'fields.b.start' = '9223372036854775000', 'fields.b.end' = '9223372036854775010'
);
SELECT * FROM t;

-- reading-datagen-random
CREATE TABLE t (id INT, n INT, d DOUBLE, m DECIMAL(6, 2), s STRING, v VARCHAR(4), c CHAR(3), z STRING, a ARRAY<INT>, r ROW<x INT>, gone INT, ts TIMESTAMP(3)) WITH (
  'connector' = 'datagen',
  'number-of-rows' = '5',
  'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '1000',
  'fields.n.min' = '7', 'fields.n.max' = '7', 'fields.d.min' = '1', 'fields.d.max' = '2', 'fields.m.min' = '3', 'fields.m.max' = '4',
  'fields.z.length' = '3', 'fields.z.var-len' = 'true', 'fields.a.element.min' = '1', 'fields.a.element.max' = '1',
  'fields.r.x.min' = '5', 'fields.r.x.max' = '5', 'fields.gone.null-rate' = '1', 'fields.ts.max-past' = '1 h'
);
SELECT id, n, d BETWEEN 1 AND 2 AS d, m BETWEEN 3 AND 4 AS m, CHAR_LENGTH(s) AS s, CHAR_LENGTH(v) AS v, CHAR_LENGTH(c) AS c, CHAR_LENGTH(z) BETWEEN 1 AND 3 AS z,
  a, r, gone, ts > TIMESTAMP '2020-01-01 00:00:00' AS ts FROM t;
