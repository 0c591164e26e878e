package typed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/format1"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/operators/timeorder"
	"github.com/tidemark/tidemark/runtime/state"
)

// waitingPrefix starts the name of the table of each input's rows that wait.
const waitingPrefix = "waiting-"

// open puts an instance on its store, and takes up what was saved.
func (in *instance) open() error {
	const mostStep = 256 << 10
	in.store = state.Of(in.ctx)
	in.stepBytes = max(min(in.store.WorkBytes()/4, mostStep), 1)
	in.store.Attach(keyedInstance{in})
	for _, rows := range in.ctx.Restored(progressTable) {
		in.lastTime = max(in.lastTime, slices.Max(rows.Columns[0].Ints))
		in.restored = max(in.restored, slices.Max(rows.Columns[1].Ints))
	}
	for _, s := range in.states {
		s.open(in)
	}
	if err := in.refuseUndeclared(); err != nil {
		return err
	}
	for _, s := range in.states {
		if err := s.restore(); err != nil {
			return err
		}
	}
	if err := in.openWaiting(); err != nil {
		return err
	}
	return in.migrate()
}

func (s *keyedState) open(in *instance) {
	s.in, s.ahead, s.table = in, in.mostAhead(), in.store.Open(tableSpec(in.key, s.kind, s.name))
	if t := s.timer; t != nil {
		t.index = in.store.Open(indexSpec(s.table.Spec))
		t.unread, t.from = t.index.Spilled(), alarmPlace{at: eventtime.Earliest}
		in.queueOf(t).timers = append(in.queueOf(t).timers, t)
	}
}

// restore brings a small table into memory, which then need not ask the store about each key.
// Of a large one it tries some rows, so that a type that no longer fits is refused at the start.
func (s *keyedState) restore() error {
	const mostWhole, tried = 4 << 20, 64
	switch {
	case s.table.SpilledBytes() <= int64(min(s.in.store.WorkBytes()/4, mostWhole)):
		return s.restoreWhole()
	case s.timer != nil:
		return s.timer.readOn()
	}
	found, err := s.table.Read(state.Query{Ranges: 1, Limit: tried}).Next()
	for row := range s.rowsIn(found) {
		if err := s.newCell().adopt(s, nil, row); err != nil {
			return err
		}
	}
	return err
}

func (s *keyedState) restoreWhole() error {
	var key []byte
	err := s.table.Scan().Each(func(found *state.Found) error {
		for row := range s.rowsIn(found) {
			key = encodeKey(key[:0], found.Columns, s.table.Key, row.row)
			if err := s.adopt(s.in.entryFor(key), row); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, e := range s.in.entries {
		if e.cells[s.position] != nil {
			s.complete(e, true)
		}
	}
	if s.whole = true; s.timer != nil {
		s.timer.unread = false
	}
	return s.in.makeRoom()
}

func (in *instance) declared(kind, name string) *keyedState {
	if i := slices.IndexFunc(in.states, func(s *keyedState) bool { return s.kind == kind && s.name == name }); i >= 0 {
		return in.states[i]
	}
	return nil
}

func (in *instance) undeclared(kind, name string) error {
	return fmt.Errorf("the saved state holds %q, a %s, which the operator no longer declares; declare it again, or start afresh with --discard-state %s", name, kind, in.ctx.Instance().Operator)
}

// refuseUndeclared lets a table go only if all of its items have been deleted or have expired.
func (in *instance) refuseUndeclared() error {
	var tables []string
	for old := range in.store.Restore.Predecessors() {
		for _, stored := range old.GetTables() {
			tables = append(tables, stored.GetName())
		}
	}
	slices.Sort(tables)
	for _, table := range slices.Compact(tables) {
		kind, name, ok := parseTableName(table)
		if !ok || in.declared(kind, name) != nil {
			continue
		}
		s := &keyedState{in: in, table: in.store.Open(tableSpec(in.key, kind, name))}
		err := s.drain(s.table.Scan(), func(row storedRow) error {
			if strings.HasPrefix(kind, timerKind) || row.expires() != gone {
				return in.undeclared(kind, name)
			}
			return nil
		}, nil)
		if err != nil {
			return err
		}
		s.table.Clear()
	}
	return nil
}

func (in *instance) openWaiting() error {
	for input := 0; in.ordered && input < len(in.inputs); input++ {
		name := in.inputNames[input]
		waiting, err := timeorder.Open(in.store, timeorder.Spec{Name: waitingPrefix + name, Schema: in.streams[input].Schema, Key: in.inputs[input].key, Places: true})
		if err != nil {
			return err
		}
		in.gates, in.waiting = append(in.gates, lateness.NewGate(in.ctx, in.lateOutput(input), in.lateName(input), 0)), append(in.waiting, waiting)
		if err := format1.Waiting(in.ctx, waiting, waitingSetting(name)); err != nil {
			return err
		}
	}
	return nil
}

// migrate takes state of format 1 in as if handlers had just written it.
func (in *instance) migrate() error {
	var key []byte
	for saved := range format1.KeyedStates(in.ctx, len(in.key)) {
		s := in.declared(saved.Kind, saved.Name)
		if s == nil {
			return in.undeclared(saved.Kind, saved.Name)
		}
		key = encodeKey(key[:0], saved.Key, s.table.Key, saved.Row)
		e := in.entryFor(key)
		if s.timer == nil {
			s.complete(e, false)
		}
		if err := s.migrate(e, saved); err != nil {
			return fmt.Errorf("state %q: %w", s.name, err)
		}
		in.turn++
		if err := in.makeRoom(); err != nil {
			return err
		}
	}
	return nil
}

// migrated returns the expiry of an item of format 1, and sees to it that the item will be freed.
func (s *keyedState) migrated(e *entry, expires int64) int64 {
	if !s.expires() {
		return eventtime.End
	}
	s.sweepBy(e, s.cellOf(e), expires)
	return expires
}
