# Every kind of stateful operator and aggregate, stopped in mid-stream. The input is made up.
name: everything
parallelism: 2
checkpoint: {interval: 1h}
operators:
  - id: rows
    type: file-source
    paths: [in/left-*.csv]
    rate: ${RATE:-1000000000}
    schema: {key: string, ts: timestamp(unix_ms), value: int, seq: int}
    on_error: skip
  - id: others
    type: file-source
    paths: [in/right-*.csv]
    rate: ${RATE:-1000000000}
    schema: {key: string, ts: timestamp(unix_ms), value: int, seq: int}
    on_error: skip
  - {id: names, type: file-source, paths: [in/names.csv], schema: {key: string, name: string}}
  - {id: timed, type: watermark, input: rows, time: ts, delay: 2s, emit: 20ms, max_jump: 1h}
  - {id: timed_others, type: watermark, input: others, time: ts, delay: 2s, emit: per-record}

  - id: tumbling
    type: window
    input: timed
    key: [key]
    tumbling: 5s
    aggregate:
      n: count()
      total: sum(value)
      kinds: count_distinct(value)
      first: first(seq)
      all: collect(value)
      about: approx_count_distinct(seq)
      least: min(value)
      mean: avg(value)
      big: count_if(value > 50)
      at_most: max_by(seq, value)
      at_least: min_by(key, value)
      median: approx_quantile(value, 0.5)
  - {id: sliding, type: window, input: timed, key: [key], sliding: {size: 20s, slide: 8s}, aggregate: {n: count(), most: max(value)}}
  - {id: cumulating, type: window, input: timed, cumulating: {size: 1m, step: 10s}, aggregate: {total: sum(value)}}
  - {id: sessions, type: window, input: timed, key: [key], session: 1500ms, aggregate: {n: count(), last: last(seq)}}
  - {id: made_up, type: generator-source, rows: 200, rate: "${RATE:-1000000000}", step: 200ms, start: 2026-01-01T00:00:00Z}
  - {id: timed_made_up, type: watermark, input: made_up, time: ts, emit: per-record}
  - {id: revised, type: window, input: timed_made_up, tumbling: 7s, allowed_lateness: 10s, aggregate: {spread: stddev(value)}}
  - {id: rounded, type: map, input: revised, set: {spread: round(spread)}}
  - {id: top, type: top-n, input: tumbling, by: total, n: 2}
  - {id: deduped, type: dedupe, input: timed, key: [key], within: 4s}
  - {id: named, type: lookup, input: deduped, table: names, key: {key: key}, select: {name: table.name}}
  - {id: pairs, type: interval-join, left: timed, right: timed_others, key: {key: key}, between: [-200ms, 300ms], kind: full, select: {a: left.seq, b: right.seq}}
  - {id: together, type: window-join, left: timed, right: timed_others, key: {key: key}, tumbling: 500ms, kind: left, select: {a: left.seq, b: right.seq}}
  - id: orders
    type: file-source
    paths: [in/orders.jsonl]
    rate: ${RATE:-1000000000}
    schema:
      ts: timestamp(unix_ms)
      zone: string
      day: date
      blob: bytes
      x: float
      wide: "decimal(30,2)"
      tags: "map<string, int>"
      items: "list<struct<sku: string, price: decimal(9,2)>>"
  - {id: timed_orders, type: watermark, input: orders, time: ts, emit: per-record}
  - {id: items, type: unnest, input: timed_orders, items: items}
  - {id: rare, type: dedupe, input: items, key: [item, tags], within: 20s}
  - id: takings
    type: window
    input: items
    key: [zone, tags]
    tumbling: {size: 1m, timezone_from: zone}
    aggregate:
      total: sum(item.price)
      wide: sum(wide)
      exact: sum(x)
      spread: stddev(x)
      mean: sum(item.price) / count()
      items: collect(item)
      day: last(day)
      blob: max(blob)

  - {id: to_rare, type: file-sink, input: rare, path: "${OUT:-out}/rare"}
  - {id: to_takings, type: file-sink, input: takings, path: "${OUT:-out}/takings"}
  - {id: to_tumbling, type: file-sink, input: tumbling, path: "${OUT:-out}/tumbling"}
  - {id: to_late, type: file-sink, input: tumbling.late, path: "${OUT:-out}/late"}
  - {id: to_errors, type: file-sink, input: rows.errors, path: "${OUT:-out}/errors"}
  - {id: to_sliding, type: file-sink, input: sliding, path: "${OUT:-out}/sliding"}
  - {id: to_cumulating, type: file-sink, input: cumulating, path: "${OUT:-out}/cumulating"}
  - {id: to_sessions, type: file-sink, input: sessions, path: "${OUT:-out}/sessions"}
  - {id: to_top, type: file-sink, input: top, path: "${OUT:-out}/top"}
  - {id: to_named, type: file-sink, input: named, path: "${OUT:-out}/named"}
  - {id: to_pairs, type: file-sink, input: pairs, path: "${OUT:-out}/pairs"}
  - {id: to_together, type: file-sink, input: together, path: "${OUT:-out}/together"}
  - {id: to_revised, type: file-sink, input: rounded, path: "${OUT:-out}/revised"}
