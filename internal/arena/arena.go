// Package arena lends batches their memory and takes it back once every reader is done.
// Memory that is used again is still in the cache, and costs the collector nothing.
//
// Giving back is optional: an arena that is never released is ordinary garbage. So rows reach
// users' code, the network and anything else that may keep them with a hold that never ends.
package arena

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Arena is the memory of one batch, and of those that share its columns. A nil one
// stands for the ordinary heap.
type Arena struct {
	holds  atomic.Int32
	lock   sync.Mutex
	blocks []*block
}

// Element is what a column's slices hold. None has a pointer.
type Element interface {
	int64 | float64 | uint32 | byte
}

// Make returns a slice whose contents are unspecified.
func Make[T Element](a *Arena, length int) []T {
	size := length * int(unsafe.Sizeof(T(0)))
	if a == nil || size < leastBlock || size > largestBlock {
		return make([]T, length)
	}
	lent := takeBlock(size)
	a.add(lent)
	return unsafe.Slice((*T)(lent.start()), length)
}

func (a *Arena) add(lent *block) {
	if a != nil {
		a.lock.Lock()
		defer a.lock.Unlock()
		a.blocks = append(a.blocks, lent)
	}
}

// Move hands the block that values starts, if from has it, to another arena or the heap.
func Move[T Element](values []T, from, to *Arena) {
	if from == nil {
		return
	}
	start := unsafe.Pointer(unsafe.SliceData(values))
	if i := slices.IndexFunc(from.blocks, func(b *block) bool { return b.start() == start }); i >= 0 {
		to.add(from.blocks[i])
		from.blocks = slices.Delete(from.blocks, i, i+1)
	}
}

// Hold keeps the memory from being taken back until a matching Release.
func (a *Arena) Hold() {
	if a != nil {
		a.holds.Add(1)
	}
}

// Release ends a Hold. After the last, nothing that was made here may be used.
func (a *Arena) Release() {
	if a == nil {
		return
	}
	switch left := a.holds.Add(-1); {
	case left < 0:
		panic("a batch's memory was released more often than it was held")
	case left == 0:
		for _, lent := range a.blocks {
			lent.giveBack()
		}
		a.blocks = nil
	}
}

// ForCopy returns a new arena, unless this one is nil. Within the original's, a small
// copy would keep all of that alive.
func (a *Arena) ForCopy() *Arena {
	if a == nil {
		return nil
	}
	return new(Arena)
}

// Borrower is an operator or a condenser that may be given rows in an arena.
type Borrower interface {
	// Borrows promises that nothing of the rows is used after the call that brings them,
	// except in batches that were emitted during it and name the same arena.
	Borrows() bool
}
