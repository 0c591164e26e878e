package checkpoint

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/graph"
)

// nulls says how long a stream's rows may have nulls that come only from the edit being made.
type nulls struct {
	// until is the latest time of such a row. It is eventtime.None if there is none, and End if there is no bound.
	until int64
	// holder's state gains the nulls, and delayer is the operator that takes away their bound.
	holder, delayer string
}

var noNulls = nulls{until: eventtime.None}

func (n nulls) or(other nulls) nulls {
	if other.until > n.until {
		return other
	}
	return n
}

// nullTracer follows nulls from the operators that hold them down to a window.
type nullTracer struct {
	Snapshot
	graph *graph.Graph
	// latestHeld gives the highest time in an operator's Holding.Tables.
	latestHeld func(*graph.Node) int64
	results    map[*graph.Node]nulls
}

// nullsRead gives those that an operator's new aggregates may read.
func (s Snapshot) nullsRead(g *graph.Graph, node *graph.Node, latestHeld func(*graph.Node) int64) nulls {
	if !s.addsAggregate(node) {
		return noNulls
	}
	return nullTracer{s, g, latestHeld, map[*graph.Node]nulls{}}.into(node)
}

func aggregates(node *graph.Node) bool {
	return node.Plan.Holding != nil && node.Plan.Holding.AddsAggregate != nil
}

func (t nullTracer) into(node *graph.Node) nulls {
	all := noNulls
	for _, edge := range node.Inputs {
		from := t.graph.Nodes[edge.From]
		var found nulls
		if aggregates(from) && edge.Output > 0 {
			// Late rows go round the aggregates.
			found = t.into(from)
		} else {
			found = t.outOf(from)
		}
		if node.Route(edge).Table || node.Plan.Assigner != nil {
			found = found.through(node, nil)
		}
		all = all.or(found)
	}
	return all
}

func (t nullTracer) outOf(node *graph.Node) nulls {
	found, known := t.results[node]
	if !known {
		found = t.trace(node)
		t.results[node] = found
	}
	return found
}

func (t nullTracer) trace(node *graph.Node) nulls {
	holding, saved, gains := node.Plan.Holding, t.Operator(node.ID), t.gains(node)
	switch {
	case aggregates(node) && holding.KeepsColumns:
		// A new aggregate is null for as long as a frame has older rows.
		if t.addsAggregate(node) && holdsState(saved) {
			return nulls{eventtime.End, node.ID, node.ID}
		}
	case aggregates(node) && saved != nil && !gains:
		// Its aggregates are older than the new columns.
		return noNulls
	case holding == nil && !gains && !node.Plan.NeedsTime && !node.Keyed():
		return t.into(node)
	case holding == nil:
		holding = &operator.Holding{}
	}
	passed := t.into(node).through(node, holding.Reach)
	if !gains || !holdsState(saved) {
		return passed
	}
	if holding.Reach == nil {
		return nulls{eventtime.End, node.ID, node.ID}
	}
	own := nulls{until: t.latestHeld(node), holder: node.ID}
	if aggregates(node) && !holding.KeepsColumns {
		own.until = eventtime.Add(own.until, -1)
		return passed.or(own)
	}
	// A row that the edit makes overdue goes out at the watermark.
	if own = own.through(node, holding.Reach); own.until != eventtime.None {
		own.until = max(own.until, highestOpenWatermark(saved))
	}
	return passed.or(own)
}

func highestOpenWatermark(saved *pb.OperatorState) int64 {
	highest := eventtime.None
	for _, instance := range saved.GetInstances() {
		if instance.GetWatermark() != eventtime.End {
			highest = max(highest, instance.GetWatermark())
		}
	}
	return highest
}

func (n nulls) through(node *graph.Node, reach func(int64) int64) nulls {
	switch {
	case n.until == eventtime.None || n.until == eventtime.End:
	case reach == nil:
		n.until, n.delayer = eventtime.End, node.ID
	default:
		n.until = reach(n.until)
	}
	return n
}

// gains reports whether an operator has an aggregate, or holds rows with a column, that its saved state lacks.
func (s Snapshot) gains(node *graph.Node) bool {
	if aggregates(node) && !node.Plan.Holding.KeepsColumns {
		return s.addsAggregate(node)
	}
	return s.anyEdit(node, func(setting, before string) bool {
		had, isSchema := SavedColumns(before)
		has, _ := SavedColumns(node.Plan.Shape[setting])
		return isSchema && slices.ContainsFunc(has, func(field batch.Field) bool { return !slices.Contains(had, field) })
	})
}

func (s Snapshot) addsAggregate(node *graph.Node) bool {
	return aggregates(node) && s.anyEdit(node, func(setting, before string) bool {
		return node.Plan.Holding.AddsAggregate(setting, upgradeTypes(before))
	})
}

// anyEdit asks about each setting that has changed, and that the operator can adapt to.
func (s Snapshot) anyEdit(node *graph.Node, matches func(setting, before string) bool) bool {
	for setting, before := range s.Operator(node.ID).GetShape() {
		if before != node.Plan.Shape[setting] && !strings.HasPrefix(before, digestPrefix) && node.Plan.Adapt[setting] != nil && matches(setting, before) {
			return true
		}
	}
	return false
}

// anyTime stands in for what an operator holds, where only the graph matters.
func anyTime(*graph.Node) int64 { return 0 }

// judgeNulls refuses new aggregates that could read nulls at any time. It takes every operator to
// hold rows, so that a trial savepoint gets the same verdict as a later one.
func (s Snapshot) judgeNulls(g *graph.Graph, node *graph.Node, verdict Verdict) Verdict {
	found := s.nullsRead(g, node, anyTime)
	if found.until != eventtime.End || verdict.Fate == Refused {
		return verdict
	}
	cause := fmt.Sprintf("its new aggregates could miss rows: what %q holds has null in its new columns, and %q may pass that on at any later time", found.holder, found.delayer)
	return Verdict{node.ID, Refused, cause,
		node.Locate(fmt.Errorf("%s; make two edits, and add the aggregates of %s once the rows that were held at the first have come out", cause, node.ID))}
}

func (s Snapshot) measureNulls(ctx context.Context, g *graph.Graph, node *graph.Node) (found nulls, err error) {
	found = s.nullsRead(g, node, func(holder *graph.Node) int64 {
		latest := eventtime.None
		for _, instance := range s.Operator(holder.ID).GetInstances() {
			if err == nil && instance.GetWatermark() != eventtime.End {
				latest, err = s.raiseToHeld(ctx, latest, instance, holder.Plan.Holding)
			}
		}
		return latest
	})
	return found, err
}

func (s Snapshot) raiseToHeld(ctx context.Context, latest int64, instance *pb.InstanceState, holding *operator.Holding) (int64, error) {
	for _, table := range instance.GetTables() {
		if !slices.Contains(holding.Tables, table.GetName()) {
			continue
		}
		for _, run := range table.GetRuns() {
			for _, file := range run.GetFiles() {
				if expiries := file.GetExpiries(); len(expiries) > 0 && slices.Max(expiries) >= run.GetFloor() {
					latest = max(latest, slices.Max(expiries))
				}
			}
		}
	}
	if instance.GetFile() == nil {
		return latest, nil
	}
	err := readTables(ctx, s.FolderOf(instance.GetFile()), instance.GetFile(), func(table operator.Table) {
		if !slices.Contains(holding.Tables, table.Name) {
			return
		}
		times := table.Rows.Times
		if holding.Ends != nil {
			times = holding.Ends(table.Rows)
		}
		for _, at := range times {
			latest = max(latest, at)
		}
	})
	return latest, err
}

// ExplainNulls adds to the verdicts how long new aggregates are null for the sake of rows held upstream.
func (c Carryover) ExplainNulls(ctx context.Context, g *graph.Graph) error {
	for position, node := range g.Nodes {
		found, err := c.Snapshot.measureNulls(ctx, g, node)
		if err != nil {
			return err
		}
		if verdict := &c.Verdicts[position]; found.until != eventtime.None {
			spans := "windows"
			if node.Plan.Holding.KeepsColumns {
				spans = "frames"
			}
			verdict.Outcome = strings.TrimPrefix(fmt.Sprintf("%s; new aggregates are null in all %s that start by %s, since what %q holds has null in its new columns",
				verdict.Outcome, spans, eventtime.Format(found.until), found.holder), "; ")
		}
	}
	return nil
}

// MayReadNulls reports whether an operator has new aggregates below one whose state gains nulls. It reads no file.
func (r Restore) MayReadNulls(g *graph.Graph, node *graph.Node) bool {
	return r.whole.nullsRead(g, node, anyTime) != noNulls
}

// WithNulls returns a Restore that knows NullsUntil.
func (r Restore) WithNulls(ctx context.Context, g *graph.Graph, node *graph.Node) (Restore, error) {
	found, err := r.whole.measureNulls(ctx, g, node)
	r.nulls = &found
	return r, err
}

// NullsUntil returns the latest time of an input row that may have nulls only because of this edit, or eventtime.None.
func (r Restore) NullsUntil() int64 {
	if r.nulls == nil {
		return eventtime.None
	}
	return r.nulls.until
}
