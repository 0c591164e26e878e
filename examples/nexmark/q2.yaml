# Selection: the prices bid in a few of the auctions.
name: nexmark-q2
parallelism: 2
operators:
  - id: bids
    type: nexmark-source
    stream: bids
    events: ${EVENTS:-100_000}
    partitions: 2
  - {id: watched, type: filter, input: bids, where: auction % 123 == 0}
  - {id: prices, type: map, input: watched, keep: [auction, price]}
  - {id: results, type: "${SINK:-stdout-sink}", input: prices}
