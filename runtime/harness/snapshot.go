package harness

import (
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/codec"
)

// Snapshot returns a copy of the operator's state, made through its stored form. One of the tables
// stands for its store. Restore takes those of any number of instances.
func (h *Harness) Snapshot() []operator.Table {
	h.t.Helper()
	tables, err := h.TrySnapshot()
	if err != nil {
		h.t.Fatalf("snapshot: %v", err)
	}
	return tables
}

// TrySnapshot is Snapshot for a disk that may fail.
func (h *Harness) TrySnapshot() ([]operator.Table, error) {
	if err := h.BeginSnapshot(); err != nil {
		return nil, err
	}
	return h.EndSnapshot()
}

// saving is a snapshot whose barrier has passed.
type saving struct {
	tables       []operator.Table
	state        *pb.InstanceState
	ended, saved bool
}

// BeginSnapshot passes a barrier. The operator may be given more before EndSnapshot.
func (h *Harness) BeginSnapshot() error {
	snapshotter, ok := h.Operator.(operator.Snapshotter)
	if !ok {
		return nil
	}
	tables, err := snapshotter.Snapshot()
	if err == nil {
		h.Store.BeginSnapshot()
		h.saving = &saving{tables: tables, state: &pb.InstanceState{Watermark: h.watermark}}
	}
	return err
}

// ContinueSnapshot takes one more step, and reports whether none is left.
func (h *Harness) ContinueSnapshot() (done bool) {
	s := h.saving
	if s == nil || s.ended {
		return true
	}
	s.ended = true
	if gradual, ok := h.Operator.(operator.GradualSnapshotter); ok {
		var tables []operator.Table
		tables, s.ended = gradual.ContinueSnapshot()
		s.tables = append(s.tables, tables...)
	}
	if s.ended {
		h.checkpoints++
		h.Store.EndSnapshot(h.checkpoints, s.state, func() { s.saved = true })
	}
	return s.ended
}

// EndSnapshot returns the state as it was at BeginSnapshot.
func (h *Harness) EndSnapshot() (_ []operator.Table, err error) {
	s, host := h.saving, storeHost{&h.deferred, h}
	if s == nil {
		return nil, nil
	}
	host.FinishSnapshot()
	host.WaitUntil(func() bool { return s.saved || h.failure != nil })
	if h.saving = nil; h.failure != nil {
		return nil, h.failure
	}
	for i, table := range s.tables {
		if s.tables[i].Rows, err = codec.Decode(codec.Encode(table.Rows)); err != nil {
			return nil, err
		}
	}
	if h.Saved = s.state; !h.Store.Attached() {
		return s.tables, nil
	}
	return append(s.tables, h.export(s.state)), nil
}

// Restore replaces the operator with a new attempt's, made from these tables
// and advanced to the current watermark.
func (h *Harness) Restore(tables []operator.Table) {
	h.t.Helper()
	if err := h.TryRestore(tables); err != nil {
		h.t.Fatalf("restore: %v", err)
	}
}

// TryRestore is Restore for one that may fail.
func (h *Harness) TryRestore(tables []operator.Table) (err error) {
	h.close()
	h.instance.Attempt++
	h.restored, h.wake, h.beside = tables, time.Time{}, nil
	h.openStore(tables)
	if h.Operator, err = h.Plan.New(harnessContext{h}); err != nil {
		h.Operator = nil
		return err
	}
	watermark := h.watermark
	h.restored, h.watermark = nil, eventtime.None
	return h.Advance(watermark)
}
