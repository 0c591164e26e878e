//go:build !race

package arena

// leastBlock is the size below which the heap is as cheap.
const leastBlock = 2 << 10

func (b *block) spoil() {}
