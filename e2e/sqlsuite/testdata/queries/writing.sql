-- writing-timestamps
SELECT CAST(t AS TIMESTAMP(0)) AS whole, CAST(t AS TIMESTAMP(2)) AS hundredths, CAST(t AS TIMESTAMP(6)) AS fine, CAST(CAST(t AS TIMESTAMP(6)) AS DATE) AS dated
FROM (VALUES ('2024-03-01 13:05:00'), ('2024-03-01 13:05:09.25'), ('2001-01-01 00:00:00.000123'), ('9999-12-31 23:59:59.999999'), (CAST(NULL AS STRING))) AS v(t);

-- writing-instants
SET 'table.local-time-zone' = 'America/St_Johns';
SELECT TO_TIMESTAMP_LTZ(n, 3) AS instant, ARRAY[TO_TIMESTAMP_LTZ(n, 3)] AS listed, CAST(TO_TIMESTAMP_LTZ(n, 3) AS TIMESTAMP(3)) AS wall
FROM (VALUES (0), (-1), (1709298309250), (1720000000000)) AS v(n);

-- writing-times
SELECT t, ARRAY[t, NULL] AS listed, MAP['at', t] AS mapped
FROM (VALUES (TIME '00:00:00'), (TIME '13:05:00'), (TIME '23:59:59'), (CAST(NULL AS TIME))) AS v(t);

-- writing-floats
SELECT CAST(x AS FLOAT) AS f, CAST(x AS DOUBLE) AS d, ARRAY[CAST(x AS FLOAT)] AS listed
FROM (VALUES ('1.1'), ('0.3'), ('16777217'), ('1e-7'), ('-3.4e38'), ('123456.789')) AS v(x);

-- writing-not-numbers
SELECT n, (n - 2) / CAST(n - n AS DOUBLE) AS d, ARRAY[(n - 2) / CAST(n - n AS DOUBLE)] AS listed FROM (VALUES (1), (2), (3)) AS v(n);

-- writing-decimals
SELECT CAST(x AS DECIMAL(38, 12)) AS wide, CAST(x AS DECIMAL(18, 2)) AS narrow, CAST(x AS DECIMAL(12, 0)) AS whole
FROM (VALUES ('0'), ('100'), ('-1200.50'), ('0.000000000001'), ('0.000001'), ('99999999999.994')) AS v(x);

-- writing-bytes
SELECT CAST(s AS BYTES) AS b, ARRAY[CAST(s AS BYTES)] AS listed
FROM (VALUES (''), ('a'), ('ab'), ('é~~~???'), (REPEAT('long ', 30)), (CAST(NULL AS STRING))) AS v(s);

-- writing-intervals
SELECT INTERVAL '1-2' YEAR TO MONTH * n AS span_months, INTERVAL '1 02:03:04.5' DAY TO SECOND * n AS span_days FROM (VALUES (0), (1), (-2), (CAST(NULL AS INT))) AS v(n);

-- writing-escapes
SELECT CHR(n) AS `the "text"`, MAP[CHR(n), n] AS `é\` FROM (VALUES (1), (8), (9), (10), (13), (31), (34), (47), (92), (127), (233)) AS v(n);

-- writing-nested
SELECT CAST(ROW(n, ARRAY[MAP['day', d]], ROW(t, CAST(NULL AS INT))) AS ROW<n INT, maps ARRAY<MAP<STRING, DATE>>, deeper ROW<t TIMESTAMP(3), absent INT>>) AS r
FROM (VALUES (1, DATE '0001-01-01', TIMESTAMP '2024-03-01 13:05:09.100'), (2, CAST(NULL AS DATE), CAST(NULL AS TIMESTAMP(3)))) AS v(n, d, t);

-- writing-multisets
SELECT window_start, COLLECT(action) AS actions
FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(ts), INTERVAL '1' DAY)) GROUP BY window_start, window_end;
