package memory

import (
	"fmt"
	"slices"
	"sync/atomic"
)

// leastPinned is what state that cannot spill may take under any budget. It is part of the Overhead.
const leastPinned = 64 << 20

// Holder is one operator instance's part of an Account.
type Holder struct {
	account *Account
	bytes   int64
	// ask is nil if the state cannot spill.
	ask   func()
	asked atomic.Bool
}

// Hold adds a holder. Unless ask is nil it can spill, and ask is called, from any goroutine, when it should.
func (a *Account) Hold(ask func()) *Holder {
	a.ledger.lock.Lock()
	defer a.ledger.lock.Unlock()
	h := &Holder{account: a, ask: ask}
	a.holders = append(a.holders, h)
	return h
}

// Asked reports whether the holder should spill.
func (h *Holder) Asked() bool { return h.asked.Load() }

// Spilled is Set for a holder that has done as it was asked.
func (h *Holder) Spilled(bytes int64) (room int64) {
	h.account.ledger.lock.Lock()
	h.bytes = min(h.bytes, bytes)
	h.asked.Store(false)
	h.account.ledger.lock.Unlock()
	return h.Set(bytes)
}

// Set says how much the holder has. It returns how much more it can take before it should say so again.
func (h *Holder) Set(bytes int64) (room int64) {
	a, l := h.account, h.account.ledger
	l.lock.Lock()
	defer l.lock.Unlock()
	grown := bytes > h.bytes
	if h.bytes = bytes; !slices.Contains(l.accounts, a) {
		return l.budget
	}
	if h.ask == nil && grown {
		l.checkPinned(a)
	}
	room = h.relieve(l.accounts, (l.budget-l.filters.Load())/2, grown)
	if a.share > 0 {
		room = min(room, h.relieve([]*Account{a}, a.share, grown))
	}
	return room
}

// usage is what some accounts hold.
type usage struct {
	pinned, spillable int64
	// staying leaves out the holders that have been asked to spill.
	staying  int64
	spillers int64
	largest  *Holder
}

func usageOf(accounts ...*Account) (u usage) {
	for _, a := range accounts {
		for _, h := range a.holders {
			if h.ask == nil {
				u.pinned += h.bytes
				continue
			}
			u.spillable, u.spillers = u.spillable+h.bytes, u.spillers+1
			if !h.Asked() {
				if u.staying += h.bytes; u.largest == nil || h.bytes > u.largest.bytes {
					u.largest = h
				}
			}
		}
	}
	return u
}

// relieve asks the largest holder to spill if the accounts are over a limit. That one may be
// held up by backpressure, so no other waits for it; but none then grows far.
func (h *Holder) relieve(accounts []*Account, limit int64, grown bool) (room int64) {
	u := usageOf(accounts...)
	limit = max(limit-u.pinned, limit/4)
	share := limit / max(u.spillers, 1)
	if grown && u.staying > limit {
		u.largest.request()
	}
	if grown && h.ask != nil && u.spillable > limit+limit/8 && h.bytes > share/4 {
		h.request()
	}
	return max((limit-u.spillable)/max(u.spillers, 1), share/8)
}

func (h *Holder) request() {
	if !h.asked.Swap(true) {
		h.ask()
	}
}

// checkPinned fails a job whose state cannot spill and does not fit.
func (l *Ledger) checkPinned(a *Account) {
	if own := usageOf(a).pinned; a.limit > 0 && own > a.limit {
		l.condemn(a, OverLimit(own, a.limit))
		return
	}
	// The rest of the budget is for the copy that a checkpoint takes. A job's own limit can go up to twice as far.
	usual := max(l.budget/5*4, leastPinned)
	allowed, largest, most := usual, a, int64(0)
	for _, other := range l.accounts {
		allowed = max(allowed, min(other.limit, 2*usual))
		if pinned := usageOf(other).pinned; pinned > most {
			largest, most = other, pinned
		}
	}
	if usageOf(l.accounts...).pinned > allowed {
		l.condemn(largest, fmt.Sprintf("its state that cannot go to disk takes %s, the most on a node that allows its jobs %s of such state", Format(most), Format(allowed)))
	}
}
