package state

import (
	"bytes"

	"github.com/tidemark/tidemark/batch"
)

// combiner gathers sorted entries of partial rows, so that Spec.Combine gets many at a time.
type combiner struct{ buffer }

func (c *combiner) full(s *Store) bool { return c.bytes >= int64(min(s.chunkBytes(), 64<<10)) }

// drain writes one entry for each key.
func (c *combiner) drain(w *writer) error {
	t := w.table
	repeats := func(i int) bool {
		return 0 < i && i < len(c.entries) && bytes.Equal(c.key(c.entries[i-1]), c.key(c.entries[i]))
	}
	parts, group := t.layout.newDecoder(), int32(-1)
	var groups []int32
	for i, e := range c.entries {
		if !repeats(i) && !repeats(i+1) {
			continue
		}
		if !repeats(i) {
			group++
		}
		parts.add(c.get(e))
		groups = append(groups, group)
	}
	var combined *batch.Batch
	if len(groups) > 0 {
		var err error
		if combined, err = t.Combine(parts.rows, groups); err != nil {
			return err
		}
	}
	var encoded []byte
	row := 0
	for i, e := range c.entries {
		switch key, value := c.get(e); {
		case repeats(i):
		case repeats(i + 1):
			encoded = t.layout.appendValue(encoded[:0], combined.Columns, row, groupOf(value), false)
			w.add(key, encoded)
			row++
		default:
			w.add(key, value)
		}
	}
	c.buffer = buffer{entries: c.entries[:0]}
	return nil
}
