package task

import (
	"context"
	"errors"
	"time"

	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/state"
)

// Rehearse makes each instance of an operator from a snapshot, and closes it before it is given
// anything. It reads the snapshot's files where they are, and writes none.
func Rehearse(ctx context.Context, g *graph.Graph, position int, from checkpoint.Snapshot) error {
	const budget, batchRows = 1 << 30, 4096
	node := g.Nodes[position]
	for index := range node.Parallelism {
		disk := state.MemoryDisk()
		disk.ReadsInPlace = true
		host := &stage{}
		t := New(Spec{
			Graph: g, Self: graph.Instance{Node: position, Index: index}, Restore: from.Restore(node, index),
			Memory: memory.NewLedger(budget).Open(0, func() {}), Disk: disk,
			Instance: operator.Instance{Job: g.Name, Operator: node.ID, Index: index, Parallelism: node.Parallelism, BatchRows: batchRows, Rehearsal: true},
		}, host)
		stop := context.AfterFunc(ctx, t.cancel)
		for t.Deliver(Control{}); len(host.work) > 0; host.work = host.work[1:] {
			t.Deliver(host.work[0]())
		}
		stop()
		t.Stop()
		// The task's error names the operator, which the caller does too.
		if err := errors.Join(ctx.Err(), errors.Unwrap(t.Status().Err), t.Close()); err != nil {
			return err
		}
	}
	return nil
}

// stage is the Host of a task that has no peers, and whose clock stands still.
type stage struct{ work []func() Callback }

func (s *stage) Go(work func() Callback)     { s.work = append(s.work, work) }
func (*stage) Send(graph.Instance, Message)  {}
func (*stage) NodeOf(graph.Instance) string  { return "" }
func (*stage) After(time.Duration, Callback) {}
func (*stage) Now() time.Time                { return epoch }
func (*stage) Changed()                      {}
