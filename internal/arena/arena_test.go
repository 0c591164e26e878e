package arena

import (
	"slices"
	"testing"
)

func TestEveryBlockFitsItsRequest(t *testing.T) {
	for size := 1; size <= largestBlock; size += size/37 + 1 {
		lent := takeBlock(size)
		if has := 8 * len(lent.words); has < size || has > size+size/4+7 {
			t.Fatalf("asked for %d bytes and got %d", size, has)
		}
		lent.giveBack()
	}
	takeBlock(largestBlock).giveBack()
}

func filled(a *Arena, value int64) []int64 {
	values := Make[int64](a, 4096)
	for i := range values {
		values[i] = value
	}
	return values
}

// churn overwrites whatever has been given back, and reports whether that included values.
func churn(values []int64) bool {
	before := slices.Clone(values)
	other := new(Arena)
	for range 8 {
		filled(other, -1)
	}
	return !slices.Equal(values, before)
}

func TestMemoryComesBackOnlyAfterTheLastRelease(t *testing.T) {
	reused := false
	// A sync.Pool may drop any one block.
	for range 100 {
		a := new(Arena)
		values := filled(a, 7)
		a.Hold()
		a.Hold()
		if a.Release(); churn(values) {
			t.Fatal("memory that was still held was used again")
		}
		a.Release()
		reused = churn(values) || reused
	}
	if !reused {
		t.Error("released memory was never used again")
	}
}

func TestMovedMemoryOutlivesItsFirstArena(t *testing.T) {
	for _, to := range []*Arena{nil, new(Arena)} {
		from := new(Arena)
		from.Hold()
		filled(from, 1)
		values := filled(from, 7)
		Move(values, from, to)
		if from.Release(); values[0] != 7 || churn(values) {
			t.Error("moved memory was used again")
		}
	}
}
