package typed

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
)

// entry is all that memory has of one key.
type entry struct {
	key string
	// cells has an item for each declared state and timer. A nil one says no more than the store does.
	cells []cell
}

// newEntry puts a few cells right beside their entry, which spares each row a cache miss.
func newEntry(states int) *entry {
	switch states {
	case 1:
		return entryBeside(func(room *[1]cell) []cell { return room[:] })
	case 2:
		return entryBeside(func(room *[2]cell) []cell { return room[:] })
	case 3:
		return entryBeside(func(room *[3]cell) []cell { return room[:] })
	case 4:
		return entryBeside(func(room *[4]cell) []cell { return room[:] })
	}
	return &entry{cells: make([]cell, states)}
}

func entryBeside[Room any](cells func(*Room) []cell) *entry {
	both := new(struct {
		entry
		room Room
	})
	both.cells = cells(&both.room)
	return &both.entry
}

func (e *entry) empty() bool {
	return !slices.ContainsFunc(e.cells, func(c cell) bool { return c != nil })
}

func (in *instance) entryFor(key []byte) *entry {
	if e := in.entries[string(key)]; e != nil {
		return e
	}
	return in.addEntry(string(key))
}

func (in *instance) addEntry(key string) *entry {
	e := newEntry(len(in.states))
	e.key, in.entries[key] = key, e
	in.grown += entryBytes + len(key) + cellBytes*len(e.cells)
	return e
}

// tidy frees the cells that hold nothing, and then the entry if they all do. One that knows a key
// to be absent from the store spares the next rows a read, so it stays a little longer if kept is set.
func (in *instance) tidy(e *entry, kept bool) {
	absent := false
	for i, c := range e.cells {
		switch {
		case c == nil || !c.empty():
		case !in.states[i].cold():
			e.cells[i] = nil
		case kept:
			absent = true
		case !c.paging().shadows:
			e.cells[i] = nil
		}
	}
	if absent {
		in.absent = append(in.absent, e)
	} else if e.empty() {
		delete(in.entries, e.key)
	}
}

// forgetAbsent ends that stay.
func (in *instance) forgetAbsent() {
	const mostAbsent = 1 << 14
	if len(in.absent) < mostAbsent {
		return
	}
	for _, e := range in.absent {
		// One that is empty has gone already, and its key may have another.
		if !e.empty() {
			in.tidy(e, false)
		}
	}
	in.absent = nil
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
