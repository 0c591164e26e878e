// Package cluster holds what runs jobs on nodes: membership, consensus, transport, the
// coordinator, the worker, the API and the dashboard. It is not part of the stable API.
//
// It may import jobs and what that may. It never imports operators, but is handed a registry.
package cluster
