CREATE VIEW flat AS SELECT n, yes, f, d, m, whole, s, b, t0, t6, instant, clock, dated, ARRAY[d, NULL] AS numbers, ROW(n, s, m, t3) AS parts FROM v WHERE n < 10;
CREATE TABLE usual WITH ('connector' = 'filesystem', 'path' = 'out/usual', 'format' = 'csv') AS SELECT * FROM flat;
CREATE TABLE chosen WITH ('connector' = 'filesystem', 'path' = 'out/chosen', 'format' = 'csv', 'csv.field-delimiter' = '|', 'csv.quote-character' = '''',
  'csv.escape-character' = '\', 'csv.null-literal' = 'n/a', 'csv.array-element-delimiter' = ':') AS SELECT * FROM flat;
CREATE TABLE tabs WITH ('connector' = 'filesystem', 'path' = 'out/tabs', 'format' = 'csv', 'csv.field-delimiter' = '\t', 'csv.escape-character' = '~') AS SELECT * FROM flat;
CREATE TABLE unquoted WITH ('connector' = 'filesystem', 'path' = 'out/unquoted', 'format' = 'csv', 'csv.field-delimiter' = '\u00a7', 'csv.disable-quote-character' = 'true') AS SELECT n, s, t3 FROM v WHERE n < 10;
CREATE TABLE lone WITH ('connector' = 'filesystem', 'path' = 'out/lone', 'format' = 'csv') AS SELECT s FROM v WHERE n < 10;
