// Package e2e tests the tidemark binary from outside, as real processes. Below it are the
// seeded simulation of whole jobs, and the benchmarks against Flink.
//
// It may import anything, and nothing imports it.
package e2e
