# Processing-time windows: each person's bids in each 10 seconds of the wall clock.
name: nexmark-q12
parallelism: 2
operators:
  - id: bids
    type: nexmark-source
    stream: bids
    events: ${EVENTS:-1_000_000}
    partitions: 2
  - {id: timed, type: watermark, input: bids, time: ingestion}
  - {id: counts, type: window, input: timed, key: [bidder], tumbling: "${WINDOW:-10s}", aggregate: {bids: count()}}
  - {id: results, type: "${SINK:-stdout-sink}", input: counts}
