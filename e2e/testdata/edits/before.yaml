name: edits
parallelism: 2
checkpoint: {interval: 50ms}
operators:
  - {id: rows, type: stdin-source, format: csv, schema: {k: string, ts: timestamp, v: int}}
  - {id: mapped, type: map, input: rows, set: {k: upper(k)}}
  - {id: timed, type: watermark, input: mapped, time: ts, delay: 5s, emit: per-record}
  - {id: wary, type: watermark, input: mapped, time: ts, max_jump: 5s}
  - {id: unique, type: dedupe, input: timed, key: [k, v], within: 1m}
  - {id: stats, type: window, input: timed, key: [k], tumbling: 10s, aggregate: {low: min(v), n: count(), total: sum(v)}}
  - {id: visits, type: window, input: timed, key: [k], session: 8s, aggregate: {n: count()}}
  - {id: top, type: top-n, input: stats, by: total, n: 1}
  - {id: after, type: interval-join, left: stats, right: timed, key: {k: k}, between: [0s, 10s], select: {k: left.k, total: left.total, v: right.v}}
  - {id: together, type: window-join, left: timed, right: unique, key: {k: k, v: v}, tumbling: 10s, select: {v: left.v}}
  - {id: to_rows, type: file-sink, input: rows, path: out/rows}
  - {id: to_wary, type: file-sink, input: wary, path: out/wary}
  - {id: to_unique, type: file-sink, input: unique, path: out/unique}
  - {id: to_stats, type: file-sink, input: stats, path: out/stats}
  - {id: to_visits, type: file-sink, input: visits, path: out/visits}
  - {id: to_top, type: file-sink, input: top, path: out/top}
  - {id: to_after, type: file-sink, input: after, path: out/after}
  - {id: to_together, type: file-sink, input: together, path: out/together}
