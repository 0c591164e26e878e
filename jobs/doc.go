// Package jobs turns a job file into a validated, typed graph. It is not part of the stable API.
//
// It may import runtime and what that may. It never imports operators, but is handed a registry.
package jobs
