package task

import (
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/harness"
)

// Whole jobs are tested in e2e/simulation, which cannot pause a task in mid-call.

var numbers = batch.Schema{{Name: "n", Type: batch.Int}}

// outbox is the host of a task whose peers are all on another node.
type outbox struct {
	Host
	sent  []Message
	work  func() Callback
	timer Callback
}

func (o *outbox) Send(_ graph.Instance, message Message) { o.sent = append(o.sent, message) }
func (o *outbox) NodeOf(graph.Instance) string           { return "elsewhere" }
func (o *outbox) Now() time.Time                         { return time.Time{} }
func (o *outbox) Changed()                               {}
func (o *outbox) Go(work func() Callback)                { o.work = work }

type processFunc func(*batch.Batch)

func (f processFunc) Process(_ int, rows *batch.Batch) error {
	f(rows)
	return nil
}

const (
	patience    = 3
	creditBytes = 1 << 20
)

// startChain runs the last two of three operators in a row, which both call process.
func startChain(t *testing.T, process func(ctx operator.Context, rows *batch.Batch)) ([2]*Task, [2]*outbox) {
	return startOperators(t, func(ctx operator.Context) operator.Operator {
		return processFunc(func(rows *batch.Batch) { process(ctx, rows) })
	})
}

func startOperators(t *testing.T, create func(operator.Context) operator.Operator) (tasks [2]*Task, hosts [2]*outbox) {
	plan := &operator.Plan{
		Outputs: []operator.Output{{Stream: operator.Stream{Schema: numbers}}},
		New:     func(ctx operator.Context) (operator.Operator, error) { return create(ctx), nil },
	}
	g := &graph.Graph{Nodes: []*graph.Node{
		{ID: "first", Parallelism: 1, Plan: plan},
		{ID: "second", Parallelism: 1, Plan: plan, Inputs: []graph.Edge{{From: 0}}},
		{ID: "third", Parallelism: 1, Plan: plan, Inputs: []graph.Edge{{From: 1}}},
	}}
	for i := range tasks {
		hosts[i] = &outbox{}
		tasks[i] = New(Spec{Graph: g, Self: graph.Instance{Node: i + 1}, Instance: operator.Instance{Operator: g.Nodes[i+1].ID}, TimeoutTicks: patience, CreditBytes: creditBytes, Memory: memory.NewLedger(1<<30).Open(0, nil)}, hosts[i])
		tasks[i].Deliver(Control{})
		t.Cleanup(tasks[i].Stop)
	}
	return tasks, hosts
}

func TestABusyReaderIsNotTakenForACutLink(t *testing.T) {
	entered, release, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
	tasks, hosts := startChain(t, func(ctx operator.Context, rows *batch.Batch) {
		if ctx.Instance().Operator == "third" {
			close(entered)
			<-release
		}
		ctx.Emit(0, rows)
	})
	sender, reader := tasks[0], tasks[1]
	sender.Deliver(&Envelope{Seq: 1, Rows: harness.Rows(numbers, "[1]")})
	go func(rows Message) {
		defer close(done)
		reader.Deliver(rows)
	}(hosts[0].sent[0])
	<-entered
	tick := func() {
		reader.HeartbeatIfBusy()
		for _, excuse := range hosts[1].sent {
			sender.Deliver(excuse)
		}
		hosts[1].sent = nil
		sender.Deliver(Tick{})
	}
	for range 5 * patience {
		tick()
	}
	if err := sender.Status().Err; err != nil {
		t.Errorf("while the reader was busy: %v", err)
	}
	close(release)
	<-done

	// The link is cut now: the reader's credit is lost, and no probe reaches it.
	hosts[1].sent = nil
	for range 2 * patience {
		tick()
	}
	if err := sender.Status().Err; !operator.IsTransient(err) || !strings.Contains(err.Error(), "node elsewhere has stopped answering") {
		t.Errorf("once the link was cut: %v", err)
	}
}

func TestRowsThatDoNotFitTheirOutputFailTheTask(t *testing.T) {
	tasks, hosts := startChain(t, func(ctx operator.Context, _ *batch.Batch) {
		ctx.Emit(0, harness.Rows(batch.Schema{{Name: "n", Type: batch.Float}}, "[1]"))
	})
	tasks[0].Deliver(&Envelope{Seq: 1, Rows: harness.Rows(numbers, "[1]")})
	if err := tasks[0].Status().Err; err == nil || !strings.Contains(err.Error(), "do not fit") || len(hosts[0].sent) > 0 {
		t.Errorf("got %v, and sent %v", err, hosts[0].sent)
	}
}

func zeros(rows int) *batch.Batch {
	return &batch.Batch{Len: rows, Columns: []batch.Column{{Type: batch.Int, Ints: make([]int64, rows)}}}
}

func TestSmallBatchesShareCreditsAndHoldNoLargeOneUp(t *testing.T) {
	const small = 3001
	arrived := 0
	tasks, hosts := startChain(t, func(ctx operator.Context, rows *batch.Batch) {
		if ctx.Instance().Operator == "third" {
			arrived++
			return
		}
		for range small {
			ctx.Emit(0, rows)
		}
		ctx.Emit(0, zeros(creditBytes/4))
	})
	tasks[0].Deliver(&Envelope{Seq: 1, Rows: zeros(1)})
	if len(hosts[0].sent) > creditBytes/batchOverhead {
		t.Errorf("%d batches were sent before any credit", len(hosts[0].sent))
	}
	// There are no ticks, so no probe makes up for a credit that never comes.
	credits := 0
	for i := 0; i < len(hosts[0].sent); i++ {
		if item, ok := hosts[0].sent[i].(*Envelope); ok {
			decoded, err := Decode(Encode(item))
			if err != nil {
				t.Fatal(err)
			}
			tasks[1].Deliver(decoded)
		}
		for ; credits < len(hosts[1].sent); credits++ {
			tasks[0].Deliver(hosts[1].sent[credits])
		}
	}
	if arrived != small+1 || credits > small/10 {
		t.Errorf("%d batches of %d arrived, for %d credits", arrived, small+1, credits)
	}
}

func TestALargeBatchIsSentInParts(t *testing.T) {
	large := zeros(largestBatch / 2)
	tasks, hosts := startChain(t, func(ctx operator.Context, _ *batch.Batch) { ctx.Emit(0, large) })
	tasks[0].Deliver(&Envelope{Seq: 1, Rows: harness.Rows(numbers, "[1]")})
	rows := 0
	for i := 0; i < len(hosts[0].sent); i++ {
		if item, ok := hosts[0].sent[i].(*Envelope); ok {
			if rows += item.Rows.Len; item.Rows.Size() > largestBatch {
				t.Errorf("a part has %d bytes", item.Rows.Size())
			}
			tasks[0].Deliver(Credit{Channel{Peer: graph.Instance{Node: 2}}, item.Seq})
		}
	}
	if rows != large.Len {
		t.Errorf("%d rows of %d were sent", rows, large.Len)
	}
}
