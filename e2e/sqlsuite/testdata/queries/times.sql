-- times-literals
SET 'table.local-time-zone' = 'Europe/Berlin';
SELECT DATE '2024-2-9' AS d, DATE '0001-01-01' AS first_day, TIME '7:08:09' AS t, TIMESTAMP '1969-12-31 23:59:59.999999' AS fine, TIMESTAMP '2024-02-29' AS midnight,
  TIMESTAMP '2024-02-29 1:2:3.5' AS tenths, TYPEOF(TIMESTAMP '2024-02-29 01:02:03.120') AS kind, TIMESTAMP WITH LOCAL TIME ZONE '2024-07-01 12:00:00.25' AS instant_,
  EXTRACT(MILLISECOND FROM TIME '10:00:00.123') AS ms FROM things WHERE id = 0;
-- times-interval-literals-of-days
SELECT tm + INTERVAL '3' DAY AS c1, tm + INTERVAL '-3' HOUR AS c2, tm + INTERVAL -'90' MINUTE AS c3, tm + INTERVAL -'-2' SECOND AS c4,
  tm + INTERVAL '1.5' SECOND AS c5, tm + INTERVAL '100' DAY(3) AS c6, tm + INTERVAL '1 02' DAY TO HOUR AS c7, tm + INTERVAL '1 2:03' DAY TO MINUTE AS c8,
  tm + INTERVAL '-1 02:03:04.005' DAY TO SECOND AS c9, tm + INTERVAL '25:30' HOUR TO MINUTE AS c10, tm + INTERVAL '1:02:03' HOUR TO SECOND AS c11, tm + INTERVAL '61:01.25' MINUTE TO SECOND AS c12,
  tm + INTERVAL '+5' DAYS AS c13 FROM things WHERE id < 3;
-- times-interval-literals-of-months
SELECT dt + INTERVAL '1' YEAR AS c1, dt + INTERVAL '-13' MONTH AS c2, dt + INTERVAL '1-11' YEAR TO MONTH AS c3,
  dt + INTERVAL '-2-3' YEAR TO MONTH AS c4, dt + INTERVAL '100' YEAR(3) AS c5 FROM things WHERE id < 3;
-- times-months-from-month-ends
SELECT d, d + INTERVAL '1' MONTH AS next_, d - INTERVAL '1' MONTH AS before_, INTERVAL '1' YEAR + d AS year_on, d - INTERVAL '4' YEAR AS leap,
  TIMESTAMPADD(QUARTER, 1, d) AS quarter_on, TIMESTAMPADD(MONTH, -14, d) AS back_ FROM (VALUES (DATE '1968-02-29'),
  (DATE '1969-12-31'),
  (DATE '2023-01-31'),
  (DATE '2024-01-30'),
  (DATE '2024-02-29'),
  (DATE '2024-03-31'),
  (DATE '2024-08-31')) v(d);
-- times-dates-move-by-whole-days
SELECT d, d + INTERVAL '23' HOUR AS same, d + INTERVAL '49' HOUR AS two_on, d - INTERVAL '25' HOUR AS one_back, INTERVAL '1' DAY + d AS next_,
  TIMESTAMPADD(WEEK, -1, d) AS week_back, TIMESTAMPADD(HOUR, -1, d) AS stamp FROM (VALUES (DATE '1968-02-29'),
  (DATE '1969-12-31'),
  (DATE '2023-01-31'),
  (DATE '2024-01-30'),
  (DATE '2024-02-29'),
  (DATE '2024-03-31'),
  (DATE '2024-08-31')) v(d);
-- times-timestamps-and-intervals
SELECT t, t + INTERVAL '1' MONTH AS a, t - INTERVAL '1-1' YEAR TO MONTH AS b, INTERVAL '0.001' SECOND + t AS c, t - INTERVAL '366' DAY(3) AS d FROM (VALUES (TIMESTAMP '1969-01-31 23:59:59.999999'),
  (TIMESTAMP '1900-03-31 00:00:00.000001'),
  (TIMESTAMP '2024-02-29 12:00:00.500000'),
  (CAST(NULL AS TIMESTAMP(6)))) v(t);
-- times-times-go-round-the-clock
SELECT t, t + INTERVAL '90' MINUTE AS a, t - INTERVAL '49' HOUR AS b, INTERVAL '1' DAY + t AS c, t + INTERVAL '1' MONTH AS d, TIMESTAMPADD(SECOND, -1, t) AS e,
  HOUR(t) AS h, MINUTE(t) AS m, SECOND(t) AS s, FLOOR(t TO HOUR) AS f, CEIL(t TO MINUTE) AS g FROM (VALUES (TIME '00:00:00'), (TIME '12:34:56'), (TIME '23:30:00')) v(t);
-- times-intervals-times-columns
SELECT id, tm + INTERVAL '1' HOUR * i AS a, dt - k * INTERVAL '1' DAY AS b, dt + INTERVAL '1' MONTH * i AS c, tm + (INTERVAL '1' DAY - INTERVAL '1' MINUTE * k) AS d,
  tm + -(INTERVAL '1' SECOND * k) AS e, INTERVAL '1' HOUR * k > INTERVAL '150' MINUTE(3) AS longer FROM things WHERE id < 12;
-- times-parts-of-intervals
SELECT k, EXTRACT(DAY FROM INTERVAL '1 02:03:04.5' DAY TO SECOND * k) AS c1, EXTRACT(HOUR FROM INTERVAL '1 02:03:04.5' DAY TO SECOND * k) AS c2,
  EXTRACT(MINUTE FROM INTERVAL '1 02:03:04.5' DAY TO SECOND * k) AS c3, EXTRACT(SECOND FROM INTERVAL '1 02:03:04.5' DAY TO SECOND * k) AS c4,
  EXTRACT(MILLISECOND FROM INTERVAL '1 02:03:04.5' DAY TO SECOND * k) AS c5, EXTRACT(YEAR FROM INTERVAL '14' MONTH * k) AS c6,
  EXTRACT(QUARTER FROM INTERVAL '14' MONTH * k) AS c7, EXTRACT(MONTH FROM INTERVAL '14' MONTH * k) AS c8,
  CAST(INTERVAL '1' DAY * k + INTERVAL '1.5' SECOND AS STRING) AS c9, CAST(INTERVAL '1' YEAR * k - INTERVAL '1' MONTH AS STRING) AS c10 FROM (VALUES (0), (1), (3), (-7)) v(k);
-- times-instants-move-in-utc
SET 'table.local-time-zone' = 'America/New_York';
SELECT t, t + INTERVAL '1' DAY AS a, t - INTERVAL '1' MONTH AS b, TIMESTAMPADD(DAY, -1, t) AS c, TIMESTAMPADD(MONTH, 8, t) AS d,
  TIMESTAMPDIFF(HOUR, TO_TIMESTAMP_LTZ(1710000000, 0), t) AS e, TIMESTAMPDIFF(MONTH, TO_TIMESTAMP_LTZ(1701403200, 0), t) AS f FROM (SELECT TO_TIMESTAMP_LTZ(n, 0) AS t FROM (VALUES (1710053999), (1710054000), (1730611800), (1730615400), (1719806399), (1704085199)) v(n));
-- times-timestampadd
SELECT id, TIMESTAMPADD(MILLISECOND, i, tm) AS c1, TIMESTAMPADD(SECOND, i, tm) AS c2, TIMESTAMPADD(MINUTE, i, tm) AS c3, TIMESTAMPADD(HOUR, i, tm) AS c4,
  TIMESTAMPADD(DAY, i, tm) AS c5, TIMESTAMPADD(WEEK, i, tm) AS c6, TIMESTAMPADD(MONTH, i, tm) AS c7, TIMESTAMPADD(QUARTER, i, tm) AS c8,
  TIMESTAMPADD(YEAR, i, tm) AS c9, TIMESTAMPADD(SQL_TSI_DAY, i, tm) AS c10, TIMESTAMPADD(MINUTE, -90, tm) AS c11, TYPEOF(TIMESTAMPADD(MINUTE, k, dt)) AS c12 FROM things WHERE id < 12;
-- times-timestampdiff
SELECT a, b, TIMESTAMPDIFF(SECOND, a, b) AS c1, TIMESTAMPDIFF(MINUTE, a, b) AS c2, TIMESTAMPDIFF(HOUR, a, b) AS c3, TIMESTAMPDIFF(DAY, a, b) AS c4,
  TIMESTAMPDIFF(WEEK, a, b) AS c5, TIMESTAMPDIFF(MONTH, a, b) AS c6, TIMESTAMPDIFF(QUARTER, a, b) AS c7, TIMESTAMPDIFF(YEAR, a, b) AS c8,
  TIMESTAMPDIFF(SECOND, b, a) AS c9, TIMESTAMPDIFF(DAY, b, a) AS c10, TIMESTAMPDIFF(MONTH, b, a) AS c11, TIMESTAMPDIFF(YEAR, b, a) AS c12 FROM (VALUES (TIMESTAMP '2020-01-31 10:00:00.000', TIMESTAMP '2020-02-29 09:00:00.000'),
  (TIMESTAMP '2020-01-31 10:00:00.000', TIMESTAMP '2020-02-29 11:00:00.000'),
  (TIMESTAMP '2020-01-15 10:00:00.000', TIMESTAMP '2021-01-15 10:00:00.000'),
  (TIMESTAMP '1969-12-31 23:59:59.900', TIMESTAMP '1970-01-01 00:00:00.800'),
  (TIMESTAMP '1960-02-29 00:00:00.000', TIMESTAMP '2023-02-28 00:00:00.000'),
  (TIMESTAMP '2024-03-31 08:00:00.000', TIMESTAMP '2024-04-29 23:00:00.000')) v(a, b);
-- times-timestampdiff-of-dates
SELECT id, TIMESTAMPDIFF(DAY, dt, DATE '2024-03-01') AS a, TIMESTAMPDIFF(MONTH, dt, DATE '2024-02-29') AS b, TIMESTAMPDIFF(HOUR, dt, tm) AS c,
  TIMESTAMPDIFF(MONTH, tm, dt) AS d, TIMESTAMPDIFF(YEAR, dt, tm) AS e FROM things WHERE id < 20;
-- times-difference-as-an-interval
SELECT a, b, CAST((b - a) DAY TO SECOND AS STRING) AS days_, CAST((b - a) MONTH AS STRING) AS months_, EXTRACT(DAY FROM (a - b) DAY) AS whole, a + (b - a) SECOND AS again FROM (VALUES (TIMESTAMP '2020-01-31 10:00:00.000', TIMESTAMP '2020-02-29 09:00:00.000'),
  (TIMESTAMP '2020-01-31 10:00:00.000', TIMESTAMP '2020-02-29 11:00:00.000'),
  (TIMESTAMP '2020-01-15 10:00:00.000', TIMESTAMP '2021-01-15 10:00:00.000'),
  (TIMESTAMP '1969-12-31 23:59:59.900', TIMESTAMP '1970-01-01 00:00:00.800'),
  (TIMESTAMP '1960-02-29 00:00:00.000', TIMESTAMP '2023-02-28 00:00:00.000'),
  (TIMESTAMP '2024-03-31 08:00:00.000', TIMESTAMP '2024-04-29 23:00:00.000')) v(a, b);
-- times-parts-of-timestamps
SELECT t, EXTRACT(MILLENNIUM FROM t) AS c1, EXTRACT(CENTURY FROM t) AS c2, EXTRACT(DECADE FROM t) AS c3, EXTRACT(YEAR FROM t) AS c4, EXTRACT(ISOYEAR FROM t) AS c5,
  EXTRACT(QUARTER FROM t) AS c6, EXTRACT(MONTH FROM t) AS c7, EXTRACT(WEEK FROM t) AS c8, EXTRACT(DAY FROM t) AS c9, EXTRACT(DOY FROM t) AS c10,
  EXTRACT(DOW FROM t) AS c11, EXTRACT(ISODOW FROM t) AS c12, EXTRACT(HOUR FROM t) AS c13, EXTRACT(MINUTE FROM t) AS c14, EXTRACT(SECOND FROM t) AS c15,
  EXTRACT(MILLISECOND FROM t) AS c16, EXTRACT(MICROSECOND FROM t) AS c17, EXTRACT(NANOSECOND FROM t) AS c18, EXTRACT(EPOCH FROM t) AS c19 FROM (VALUES (TIMESTAMP '1970-01-01 00:00:00.000'),
  (TIMESTAMP '2000-02-29 23:59:59.999'),
  (TIMESTAMP '2021-01-01 10:07:30.050'),
  (TIMESTAMP '2024-12-30 12:00:00.000'),
  (TIMESTAMP '2023-04-01 00:00:00.000'),
  (TIMESTAMP '2100-12-31 00:30:01.001'),
  (CAST(NULL AS TIMESTAMP(3)))) v(t);
-- times-parts-of-dates
SELECT d, YEAR(d) AS c1, QUARTER(d) AS c2, MONTH(d) AS c3, WEEK(d) AS c4, DAYOFYEAR(d) AS c5,
  DAYOFMONTH(d) AS c6, DAYOFWEEK(d) AS c7, HOUR(d) AS c8, EXTRACT(MILLENNIUM FROM d) AS c9, EXTRACT(CENTURY FROM d) AS c10,
  EXTRACT(DECADE FROM d) AS c11, EXTRACT(ISOYEAR FROM d) AS c12, EXTRACT(ISODOW FROM d) AS c13, EXTRACT(EPOCH FROM d) AS c14 FROM (VALUES (DATE '0001-01-01'),
  (DATE '1582-10-04'),
  (DATE '1900-02-28'),
  (DATE '1969-12-31'),
  (DATE '2000-12-31'),
  (DATE '2021-01-03'),
  (DATE '2024-02-29'),
  (DATE '2024-12-30'),
  (DATE '9999-12-31')) v(d);
-- times-parts-where-clocks-change
SET 'table.local-time-zone' = 'America/New_York';
SELECT t, YEAR(t) AS c1, MONTH(t) AS c2, WEEK(t) AS c3, DAYOFYEAR(t) AS c4, DAYOFMONTH(t) AS c5, DAYOFWEEK(t) AS c6,
  HOUR(t) AS c7, MINUTE(t) AS c8, SECOND(t) AS c9, EXTRACT(EPOCH FROM t) AS c10, DATE_FORMAT(t, 'yyyy-MM-dd HH:mm:ss[ XXX]') AS c11 FROM (SELECT TO_TIMESTAMP_LTZ(n, 0) AS t FROM (VALUES (1710053999), (1710054000), (1730611800), (1730615400), (1719806399), (1704085199)) v(n));
-- times-parts-at-an-odd-offset
SET 'table.local-time-zone' = 'Asia/Kathmandu';
SELECT t, YEAR(t) AS c1, MONTH(t) AS c2, WEEK(t) AS c3, DAYOFYEAR(t) AS c4, DAYOFMONTH(t) AS c5, DAYOFWEEK(t) AS c6,
  HOUR(t) AS c7, MINUTE(t) AS c8, SECOND(t) AS c9, EXTRACT(EPOCH FROM t) AS c10, DATE_FORMAT(t, 'yyyy-MM-dd HH:mm:ss[ XXX]') AS c11 FROM (SELECT TO_TIMESTAMP_LTZ(n, 0) AS t FROM (VALUES (1710053999), (1710054000), (1730611800), (1730615400), (1719806399), (1704085199)) v(n));
-- times-parts-at-a-fixed-offset
SET 'table.local-time-zone' = 'GMT-03:30';
SELECT t, YEAR(t) AS c1, MONTH(t) AS c2, WEEK(t) AS c3, DAYOFYEAR(t) AS c4, DAYOFMONTH(t) AS c5, DAYOFWEEK(t) AS c6,
  HOUR(t) AS c7, MINUTE(t) AS c8, SECOND(t) AS c9, EXTRACT(EPOCH FROM t) AS c10, DATE_FORMAT(t, 'yyyy-MM-dd HH:mm:ss[ XXX]') AS c11 FROM (SELECT TO_TIMESTAMP_LTZ(n, 0) AS t FROM (VALUES (1710053999), (1710054000), (1730611800), (1730615400), (1719806399), (1704085199)) v(n));
-- times-floor
SELECT t, FLOOR(t TO MILLISECOND) AS c1, FLOOR(t TO SECOND) AS c2, FLOOR(t TO MINUTE) AS c3, FLOOR(t TO HOUR) AS c4, FLOOR(t TO DAY) AS c5, FLOOR(t TO WEEK) AS c6,
  FLOOR(t TO MONTH) AS c7, FLOOR(t TO QUARTER) AS c8, FLOOR(t TO YEAR) AS c9, FLOOR(t TO DECADE) AS c10, FLOOR(t TO CENTURY) AS c11, FLOOR(t TO MILLENNIUM) AS c12 FROM (VALUES (TIMESTAMP '1970-01-01 00:00:00.000'),
  (TIMESTAMP '2000-02-29 23:59:59.999'),
  (TIMESTAMP '2021-01-01 10:07:30.050'),
  (TIMESTAMP '2024-12-30 12:00:00.000'),
  (TIMESTAMP '2023-04-01 00:00:00.000'),
  (TIMESTAMP '2100-12-31 00:30:01.001'),
  (CAST(NULL AS TIMESTAMP(3)))) v(t);
-- times-ceil
SELECT t, CEIL(t TO MILLISECOND) AS c1, CEIL(t TO SECOND) AS c2, CEIL(t TO MINUTE) AS c3, CEIL(t TO HOUR) AS c4, CEIL(t TO DAY) AS c5, CEIL(t TO WEEK) AS c6,
  CEIL(t TO MONTH) AS c7, CEIL(t TO QUARTER) AS c8, CEIL(t TO YEAR) AS c9, CEIL(t TO DECADE) AS c10, CEIL(t TO CENTURY) AS c11, CEIL(t TO MILLENNIUM) AS c12 FROM (VALUES (TIMESTAMP '1970-01-01 00:00:00.000'),
  (TIMESTAMP '2000-02-29 23:59:59.999'),
  (TIMESTAMP '2021-01-01 10:07:30.050'),
  (TIMESTAMP '2024-12-30 12:00:00.000'),
  (TIMESTAMP '2023-04-01 00:00:00.000'),
  (TIMESTAMP '2100-12-31 00:30:01.001'),
  (CAST(NULL AS TIMESTAMP(3)))) v(t);
-- times-rounding-dates
SELECT d, FLOOR(d TO HOUR) AS c1, FLOOR(d TO DAY) AS c2, FLOOR(d TO WEEK) AS c3, FLOOR(d TO MONTH) AS c4, FLOOR(d TO QUARTER) AS c5, FLOOR(d TO YEAR) AS c6,
  FLOOR(d TO DECADE) AS c7, FLOOR(d TO CENTURY) AS c8, CEILING(d TO HOUR) AS c9, CEILING(d TO DAY) AS c10, CEILING(d TO WEEK) AS c11, CEILING(d TO MONTH) AS c12,
  CEILING(d TO QUARTER) AS c13, CEILING(d TO YEAR) AS c14, CEILING(d TO DECADE) AS c15, CEILING(d TO CENTURY) AS c16 FROM (VALUES (DATE '1900-01-01'), (DATE '1969-12-31'), (DATE '2001-01-01'), (DATE '2024-02-29'), (DATE '2024-09-01'), (DATE '2024-10-01')) v(d);
-- times-rounding-before-1970
SELECT t, FLOOR(t TO MILLISECOND) AS c1, FLOOR(t TO SECOND) AS c2, FLOOR(t TO MINUTE) AS c3, FLOOR(t TO HOUR) AS c4, FLOOR(t TO DAY) AS c5,
  CEIL(t TO MILLISECOND) AS c6, CEIL(t TO SECOND) AS c7, CEIL(t TO MINUTE) AS c8, CEIL(t TO HOUR) AS c9, CEIL(t TO DAY) AS c10 FROM (VALUES (TIMESTAMP '1969-12-31 23:59:58.500250'), (TIMESTAMP '1901-06-15 00:00:00.000000')) v(t);
-- times-rounding-instants
SET 'table.local-time-zone' = 'Asia/Kolkata';
SELECT t, FLOOR(t TO MINUTE) AS c1, FLOOR(t TO HOUR) AS c2, FLOOR(t TO DAY) AS c3, FLOOR(t TO WEEK) AS c4, FLOOR(t TO MONTH) AS c5, FLOOR(t TO YEAR) AS c6,
  CEIL(t TO MINUTE) AS c7, CEIL(t TO HOUR) AS c8, CEIL(t TO DAY) AS c9, CEIL(t TO WEEK) AS c10, CEIL(t TO MONTH) AS c11, CEIL(t TO YEAR) AS c12 FROM (SELECT TO_TIMESTAMP_LTZ(n, 0) AS t FROM (VALUES (1710053999), (1710054000), (1730611800), (1730615400), (1719806399), (1704085199)) v(n));
-- times-rounding-a-repeated-hour
SET 'table.local-time-zone' = 'America/New_York';
SELECT t, FLOOR(t TO HOUR) AS down, CEIL(t TO HOUR) AS up FROM (SELECT TO_TIMESTAMP_LTZ(n, 0) AS t FROM (VALUES (1710053999), (1710054000), (1730611800), (1730615400), (1719806399), (1704085199)) v(n));
-- times-overlaps
SELECT a, b, (a, b) OVERLAPS (DATE '2024-01-10', DATE '2024-01-20') AS dates, (DATE '2024-01-20', INTERVAL '-10' DAY) OVERLAPS (a, b) AS backwards,
  (a, INTERVAL '1' MONTH) OVERLAPS (DATE '2024-02-05', DATE '2024-02-05') AS months_, (TIME '02:55:00', INTERVAL '1' HOUR) OVERLAPS (TIME '03:30:00', INTERVAL '2' HOUR) AS times FROM (VALUES (DATE '2024-01-01', DATE '2024-01-09'),
  (DATE '2024-01-01', DATE '2024-01-10'),
  (DATE '2024-01-25', DATE '2024-01-20'),
  (DATE '2024-01-12', DATE '2024-01-13'),
  (DATE '2024-01-21', DATE '2024-02-01'),
  (DATE '2024-01-01', CAST(NULL AS DATE)),
  (DATE '2024-01-15', CAST(NULL AS DATE)),
  (CAST(NULL AS DATE), DATE '2024-01-25')) v(a, b);
-- times-format-letters
SELECT t, DATE_FORMAT(t, 'G GGGG GGGGG y yy yyy yyyy yyyyy u uu') AS c1, DATE_FORMAT(t, 'Y YY YYYY w ww W e ee eee eeee c') AS c2,
  DATE_FORMAT(t, 'Q QQ QQQ QQQQ QQQQQ q M MM MMM MMMM MMMMM L LLL') AS c3, DATE_FORMAT(t, 'd dd D DD DDD E EEEE EEEEE ppd') AS c4,
  DATE_FORMAT(t, 'a H HH h hh k kk K KK m mm s ss') AS c5, DATE_FORMAT(t, 'S SS SSS SSSSSS SSSSSSSSS n') AS c6 FROM (VALUES (TIMESTAMP '0033-04-03 00:05:06.007008'),
  (TIMESTAMP '1969-12-31 23:59:59.999999'),
  (TIMESTAMP '2021-01-02 12:00:00.000000'),
  (TIMESTAMP '2024-12-29 09:10:11.120000')) v(t);
-- times-format-quotes-and-sections
SELECT p, DATE_FORMAT(TIMESTAMP '2024-03-05 14:07:09.250', p) AS text_ FROM (VALUES ('yyyy-MM-dd''T''HH:mm:ss.SSS''Z'''), ('h ''o''''clock'' a'), ('''''yy'), ('yyyy年M月d日'), ('yyyyMMddHHmm'), ('HH[:mm[:ss]][ VV]'), (''), ('''[''d'']'''), ('HH[:mm'), (CAST(NULL AS STRING))) v(p);
-- times-format-text
SET 'table.local-time-zone' = 'Europe/Berlin';
SELECT s, DATE_FORMAT(s, 'yyyy/MM/dd HH:mm:ss.SSS') AS a, DATE_FORMAT(s, 'EEE, d MMMM yy h a u z') AS b FROM (VALUES ('2024-03-05 14:07:09'), ('2024-3-5 4:7:9.987 and more'), ('2023-02-30 25:61:00'), (' 2024- 1-  2 1:2:3'), ('1969-12-31 23:59:59'), ('1924-01-01 00:00:00'), ('2024-03-05'), ('2024-03-05T14:07:09'), ('junk'), ('')) v(s);
-- times-from-unixtime
SET 'table.local-time-zone' = 'Europe/Berlin';
SELECT n, FROM_UNIXTIME(n) AS a, FROM_UNIXTIME(n, 'G y yy YYYY w W F D u E EEEE M MMM MMMMM') AS b, FROM_UNIXTIME(n, 'k K h a S SSSS z Z X XX XXX ''at'' [d]') AS c FROM (VALUES (0), (-1), (-1000000000), (1711846799), (1711846800), (1729990800), (1735430400), (CAST(NULL AS BIGINT))) v(n);
-- times-from-unixtime-at-a-fixed-offset
SET 'table.local-time-zone' = 'GMT+05:45';
SELECT n, FROM_UNIXTIME(n, 'yyyy-MM-dd HH:mm z Z XXX') AS a FROM (VALUES (0), (-1), (-1000000000), (1711846799), (1711846800), (1729990800), (1735430400), (CAST(NULL AS BIGINT))) v(n);
-- times-unix-timestamp
SET 'table.local-time-zone' = 'America/New_York';
SELECT s, UNIX_TIMESTAMP(s) AS n FROM (VALUES ('2024-03-05 14:07:09'), ('2024-3-5 4:7:9.987 and more'), ('2023-02-30 25:61:00'), (' 2024- 1-  2 1:2:3'), ('1969-12-31 23:59:59'), ('1924-01-01 00:00:00'), ('2024-03-10 01:59:59'), ('2024-03-10 02:30:00'), ('2024-11-03 01:30:00'), ('2024-11-03 02:00:00')) v(s);
-- times-unix-timestamp-by-patterns
SET 'table.local-time-zone' = 'Europe/Berlin';
SELECT s, p, UNIX_TIMESTAMP(s, p) AS n FROM (VALUES ('10/Oct/2023:13:55:36 -0700', 'dd/MMM/yyyy:HH:mm:ss Z'),
  ('2024-01-02T03:04:05.678+05:30', 'yyyy-MM-dd''T''HH:mm:ss.SSSXXX'),
  ('2024-01-02T03:04:05Z', 'yyyy-MM-dd''T''HH:mm:ssX'),
  ('1970-01-01 08:00:01.001 +0800', 'yyyy-MM-dd HH:mm:ss.SSS X'),
  ('20240102030405', 'yyyyMMddHHmmss'),
  ('tuesday, 2 JANUARY 24 12:30 am', 'EEE, d MMM yy hh:mm a'),
  ('1/2/99 12:30', 'M/d/yy hh:mm'),
  ('Tue Jan  2 03:04:05 PST 2024', 'EEE MMM d HH:mm:ss zzz yyyy'),
  ('2024-07-02 03:04 CEST', 'yyyy-MM-dd HH:mm z'),
  ('2024-07-02 03:04 UTC', 'yyyy-MM-dd HH:mm z'),
  ('2024-07-02 GMT-3:30', 'yyyy-MM-dd z'),
  ('2024-01-02 03:04:05.123456', 'yyyy-MM-dd HH:mm:ss.SSSSSS'),
  ('2024-06-15', 'YYYY-MM-dd'),
  ('2024-06-15', 'yyyy-MM-DD'),
  ('2024 10 3', 'YYYY w u'),
  ('2024-05 2 Fri', 'yyyy-MM F E'),
  ('2024-05 2 Mon', 'yyyy-MM W E'),
  ('13:14', 'HH:mm'),
  ('2024-00--1 24', 'yyyy-MM-dd k')) v(s, p);
-- times-to-date
SELECT s, TO_DATE(s) AS d FROM (VALUES ('2024-02-29'), ('2023-02-29'), ('2024-1-2'), ('1969-07-20 20:17:40'), ('2024'), ('2024-05'), ('2024-01-02T03:04:05'), ('20240102'), ('junk'), (''), ('2024-13-01')) v(s);
-- times-to-date-by-patterns
SET 'table.local-time-zone' = 'Asia/Tokyo';
SELECT s, p, TO_DATE(s, p) AS d FROM (VALUES ('20240229', 'yyyyMMdd'),
  ('31.02.2023', 'dd.MM.yyyy'),
  ('20 July 1969 20:17', 'd MMMM yyyy HH:mm'),
  ('2024-01-02 and more', 'yyyy-MM-dd'),
  ('2024/366', 'yyyy/D'),
  ('2024-01-01 01:00 +0200', 'yyyy-MM-dd HH:mm Z'),
  ('03/04/05', 'MM/dd/yy')) v(s, p);
-- times-to-timestamp
SELECT s, TO_TIMESTAMP(s) AS t FROM (VALUES ('2024-01-02 03:04:05'), ('2024-1-2 3:4:5.123456789'), ('1969-12-31 23:59:59.9999'), ('2023-02-31'), ('2024-12-31 24:00:00'), ('2024-01-02T03:04:05'), ('2024-01-02 03:04'), (' 2024-01-02'), ('0000-00-00 00:00:00'), ('junk'), ('')) v(s);
-- times-to-timestamp-by-patterns
SET 'table.local-time-zone' = 'Asia/Tokyo';
SELECT s, p, TO_TIMESTAMP(s, p) AS t, TO_TIMESTAMP_LTZ(s, p) AS instant_ FROM (VALUES ('20240102030405678', 'yyyyMMddHHmmssSSS'),
  ('10/Oct/2023:13:55:36 -0700', 'dd/MMM/yyyy:HH:mm:ss Z'),
  ('2024-01-02T03:04:05.678912Z', 'yyyy-MM-dd''T''HH:mm:ss.SSSSSSX'),
  ('2024-01-02T03:04:05+05:30', 'yyyy-MM-dd''T''HH:mm:ss[.SSS]XXX'),
  ('2024-01-02 03:04 Europe/Paris', 'yyyy-MM-dd HH:mm VV'),
  ('2024-01-02 03:04 PST', 'yyyy-MM-dd HH:mm z'),
  ('2024-01-02 03:04 GMT+8', 'yyyy-MM-dd HH:mm O'),
  ('1/2/99 12:30 AM', 'M/d/yy h:mm a'),
  ('1/2/99 3:30', 'M/d/yy h:mm'),
  ('Tuesday, 2 January 2024', 'EEEE, d MMMM uuuu'),
  ('Jan  2 03:04:05', 'MMM ppd HH:mm:ss'),
  ('31.04.1960 24:00', 'dd.MM.yyyy HH:mm'),
  ('2024-060', 'yyyy-DDD'),
  ('2024-06-15 01:02:03', 'YYYY-MM-dd HH:mm:ss'),
  ('2025 1 1', 'YYYY w e'),
  ('2024-05', 'yyyy-MM'),
  ('13:14', 'HH:mm'),
  ('930', 'Hmm')) v(s, p);
-- times-to-timestamp-of-text-that-does-not-fit
SELECT s, p, TO_TIMESTAMP(s, p) AS t FROM (VALUES ('2024-1-2 3:4:5', 'dd.MM.yyyy'),
  (' 2023-02-31 ', 'dd.MM.yyyy'),
  ('2024-01-02 03:04:05.6', 'yyyy-MM-dd HH:mm:ss'),
  ('2024-01-02 25:00:00', 'yyyy-MM-dd HH:mm:ss'),
  ('2024/1/2', 'yyyy/MM/dd'),
  ('2024/01/02 x', 'yyyy/MM/dd'),
  ('02 jan 2024', 'dd MMM yyyy'),
  ('Mon 02 Jan 2024', 'EEE dd MMM yyyy'),
  ('2024/13/02', 'yyyy/MM/dd'),
  ('2024/01/32', 'yyyy/MM/dd'),
  ('2023/366', 'yyyy/DDD'),
  ('2024/01/02 15:00 AM', 'yyyy/MM/dd HH:mm a'),
  ('2024/01/02 24:01', 'yyyy/MM/dd HH:mm'),
  ('2024/01/02 03:04:05.67', 'yyyy/MM/dd HH:mm:ss.SSS'),
  ('２０２４/01/02', 'yyyy/MM/dd'),
  ('', 'yyyy')) v(s, p);
-- times-instants-of-numbers
SET 'table.local-time-zone' = 'Asia/Tokyo';
SELECT i, TO_TIMESTAMP_LTZ(i) AS a, TO_TIMESTAMP_LTZ(i, 0) AS b, TO_TIMESTAMP_LTZ(i, p) AS c, TO_TIMESTAMP_LTZ(d, 0) AS d0, TO_TIMESTAMP_LTZ(d, 3) AS d3,
  TO_TIMESTAMP_LTZ(m, 0) AS m0, TO_TIMESTAMP_LTZ(m) AS m3, TO_TIMESTAMP_LTZ(CAST(d AS FLOAT), 0) AS f0, TO_TIMESTAMP_LTZ(CAST(p AS TINYINT), 0) AS tiny FROM (VALUES (1700000000, 0, 1700000000.1239e0, 1700000000.987),
  (-1, 3, -1.9995e0, -1.500),
  (CAST(NULL AS INT), CAST(NULL AS INT), CAST(NULL AS DOUBLE), CAST(NULL AS DECIMAL(13, 3)))) v(i, p, d, m);
-- times-instants-of-text
SET 'table.local-time-zone' = 'Asia/Tokyo';
SELECT s, TO_TIMESTAMP_LTZ(s) AS utc_, TO_TIMESTAMP_LTZ(s, 'yyyy-MM-dd HH:mm:ss', 'America/New_York') AS new_york FROM (VALUES ('2024-03-10 01:59:59'), ('2024-03-10 02:30:00'), ('2024-11-03 01:30:00'), ('2024-11-03 02:00:00'), ('1883-11-18 11:00:00')) v(s);
-- times-instants-in-zones
SELECT z, TO_TIMESTAMP_LTZ('01.07.2024', 'dd.MM.yyyy', z) AS t FROM (VALUES ('UTC'), ('Z'), ('+08:00'), ('-0330'), ('UTC+8'), ('GMT-05:00'), ('Etc/GMT+5'), ('Australia/Lord_Howe'), ('Mars/Olympus'), (''), (CAST(NULL AS STRING))) v(z);
-- times-convert-tz
SELECT s, CONVERT_TZ(s, 'America/New_York', 'Europe/London') AS a, CONVERT_TZ(s, 'UTC', 'America/New_York') AS b, CONVERT_TZ(s, 'GMT+8', 'GMT-03:30') AS c FROM (VALUES ('2024-03-05 14:07:09'), ('2024-3-5 4:7:9.987 and more'), ('2023-02-30 25:61:00'), (' 2024- 1-  2 1:2:3'), ('1969-12-31 23:59:59'), ('1924-01-01 00:00:00'), ('2024-03-10 01:59:59'), ('2024-03-10 02:30:00'), ('2024-11-03 01:30:00'), ('2024-11-03 02:00:00'), ('2024-03-05'), ('junk')) v(s);
-- times-convert-tz-by-columns
SELECT z, CONVERT_TZ('2024-07-01 00:00:00', z, 'UTC') AS a, CONVERT_TZ('2024-01-01 00:00:00', 'UTC', z) AS b FROM (VALUES ('PST'), ('CST'), ('EST'), ('IST'), ('CTT'), ('GMT+0830'), ('Pacific/Chatham'), (CAST(NULL AS STRING))) v(z);
-- times-clocks
SET 'table.local-time-zone' = 'Pacific/Kiritimati';
SELECT id, TYPEOF(NOW()) AS c1, TYPEOF(CURRENT_TIMESTAMP) AS c2, TYPEOF(CURRENT_ROW_TIMESTAMP()) AS c3, TYPEOF(LOCALTIMESTAMP) AS c4,
  TYPEOF(CURRENT_DATE) AS c5, TYPEOF(CURRENT_TIME) AS c6, TYPEOF(LOCALTIME) AS c7, TYPEOF(UNIX_TIMESTAMP()) AS c8,
  NOW() > TO_TIMESTAMP_LTZ(1700000000 + id, 0) AS c9, UNIX_TIMESTAMP() > 1700000000 + id AS c10, CURRENT_DATE > DATE '2024-01-01' AS c11, ABS(TIMESTAMPDIFF(MINUTE, LOCALTIMESTAMP, CAST(CURRENT_TIMESTAMP AS TIMESTAMP(3)))) AS c12 FROM things WHERE id < 3;
-- times-bounds-of-a-join
SELECT o.order_id, p.payment_id FROM orders o JOIN payments p ON o.order_id = p.order_id
  AND p.ts BETWEEN TIMESTAMPADD(SECOND, -5, o.ts) AND INTERVAL '1' MINUTE + o.ts WHERE MOD(o.order_id, 20) = 0;
-- times-groups-by-parts
SET 'table.local-time-zone' = 'GMT+05:45';
SELECT DATE_FORMAT(ts, 'yyyy-MM-dd') AS day_, HOUR(ts) AS h, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(ts), INTERVAL '1' DAY))
  GROUP BY window_start, window_end, DATE_FORMAT(ts, 'yyyy-MM-dd'), HOUR(ts);
-- times-watermark-by-timestampadd
CREATE TABLE paid (amount DECIMAL(10, 2), ts TIMESTAMP(3), WATERMARK FOR ts AS TIMESTAMPADD(SECOND, -5, ts))
WITH ('connector' = 'filesystem', 'path' = 'data/payments.jsonl', 'format' = 'json');
SELECT window_start, EXTRACT(HOUR FROM ts) AS h, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE paid, DESCRIPTOR(ts), INTERVAL '0:07' HOUR TO MINUTE))
  GROUP BY window_start, window_end, HOUR(ts);
