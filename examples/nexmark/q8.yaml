# New users: people who opened an auction within the 10-second window in which they joined.
name: nexmark-q8
parallelism: 2
operators:
  - &market
    id: people
    type: nexmark-source
    stream: people
    events: ${EVENTS:-1_000_000}
    partitions: 2
    step: ${STEP:-100us}
    disorder: ${DISORDER:-0s}
  - {<<: *market, id: auctions, stream: auctions}
  - {id: timed-people, type: watermark, input: people, time: ts, delay: "${DISORDER:-0s}"}
  - {id: timed-auctions, type: watermark, input: auctions, time: ts, delay: "${DISORDER:-0s}"}
  - {id: joined, type: map, input: timed-people, keep: [id, name]}
  - {id: sellers, type: window, input: timed-auctions, key: [seller], tumbling: 10s, aggregate: {auctions: count()}}
  - id: new-sellers
    type: window-join
    left: joined
    right: sellers
    key: {id: seller}
    tumbling: 10s
    select: {id: left.id, name: left.name, auctions: right.auctions}
  - {id: results, type: "${SINK:-stdout-sink}", input: new-sellers}
