// Package proto holds the schemas of what nodes send and store, in tidemark/v1, and the
// code that buf generate makes of them, in pb. It is not part of the stable API.
//
// It imports nothing else of tidemark.
package proto
