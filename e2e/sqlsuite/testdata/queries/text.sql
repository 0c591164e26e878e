-- text-case
SELECT s, UPPER(s) AS up, LOWER(s) AS low, INITCAP(s) AS cap, CHAR_LENGTH(s) AS n, CHARACTER_LENGTH(s) AS n2, REVERSE(s) AS rev, ASCII(s) AS code
FROM (VALUES ('straße ΟΔΟΣ İﬁ'), (''), ('  aB_cD 1eF o''neil @[`{'), ('a😀b'), ('élan vital'), (CAST(NULL AS STRING))) AS v (s);
-- text-substring
SELECT s, n, SUBSTRING(s FROM n) AS a, SUBSTRING(s, n, 2) AS b, SUBSTRING(s FROM 2 FOR n) AS c, SUBSTR(s, n, 3) AS d, LEFT(s, n) AS l, RIGHT(s, n) AS r
FROM (VALUES ('a😀béb', -9), ('a😀béb', -5), ('a😀béb', -2), ('a😀béb', 0), ('a😀béb', 1), ('a😀béb', 3), ('a😀béb', 5), ('a😀béb', 6), ('', 1), ('', -1),
  ('plain text here', 9), ('plain text here', 2147483647), ('plain', CAST(NULL AS INT)), (CAST(NULL AS STRING), 1)) AS v (s, n);
-- text-positions
SELECT s, p, n, POSITION(p IN s) AS a, POSITION(p IN s FROM n) AS b, LOCATE(p, s) AS c, LOCATE(p, s, n) AS d, INSTR(s, p) AS e, INSTR(s, p, n) AS f, INSTR(s, p, n, 2) AS g
FROM (VALUES ('a😀aaéaa', 'aa', 1), ('a😀aaéaa', 'aa', 4), ('a😀aaéaa', 'aa', -1), ('a😀aaéaa', 'aa', -2), ('aaaa', 'aa', -1), ('aaaa', 'aa', 2), ('aaaa', 'aa', 0), ('ééé', 'é', -2), ('ééé', 'é', 2),
  ('abc', '', 2), ('abc', '', -2), ('', '', 1), ('', 'a', 1), ('abc', 'c', 9), ('abc', 'c', -9), ('abc', CAST(NULL AS STRING), 1)) AS v (s, p, n);
-- text-trim
SELECT s, c, TRIM(s) AS a, TRIM(LEADING FROM s) AS b, TRIM(TRAILING c FROM s) AS d, TRIM(c FROM s) AS e, LTRIM(s) AS f, RTRIM(s) AS g, BTRIM(s) AS h, LTRIM(s, c) AS i, RTRIM(s, c) AS j, BTRIM(s, c) AS k
FROM (VALUES ('  a b  ', 'a '), ('xyxaxyy', 'yx'), ('é😀aé', '😀é'), (U&'\0009a\000A', ''), ('', 'a'), ('aaa', 'a'), (' a ', CAST(NULL AS STRING)), (CAST(NULL AS STRING), 'a')) AS v (s, c);
-- text-pad
SELECT s, n, p, LPAD(s, n, p) AS l, RPAD(s, n, p) AS r, REPEAT(s, n) AS rep
FROM (VALUES ('hi', 7, 'abc'), ('hi', 1, '?'), ('hi', 2, '?'), ('hi', 0, '?'), ('hi', -1, '?'), ('hi', 5, ''), ('', 3, 'é'), ('a😀', 5, '水'), ('é水x', 2, '-'), ('a', 5, '😀'),
  (CAST(NULL AS STRING), 1, 'x'), ('a', CAST(NULL AS INT), 'x')) AS v (s, n, p);
-- text-overlay
SELECT s, n, k, OVERLAY(s PLACING 'XY' FROM n) AS a, OVERLAY(s PLACING 'é' FROM n FOR k) AS b
FROM (VALUES ('abcdef', 1, 1), ('abcdef', 3, 3), ('abcdef', 3, 4), ('abcdef', 3, 9), ('abcdef', 3, 0), ('abcdef', 3, -1), ('abcdef', 6, 1), ('abcdef', 7, 1), ('abcdef', 0, 1), ('', 1, 1),
  ('水😀位线', 2, 2), ('水😀位线', 4, 1), (CAST(NULL AS STRING), 1, 1)) AS v (s, n, k);
-- text-replace
SELECT s, a, b, REPLACE(s, a, b) AS r, TRANSLATE(s, a, b) AS t, STARTSWITH(s, a) AS sw, ENDSWITH(s, a) AS ew
FROM (VALUES ('ababab', 'abab', 'z'), ('héllo', '', '-'), ('', '', '-'), ('a😀é', '😀éa', 'x水'), ('banana', 'ana', ''), ('aab', 'aab', '123'), ('abc', 'bc', CAST(NULL AS STRING)),
  ('abc', CAST(NULL AS STRING), 'x'), (CAST(NULL AS STRING), 'a', 'b')) AS v (s, a, b);
-- text-concat
SELECT n, CONCAT(a) AS c1, CONCAT(a, '-', b) AS c3, CONCAT_WS(a, b, 'x', a) AS w, CONCAT_WS('|', a, '', b) AS w2, ELT(n, a, b, 'third') AS e, CHR(n) AS ch, CHR(n + 231) AS high
FROM (VALUES (1, 'a', 'é'), (2, '', ''), (3, 'a', CAST(NULL AS STRING)), (0, CAST(NULL AS STRING), 'b'), (-1, CAST(NULL AS STRING), CAST(NULL AS STRING)), (321, 'x', 'y'), (CAST(NULL AS INT), 'x', 'y')) AS v (n, a, b);
-- text-split
SELECT s, d, SPLIT(s, d) AS parts, SPLIT_INDEX(s, d, 0) AS p0, SPLIT_INDEX(s, d, 2) AS p2, SPLIT_INDEX(s, d, -1) AS neg, SPLIT_INDEX(s, 44, 1) AS by_code, SPLIT_INDEX(s, 0, 0) AS no_code
FROM (VALUES ('a,b,,c', ','), (',a,', ','), ('', ','), ('a', ','), ('a::b:::c', '::'), (U&'é b\0009c', ''), ('a.b|c', '.'), ('a', CAST(NULL AS STRING)), (CAST(NULL AS STRING), ',')) AS v (s, d);
-- text-to-map
SELECT s, STR_TO_MAP(s) AS a, STR_TO_MAP(s, '[;&] *', ':|=') AS b, STR_TO_MAP(s, d, '=') AS c, STR_TO_MAP(s)['k'] AS k
FROM (VALUES ('k=1,b=2', ','), ('k=1,k=2,x,y=,=z', 'x'), ('a=b=c,,d=1,,', ','), ('', ','), (',', ','), ('x:1; y=2&z', '\s'), ('ab', ''), (CAST(NULL AS STRING), ',')) AS v (s, d);
-- text-base64
SELECT s, TO_BASE64(s) AS a, FROM_BASE64(TO_BASE64(s)) AS back, TO_BASE64(CAST(s AS BYTES)) AS b, FROM_BASE64(e) AS plain, FROM_BASE64(CAST(e AS BYTES)) AS plain2
FROM (VALUES ('a', 'YQ=='), ('é😀', 'YQ'), ('', ''), ('???>>>', 'Pz8/Pj4+'), (CAST(NULL AS STRING), CAST(NULL AS STRING))) AS v (s, e);
-- text-base64-bytes
SELECT e, CAST(FROM_BASE64(e) AS BYTES) AS kept, FROM_BASE64(e) AS shown FROM (VALUES ('/wBh'), ('5rA='), ('')) AS v (e);
-- text-charsets
SELECT s, c, TO_BASE64(ENCODE(s, c)) AS encoded, DECODE(ENCODE(s, c), c) AS back, DECODE(CAST(s AS BYTES), 'ISO-8859-1') AS latin, DECODE(ENCODE(s, 'ISO-8859-1'), 'utf-8') AS broken
FROM (VALUES ('aé😀', 'UTF-8'), ('aé😀', 'utf8'), ('aé😀', 'UTF-16'), ('aé😀', 'UTF-16LE'), ('aé😀', 'utf-16be'), ('aé😀', 'US-ASCII'), ('aé水', 'ISO-8859-1'), ('水位', 'GBK'), ('', 'UTF-16'),
  ('a', CAST(NULL AS STRING)), (CAST(NULL AS STRING), 'UTF-8')) AS v (s, c);
-- text-bytes
SELECT s, STARTSWITH(b, x'61') AS sw, ENDSWITH(b, x'A9') AS ew, ELT(n, b, x'00FF') AS e, MD5(b) AS h
FROM (SELECT s, n, CAST(s AS BYTES) AS b FROM (VALUES ('aé', 1), ('', 2), ('b', 3), (CAST(NULL AS STRING), 1)) AS v (s, n));
-- text-hashes
SELECT s, MD5(s) AS a, SHA1(s) AS b, SHA224(s) AS c, SHA256(s) AS d, SHA384(s) AS e, SHA512(s) AS f, SHA2(s, 384) AS g, SHA2(s, n) AS h
FROM (VALUES ('', 224), ('é😀', 512), ('a', CAST(NULL AS INT)), (CAST(NULL AS STRING), 256)) AS v (s, n);
-- text-url-escapes
SELECT s, URL_ENCODE(s) AS e, URL_DECODE(s) AS d, URL_DECODE(URL_ENCODE(s)) AS back
FROM (VALUES ('a b+c&d=é😀'), ('*-._~!''()'), ('%C3%a9%20x'), ('100%'), ('%4'), ('%zz'), ('%FF%E6%B0a'), (''), (CAST(NULL AS STRING))) AS v (s);
-- text-url-parts
SELECT u, PARSE_URL(u, 'PROTOCOL') AS pr, PARSE_URL(u, 'AUTHORITY') AS au, PARSE_URL(u, 'USERINFO') AS us, PARSE_URL(u, 'HOST') AS ho, PARSE_URL(u, 'PATH') AS pa, PARSE_URL(u, 'QUERY') AS qu,
  PARSE_URL(u, 'FILE') AS fi, PARSE_URL(u, 'REF') AS re, PARSE_URL(u, 'QUERY', 'k') AS k, PARSE_URL(u, 'host') AS low, PARSE_URL(u, 'PATH', 'k') AS odd
FROM (VALUES ('HTTPS://me:pw@Shop.Example:8443/a%20b/../c?kk=1&k=x%2By&k=2#top?z'), (' http://a.example '), ('http://a.example?k='), ('http://a.example/?#'), ('http://a.example:x/'), ('http://a.example:/é b?k'),
  ('http://[::1]:80/p'), ('http://[nope]/'), ('http://a@b@c.example/p'), ('file:///tmp/x'), ('file:/tmp/x'), ('http:page'), ('mailto:me@a.example'), ('s3://bucket/key'), ('a.example/p'), ('/p?k=1'), (''),
  (CAST(NULL AS STRING))) AS v (u);
-- text-printf-text
SELECT s, PRINTF('%s|%5s|%-5s|%.2s|%S|%b|%%|%n', s, s, s, s, s, s) AS a, PRINTF('%2$s %1$s %<s', s, n) AS b, PRINTF(s, n) AS c, PRINTF('%c', n) AS d, PRINTF('%s %s', s) AS too_few, PRINTF('plain', s) AS e
FROM (VALUES ('aßc', 233), ('%5d', 65), ('%', 66), ('%q', 67), ('%-d', 68), ('%.2d', 69), ('', -1), (CAST(NULL AS STRING), CAST(NULL AS INT))) AS v (s, n);
-- text-printf-integers
SELECT n, PRINTF('%d|%6d|%-6d|%06d|%+d|% d|%,d|%(d|%,012d', n, n, n, n, n, n, n, n, n) AS a, PRINTF('%x|%#X|%08x|%o|%x', n, n, n, n, CAST(n AS BIGINT)) AS b, PRINTF('%f', n) AS c
FROM (VALUES (0), (42), (-42), (1234567), (-2147483647), (CAST(NULL AS INT))) AS v (n);
-- text-printf-floats
SELECT PRINTF('%s|%f|%.1f|%.0f|%,.2f|%010.2f|%+.3f|%(8.1f', x, x, x, x, x, x, x, x) AS a, PRINTF('%e|%.2E|%.0e|%g|%.3g', x, x, x, x, x) AS b, PRINTF('%d', x) AS c, PRINTF('%s %.3f', CAST(x AS FLOAT), CAST(x AS FLOAT)) AS d
FROM (SELECT CAST(s AS DOUBLE) AS x FROM (VALUES ('0'), ('0.15'), ('2.5'), ('-1234567.891'), ('999.9996'), ('0.00004'), ('0.05'), ('0.0001234'), ('1e20'), ('NaN'), ('-Infinity'), (CAST(NULL AS STRING))) AS v (s));
-- text-printf-others
SELECT id, PRINTF('%s|%s|%s|%s|%b', m, dt, tm, f, f) AS a, PRINTF('%.2f', m) AS b, PRINTF('%s', FLOOR(tm TO HOUR)) AS c FROM things WHERE id < 12;
