package typed

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/runtime/state"
)

// The columns that follow the key's in a state's table. The last two are only for one that expires.
const (
	// itemColumn is empty for a value, and has a list item's serial or a map entry's key.
	itemColumn = iota
	contentColumn
	expiresColumn
	keptUntilColumn
)

var itemSchema = batch.Schema{
	itemColumn: {Name: "item", Type: batch.Bytes}, contentColumn: {Name: "content", Type: batch.Bytes},
	expiresColumn: {Name: "expires", Type: batch.Int}, keptUntilColumn: {Name: "kept-until", Type: batch.Int},
}

func tableName(kind, name string) string { return kind + " " + strconv.Quote(name) }

// parseTableName undoes that. It refuses the names of all other tables.
func parseTableName(table string) (kind, name string, ok bool) {
	kind, rest, _ := strings.Cut(table, ` "`)
	name, err := strconv.Unquote(`"` + rest)
	return kind, name, err == nil && !strings.HasPrefix(table, waitingPrefix)
}

// tableSpec describes the table of a state, which need not be declared.
func tableSpec(key batch.Schema, kind, name string) state.Spec {
	spec := state.Spec{Name: tableName(kind, name), After: []int{len(key)}}
	for i, field := range key {
		spec.Schema, spec.Key = append(spec.Schema, batch.Field{Name: fmt.Sprint("key-", i), Type: field.Type}), append(spec.Key, i)
	}
	switch {
	case strings.HasPrefix(kind, timerKind):
		spec.Schema, spec.Expiry = append(spec.Schema, alarmSchema[:orderColumn]...), alarmSchema[timeColumn].Name
	case strings.Contains(kind, expiresBy):
		spec.Schema, spec.Expiry = append(spec.Schema, itemSchema...), itemSchema[keptUntilColumn].Name
	default:
		spec.Schema = append(spec.Schema, itemSchema[:expiresColumn]...)
	}
	return spec
}

// storedRow is one that has been read from a table.
type storedRow struct {
	// own are the columns that follow the key's.
	own []batch.Column
	row int
}

func (r storedRow) id() []byte      { return r.own[itemColumn].Text(r.row) }
func (r storedRow) content() []byte { return r.own[contentColumn].Text(r.row) }

func (r storedRow) expires() int64   { return r.time(expiresColumn) }
func (r storedRow) keptUntil() int64 { return r.time(keptUntilColumn) }

func (r storedRow) time(column int) int64 {
	if column >= len(r.own) {
		return eventtime.End
	}
	return r.own[column].Ints[r.row]
}

func (s *keyedState) rowsIn(found *state.Found) iter.Seq[storedRow] {
	return func(yield func(storedRow) bool) {
		for row := 0; found != nil && row < found.Len; row++ {
			if !yield(storedRow{found.Columns[len(s.in.key):], row}) {
				return
			}
		}
	}
}

// startRow adds a key to rows that may be nil, and returns the other columns.
func (s *keyedState) startRow(rows **batch.Batch, key string) []batch.Column {
	if *rows == nil && s.timer != nil {
		*rows = batch.New(s.timer.index.Schema)
	} else if *rows == nil {
		*rows = batch.New(s.table.Schema)
	}
	appendKey((*rows).Columns[:len(s.in.key)], key)
	(*rows).Len++
	return (*rows).Columns[len(s.in.key):]
}

func appendItem(own []batch.Column, id, content []byte, expires, keptUntil int64) {
	own[itemColumn].AppendText(id)
	own[contentColumn].AppendText(content)
	if len(own) > expiresColumn {
		own[expiresColumn].AppendInt(expires)
		own[keptUntilColumn].AppendInt(keptUntil)
	}
}

// put writes an item for the snapshot or spill that is under way.
func (s *keyedState) put(e *entry, id, content []byte, expires, keptUntil int64) {
	if appendItem(s.startRow(&s.changed, e.key), id, content, expires, keptUntil); s.full(s.changed) {
		s.sendChanged()
	}
}

// remove deletes an item's row. That is not put off until a snapshot, so that memory can forget the item.
func (s *keyedState) remove(e *entry, id []byte, keptUntil int64) {
	s.in.grown += len(e.key) + len(id) + itemBytes
	if appendItem(s.startRow(&s.deleted, e.key), id, nil, gone, keptUntil); s.full(s.deleted) {
		s.sendDeleted()
	}
}

func (s *keyedState) full(rows *batch.Batch) bool {
	const mostRows = 4096
	return rows.Len >= mostRows || rows.Size() >= s.in.stepBytes
}

func (s *keyedState) sendChanged() {
	rows := s.changed
	s.changed = nil
	s.send(rows, func(t *state.Table, rows *batch.Batch) error {
		if s.in.spilling {
			return t.Put(rows)
		}
		t.Backfill(rows)
		return nil
	})
}

// sendDeleted leaves empty rows for slots that expire. Unlike a deletion, those can be read for their keptUntil.
func (s *keyedState) sendDeleted() {
	rows := s.deleted
	if s.deleted = nil; s.expires() && !strings.HasPrefix(s.kind, listKind) {
		s.send(rows, (*state.Table).Put)
	} else {
		s.send(rows, (*state.Table).Delete)
	}
}

func (s *keyedState) send(rows *batch.Batch, write func(*state.Table, *batch.Batch) error) {
	if rows == nil {
		return
	}
	if s.timer != nil {
		s.in.fail(write(s.timer.index, rows))
		rows = &batch.Batch{Len: rows.Len, Columns: slices.Clip(rows.Columns[:len(s.table.Schema)])}
	}
	s.in.fail(write(s.table, rows))
}
