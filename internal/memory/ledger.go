package memory

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"
)

// These are percentages of a node's memory. The rest is for the copy that a
// checkpoint takes, for tables as they double, and for the collector.
const (
	usualShare = 40
	// largestShare is how far a job's own limit can raise that.
	largestShare = 80
)

// Ledger holds the state of one node's jobs against the node's memory.
type Ledger struct {
	// memory is 0 if it is not known.
	memory   int64
	lock     sync.Mutex
	accounts []*Account
}

// Process returns the ledger of all the jobs in this process.
var Process = sync.OnceValue(func() *Ledger { return &Ledger{memory: available()} })

// Account is the state that one attempt at a job has on the node.
type Account struct {
	ledger       *Ledger
	limit, bytes int64
	notify       func()
	excess       atomic.Pointer[string]
}

// Open adds an account. Its limit may be 0. If it is ever over a limit, notify is
// called once, from any goroutine.
func (l *Ledger) Open(limit int64, notify func()) *Account {
	l.lock.Lock()
	defer l.lock.Unlock()
	a := &Account{ledger: l, limit: limit, notify: notify}
	l.accounts = append(l.accounts, a)
	return a
}

// Close takes the account out of the node's total.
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

// Change adds to the account, which may overdraw it or a larger one.
func (a *Account) Change(bytes int64) {
	l := a.ledger
	l.lock.Lock()
	defer l.lock.Unlock()
	if a.bytes += bytes; bytes <= 0 || !slices.Contains(l.accounts, a) {
		return
	}
	if a.limit > 0 && a.bytes > a.limit {
		l.condemn(a, OverLimit(a.bytes, a.limit))
		return
	}
	total, largest, budget := int64(0), a, l.memory/100*usualShare
	for _, other := range l.accounts {
		total, budget = total+other.bytes, max(budget, min(other.limit, l.memory/100*largestShare))
		if other.bytes > largest.bytes {
			largest = other
		}
	}
	if l.memory > 0 && total > budget {
		l.condemn(largest, fmt.Sprintf("its state takes %s, the most on a node that allows its jobs %s of its %s of memory", Format(largest.bytes), Format(budget), Format(l.memory)))
	}
}

// condemn forgets the account at once, so that no other job fails for memory that is about to be freed.
func (l *Ledger) condemn(a *Account, cause string) {
	l.remove(a)
	a.excess.Store(&cause)
	a.notify()
}

// OverLimit is the excess of a job that has passed its own limit.
func OverLimit(bytes, limit int64) string {
	return fmt.Sprintf("its state takes %s, which is over its memory_limit of %s", Format(bytes), Format(limit))
}

// Format writes a size for people.
func Format(bytes int64) string { return humanize.Bytes(uint64(max(bytes, 0))) }
