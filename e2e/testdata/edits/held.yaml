name: held
parallelism: 2
checkpoint: {interval: 50ms}
operators:
  - {id: rows, type: stdin-source, format: csv, schema: {k: string, ts: timestamp, v: int}}
  - {id: timed, type: watermark, input: rows, time: ts, delay: 15s}
  - {id: screened, type: watermark, input: rows, time: ts, delay: 15s, max_jump: 5s}
  - {id: unique, type: dedupe, input: timed, key: [v], within: 1m}
  - {id: tens, type: window, input: timed, key: [k], tumbling: 10s, aggregate: {n: count()}}
  - {id: top, type: top-n, input: tens, by: n, n: 1}
  - {id: pairs, type: interval-join, left: timed, right: timed, key: {v: v}, between: [0s, 10s], select: {v: left.v}}
  - {id: together, type: window-join, left: unique, right: timed, key: {v: v}, tumbling: 20s, select: {v: left.v}}
  - {id: deduped, type: window, input: unique, key: [k], tumbling: 10s, aggregate: {n: count()}}
  - {id: wary, type: window, input: screened, key: [k], tumbling: 10s, aggregate: {n: count()}}
  - {id: cascaded, type: window, input: tens, tumbling: 20s, aggregate: {n: count()}}
  - {id: ranked, type: window, input: top, tumbling: 20s, aggregate: {n: count()}}
  - {id: paired, type: window, input: pairs, tumbling: 10s, aggregate: {n: count()}}
  - {id: joined, type: window, input: together, tumbling: 10s, aggregate: {n: count()}}
  - {id: visits, type: window, input: unique, key: [k], session: 10s, aggregate: {n: count()}}
  - {id: to_rows, type: file-sink, input: rows, path: out/rows}
  - {id: to_deduped, type: file-sink, input: deduped, path: out/deduped}
  - {id: to_wary, type: file-sink, input: wary, path: out/wary}
  - {id: to_cascaded, type: file-sink, input: cascaded, path: out/cascaded}
  - {id: to_ranked, type: file-sink, input: ranked, path: out/ranked}
  - {id: to_paired, type: file-sink, input: paired, path: out/paired}
  - {id: to_joined, type: file-sink, input: joined, path: out/joined}
  - {id: to_visits, type: file-sink, input: visits, path: out/visits}
