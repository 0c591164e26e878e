# Hot items: every 2 seconds, the auctions with the most bids in the last 10.
name: nexmark-q5
parallelism: 2
operators:
  - id: bids
    type: nexmark-source
    stream: bids
    events: ${EVENTS:-1_000_000}
    partitions: 2
    step: ${STEP:-100us}
    disorder: ${DISORDER:-0s}
  - {id: timed, type: watermark, input: bids, time: ts, delay: "${DISORDER:-0s}"}
  - id: counts
    type: window
    input: timed
    key: [auction]
    sliding: {size: 10s, slide: 2s}
    aggregate: {bids: count()}
  - {id: hottest, type: top-n, input: counts, by: bids, n: 1, ties: keep}
  - {id: results, type: "${SINK:-stdout-sink}", input: hottest}
