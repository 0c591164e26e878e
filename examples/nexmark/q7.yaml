# Highest bid: the bids at the top price of each 10 seconds.
name: nexmark-q7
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
  - {id: highest, type: window, input: timed, tumbling: 10s, aggregate: {price: max(price)}}
  - id: winners
    type: window-join
    left: timed
    right: highest
    key: {price: price}
    tumbling: 10s
    select: {auction: left.auction, bidder: left.bidder, price: left.price, ts: left.ts, extra: left.extra}
  - {id: results, type: "${SINK:-stdout-sink}", input: winners}
