package encode

import (
	"cmp"
	"slices"
	"unicode/utf16"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

// joinEntries prints a map in the order of a Java HashMap's buckets. Keys that share a bucket stay in rising order.
func joinEntries(key sqltype.Type, entry speller) speller {
	return func(dst []byte, c *batch.Column, row int) []byte {
		type placed struct{ bucket, item uint32 }
		from, to, buckets := c.Offsets[row], c.Offsets[row+1], uint32(16)
		for to-from > buckets/4*3 {
			buckets *= 2
		}
		entries := make([]placed, 0, 16)
		for item := from; item < to; item++ {
			hash := javaHash(key, &c.Items.Fields[0], int(item))
			entries = append(entries, placed{(hash ^ hash>>16) % buckets, item})
		}
		slices.SortFunc(entries, func(a, b placed) int { return cmp.Or(cmp.Compare(a.bucket, b.bucket), cmp.Compare(a.item, b.item)) })
		dst = append(dst, '{')
		for i, next := range entries {
			if i > 0 {
				dst = append(dst, ", "...)
			}
			dst = entry(dst, c.Items, int(next.item))
		}
		return append(dst, '}')
	}
}

// javaHash is 0 for a key that is neither text nor an integer.
func javaHash(t sqltype.Type, keys *batch.Column, row int) (hash uint32) {
	switch {
	case t.Kind == sqltype.BigInt:
		return uint32(keys.Ints[row] ^ keys.Ints[row]>>32)
	case t.IsInteger():
		return uint32(keys.Ints[row])
	case t.IsText():
		var units [2]uint16
		for _, char := range string(keys.Text(row)) {
			for _, unit := range utf16.AppendRune(units[:0], char) {
				hash = 31*hash + uint32(unit)
			}
		}
	}
	return hash
}
