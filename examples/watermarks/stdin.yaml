# The same windows over times that you type, one to a line: try 1 4 5 2 3 6 4 7 8 4.
# [0, 5) appears as soon as you enter the 8. Ctrl-D ends the input and fires the rest.
name: watermarks-typed
operators:
  - {id: events, type: stdin-source, format: csv, header: false, schema: {time: timestamp(unix_s)}}
  - {id: timed, type: watermark, input: events, time: time, delay: 3s}
  - {id: windows, type: window, input: timed, tumbling: 5s, aggregate: {n: count()}}
  - {id: results, type: stdout-sink, input: windows}
