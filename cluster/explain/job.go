package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/graph"
)

// ofJob explains a job that is not simply running.
func (q *analysis) ofJob() []*pb.Finding {
	id, state, message := q.Status.GetId(), jobstate.Of(q.Status), q.Status.GetMessage()
	f := &pb.Finding{Cause: JobEnded, Summary: fmt.Sprintf("The job is %s.", state)}
	switch restarts := q.Status.GetRestarts(); {
	case state == jobstate.Waiting:
		f.Cause, f.Summary, f.Stuck = JobWaiting, sentence("The job is waiting to start: "+message), true
	case state == jobstate.Starting:
		f.Cause = JobWaiting
	case state == jobstate.Restarting && message == "":
		f.Cause, f.Summary = JobRestarting, "The job is restarting from its last checkpoint."
	case state == jobstate.Restarting || state == jobstate.Running && q.Failures > 1 && len(restarts) > 0:
		f.Cause, f.Stuck = JobRestarting, q.Failures > 1
		if f.Summary = sentence("The job is restarting from its last checkpoint: " + message); f.Stuck {
			f.Summary = sentence(fmt.Sprintf("The job has restarted %d times without a new checkpoint, last because %s", q.Failures, restarts[len(restarts)-1].GetCause()))
			f.Remedy = "It keeps trying, and carries on once that is mended."
		}
	case state == jobstate.Running && q.Graph != nil:
		return nil
	case state == jobstate.Finished:
		f.Summary = fmt.Sprintf("The job has finished, so every window has fired. It read %s and wrote %s.", counted(q.Status.GetRead(), "row"), counted(q.Status.GetWritten(), "row"))
	case state == jobstate.Failed:
		if q.Graph != nil && q.Graph.Plan != nil {
			// The script's line and its mark follow, which status shows.
			message, _, _ = strings.Cut(message, "\n")
		}
		f.Summary, f.Remedy, f.Stuck = sentence("The job has failed: "+message), "Once that is mended, run tidemark resume "+id+".", true
	case state == jobstate.Suspended || state == jobstate.Cancelled:
		f.Remedy, f.Stuck = fmt.Sprintf("To carry on from its last checkpoint, run tidemark resume %s.", id), true
	}
	return []*pb.Finding{f}
}

// ofDropped finds the operators that have set aside every row that they were given.
func (q *analysis) ofDropped() (findings []*pb.Finding) {
	for position, op := range q.Status.GetOperators() {
		if op.GetRowsIn() == op.GetPassedOver() || op.GetCounted() > 0 || op.GetRowsOut() > 0 || !q.isRead(position) {
			continue
		}
		f := &pb.Finding{Cause: AllFiltered, Culprit: op.GetId(), Stuck: q.Status.GetEnded() == nil}
		var how string
		switch max(op.GetFiltered(), op.GetSkipped(), op.GetLate(), op.GetUnassigned()) {
		case op.GetSkipped():
			how, f.Remedy = "skipped", q.say(position, advice.ReadErrors)
		case op.GetLate():
			how, f.Remedy = "found late", q.say(position, advice.RaiseDelay)
		case op.GetUnassigned():
			how, f.Remedy = "found no window for", "They all fall between its windows, so check their size and slide."
		default:
			how, f.Remedy = "dropped", q.say(position, advice.CheckKey)
			switch isSource := q.Graph != nil && q.Graph.Nodes[position].Plan.Source != nil; {
			case isSource || op.GetType() == "filter":
				f.Remedy = q.say(position, advice.CheckFilter)
			case op.GetType() == "unnest":
				f.Remedy = q.say(position, advice.CheckLists)
			}
		}
		f.Summary = fmt.Sprintf("%s has %s all of its input, %s, so nothing reaches what reads it.", op.GetId(), how, counted(op.GetRowsIn(), "row"))
		findings = append(findings, f)
	}
	return findings
}

// isRead reports whether an operator's main output goes anywhere.
func (q *analysis) isRead(operator int) bool {
	return q.Graph == nil || slices.ContainsFunc(q.Graph.Nodes, func(reader *graph.Node) bool {
		return slices.ContainsFunc(reader.Inputs, func(edge graph.Edge) bool { return edge.From == operator && edge.Output == 0 })
	})
}

func (q *analysis) flowing() *pb.Finding {
	f := &pb.Finding{Cause: Flowing, Summary: fmt.Sprintf("Nothing is waiting. The job has read %s and written %s.",
		counted(q.Status.GetRead(), "row"), counted(q.Status.GetWritten(), "row"))}
	live := slices.DeleteFunc(slices.Clone(q.partitions), (*partition).GetEnded)
	if len(live) > 0 {
		if latest := slices.MinFunc(live, func(a, b *partition) int { return cmp.Compare(a.silence(), b.silence()) }); latest.silent() {
			f.Summary += fmt.Sprintf(" Nothing has come for %s.", lasting(latest.silence()))
		}
	}
	var staged []string
	for position, node := range q.Graph.Nodes {
		if node.Plan.Destination != nil && q.Status.GetOperators()[position].GetRowsIn() > 0 {
			staged = append(staged, node.ID)
		}
	}
	if len(staged) > 0 {
		f.Remedy = fmt.Sprintf("Rows written to %s may show only at the next checkpoint, which comes every %s.", strings.Join(staged, " and "), lasting(q.Graph.Checkpoint.Interval))
	}
	return f
}
