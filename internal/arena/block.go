package arena

import (
	"math/bits"
	"sync"
	"unsafe"
)

const (
	largestBlockBits = 21
	largestBlock     = 1 << largestBlockBits
	// Each doubling of size has 1<<stepBits classes, so a block wastes at most a fifth.
	stepBits = 2
)

type block struct {
	words []uint64
	pool  *sync.Pool
}

var pools [(largestBlockBits + 1) << stepBits]sync.Pool

func takeBlock(size int) *block {
	shift := max(bits.Len(uint(size-1))-1-stepBits, 3)
	steps := (size-1)>>shift + 1
	pool := &pools[(shift-3)<<stepBits+steps]
	if spare, ok := pool.Get().(*block); ok {
		return spare
	}
	made := &block{make([]uint64, steps<<shift/8), pool}
	made.spoil()
	return made
}

func (b *block) start() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b.words)) }

func (b *block) giveBack() {
	b.spoil()
	b.pool.Put(b)
}
