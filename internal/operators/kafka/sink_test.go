package kafka

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/runtime/harness"
	"github.com/tidemark/tidemark/operator"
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
}

func (w *writer) Instance() operator.Instance                  { return w.instance }
func (w *writer) Await(work func(context.Context) error) error { return work(w.t.Context()) }
func (w *writer) Warn(_, message string)                       { w.warnings = append(w.warnings, message) }

func (w *writer) Restored(string) (parts []*batch.Batch) {
	for _, table := range w.restored {
		parts = append(parts, table.Rows)
	}
	return parts
}

func (b broker) sink() *sinkSettings {
	s := newSinkSettings().(*sinkSettings)
	s.Brokers, s.Topic = b.ListenAddrs(), "t"
	return s
}

func tryWriter(t *testing.T, s *sinkSettings, schema batch.Schema, attempt uint64, index int, restored ...operator.Table) (*writer, error) {
	plan, err := s.Plan(&operator.Planner{Inputs: []operator.Stream{{Schema: schema}}})
	must(t, err)
	w := &writer{t: t, instance: operator.Instance{Job: "job", Operator: "out", Attempt: attempt, Index: index}, restored: restored}
	made, err := plan.New(w)
	if err == nil {
		w.sink = made.(*sink)
		t.Cleanup(func() { _ = w.Close() })
	}
	return w, err
}

func startWriter(t *testing.T, s *sinkSettings, attempt uint64, index int, restored ...operator.Table) *writer {
	t.Helper()
	w, err := tryWriter(t, s, numbers, attempt, index, restored...)
	must(t, err)
	return w
}

func (w *writer) write(n int) *writer {
	w.t.Helper()
	must(w.t, w.Process(0, harness.Rows(numbers, fmt.Sprintf("[%d]", n))))
	return w
}

func (w *writer) checkpoint(number uint64) operator.Table {
	w.t.Helper()
	must(w.t, w.Prepare(number))
	tables, err := w.Snapshot()
	must(w.t, err)
	return tables[0]
}

// wantPublished also checks that no transaction is left open.
func (b broker) wantPublished(numbers ...int) {
	b.t.Helper()
	if warning := open(b.t, b.source(), fresh).toEnd().wantNumbers(numbers...).warnings["open transaction"]; warning != "" {
		b.t.Error(warning)
	}
}

func TestRowsAppearWhenTheirCheckpointIsCommitted(t *testing.T) {
	b := startBroker(t)
	w := startWriter(t, b.sink(), 1, 0)
	w.checkpoint(1)
	w.write(1).checkpoint(2)
	w.write(2).checkpoint(4)
	w.write(3)
	must(t, w.Commit(1))
	open(t, b.source(), fresh).toEnd().wantNumbers()
	must(t, w.Commit(3))
	open(t, b.source(), fresh).toEnd().wantNumbers(1)
	must(t, w.Commit(4))
	must(t, w.flush())
	must(t, w.Close())
	b.wantPublished(1, 2)
}

func TestKeysAndCSV(t *testing.T) {
	b := startBroker(t)
	schema := batch.Schema{{Name: "id", Type: batch.String}, {Name: "n", Type: batch.Int}}
	for attempt, key := range []string{"id", "n"} {
		s := b.sink()
		s.Key, s.Format = key, "csv"
		w, err := tryWriter(t, s, schema, uint64(attempt+1), 0)
		must(t, err)
		must(t, w.Process(0, harness.Rows(schema, `["a,b", 1]`, `[null, 2]`)))
		w.checkpoint(1)
		must(t, w.Commit(1))
	}
	var got []string
	for consumer := b.client(kgo.ConsumeTopics("t"), kgo.FetchIsolationLevel(kgo.ReadCommitted())); len(got) < 4; {
		for _, record := range consumer.PollFetches(t.Context()).Records() {
			got = append(got, fmt.Sprintf("%s %t %s", record.Key, record.Key == nil, record.Value))
		}
	}
	wantList(t, got, `a,b false "a,b",1`, " true ,2", `1 false "a,b",1`, "2 false ,2")
}

func TestRecoveryFinishesWhatIsCoveredAndAbortsTheRestAcrossRescaling(t *testing.T) {
	b := startBroker(t)
	var old []*writer
	var saved []operator.Table
	for index := range 3 {
		old = append(old, startWriter(t, b.sink(), 1, index))
		saved = append(saved, old[index].write(index).checkpoint(1))
	}
	// One has committed and used its id again, one has prepared more, and one has rows in flight.
	must(t, old[0].Commit(1))
	old[0].write(10).checkpoint(2)
	old[1].write(11).checkpoint(2)
	must(t, old[2].write(12).flush())

	second := startWriter(t, b.sink(), 2, 1, saved...)
	startWriter(t, b.sink(), 2, 0, saved...)
	b.wantPublished(0, 1, 2)
	err := old[2].Process(0, harness.Rows(numbers, "[13]"))
	if err == nil {
		err = old[2].Prepare(2)
	}
	if !operator.IsTransient(err) {
		t.Errorf("the old attempt was not fenced: %v", err)
	}

	// The second attempt crashes too, and one of its nodes wakes up later.
	must(t, second.write(20).flush())
	third := startWriter(t, b.sink(), 3, 0, saved...)
	startWriter(t, b.sink(), 2, 2).write(21).checkpoint(2)
	third.write(3).checkpoint(2)
	third.swept = time.Time{}
	must(t, third.Commit(2))
	b.wantPublished(0, 1, 2, 3)
	if warnings := strings.Join(third.warnings, ""); warnings != "" {
		t.Errorf("it warned: %s", warnings)
	}
}

func TestACoveredTransactionThatTimedOutIsAnError(t *testing.T) {
	b := startBroker(t)
	s := b.sink()
	s.TransactionTimeout = 3 * time.Second
	w := startWriter(t, s, 1, 0)
	saved := w.write(1).checkpoint(1)
	must(t, w.write(2).flush())
	eventually(t, "the timeouts", func() bool {
		info := b.PartitionInfo("t", 0)
		return info.LastStableOffset == info.HighWatermark
	})
	if err := w.Prepare(2); !operator.IsTransient(err) {
		t.Errorf("one that no checkpoint covers must restart the job: %v", err)
	}
	wantFailure(t, w.Commit(1), "1 rows that a checkpoint covers never reached readers")
	_, err := tryWriter(t, s, numbers, 2, 0, saved)
	wantFailure(t, err, "raise transaction_timeout")
	s.OnLoss = "continue"
	if warnings := strings.Join(startWriter(t, s, 3, 0, saved).warnings, ""); !strings.Contains(warnings, "never reached readers") {
		t.Errorf("it warned: %s", warnings)
	}
	must(t, b.DeleteRecords("t", 0, 2))
	if warnings := strings.Join(startWriter(t, b.sink(), 4, 0, saved).warnings, ""); !strings.Contains(warnings, "cannot confirm") {
		t.Errorf("after retention, it warned: %s", warnings)
	}
}

func TestASinkRetriesAndSaysSo(t *testing.T) {
	b := startBroker(t)
	b.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Err: kerr.NotEnoughReplicasAfterAppend, Count: 2})
	b.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.EndTxn}, Err: kerr.UnknownServerError, Count: 2})
	w := startWriter(t, b.sink(), 1, 0)
	w.write(1).checkpoint(1)
	must(t, w.Commit(1))
	b.wantPublished(1)
	if !strings.Contains(strings.Join(w.warnings, ""), "waiting for Kafka") || w.warnings[len(w.warnings)-1] != "" {
		t.Errorf("it warned: %q", w.warnings)
	}
}

func TestASinkOutlastsBrokersThatHangUp(t *testing.T) {
	b := startBroker(t)
	w := startWriter(t, b.sink(), 1, 0)
	must(t, w.await(w.begin))
	hangUps := 0
	b.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.KeepControl()
		// It hangs up on the transaction's first request, and then on the new connections.
		if key := kmsg.Key(request.Key()); key == kmsg.AddPartitionsToTxn && hangUps == 0 || key == kmsg.ApiVersions && hangUps > 0 && hangUps < 3 {
			hangUps++
			return nil, errors.New("restarting"), true
		}
		return nil, nil, false
	})
	w.write(1).checkpoint(1)
	must(t, w.Commit(1))
	b.wantPublished(1)
}

func TestWhatASinkCannotWriteFailsTheJob(t *testing.T) {
	b := startBroker(t)
	s := b.sink()
	s.TransactionTimeout = time.Hour
	wantFailure(t, startWriter(t, s, 1, 0).Process(0, harness.Rows(numbers, "[1]")), "transaction.max.timeout.ms")

	texts := batch.Schema{{Name: "text", Type: batch.String}}
	w, err := tryWriter(t, b.sink(), texts, 1, 0)
	must(t, err)
	if err = w.Process(0, harness.Rows(texts, `["`+strings.Repeat("x", 2<<20)+`"]`)); err == nil {
		err = w.Prepare(1)
	}
	wantFailure(t, err, "too large")

	s.Topic = "absent"
	_, err = tryWriter(t, s, numbers, 1, 0)
	wantFailure(t, err, `has no topic "absent"`)
}
