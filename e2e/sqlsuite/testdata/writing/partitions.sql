CREATE TABLE by_text (n INT, s STRING) PARTITIONED BY (s)
  WITH ('connector' = 'filesystem', 'path' = 'out/by_text', 'format' = 'json', 'sink.partition-commit.policy.kind' = 'success-file', 'sink.partition-commit.delay' = '1 h');
INSERT INTO by_text SELECT n, CASE n WHEN 4 THEN 'a b!"#$%&''()*+,-./:;<=>?@[\]^_{|}~' WHEN 6 THEN '..' ELSE s END FROM v;
CREATE TABLE by_many (yes BOOLEAN, n INT, `t:3` TIMESTAMP(3), m DECIMAL(30, 10), f FLOAT, instant TIMESTAMP_LTZ(3), s STRING) PARTITIONED BY (`t:3`, yes, m, f, instant)
  WITH ('connector' = 'filesystem', 'path' = 'out/by_many', 'format' = 'csv', 'partition.default-name' = 'no/ne', 'sink.rolling-policy.file-size' = '1MB', 'sink.shuffle-by-partition.enable' = 'true');
INSERT INTO by_many SELECT yes, n, t3, m, f, instant, s FROM v WHERE n < 7;
CREATE TABLE fixed (n INT, region STRING, yes BOOLEAN) PARTITIONED BY (region, yes) WITH ('connector' = 'filesystem', 'path' = 'out/fixed', 'format' = 'csv');
INSERT INTO fixed PARTITION (region = 'north') SELECT n, yes FROM v;
