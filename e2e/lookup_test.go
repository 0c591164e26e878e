package e2e

import (
	"strings"
	"testing"
)

func TestALookupNeverStartsWithASpentTable(t *testing.T) {
	c := startCluster(newWorkspace(t), 1)
	c.write("names.csv", "key,name\nkey-0,zero\n")
	c.write("job.yaml", `
checkpoint: 100ms
operators:
  - {id: rows, type: generator-source, keys: 1, rate: 100}
  - {id: names, type: file-source, paths: names.csv, schema: {key: string, name: string}}
  - {id: named, type: lookup, input: rows, table: names, key: {key: key}, select: {name: table.name}}
  - {id: out, type: discard-sink, input: named}
`)
	id := c.submit("job.yaml")
	c.untilCheckpoints(id, 1)
	c.run(0, "suspend", id)
	c.write("job.yaml", strings.ReplaceAll(c.read("job.yaml"), "named", "renamed"))
	from := []string{"submit", "job.yaml", "--from", c.status(id).Checkpoint.Location, "--discard-state"}
	contains(t, c.run(2, append(from, "named")...).stderr.String(), "would stay empty", "--discard-state names")
	c.run(0, append(from, "named,names")...)
}
