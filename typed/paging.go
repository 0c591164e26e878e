package typed

import (
	"iter"
	"math/bits"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/state"
)

const (
	// fewItems is the most that a key may bring when it is paged in with others.
	fewItems = 64
	// mostMisses is where a large cell stops trying to become complete.
	mostMisses = 1024
)

// mostAhead is the most keys that are paged in at a time. They must not cause a spill by themselves.
func (in *instance) mostAhead() int {
	const most = 4096
	return min(1+in.store.WorkBytes()/(entryBytes+2*itemBytes*len(in.states)), most)
}

// pageIn reads the current key's rows, and with them those of the keys whose handlers come next.
func (s *keyedState) pageIn(c *Context) error {
	var entries []*entry
	add := func(e *entry) {
		if s.unread(e) {
			s.cellOf(e).paging().large, entries = true, append(entries, e)
		}
	}
	add(c.current)
	for e := range c.upcoming(s.ahead - 1) {
		add(e)
	}
	s.in.absent = append(s.in.absent, entries...)
	for {
		fitted, err := s.readWhole(entries, fewItems)
		if fitted || err != nil || len(entries) == 1 {
			s.ahead = min(s.ahead+s.ahead/8+1, s.in.mostAhead())
			return err
		}
		s.ahead = max(len(entries)/4, 1)
		for _, e := range entries[s.ahead:] {
			e.cells[s.position].paging().large = false
		}
		entries = entries[:s.ahead]
	}
}

// upcoming yields the keys of some of the handlers that will follow this one.
func (c *Context) upcoming(most int) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		in := c.instance
		if c.alarm != nil {
			in.queueOf(c.alarm.timer).upcoming(in.dueUntil(c.alarm.timer), most, yield)
			return
		}
		var key []byte
		for row := c.row + 1; row < min(c.rows.Len, c.row+1+most); row++ {
			if key = encodeKey(key[:0], c.rows.Columns, in.inputs[c.input].key, row); !yield(in.entryFor(key)) {
				return
			}
		}
	}
}

// readWhole completes the cells of those keys that have at most so many rows. It does nothing if they would take too much memory.
func (s *keyedState) readWhole(entries []*entry, most int) (fitted bool, err error) {
	cursor := s.table.Read(state.Query{Ranges: len(entries), Equal: s.keyColumns(entries...), Limit: most + 1})
	var chunks []*state.Found
	counts, room := make([]int, len(entries)), s.in.store.WorkBytes()/4
	for {
		found, err := cursor.Next()
		if err != nil || found != nil && room < 0 {
			return false, err
		}
		if found == nil {
			break
		}
		for _, key := range found.Range {
			counts[key]++
		}
		chunks, room = append(chunks, found), room-found.Size()
	}
	for _, found := range chunks {
		for row := range s.rowsIn(found) {
			if key := found.Range[row.row]; counts[key] <= most && err == nil {
				err = s.adopt(entries[key], row)
			}
		}
	}
	for key, e := range entries {
		if counts[key] <= most {
			s.complete(e, counts[key] > 0)
		}
	}
	return true, err
}

func (s *keyedState) keyColumns(entries ...*entry) []batch.Column {
	columns := batch.New(s.in.key).Columns
	for _, e := range entries {
		appendKey(columns, e.key)
	}
	return columns
}

func (s *keyedState) adopt(e *entry, row storedRow) error {
	c := s.cellOf(e)
	if c.paging().complete {
		return nil
	}
	if s.in.grown += itemBytes; s.timer == nil {
		s.in.grown += len(row.id()) + len(row.content())
		s.sweepBy(e, c, row.keptUntil())
	}
	return c.adopt(s, e, row)
}

// complete follows the last of a key's rows. shadows is set if it may have had any.
func (s *keyedState) complete(e *entry, shadows bool) {
	c := s.cellOf(e)
	if p := c.paging(); !p.complete {
		p.complete, p.shadows = true, shadows
		c.adopted(s)
	}
}

// rowsOf reads a key's rows, or those after an item.
func (s *keyedState) rowsOf(e *entry, after []byte) *state.Cursor {
	query := state.Query{Ranges: 1, Equal: s.keyColumns(e)}
	if after != nil {
		query.After = &batch.Batch{Len: 1, Columns: append(s.keyColumns(e), s.mapItem(after))}
	}
	return s.table.Read(query)
}

func (s *keyedState) mapItem(id []byte) batch.Column {
	column := batch.New(itemSchema[:contentColumn]).Columns[itemColumn]
	column.AppendText(id)
	return column
}

// scan goes through a key's rows. Unless between is nil it follows each chunk of them, and may spill.
func (s *keyedState) scan(e *entry, each func(storedRow) error, between func() error) error {
	return s.drain(s.rowsOf(e, nil), each, between)
}

func (s *keyedState) drain(cursor *state.Cursor, each func(storedRow) error, between func() error) error {
	return cursor.Each(func(found *state.Found) error {
		for row := range s.rowsIn(found) {
			if err := each(row); err != nil {
				return err
			}
		}
		if between == nil {
			return nil
		}
		return between()
	})
}

// lookUp reads one item of a large cell.
func (s *keyedState) lookUp(e *entry, item batch.Column) error {
	if err := s.missed(e); err != nil || e.cells[s.position].paging().complete {
		return err
	}
	found, err := s.table.Read(state.Query{Ranges: 1, Equal: append(s.keyColumns(e), item)}).Next()
	for row := range s.rowsIn(found) {
		err = s.adopt(e, row)
	}
	return err
}

// missed comes before each read of a large cell. It reads all of the cell, if those reads have now cost as much as that would.
func (s *keyedState) missed(e *entry) error {
	p := e.cells[s.position].paging()
	if p.misses = min(p.misses+1, mostMisses+1); p.misses == 1 || bits.OnesCount32(uint32(p.misses)) > 1 {
		return nil
	}
	_, err := s.readWhole([]*entry{e}, fewItems*int(p.misses))
	return err
}
