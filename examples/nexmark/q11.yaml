# User sessions: how many bids a person made before pausing for over 10 seconds.
name: nexmark-q11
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
  - {id: sessions, type: window, input: timed, key: [bidder], session: 10s, aggregate: {bids: count()}}
  - {id: results, type: "${SINK:-stdout-sink}", input: sessions}
