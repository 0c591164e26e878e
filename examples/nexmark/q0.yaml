# Pass-through: every bid, unchanged. It measures the generator and the engine's overhead.
name: nexmark-q0
parallelism: 2
operators:
  - id: bids
    type: nexmark-source
    stream: bids
    events: ${EVENTS:-1000}
    partitions: 2
  - {id: results, type: "${SINK:-stdout-sink}", input: bids}
