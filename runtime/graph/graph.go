// Package graph describes a validated job: its operators, and the channels
// between their instances.
package graph

import (
	"strings"
	"time"

	"github.com/tidemark/tidemark/operator"
)

// Graph is a validated job.
type Graph struct {
	Name string
	// Dir is the absolute folder at which relative paths start.
	Dir string
	// Nodes come after all of their inputs, in an order that depends on the job's text alone.
	Nodes      []*Node
	Checkpoint Checkpointing
	// MemoryLimit bounds the bytes of state in memory on all nodes together, unless it is 0.
	MemoryLimit int64
	// Needs holds the catalog.Capability of all that the job names. Every node that runs part of it needs them all.
	Needs []string
	// Plan is a script's, sealed as it is stored. It is nil for a job file.
	Plan []byte
	// Answers are those to a script's EXPLAIN, SHOW and DESCRIBE statements. With some, there may be no Nodes.
	Answers string
}

// Checkpointing is a job's checkpoint settings.
type Checkpointing struct {
	// Interval is above zero.
	Interval time.Duration
	// Path is an absolute folder or an s3:// URL, or empty to leave it to the coordinator.
	Path string
	// Keep is how many complete checkpoints stay, and at least 1.
	Keep int
}

// Node is one operator of a job.
type Node struct {
	ID, Type    string
	Parallelism int
	Plan        *operator.Plan
	Inputs      []Edge
	// Locate adds the job file's line and column to an error from Plan's hooks.
	// It uses the setting of an operator.SettingError, or else the operator's own place.
	Locate func(error) error
	// Concealer is the same for all of a job's operators, and may be nil.
	Concealer *strings.Replacer
	// Origin is nil unless the job is a script.
	Origin *Origin
}

// Conceal masks the job's passwords.
func (n *Node) Conceal(text string) string {
	if n.Concealer == nil {
		return text
	}
	return n.Concealer.Replace(text)
}

// Edge connects an output to an input. A union is several edges to one input.
type Edge struct {
	// From is a position in Graph.Nodes, and Output one in that node's Plan.Outputs.
	From, Output int
	// Input is a position in the reading operator's Definition.Inputs.
	Input int
}
