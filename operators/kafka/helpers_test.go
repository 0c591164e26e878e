package kafka

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/goleak"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
	"github.com/tidemark/tidemark/runtime/harness"
)

func TestMain(m *testing.M) {
	lookups = 3
	goleak.VerifyTestMain(m)
}

// patience only turns a hang into a failure.
const patience = 30 * time.Second

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantList(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func wantFailure(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || operator.IsTransient(err) || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v (transient: %t), want a failure with %q", err, operator.IsTransient(err), part)
	}
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// broker is a cluster with the topic "t", which has one partition.
type broker struct {
	*kfake.Cluster
	t *testing.T
}

func startBroker(t *testing.T, options ...kfake.Opt) broker {
	t.Parallel()
	cluster, err := kfake.NewCluster(append(options, kfake.SeedTopics(1, "t"))...)
	must(t, err)
	t.Cleanup(cluster.Close)
	return broker{cluster, t}
}

func (b broker) client(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(b.ListenAddrs()...), kgo.DefaultProduceTopic("t"), kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
	must(b.t, err)
	b.t.Cleanup(client.Close)
	return client
}

func (b broker) write(records ...*kgo.Record) {
	must(b.t, b.client().ProduceSync(b.t.Context(), records...).FirstErr())
}

func numbered(numbers ...int) (records []*kgo.Record) {
	for _, n := range numbers {
		records = append(records, &kgo.Record{Value: fmt.Appendf(nil, `{"n":%d}`, n), Timestamp: time.Unix(int64(n), 0)})
	}
	return records
}

// transact writes in a transaction, and returns the way to end it.
func (b broker) transact(id string, records ...*kgo.Record) func(kgo.TransactionEndTry) {
	client := b.client(kgo.TransactionalID(id))
	must(b.t, client.BeginTransaction())
	must(b.t, client.ProduceSync(b.t.Context(), records...).FirstErr())
	return func(commit kgo.TransactionEndTry) { must(b.t, client.EndTransaction(b.t.Context(), commit)) }
}

func column(name, kind, from string) operator.Entry[format.Column] {
	return operator.Entry[format.Column]{Name: name, Value: format.Column{Type: kind, From: from}}
}

// source returns settings that read the column n up to the end of "t".
func (b broker) source() *sourceSettings {
	s := newSourceSettings().(*sourceSettings)
	s.Brokers, s.Topics, s.Stop, s.Schema = b.ListenAddrs(), []string{"t"}, latest, operator.Named[format.Column]{column("n", "int", "")}
	return s
}

// reading is one reader, and all that it has given.
type reading struct {
	operator.Reader
	t             *testing.T
	plan          *operator.Plan
	rows, skipped []string
	warnings      map[string]string
	last          operator.Chunk
	position      []byte
	passedOver    int
	reads         int
	err           error
}

func open(t *testing.T, s *sourceSettings, request operator.OpenRequest) *reading {
	t.Helper()
	plan, err := s.Plan(&operator.Planner{})
	must(t, err)
	if request.Partition == "" {
		request.Partition = "t/0"
	}
	request.Instance = operator.Instance{Job: "job", Operator: "in", BatchRows: 2}
	reader, err := plan.Source.Open(t.Context(), request)
	must(t, err)
	t.Cleanup(func() { _ = reader.Close() })
	return &reading{Reader: reader, t: t, plan: plan, warnings: map[string]string{}}
}

// until reads until the condition holds, the partition ends, or there is an error.
func (r *reading) until(condition func() bool) *reading {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	for r.err == nil && !r.last.Ended && !condition() {
		if r.last, r.err = r.Read(ctx); ctx.Err() != nil {
			r.t.Fatalf("gave up with %q and %q", r.rows, r.warnings)
		}
		if r.reads++; r.last.Rows != nil {
			must(r.t, r.plan.Outputs[0].Check(r.last.Rows))
			r.rows = append(r.rows, harness.Lines(r.plan.Outputs[0].Schema, r.last.Rows)...)
		}
		if r.last.Errors != nil {
			r.skipped = append(r.skipped, harness.Lines(operator.ErrorsOutput.Schema, r.last.Errors)...)
		}
		if r.passedOver += r.last.PassedOver; r.last.Position != nil {
			r.position = r.last.Position
		}
		for topic, warning := range r.last.Warnings {
			r.warnings[topic] = warning
		}
	}
	return r
}

func (r *reading) toEnd() *reading { return r.until(func() bool { return false }) }

func (r *reading) untilBlocked() *reading {
	return r.until(func() bool { return r.warnings["transaction in t/0"] != "" })
}

func (r *reading) toRows(count int) *reading {
	return r.until(func() bool { return len(r.rows) >= count && r.position != nil })
}

func (r *reading) wantNumbers(numbers ...int) *reading {
	r.t.Helper()
	must(r.t, r.err)
	var want []string
	for _, record := range numbered(numbers...) {
		want = append(want, string(record.Value))
	}
	wantList(r.t, r.rows, want...)
	return r
}

func (r *reading) wantWarning(part string) {
	r.t.Helper()
	if all := fmt.Sprint(r.warnings); !strings.Contains(all, part) {
		r.t.Errorf("%q is not in %s", part, all)
	}
}
