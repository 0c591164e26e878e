name: edits
parallelism: 2
checkpoint: {interval: 50ms}
operators:
  - {id: rows, type: stdin-source, format: csv, schema: {k: string, region: string, ts: timestamp, v: int}}
  - {id: mapped, type: map, input: rows, set: {k: upper(k)}}
  - {id: timed, type: watermark, input: mapped, time: ts, delay: 5s, emit: per-record}
  - {id: wary, type: watermark, input: mapped, time: ts, max_jump: 5s}
  - {id: unique, type: dedupe, input: timed, key: [k, v], within: 2m}
  - {id: stats, type: window, input: timed, key: [k], tumbling: 10s, aggregate: {n: count(), mean: avg(v), total: sum(v)}}
  - {id: visits, type: window, input: timed, key: [k], session: 8s, aggregate: {high: max(v), n: count()}}
  - {id: top, type: top-n, input: stats, by: total, n: 1}
  - {id: after, type: interval-join, left: stats, right: timed, key: {k: k}, between: [0s, 15s], select: {k: left.k, total: left.total, mean: left.mean, v: right.v, region: right.region}}
  - {id: together, type: window-join, left: timed, right: unique, key: {k: k, v: v}, tumbling: 10s, select: {v: left.v, region: right.region}}
  - {id: to_rows, type: file-sink, input: rows, path: out/rows}
  - {id: to_wary, type: file-sink, input: wary, path: out/wary}
  - {id: to_unique, type: file-sink, input: unique, path: out/unique}
  - {id: to_stats, type: file-sink, input: stats, path: out/stats}
  - {id: to_visits, type: file-sink, input: visits, path: out/visits}
  - {id: to_top, type: file-sink, input: top, path: out/top}
  - {id: to_after, type: file-sink, input: after, path: out/after}
  - {id: to_together, type: file-sink, input: together, path: out/together}
  - {id: added, type: file-sink, input: rows, path: out/added}
