-- Temperatures by sensor and minute, from two gateways that upload out of order.
-- The readings are made up. One is unreadable, and a few come after a long outage:
-- both kinds are printed too, so that nothing is dropped unseen.
SET 'pipeline.name' = 'sensor-stats';
SET 'parallelism.default' = '2';

-- Each file is a partition, with its own watermark.
CREATE TABLE readings (sensor STRING, `time` TIMESTAMP_LTZ(3), celsius DOUBLE, WATERMARK FOR `time` AS `time` - INTERVAL '20' SECOND)
WITH ('connector' = 'file-source', 'paths' = 'readings/*.csv', 'on_error' = 'skip');

SELECT sensor, window_start, window_end,
  COUNT(*) AS readings, MIN(celsius) AS coldest, MAX(celsius) AS hottest, COUNT(*) FILTER (WHERE celsius > 8) AS too_hot
FROM TUMBLE(TABLE readings, DESCRIPTOR(`time`), INTERVAL '1' MINUTE)
GROUP BY sensor, window_start, window_end;

SELECT sensor, `time`, celsius FROM readings$late;
SELECT * FROM readings$errors;
