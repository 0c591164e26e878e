CREATE VIEW deep AS SELECT *, ARRAY[t3, NULL] AS times, MAP[COALESCE(s, 'none'), m] AS prices,
  CAST(ROW(n, ARRAY[f], clock) AS ROW<`a "b"` INT, floats ARRAY<FLOAT>, clock TIME>) AS nested FROM v;
CREATE TABLE usual WITH ('connector' = 'filesystem', 'path' = 'out/usual', 'format' = 'json') AS SELECT * FROM deep;
CREATE TABLE chosen WITH ('connector' = 'filesystem', 'path' = 'out/chosen', 'format' = 'json', 'json.timestamp-format.standard' = 'ISO-8601',
  'json.encode.decimal-as-plain-number' = 'true', 'json.encode.ignore-null-fields' = 'true', 'json.map-null-key.mode' = 'DROP') AS SELECT * FROM deep;
CREATE TABLE bare WITH ('connector' = 'filesystem', 'path' = 'out/bare', 'format' = 'json', 'json.encode.ignore-null-fields' = 'true') AS SELECT dated FROM v WHERE n = 5;
