// Package simulation holds only tests. They run whole jobs on one thread, under a
// seeded scheduler with a virtual clock, and compare the results with a naive model.
// Odd seeds have a budget of a few kilobytes, so that their state spills.
//
//	go test ./e2e/simulation -run RandomJobs -seeds 100000 -timeout 0 # search further
//	go test ./e2e/simulation -run SurviveFaults -seed 1234            # replay one failure
package simulation
