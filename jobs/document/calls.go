package document

import (
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"
)

// Call is where a script has one call or operator of the expression that a Scalar was written from.
type Call struct {
	Digest uint64
	Offset int
}

// CallDigest takes a call as a job file writes it, with any spacing and brackets, and either way of naming a column. Plans store it.
func CallDigest(text string) uint64 {
	return xxh3.HashString(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("+-*/%<>=!?,", r) {
			return r
		}
		return -1
	}, strings.ReplaceAll(text, "$env", "")))
}

// FindCall looks in the Node and in all that it holds.
func (n *Node) FindCall(digest uint64) (offset int, found bool) {
	for _, call := range n.Calls {
		if call.Digest == digest {
			return call.Offset, true
		}
	}
	for _, item := range n.Items {
		if offset, found = item.FindCall(digest); found {
			return offset, true
		}
	}
	for _, entry := range n.Entries {
		if offset, found = entry.Value.FindCall(digest); found {
			return offset, true
		}
	}
	return 0, false
}
