# Each day's takings for each product, from orders that hold a list of items.
# Prices are decimals, so every total is exact. The orders are made up.
name: invoices
operators:
  - id: orders
    type: file-source
    paths: [orders.jsonl]
    schema:
      placed: timestamp
      zone: string
      items: "list<struct<sku: string, quantity: int, price: decimal(9,2)>>"
  - {id: timed, type: watermark, input: orders, time: placed, delay: 1m}
  - {id: items, type: unnest, input: timed, items: items}
  - id: lines
    type: map
    input: items
    set: {sku: item.sku, quantity: item.quantity, amount: item.price * item.quantity}
    keep: [zone]
  - id: takings
    type: window
    input: lines
    key: [zone, sku]
    tumbling: {size: 1d, timezone_from: zone}
    aggregate:
      sold: sum(quantity)
      total: sum(amount)
      mean_price: round(sum(amount) / sum(quantity), 2)
  - {id: results, type: stdout-sink, input: takings}
