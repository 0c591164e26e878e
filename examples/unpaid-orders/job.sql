-- Matches orders to payments, and reports each order that is not paid within 15
-- minutes, with its customer's name. Order 1004 is paid too late and 1006 never.
-- The payment for 1003 is out of order in its file, and still counts.
SET 'pipeline.name' = 'unpaid-orders';

CREATE TABLE orders (order_id BIGINT, customer_id STRING, placed TIMESTAMP_LTZ(3), amount DOUBLE, WATERMARK FOR placed AS placed - INTERVAL '1' MINUTE)
WITH ('connector' = 'filesystem', 'path' = 'orders.csv', 'format' = 'csv');
CREATE TABLE payments (order_id BIGINT, paid TIMESTAMP_LTZ(3), WATERMARK FOR paid AS paid - INTERVAL '1' MINUTE)
WITH ('connector' = 'filesystem', 'path' = 'payments.csv', 'format' = 'csv');
CREATE TABLE customers (id STRING, customer STRING)
WITH ('connector' = 'filesystem', 'path' = 'customers.csv', 'format' = 'csv');

CREATE VIEW unpaid AS
SELECT * FROM orders o WHERE NOT EXISTS (
  SELECT * FROM payments p WHERE p.order_id = o.order_id AND p.paid BETWEEN o.placed AND o.placed + INTERVAL '15' MINUTE);

SELECT unpaid.*, customer FROM unpaid JOIN customers ON customer_id = id;
