package memory

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
)

// Overhead is what a process may take beside its budget: code, rows in flight, and the collector's slack.
const Overhead = 300e6

// LeastBudget is the smallest that a user may give.
const LeastBudget = 64e3

// DefaultBudget is half of the memory that the process may use, or less if that leaves no room for the Overhead.
func DefaultBudget() int64 {
	const unknown = 2 << 30
	whole := available()
	if whole == 0 {
		return unknown
	}
	return min(whole/2, max(whole-Overhead, whole/4))
}

// Ledger shares a budget of memory among the state of a process's jobs. Filters take up to
// half of it. Operators' arrays get half of the rest, since they double as they grow, and
// are sorted in buffers as they spill.
type Ledger struct {
	// Replayable has stores charged for the rows that they take in, in place of a Tally, which differs from run to run.
	Replayable bool

	budget  int64
	filters atomic.Int64
	sorting chan struct{}

	lock     sync.Mutex
	accounts []*Account
}

// NewLedger returns a ledger with no accounts.
func NewLedger(budget int64) *Ledger {
	l := &Ledger{budget: budget}
	l.sorting = make(chan struct{}, max(2, budget/6/l.BufferBytes()))
	return l
}

// BufferBytes is the most rows that are sorted at a time on their way to disk.
func (l *Ledger) BufferBytes() int64 { return min(max(l.budget/12, 256), 64<<20) }

// Sorting waits until one more buffer fits the budget. Call done when it has been written.
func (l *Ledger) Sorting() (done func()) {
	l.sorting <- struct{}{}
	return func() { <-l.sorting }
}

// ReserveFilter reports whether there is room for a filter. A negative size gives room back.
func (l *Ledger) ReserveFilter(bytes int64) bool {
	if l.filters.Add(bytes) > l.budget/2 && bytes > 0 {
		l.filters.Add(-bytes)
		return false
	}
	return true
}

// Account is the state that one attempt at a job has in the process.
type Account struct {
	ledger *Ledger
	// limit is the job's on all nodes together, and share this node's part of it.
	limit, share int64
	holders      []*Holder
	notify       func()
	excess       atomic.Pointer[string]
}

// Open adds an account. Its limit may be 0. If state that cannot spill is ever over a
// limit, notify is called once, from any goroutine.
func (l *Ledger) Open(limit int64, notify func()) *Account {
	l.lock.Lock()
	defer l.lock.Unlock()
	a := &Account{ledger: l, limit: limit, share: limit, notify: notify}
	l.accounts = append(l.accounts, a)
	return a
}

// SpillAt has the account spill at its share of a limit that covers several nodes. Call it before Hold.
func (a *Account) SpillAt(share int64) { a.share = share }

// Ledger returns the ledger that has the account.
func (a *Account) Ledger() *Ledger { return a.ledger }

// Close takes the account out of the total.
func (a *Account) Close() {
	a.ledger.lock.Lock()
	defer a.ledger.lock.Unlock()
	a.ledger.remove(a)
}

func (l *Ledger) remove(a *Account) {
	l.accounts = slices.DeleteFunc(l.accounts, func(other *Account) bool { return other == a })
}

// Excess says why the job must fail, or is empty. It never changes once set.
func (a *Account) Excess() string {
	if cause := a.excess.Load(); cause != nil {
		return *cause
	}
	return ""
}

// condemn forgets the account at once, so that no other job fails for memory that is about to be freed.
func (l *Ledger) condemn(a *Account, cause string) {
	l.remove(a)
	a.excess.Store(&cause)
	a.notify()
}

// OverLimit is the excess of a job that has passed its own limit.
func OverLimit(bytes, limit int64) string {
	return fmt.Sprintf("its state that cannot go to disk takes %s, which is over its memory_limit of %s", Format(bytes), Format(limit))
}
