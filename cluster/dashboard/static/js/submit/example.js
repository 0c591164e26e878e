export const example = `name: example
parallelism: 2
checkpoint: {interval: 5s}
operators:
  - {id: readings, type: generator-source, partitions: 4, rate: 250, step: 1ms, disorder: 3s}
  - {id: timed, type: watermark, input: readings, time: ts, delay: 2900ms}
  - id: stats
    type: window
    input: timed
    key: [key]
    tumbling: 2s
    aggregate: {n: count(), highest: max(value)}
  - {id: results, type: discard-sink, input: stats}
  - {id: stragglers, type: discard-sink, input: stats.late}
`;
