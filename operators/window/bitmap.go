package window

import (
	"math/bits"

	"github.com/tidemark/tidemark/operators/held"
)

// bitmap is a set of numbers.
type bitmap []uint64

func (b bitmap) has(n int32) bool { return int(n>>6) < len(b) && b[n>>6]>>(n&63)&1 != 0 }

func (b *bitmap) add(n int32) {
	*b = held.Extend(*b, int(n>>6)+1, 0)
	(*b)[n>>6] |= 1 << (n & 63)
}

func (b bitmap) remove(numbers ...int32) {
	if len(b) == 0 {
		return
	}
	for _, n := range numbers {
		if int(n>>6) < len(b) {
			b[n>>6] &^= 1 << (n & 63)
		}
	}
}

// fill adds all numbers below a count, and returns those that are new.
func (b *bitmap) fill(count int) (added bitmap) {
	added = make(bitmap, count/64+1)
	*b = held.Extend(*b, len(added), 0)
	for i := range added {
		all := uint64(1)<<min(count-64*i, 64) - 1
		added[i], (*b)[i] = all&^(*b)[i], all
	}
	return added
}

// drain removes about so many numbers, from a word on, and returns them and the word to go on from.
func (b bitmap) drain(word, most int) (numbers []int32, next int) {
	for word < len(b) && len(numbers) < most {
		if b[word] == 0 {
			word++
			continue
		}
		numbers = append(numbers, int32(64*word+bits.TrailingZeros64(b[word])))
		b[word] &= b[word] - 1
	}
	return numbers, word
}
