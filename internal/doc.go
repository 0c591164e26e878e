// Package internal holds small helpers that know nothing of streams, such as decimal
// arithmetic, time zones and suggestions for a misspelt name.
//
// They import nothing else of tidemark.
package internal
