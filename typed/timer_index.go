package typed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/state"
)

// The columns that follow the key's in a timer's table. The last is only in its index.
const (
	timeColumn = iota
	chainColumn
	roundColumn
	// orderColumn has the key again, as encodeKey gives it.
	orderColumn
)

var alarmSchema = batch.Schema{
	timeColumn: {Name: "time", Type: batch.Int}, chainColumn: {Name: "chain", Type: batch.Int},
	roundColumn: {Name: "round", Type: batch.Int}, orderColumn: {Name: "order", Type: batch.Bytes},
}

// timerIndex is a second table of a timer's alarms, in the order in which they fire. They are brought into memory as they come up.
type timerIndex struct {
	index *state.Table
	// unread is set if it may have pending alarms that memory does not, none of which is before from.
	unread bool
	from   alarmPlace
	// cursor is nil until it starts there.
	cursor *state.Cursor
}

// alarmPlace is a place in an index.
type alarmPlace struct {
	at  int64
	key string
}

func (p alarmPlace) compare(other alarmPlace) int {
	return cmp.Or(cmp.Compare(p.at, other.at), strings.Compare(p.key, other.key))
}

func indexSpec(table state.Spec) state.Spec {
	own := len(table.Key)
	table.Name, table.Schema = table.Name+" by time", slices.Concat(table.Schema, alarmSchema[orderColumn:])
	table.Before, table.After = []int{own + timeColumn, own + orderColumn}, nil
	return table
}

func appendAlarm(own []batch.Column, a *alarm) {
	own[timeColumn].AppendInt(a.at)
	own[chainColumn].AppendInt(int64(a.chain))
	own[roundColumn].AppendInt(a.round)
	own[orderColumn].AppendString(a.entry.key)
}

// save writes an alarm if it is owed.
func (t *Timer) save(a *alarm) {
	if s := t.state; s.in.owes(a.turn) && !a.off {
		s.in.worked(len(a.entry.key))
		a.turn, a.stored = 0, true
		if appendAlarm(s.startRow(&s.changed, a.entry.key), a); s.full(s.changed) {
			s.sendChanged()
		}
	}
}

func (t *Timer) remove(a *alarm) {
	s := t.state
	s.in.grown += len(a.entry.key) + 2*itemBytes
	if appendAlarm(s.startRow(&s.deleted, a.entry.key), a); s.full(s.deleted) {
		s.sendDeleted()
	}
}

func (t *Timer) load(e *entry, r storedRow) *alarm {
	return &alarm{
		timer: t, entry: e, stored: true,
		at: r.own[timeColumn].Ints[r.row], chain: int32(r.own[chainColumn].Ints[r.row]), round: r.own[roundColumn].Ints[r.row],
	}
}

// readFrom says that the index may have an alarm at this place which memory does not.
func (t *Timer) readFrom(place alarmPlace) {
	if !t.unread || place.compare(t.from) < 0 {
		t.from = place
	}
	t.unread, t.cursor = true, nil
}

// mayPrecede reports whether the index may have an alarm that is due by a time and comes before one from memory, which may be nil.
func (t *Timer) mayPrecede(a *alarm, until int64) bool {
	return t.unread && t.from.at <= until && (a == nil || t.from.compare(alarmPlace{a.at, a.entry.key}) <= 0)
}

// readOn brings the next of the index's alarms into memory.
func (t *Timer) readOn() error {
	s, in := t.state, t.state.in
	if t.cursor == nil {
		t.cursor = t.index.Read(t.query())
	}
	found, err := t.cursor.Next()
	if found == nil {
		t.unread, t.cursor = false, nil
		return err
	}
	q := in.queueOf(t)
	var last storedRow
	for last = range s.rowsIn(found) {
		if round := last.own[roundColumn].Ints[last.row]; round == 0 || round != q.round {
			err = cmp.Or(err, s.adopt(in.entryFor(last.own[orderColumn].Text(last.row)), last))
		}
	}
	t.from = alarmPlace{last.own[timeColumn].Ints[last.row], string(last.own[orderColumn].Text(last.row))}
	return err
}

func (t *Timer) query() state.Query {
	query := state.Query{Ranges: 1, From: []int64{t.from.at}}
	if key := t.from.key; key != "" {
		// No key is the start of another, so this row is just before the key's own.
		own := t.state.startRow(&query.After, key)
		appendAlarm(own, &alarm{at: t.from.at, entry: &entry{key: key[:len(key)-1]}})
	}
	return query
}
