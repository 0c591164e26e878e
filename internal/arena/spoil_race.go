//go:build race

package arena

// Under the race detector even the smallest slices are lent, and all are overwritten
// between uses, so that any test would show one being read too early or too late.
const leastBlock = 1

func (b *block) spoil() {
	for i := range b.words {
		b.words[i] = 0x5a5a5a5a5a5a5a5a
	}
}
