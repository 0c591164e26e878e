// Package state is the store under every stateful operator. An operator works on arrays of
// its own, and gives the store what has changed in them, as rows of tables. The store keeps
// those in sorted runs on disk, which checkpoints share.
//
// When memory is short the operator spills: it hands over its changes and drops its arrays.
// A read returns a table as it was at the last spill or restore. What has been put since is
// for checkpoints, and the operator must still know it. So one that has never spilled reads nothing.
//
// A Store is a state machine in its task. It reaches files only in work beside that.
package state

import (
	"context"
	"errors"
	"slices"

	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// Host is what a Store needs from its task.
type Host interface {
	// Beside runs work outside the task, and then done inside it.
	Beside(work func(context.Context) error, done func(error))
	// WaitUntil sets the operator aside until the condition holds.
	WaitUntil(condition func() bool)
	// FinishSnapshot takes the remaining steps of the snapshot that is under way.
	FinishSnapshot()
	// Fail stops the task.
	Fail(err error)
	// Nudge has the task look at Store.Crowded. It is called from any goroutine.
	Nudge()
}

// Config says where an instance's state comes from and goes to.
type Config struct {
	Instance operator.Instance
	Disk     *Disk
	Memory   *memory.Account
	// Restore's zero value is a fresh start.
	Restore checkpoint.Restore
	// Checkpoints is the job's folder, or nil if it takes none.
	Checkpoints checkpoint.Store
}

// Store is one operator instance's state.
type Store struct {
	_ memory.Uncounted
	Config
	Activity Activity
	host     Host
	ledger   *memory.Ledger
	tables   []*Table
	pressure
	// queue holds the steps that change tables' runs, which are taken one at a time. While a
	// snapshot is open, those that must not be part of it wait in later.
	queue, later []step
	working      bool
	snapshot     *snapshot
	serial       int64
	// fetching counts the tables whose restored files have yet to be brought here, and fetched waits for that.
	fetching int
	fetched  []func()
	// files has every file that may be on the disk, so that none outlasts the store.
	files fileSet
	err   error
}

// Activity counts a store's spills, and the steps of its compactions.
type Activity struct{ Spills, Compactions int64 }

// Provider is an operator.Context that has a Store. All that the runtime and the test kit make are.
type Provider interface{ State() *Store }

// Of returns an instance's store.
func Of(ctx operator.Context) *Store { return ctx.(Provider).State() }

// New returns a store with no tables.
func New(config Config, host Host) *Store {
	s := &Store{Config: config, host: host, ledger: config.Memory.Ledger()}
	for old := range config.Restore.Predecessors() {
		s.serial = max(s.serial, old.GetNextSerial())
	}
	return s
}

// Serials returns the first of n numbers that are above all that the instance's keys have been given.
func (s *Store) Serials(n int) int64 {
	s.serial += int64(n)
	return s.serial - int64(n)
}

// DiskBytes returns the size of the tables' files.
func (s *Store) DiskBytes() (bytes int64) {
	for _, t := range s.tables {
		bytes += t.bytes
	}
	return bytes
}

// Close removes the store's files. Call it once all work beside the task has returned.
func (s *Store) Close() (err error) {
	for _, f := range s.files.drain() {
		err = errors.Join(err, f.remove())
	}
	return err
}

// step starts when those before it are over. It may call work, once.
type step func()

// enqueue adds a step that follows all that has been put so far.
func (s *Store) enqueue(t *Table, next step) {
	if s.snapshot != nil && !t.Scratch {
		s.later = append(s.later, next)
		return
	}
	s.queue = append(s.queue, next)
	s.proceed()
}

func (s *Store) proceed() {
	for !s.working && len(s.queue) > 0 && s.err == nil {
		next := s.queue[0]
		s.queue[0], s.queue = nil, s.queue[1:]
		next()
	}
}

// work holds up the queue until do has run beside the task, and then install inside it.
func (s *Store) work(do func(context.Context) error, install func()) {
	s.working = true
	s.host.Beside(do, func(err error) {
		if s.working = false; s.fail(err) == nil {
			install()
			s.proceed()
		}
	})
}

// next puts a step at the head of the queue.
func (s *Store) next(first step) { s.queue = slices.Insert(s.queue, 0, first) }

// await runs work beside the task, and returns when it has.
func (s *Store) await(do func(context.Context) error) (err error) {
	returned := false
	s.host.Beside(do, func(result error) { err, returned = result, true })
	s.host.WaitUntil(func() bool { return returned })
	return err
}

func (s *Store) waitUntil(condition func() bool) error {
	s.host.WaitUntil(func() bool { return s.err != nil || condition() })
	return s.err
}

// Fail stops the task, for an operator that has no way to return an error. No checkpoint is saved after it.
func (s *Store) Fail(err error) { _ = s.fail(err) }

func (s *Store) fail(err error) error {
	if err != nil && s.err == nil {
		s.err = err
		s.host.Fail(err)
	}
	return s.err
}
