CREATE TABLE utf8 WITH ('connector' = 'filesystem', 'path' = 'out/utf8', 'format' = 'raw') AS SELECT s FROM v WHERE n <> 5;
CREATE TABLE utf16 WITH ('connector' = 'filesystem', 'path' = 'out/utf16', 'format' = 'raw', 'raw.charset' = 'UTF-16') AS SELECT s FROM v WHERE n <> 5;
CREATE TABLE latin WITH ('connector' = 'filesystem', 'path' = 'out/latin', 'format' = 'raw', 'raw.charset' = 'ISO-8859-1') AS SELECT s FROM v WHERE n <> 5;
CREATE TABLE floats WITH ('connector' = 'filesystem', 'path' = 'out/floats', 'format' = 'raw') AS SELECT f FROM v WHERE n <> 5;
CREATE TABLE doubles WITH ('connector' = 'filesystem', 'path' = 'out/doubles', 'format' = 'raw', 'raw.endianness' = 'little-endian') AS SELECT d FROM v WHERE n <> 5;
CREATE TABLE shorts WITH ('connector' = 'filesystem', 'path' = 'out/shorts', 'format' = 'raw') AS SELECT CAST(n * 100 - 300 AS SMALLINT) AS x FROM v;
CREATE TABLE truths WITH ('connector' = 'filesystem', 'path' = 'out/truths', 'format' = 'raw') AS SELECT yes FROM v;
