package kafka

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/keys"
)

var numbers = batch.Schema{{Name: "n", Type: batch.Int}}

// writer is one instance of a sink, and its Context. It is never closed before the
// test ends, as if its node had crashed or were cut off.
type writer struct {
	operator.Context
	*sink
	t        *testing.T
	instance operator.Instance
	restored []operator.Table
	warnings []string
	// failures has the errors of work beside it.
	failures chan error
}

func (w *writer) Instance() operator.Instance                  { return w.instance }
func (w *writer) Await(work func(context.Context) error) error { return work(w.t.Context()) }
func (w *writer) Raise(topic string, o operator.Warning)       { w.Warn(topic, o.Message) }
func (w *writer) Warn(_, message string)                       { w.warnings = append(w.warnings, message) }

func (w *writer) Go(work func(context.Context) error) {
	go func() {
		if err := work(w.t.Context()); err != nil {
			w.failures <- err
		}
	}()
}

func (w *writer) Restored(name string) (parts []*batch.Batch) {
	for _, table := range w.restored {
		if table.Name != name {
			continue
		}
		var owned []int32
		for row, hash := range keys.Hash(nil, table.Rows.Pick(table.Key), table.Rows.Len) {
			if len(table.Key) == 0 || keys.Owner(keys.Group(hash), w.instance.Parallelism) == w.instance.Index {
				owned = append(owned, int32(row))
			}
		}
		parts = append(parts, table.Rows.Take(owned))
	}
	return parts
}

func (b broker) sink() *sinkSettings {
	s := newSinkSettings().(*sinkSettings)
	s.Brokers, s.Topic = b.ListenAddrs(), "t"
	return s
}

// alone is the only instance of an attempt.
func alone(attempt uint64) operator.Instance { return among(attempt, 0, 1) }

func among(attempt uint64, index, parallelism int) operator.Instance {
	return operator.Instance{Job: "job", Operator: "out", Attempt: attempt, Index: index, Parallelism: parallelism}
}

func tryWriter(t *testing.T, s *sinkSettings, schema batch.Schema, instance operator.Instance, restored ...operator.Table) (*writer, error) {
	plan, err := s.Plan(&operator.Planner{Inputs: []operator.Stream{{Schema: schema}}})
	must(t, err)
	w := &writer{t: t, instance: instance, restored: restored, failures: make(chan error, 16)}
	made, err := plan.New(w)
	if err == nil {
		w.sink = made.(*sink)
		t.Cleanup(func() { _ = w.Close() })
	}
	return w, err
}

func startWriter(t *testing.T, s *sinkSettings, instance operator.Instance, restored ...operator.Table) *writer {
	t.Helper()
	w, err := tryWriter(t, s, numbers, instance, restored...)
	must(t, err)
	return w
}

func (w *writer) write(ns ...int) *writer {
	w.t.Helper()
	for _, n := range ns {
		must(w.t, w.Process(0, harness.Rows(numbers, fmt.Sprintf("[%d]", n))))
	}
	return w
}

// flushed returns once the brokers have the open transaction's records.
func (w *writer) flushed() *writer {
	w.t.Helper()
	must(w.t, w.send(w.open[0], true))
	return w
}

func (w *writer) checkpoint(number uint64) []operator.Table {
	w.t.Helper()
	must(w.t, w.Prepare(number))
	tables, err := w.Snapshot()
	must(w.t, err)
	return tables
}

func (w *writer) publish(number uint64) []operator.Table {
	w.t.Helper()
	tables := w.checkpoint(number)
	must(w.t, w.Commit(number))
	return tables
}

func (w *writer) wantWarning(part string) {
	w.t.Helper()
	if all := strings.Join(w.warnings, "\n"); !strings.Contains(all, part) {
		w.t.Errorf("%q is not in %s", part, all)
	}
}

// abortFirst ends the first prepared transaction as a timeout does, with the next epoch.
func (w *writer) abortFirst() {
	w.t.Helper()
	must(w.t, fence(w.t.Context(), w.control, w.prepared[0].id))
}

func (b broker) isSettled() bool {
	info := b.PartitionInfo("t", 0)
	return info.LastStableOffset == info.HighWatermark
}

// wantPublished also checks that no transaction is left open.
func (b broker) wantPublished(numbers ...int) {
	b.t.Helper()
	if !b.isSettled() {
		b.t.Fatal("a transaction is still open")
	}
	open(b.t, b.source(), fresh).toEnd().wantNumbers(numbers...)
}

// forget is what a coordinator does with ids that have gone unused for a week: it no longer knows their epochs.
func (b broker) forget() {
	listed, err := kadm.NewClient(b.client()).ListTransactions(b.t.Context(), nil, nil)
	must(b.t, err)
	for _, id := range slices.Repeat(listed.TransactionalIDs(), 2) {
		must(b.t, fence(b.t.Context(), b.client(), id))
	}
}

// listCommits has the brokers list which transactions were committed, as Kafka does and kfake does not.
func (b broker) listCommits() {
	states := map[string]string{}
	b.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.KeepControl()
		switch request := request.(type) {
		case *kmsg.InitProducerIDRequest:
			if request.TransactionalID != nil {
				states[*request.TransactionalID] = ongoing
			}
		case *kmsg.EndTxnRequest:
			states[request.TransactionalID] = completeCommit
		case *kmsg.ListTransactionsRequest:
			response := request.ResponseKind().(*kmsg.ListTransactionsResponse)
			for id, state := range states {
				response.TransactionStates = append(response.TransactionStates, kmsg.ListTransactionsResponseTransactionState{TransactionalID: id, TransactionState: state})
			}
			return response, nil, len(request.StateFilters) == 0
		}
		return nil, nil, false
	})
}

// describeAbort has the coordinator say once that a transaction was aborted, as Kafka does and kfake does not.
func (b broker) describeAbort(producer int64, epoch int16) {
	b.ControlKey(kmsg.DescribeTransactions.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		response := request.ResponseKind().(*kmsg.DescribeTransactionsResponse)
		response.TransactionStates = []kmsg.DescribeTransactionsResponseTransactionState{{
			TransactionalID: request.(*kmsg.DescribeTransactionsRequest).TransactionalIDs[0], State: completeAbort, ProducerID: producer, ProducerEpoch: epoch,
		}}
		return response, nil, true
	})
}
