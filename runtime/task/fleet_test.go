package task

import (
	"context"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/harness"
)

// growing is a source whose partitions count from 0 up to their lengths.
type growing struct {
	lengths               map[string]int
	down                  error
	acknowledges, stalled bool

	later, acknowledged []string
	reads, open         int
}

func (s *growing) Partitions(context.Context) (names []string, _ error) {
	for name := range s.lengths {
		names = append(names, name)
	}
	return names, s.down
}

func (s *growing) Open(_ context.Context, request operator.OpenRequest) (operator.Reader, error) {
	if s.open++; request.Later {
		s.later = append(s.later, request.Partition)
	}
	next, _ := strconv.Atoi(string(request.Position))
	reader := &counter{s, request.Partition, next}
	if s.acknowledges {
		return acknowledging{reader}, nil
	}
	return reader, nil
}

type counter struct {
	*growing
	name string
	next int
}

func (c *counter) Read(context.Context) (operator.Chunk, error) {
	c.reads++
	chunk := operator.Chunk{Pause: 100 * time.Millisecond, Stalled: c.stalled}
	if c.next < c.lengths[c.name] {
		chunk = operator.Chunk{Rows: harness.Rows(numbers, "["+strconv.Itoa(c.next)+"]")}
		c.next++
	}
	chunk.Position = []byte(strconv.Itoa(c.next))
	return chunk, nil
}

func (c *counter) Close() error {
	c.open--
	return nil
}

type acknowledging struct{ *counter }

func (a acknowledging) Acknowledge(position []byte) {
	a.acknowledged = append(a.acknowledged, a.name+"@"+string(position))
}

// fleet runs the instances of one source on a made-up clock, and stands for their assigner.
type fleet struct {
	t      *testing.T
	tasks  []*Task
	store  checkpoint.MemoryStore
	now    time.Time
	timers []timer

	rows   map[string][]int64
	events map[operator.PartitionEventKind][]string
}

type timer struct {
	due time.Time
	run func()
}

type fleetHost struct {
	*fleet
	index int
}

func startFleet(t *testing.T, plan *operator.SourcePlan, parallelism int, listed []string, from checkpoint.Snapshot) *fleet {
	f := &fleet{t: t, store: checkpoint.MemoryStore{Files: map[string][]byte{}}, rows: map[string][]int64{}, events: map[operator.PartitionEventKind][]string{}}
	outputs := []operator.Output{{Stream: operator.Stream{Schema: numbers, Partitioned: true}}}
	g := &graph.Graph{Nodes: []*graph.Node{
		{ID: "source", Parallelism: parallelism, Plan: &operator.Plan{Source: plan, Outputs: outputs}},
		{ID: "timed", Parallelism: 1, Plan: &operator.Plan{Assigner: &operator.AssignerPlan{IdleAfter: 5 * time.Second}}, Inputs: []graph.Edge{{}}},
	}}
	for index := range parallelism {
		f.tasks = append(f.tasks, New(Spec{
			Graph: g, Self: graph.Instance{Index: index}, Instance: operator.Instance{Index: index}, Partitions: listed,
			CreditBytes: 1 << 30, Store: f.store, Restore: from.Restore(g.Nodes[0], index),
		}, fleetHost{f, index}))
	}
	f.control(Control{})
	return f
}

func (f *fleet) control(control Control) {
	for _, task := range f.tasks {
		task.Deliver(control)
	}
	f.wait(0)
}

func (f *fleet) wait(duration time.Duration) {
	until := f.now.Add(duration)
	for len(f.timers) > 0 && !f.timers[0].due.After(until) {
		next := f.timers[0]
		f.timers, f.now = f.timers[1:], next.due
		next.run()
	}
	f.now = until
}

func (f *fleet) checkpoint(number uint64) checkpoint.Snapshot {
	f.control(Control{Barrier: Barrier{Checkpoint: number}})
	saved := &pb.OperatorState{Id: "source"}
	for _, task := range f.tasks {
		if task.Status().Saved.Checkpoint != number {
			f.t.Fatalf("checkpoint %d is not saved: %+v", number, task.Status())
		}
		saved.Instances = append(saved.Instances, task.Status().Saved.State)
	}
	return checkpoint.Snapshot{Store: f.store.Sub(checkpoint.Folder(1)), Manifest: &pb.Manifest{Operators: []*pb.OperatorState{saved}}}
}

func (h fleetHost) Send(_ graph.Instance, message Message) {
	switch item := message.(*Envelope); {
	case item.Rows != nil:
		h.take(item.Rows)
	case item.Event != nil:
		h.events[item.Event.Kind] = append(h.events[item.Event.Kind], item.Event.Partition.Name)
	}
}

func (h fleetHost) take(rows *batch.Batch) {
	from := rows.Origin.Partition
	if from.Slot%len(h.tasks) != h.index || !slices.Contains(h.events[operator.Opened], from.Name) {
		h.t.Errorf("instance %d sent rows of %+v, which it has not opened", h.index, from)
	}
	h.rows[from.Name] = append(h.rows[from.Name], rows.Columns[0].Ints...)
}

func (h fleetHost) schedule(delay time.Duration, work func() Callback) {
	due := h.now.Add(delay)
	at, _ := slices.BinarySearchFunc(h.timers, due.Add(1), func(t timer, due time.Time) int { return t.due.Compare(due) })
	h.timers = slices.Insert(h.timers, at, timer{due, func() { h.tasks[h.index].Deliver(work()) }})
}

func (h fleetHost) After(delay time.Duration, callback Callback) {
	h.schedule(delay, func() Callback { return callback })
}
func (h fleetHost) Go(work func() Callback)      { h.schedule(0, work) }
func (h fleetHost) NodeOf(graph.Instance) string { return "" }
func (h fleetHost) Now() time.Time               { return h.now }
func (h fleetHost) Changed()                     {}
