package state

import (
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operator"
)

// Spiller is an operator whose state is in a Store.
type Spiller interface {
	operator.Sizer
	// Spill puts all that has changed since it was last put, and lets go of its memory. Reads
	// see those rows once it has returned. It is called between the operator's methods,
	// and from Store.Grew. No snapshot is then under way.
	Spill() error
}

// growthPerByte is the most memory that a byte given to Grew is taken to need.
const growthPerByte = 4

// pressure is a store's dealings with the budget.
type pressure struct {
	spiller Spiller
	holder  *memory.Holder
	// resident is the last measure, and room how much may be added before the next.
	resident, room int64
	// buffered is the size of the rows that have been put and not yet written, and backlog of those in the queue.
	buffered, backlog int64
	// stale is set once so much has been deleted that a spill would free much of the disk.
	stale bool
	// grown is the most that the operator can have grown by since it last spilled.
	grown int64
}

// Attach names the operator. Call it in Plan.New, before Grew.
func (s *Store) Attach(spiller Spiller) {
	s.spiller, s.holder = spiller, s.Memory.Hold(s.host.Nudge)
}

// Attached reports whether the operator's state is in the store.
func (s *Store) Attached() bool { return s.spiller != nil }

// Grew says that the operator has taken in rows of about this size, or paged them in, and that
// it can spill now. Call it after each batch, and in any loop that can add without bound.
func (s *Store) Grew(bytes int) error {
	growth := growthPerByte * int64(bytes)
	if s.grown, s.room = s.grown+growth, s.room-growth; s.room <= 0 {
		s.Measure()
	}
	if !s.Crowded() {
		return s.err
	}
	return s.Spill()
}

// Measure tells the ledger how much memory the state takes, and returns that.
func (s *Store) Measure() int64 {
	s.resident = s.size()
	s.room = s.holder.Set(s.resident)
	return s.resident
}

func (s *Store) size() int64 {
	bytes := s.spiller.StateBytes()
	if s.ledger.Replayable {
		bytes = s.grown
	}
	return bytes + s.buffered
}

// Resident returns the last measure.
func (s *Store) Resident() int64 { return s.resident }

// Room is about the most that can be given to Grew before memory may be short. It may be negative.
func (s *Store) Room() int { return int(s.room / growthPerByte) }

// Crowded reports whether the operator should spill.
func (s *Store) Crowded() bool { return s.spiller != nil && (s.stale || s.holder.Asked()) }

// WorkBytes is how much memory an operator may use in passing, beside the state that it reports.
func (s *Store) WorkBytes() int { return int(s.ledger.BufferBytes()) / max(s.Instance.Parallelism, 2) }

// Spill has the operator spill, and returns once reads see all that it has put.
func (s *Store) Spill() error {
	if s.snapshot != nil {
		s.host.FinishSnapshot()
	}
	if err := s.spiller.Spill(); err != nil {
		return err
	}
	var kept []*Table
	for _, t := range s.tables {
		if !t.Scratch {
			kept = append(kept, t)
		}
	}
	if err := s.expose(kept...); err != nil {
		return err
	}
	s.Activity.Spills++
	s.stale, s.grown = false, 0
	s.resident = s.size()
	s.room = s.holder.Spilled(s.resident)
	return nil
}

// expose returns once reads see all that has been put into some tables.
func (s *Store) expose(tables ...*Table) error {
	left := len(tables)
	for _, t := range tables {
		t.flush()
		t.exposing = true
		s.enqueue(t, func() {
			t.exposing = false
			t.cool()
			left--
		})
	}
	for _, t := range tables {
		t.tidySoon()
	}
	return s.waitUntil(func() bool { return left == 0 })
}
