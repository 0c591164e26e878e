-- match-greedy-gives-nothing-back
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A+ B)
  DEFINE A AS A.volume > 100, B AS B.volume > 400 OR B.volume < 30) AS m;
-- match-greedy-never-ends
SELECT 1 AS matched FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B* C)
  DEFINE A AS A.volume > 450, C AS C.volume < 100) AS m
UNION ALL SELECT 0;
-- match-greedy-range-at-its-limit
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A{1,2} B)
  DEFINE A AS A.volume > 250, B AS B.volume > 200) AS m;
-- match-greedy-at-least
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A{3,} B)
  DEFINE A AS A.volume > 200) AS m;
-- match-greedy-then-range-from-zero
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A+ B{0,2}?)
  DEFINE A AS A.volume > 350, B AS B.volume < 100) AS m;
-- match-star-first
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A* B)
  DEFINE A AS A.volume > 300, B AS B.volume < 50) AS m;
-- match-optional-middle
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B? C)
  DEFINE A AS A.volume > 400, B AS B.volume > 100, C AS C.volume > 250) AS m;
-- match-optional-last
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B?)
  DEFINE A AS A.volume > 460, B AS B.volume > 0) AS m;
-- match-optional-first
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A? B)
  DEFINE A AS A.volume > 100, B AS B.volume > 450) AS m;
-- match-reluctant-last
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B+?)
  DEFINE A AS A.volume > 450, B AS B.volume > 100) AS m;
-- match-reluctant-range
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B{2,4}? C)
  DEFINE A AS A.volume > 400, C AS C.volume < 150) AS m;
-- match-reluctant-twice
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb, COUNT(C.price) AS nc
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B*? C*? D)
  DEFINE A AS A.volume > 450, B AS B.volume > 100, D AS D.volume < 60) AS m;
-- match-plain-brackets
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP PAST LAST ROW PATTERN ((A)+ (B C))
  DEFINE A AS A.volume > 400) AS m;
-- match-skip-past-last-row
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb, C.ts AS ended
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B+ C)
  DEFINE A AS A.volume > 150, B AS B.volume > 300) AS m;
-- match-skip-to-next-row
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb, C.ts AS ended
  AFTER MATCH SKIP TO NEXT ROW PATTERN (A B+ C)
  DEFINE A AS A.volume > 150, B AS B.volume > 300) AS m;
-- match-skip-to-first
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb, C.ts AS ended
  AFTER MATCH SKIP TO FIRST B PATTERN (A B+ C)
  DEFINE A AS A.volume > 150, B AS B.volume > 300) AS m;
-- match-skip-to-last
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb, C.ts AS ended
  AFTER MATCH SKIP TO LAST B PATTERN (A B+ C)
  DEFINE A AS A.volume > 150, B AS B.volume > 300) AS m;
-- match-within-excludes-its-end
SELECT 1 AS matched FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B) WITHIN INTERVAL '6.178' SECOND
  DEFINE A AS A.volume = 172) AS m
UNION ALL SELECT 0;
-- match-within-just-inside
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B) WITHIN INTERVAL '6.179' SECOND
  DEFINE A AS A.volume = 172) AS m;
-- match-within-frees-a-later-start
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A+ B) WITHIN INTERVAL '15' SECOND
  DEFINE A AS A.volume > 100) AS m;
-- match-within-releases-held-match
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP TO NEXT ROW PATTERN (A B* C) WITHIN INTERVAL '40' SECOND
  DEFINE A AS A.volume > 300, B AS B.price < A.price + 4, C AS C.price >= A.price + 4) AS m;
-- match-held-at-end-of-input
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP TO NEXT ROW PATTERN (A B* C)
  DEFINE A AS A.volume > 300, B AS B.price < A.price + 4, C AS C.price >= A.price + 4) AS m;
-- match-rowtime-of-held-match
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb, C.ts AS ended, MATCH_ROWTIME() AS rt
  AFTER MATCH SKIP TO NEXT ROW PATTERN (A B* C)
  DEFINE A AS A.volume > 350, B AS B.price > A.price - 6, C AS C.price <= A.price - 6) AS m;
-- match-tested-row-counts
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A+ B)
  DEFINE A AS COUNT(A.price) <= 3 AND MIN(A.volume) > 150, B AS COUNT(A.price) = 3) AS m;
-- match-all-rows-in-define
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(*) AS n, SUM(volume) AS total, price AS final_price
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B+ C)
  DEFINE A AS A.volume > 400, B AS SUM(volume) < 1200 AND COUNT(*) < 5, C AS LAST(price, 1) <> price) AS m;
-- match-offsets-in-define
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, FIRST(A.price, 1) AS second_price, LAST(A.price, 3) AS beyond, FIRST(price, 2) AS third
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A{3} B)
  DEFINE A AS LAST(A.price, 2) IS NULL OR A.price > LAST(A.price, 2), B AS B.price > FIRST(A.price, 1)) AS m;
-- match-first-is-the-tested-row
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A+ B)
  DEFINE A AS A.price >= FIRST(A.price) AND A.volume > 300) AS m;
-- match-later-variable-in-define
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(ts) AS began, COUNT(A.price) AS na, COUNT(B.price) AS nb
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B)
  DEFINE A AS B.price IS NULL AND A.volume > 450) AS m;
-- match-unmatched-measures
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES A.ts AS began, COUNT(B.price) AS n, SUM(B.volume) AS total, MAX(B.price) AS high, B.price AS b_price
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B* C)
  DEFINE A AS A.volume > 450, B AS B.volume > 300) AS m;
-- match-navigated-expression
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts
  MEASURES FIRST(A.price * A.volume) AS worth, LAST(A.price + A.volume, 1) - B.price AS gap, SUM(A.price * A.volume) AS total
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A{2} B)
  DEFINE A AS A.volume > 350) AS m;
-- match-strings
SELECT * FROM clicks MATCH_RECOGNIZE (PARTITION BY user_id ORDER BY ts
  MEASURES A.ms AS began, MIN(B.action) AS low, LAST(B.action) AS previous, C.ms AS ended
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B+? C)
  DEFINE A AS A.action = 'cart', B AS B.action <> 'leave', C AS C.action = A.action) AS m;
-- match-no-match
SELECT 1 AS matched FROM clicks MATCH_RECOGNIZE (PARTITION BY user_id ORDER BY ts
  MEASURES A.ms AS began
  AFTER MATCH SKIP PAST LAST ROW PATTERN (A B)
  DEFINE A AS A.action = 'cart', B AS B.action = 'nothing') AS m
UNION ALL SELECT 0;
-- match-ties-by-second-column
CREATE TABLE coarse (symbol STRING, price INT, volume BIGINT, exact_time TIMESTAMP(3), ts AS CAST(FLOOR(exact_time TO MINUTE) AS TIMESTAMP(3)), WATERMARK FOR ts AS ts - INTERVAL '2' MINUTE)
WITH ('connector' = 'filesystem', 'path' = 'data/ticks.csv', 'format' = 'csv');
SELECT * FROM coarse MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts, volume DESC, price MEASURES A.volume AS high, B.volume AS next_volume, B.ts AS m_ts
  PATTERN (A B) DEFINE A AS A.volume > 450) AS m;
-- match-no-partition
SELECT * FROM ticks MATCH_RECOGNIZE (ORDER BY ts MEASURES A.symbol AS symbol, FIRST(A.ts) AS began, AVG(A.price) AS mean PATTERN (A{3}) DEFINE A AS A.symbol = FIRST(A.symbol)) AS m;
-- match-default-skip
SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts MEASURES FIRST(A.ts) AS began PATTERN (A{2}) DEFINE A AS A.volume > 350) AS m;
-- match-then-window
CREATE VIEW spikes AS SELECT * FROM ticks MATCH_RECOGNIZE (PARTITION BY symbol ORDER BY ts MEASURES MATCH_ROWTIME() AS rt, B.volume AS volume PATTERN (A B) DEFINE B AS B.volume > 2 * A.volume) AS m;
SELECT window_start, COUNT(*) AS n, SUM(volume) AS traded FROM TABLE(TUMBLE(TABLE spikes, DESCRIPTOR(rt), INTERVAL '1' MINUTE)) GROUP BY window_start, window_end;
-- match-nested-columns
SELECT * FROM clicks MATCH_RECOGNIZE (PARTITION BY user_id ORDER BY ts MEASURES A.tags AS tags, B.device AS device, B.attrs['zone'] AS zone_name, MATCH_ROWTIME() AS rt
  PATTERN (A B) DEFINE A AS A.action = 'cart', B AS CARDINALITY(B.tags) > 1) AS m;
