package typed

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
)

// entry is all that one key has.
type entry struct {
	key string
	// cells has an item for each declared state, which is nil while that is empty.
	cells []cell
	// alarms are in order of timer and then time.
	alarms []*alarm
}

func (e *entry) empty() bool {
	return len(e.alarms) == 0 && !slices.ContainsFunc(e.cells, func(c cell) bool { return c != nil })
}

func (in *instance) entryFor(key []byte) *entry {
	e := in.entries[string(key)]
	if e == nil {
		e = &entry{key: string(key), cells: make([]cell, len(in.states))}
		in.entries[e.key] = e
	}
	return e
}

// encodeKey gives equal text just for keys that batch.Compare finds equal.
func encodeKey(text []byte, columns []batch.Column, key []int, row int) []byte {
	for _, position := range key {
		text = columns[position].AppendSortable(text, row)
	}
	return text
}

// appendKey undoes encodeKey.
func appendKey(columns []batch.Column, key string) {
	text := []byte(key)
	for i := range columns {
		text = columns[i].ReadSortable(text)
	}
}
