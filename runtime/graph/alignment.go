package graph

import (
	"slices"
	"time"
)

// Alignment is a set of assigners whose watermarks meet downstream, so that a
// partition that runs ahead in one of them only piles up state.
type Alignment struct {
	Assigners []int
	// Limits lists the sources that can be paused.
	Limits []DriftLimit
	// Step is how far a watermark moves before the sources are told. It is half
	// the smallest drift, so stale news never pauses the slowest partition.
	Step time.Duration
	// Sources lists every source that feeds the assigners.
	Sources []int
}

// DriftLimit is how far one source's partitions may run ahead in one assigner.
type DriftLimit struct {
	Source, Assigner int
	Drift            time.Duration
	// Implied is set when the job did not ask for the limit.
	Implied bool
}

// Alignments returns the sets of assigners in which some source can be paused.
func (g *Graph) Alignments() []Alignment {
	var alignments []Alignment
	for _, assigners := range g.meetingAssigners() {
		alignment := Alignment{Assigners: assigners}
		for source, node := range g.Nodes {
			if node.Plan.Source != nil {
				g.addSource(&alignment, source)
			}
		}
		if len(alignment.Limits) > 0 {
			alignments = append(alignments, alignment)
		}
	}
	return alignments
}

func (g *Graph) addSource(alignment *Alignment, source int) {
	for _, assigner := range g.Assigners(source) {
		if !slices.Contains(alignment.Assigners, assigner) {
			continue
		}
		if !slices.Contains(alignment.Sources, source) {
			alignment.Sources = append(alignment.Sources, source)
		}
		limit := DriftLimit{Source: source, Assigner: assigner, Drift: g.Nodes[assigner].Plan.Assigner.MaxDrift}
		if limit.Drift == 0 && g.Nodes[source].Plan.Source.Stored {
			limit.Drift, limit.Implied = g.impliedDrift(assigner), true
		}
		// The rows that a table would wait for may be waiting for the table.
		if limit.Drift > 0 && !g.FeedsTable(source) {
			if len(alignment.Limits) == 0 || limit.Drift/2 < alignment.Step {
				alignment.Step = limit.Drift / 2
			}
			alignment.Limits = append(alignment.Limits, limit)
		}
	}
}

// impliedDrift is the shortest span downstream, so that no operator keeps more
// than about twice the state that it would for partitions in step.
func (g *Graph) impliedDrift(assigner int) time.Duration {
	var drift time.Duration
	for _, position := range g.Downstream(assigner, carriesTime) {
		if span := g.Nodes[position].Plan.Span; span > 0 && (drift == 0 || span < drift) {
			drift = span
		}
	}
	return drift
}

// meetingAssigners groups the assigners that share an operator that needs time.
func (g *Graph) meetingAssigners() [][]int {
	type group struct{ assigners, readers []int }
	var groups []group
	for position, node := range g.Nodes {
		if node.Plan.Assigner == nil {
			continue
		}
		readers := slices.DeleteFunc(g.Downstream(position, carriesTime), func(i int) bool { return !g.Nodes[i].Plan.NeedsTime })
		merged := group{[]int{position}, slices.Clone(readers)}
		groups = slices.DeleteFunc(groups, func(other group) bool {
			meets := slices.ContainsFunc(other.readers, func(i int) bool { return slices.Contains(readers, i) })
			if meets {
				merged = group{append(merged.assigners, other.assigners...), append(merged.readers, other.readers...)}
			}
			return meets
		})
		groups = append(groups, merged)
	}
	sets := make([][]int, len(groups))
	for i, group := range groups {
		sets[i] = group.assigners
	}
	return sets
}
