# Currency conversion: every bid, with its price in euros.
name: nexmark-q1
parallelism: 2
operators:
  - id: bids
    type: nexmark-source
    stream: bids
    events: ${EVENTS:-1000}
    partitions: 2
  - {id: euros, type: map, input: bids, set: {price: price * 0.908}}
  - {id: results, type: "${SINK:-stdout-sink}", input: euros}
