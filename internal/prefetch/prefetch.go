// Package prefetch brings scattered elements of a large array into the cache. A loop that
// does real work has only a few of its misses under way at once, and a bare one has dozens.
package prefetch

import "unsafe"

// leastBytes is the size below which an array is likely to be in the cache already.
const leastBytes = 64 << 10

// Elements fetches array[i] for each i of indexes.
func Elements[T any](array []T, indexes []int32) { Masked(array, indexes, ^uint32(0)) }

// Masked fetches array[i&mask]. Its result only keeps the compiler from dropping the reads,
// which proved faster than the processor's own hints.
//
//go:noinline
func Masked[T any](array []T, indexes []int32, mask uint32) (sum byte) {
	var element T
	if uintptr(len(array))*unsafe.Sizeof(element) < leastBytes {
		return 0
	}
	for _, i := range indexes {
		sum += *(*byte)(unsafe.Pointer(&array[uint32(i)&mask]))
	}
	return sum
}
