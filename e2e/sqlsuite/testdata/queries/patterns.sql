-- patterns-like
SELECT s, s LIKE 'ab' AS a, s LIKE 'a%' AS b, s LIKE '%b' AS c, s LIKE '%é%' AS d, s LIKE 'a%b%b' AS e, s LIKE 'a_b' AS f, s LIKE '%' AS g, s LIKE 'a.%' AS h, s NOT LIKE '%_b' AS i, s LIKE 'a%%a' AS j
FROM (VALUES ('ab'), ('abb'), ('a😀b'), ('aébxb'), ('a'), ('a.'), ('AB'), ('b'), (''), (CAST(NULL AS STRING))) AS v (s);
-- patterns-like-escapes
SELECT s, p, s LIKE 'a\%' AS a, s LIKE 'a\_' AS b, s LIKE 'a\\' AS c, s LIKE '%\_%' AS d, s LIKE p AS e, s LIKE p ESCAPE '!' AS f
FROM (VALUES ('a%', 'a\%'), ('a\x', 'a\%'), ('a_', 'a\_'), ('a\', 'a\\'), ('a\\', 'a\\'), ('ab', 'a_'), ('a!b', 'a!!%'), ('', '')) AS v (s, p);
-- patterns-like-chosen-escape
SELECT s, s LIKE 'a#%' ESCAPE '#' AS a, s LIKE 'a##_' ESCAPE '#' AS b, s LIKE '%#_%' ESCAPE '#' AS c FROM (VALUES ('a%'), ('ab'), ('a#b'), ('a_'), (CAST(NULL AS STRING))) AS v (s);
-- patterns-similar
SELECT s, p, s SIMILAR TO p AS a, s NOT SIMILAR TO '%(b|d)%' AS b, s SIMILAR TO 'a#+%' ESCAPE '#' AS c
FROM (VALUES ('abc', 'abc'), ('abc', 'a'), ('abc', '_b%'), ('abc', 'a|abc'), ('aab', 'a+b?'), ('a12', '[a-c][[:DIGIT:]]{2}'), ('a1', '[^a]%'), ('a$', 'a$'), ('a\', 'a\'), ('a+', 'a.'), ('', ''),
  ('a b', '[[:alpha:][:SPACE:]]*'), (CAST(NULL AS STRING), 'a')) AS v (s, p);
-- patterns-functions
SELECT s, REGEXP(s, '\d') AS a, REGEXP_EXTRACT(s, '([a-z])(\d)?') AS b, REGEXP_EXTRACT(s, '([a-z])(\d)?', 2) AS c, REGEXP_EXTRACT(s, '(a)', 2) AS d, REGEXP_EXTRACT_ALL(s, '([a-z])(\d)?') AS e,
  REGEXP_EXTRACT_ALL(s, '([a-z])(\d)?', 2) AS f, REGEXP_EXTRACT_ALL(s, '\d') AS g, REGEXP_EXTRACT_ALL(s, '\d', 0) AS h, REGEXP_COUNT(s, '[a-z]') AS i, REGEXP_INSTR(s, '\d') AS j, REGEXP_SUBSTR(s, '\d+') AS k,
  REGEXP_REPLACE(s, '([a-z])', '<$1\>') AS l, REGEXP_EXTRACT(s, 'a', -1) AS m
FROM (VALUES ('a1b c22'), ('é😀x 7'), ('---'), (''), (CAST(NULL AS STRING))) AS v (s);
-- patterns-not-valid
SELECT p, REGEXP('a{b', p) AS a, REGEXP_EXTRACT('a{b', p) AS b, REGEXP_REPLACE('a{b', p, '-') AS c, REGEXP_COUNT('a{b', p) AS d, REGEXP_INSTR('a{b', p) AS e, REGEXP_EXTRACT_ALL('a{b', p, 0) AS f
FROM (VALUES (''), ('('), ('a)'), ('[a'), ('*a'), ('a**'), ('a{'), ('{'), ('a{,2}'), ('a{2,1}'), ('\'), ('\y'), ('[b-a]'), ('[]'), ('(?P<n>a)'), ('(?<a_b>a)'), ('}|]|b'), ('a{1}{2}'), (CAST(NULL AS STRING))) AS v (p);
-- patterns-empty-matches
SELECT s, p, REGEXP_REPLACE(s, p, '-') AS a, REGEXP_COUNT(s, p) AS b, REGEXP_EXTRACT_ALL(s, p, 1) AS c
FROM (VALUES ('baaéc', '(a*)'), ('baac', '(a*?)'), ('aab', '(a|)*'), ('aab', '(|a)*'), ('aab', '(a*)*'), ('aab', '(a*)+b'), ('abab', '(a?b?){2,3}'), ('abc', '(?:(a)|b)*'), ('aaaa', '(a{1,3}?)a'), ('', '(x*)'), ('a b', '(\b)')) AS v (s, p);
-- patterns-anchors
SELECT s, REGEXP_REPLACE(s, '$', '!') AS a, REGEXP_REPLACE(s, '(?m)^', '!') AS b, REGEXP_REPLACE(s, '(?m)$', '!') AS c, REGEXP_REPLACE(s, '\z|\A', '!') AS d, REGEXP_REPLACE(s, '\b', '!') AS e,
  REGEXP_REPLACE(s, '.', '!') AS f, REGEXP_REPLACE(s, '(?s).', '!') AS g, REGEXP_REPLACE(s, '\R', '!') AS h, REGEXP_REPLACE(s, '\B', '!') AS i, REGEXP_REPLACE(s, '^.', '!') AS j
FROM (VALUES ('né x_1'), (U&'a\000A'), (U&'a\000D\000Ab\000D\000A'), (U&'a\000Db\2028c\0085'), (U&'e\0301x \000A\000A'), ('')) AS v (s);
-- patterns-classes
SELECT p, REGEXP_REPLACE(U&'aZé\00C9水5\0663_ \0009\000B\00A0-]^&\\.', p, '#') AS r
FROM (VALUES ('\w'), ('\s'), ('\h'), ('\v'), ('\D'), ('\p{Alpha}'), ('\p{Punct}'), ('\P{L}'), ('\pN'), ('\p{IsHan}'), ('\p{IsAlphabetic}'), ('\p{javaUpperCase}'), ('(?U)\w'), ('[\u4e00-\u9fff]'), ('[a[0-9]]'), ('[\w&&[^a\d]]'),
  ('[^a-z&&[^a]]'), ('[^a[Z]]'), ('[]^-]'), ('[\w-.]'), ('[[:alpha:]]'), ('[a&]'), ('\Q^&\.\E'), ('[\Q]-\E]'), ('\x61|\0132|\x{6c34}|\cI')) AS v (p);
-- patterns-flags
SELECT p, REGEXP_EXTRACT_ALL('aA éÉ kK 😀 a#b', p, 0) AS r
FROM (VALUES ('(?i)a'), ('(?i)é'), ('(?iu)é'), ('(?i)[^a-z ]'), ('(?i:a)A'), ('((?i)k)k'), ('(?i)a(?-i)A'), ('(?i)\p{Lower}+'), ('(?i)\p{Lu}+'), ('(?x) a \# b # why'), ('(?x)a A \  '), ('(?<first>k)(?<second>K)'),
  ('\uD83D\uDE00'), ('[\x{1F600}-\x{1F64F}]'), ('\QaA\E+')) AS v (p);
-- patterns-logs
SELECT REGEXP_EXTRACT(line, '^(\S+) \S+ \S+ \[([^\]]+)\] "(\w+) (.*?) HTTP/[\d.]+" (\d{3})', 4) AS path, REGEXP_EXTRACT(line, '(&|\?)id=([^& ]*)', 2) AS id, REGEXP_EXTRACT(line, '.*/(.*) (\d+)$', 2) AS size_
FROM (VALUES ('10.0.0.1 - - [01/Mar/2024:10:00:00 +0000] "GET /a b?x=1&id=é7 HTTP/1.1" 200 512'), ('10.0.0.2 - - [01/Mar/2024:10:00:01 +0000] "POST /?id= HTTP/2" 404 0'), ('noise')) AS v (line);
