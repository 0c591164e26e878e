// Package e2e tests the tidemark binary from outside, as real processes.
package e2e
