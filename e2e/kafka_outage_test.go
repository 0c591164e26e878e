package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func (k *kafka) isOpenIn(topic string) bool {
	for _, info := range k.PartitionInfos(topic) {
		if info.LastStableOffset < info.HighWatermark {
			return true
		}
	}
	return false
}

func TestKafkaLosesNothingWhilePostgresIsDown(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"with checkpoints": {"--state", "state"}, "without": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db, link := newPostgres(t), startProxy(t)
			link.aimAt(db.url.Host)
			indirect := *db.url
			indirect.Host = fmt.Sprint("127.0.0.1:", link.port())
			k, w := startKafka(t)
			w.write("job.yaml", `name: both
parallelism: 2
checkpoint: {interval: 200ms}
operators:
  - {id: in, type: kafka-source, brokers: "${KAFKA}", topics: in, schema: {n: int}}
  - {id: stored, type: postgres-sink, input: in, url: "${DATABASE}", table: numbers}
  - {id: out, type: kafka-sink, input: in, brokers: "${KAFKA}", topic: out, key: n, transaction_timeout: 2s}
`)
			run := w.with("DATABASE=" + indirect.String()).start(append([]string{"run", "job.yaml"}, flags...)...)
			want := []string{`{"n":1}` + "\n", `{"n":2}` + "\n", `{"n":3}` + "\n"}
			k.write(0, want[0])
			eventually(t, "the first row", func() bool { return len(k.published()) == 1 })
			eventually(t, "PostgreSQL to have it", func() bool { return len(db.query("SELECT n::text FROM numbers")) == 1 })

			link.aimAt("")
			link.cut()
			k.write(0, want[1])
			eventually(t, "a transaction", func() bool { return k.isOpenIn("out") })
			eventually(t, "it to be aborted", func() bool { return !k.isOpenIn("out") })
			link.aimAt(db.url.Host)
			k.write(0, want[2])
			eventually(t, "the job to carry on", func() bool {
				if stderr := run.stderr.String(); strings.Contains(stderr, "the job failed") {
					t.Fatal(stderr)
				}
				return len(db.query("SELECT n::text FROM numbers")) == 3
			})
			eventually(t, "the last row", func() bool { return len(k.published()) >= 3 })
			sameRows(t, "the topic", k.published(), want)
		})
	}
}

func TestKafkaRowsBehindAnOpenTransactionAreNotLate(t *testing.T) {
	t.Parallel()
	k, w := startKafka(t)
	w.write("job.yaml", `name: held
operators:
  - {id: in, type: kafka-source, brokers: "${KAFKA}", topics: in, schema: {ts: timestamp(unix_ms)}}
  - {id: timed, type: watermark, input: in, time: ts, idle_after: 100ms}
  - {id: counts, type: window, input: timed, tumbling: 10s, aggregate: {n: count()}}
  - {id: out, type: stdout-sink, input: counts}
`)
	producer := k.connect(kgo.TransactionalID("slow"), kgo.DefaultProduceTopic("in"), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	must(t, producer.BeginTransaction())
	must(t, producer.ProduceSync(t.Context(), &kgo.Record{Partition: 1, Value: []byte(`{"ts":2000}`)}, &kgo.Record{Partition: 1, Value: []byte(`{"ts":30000}`)}).FirstErr())
	k.write(0, `{"ts":1000}`, `{"ts":30000}`)
	run := w.start("run", "job.yaml")
	fetches := k.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Topic: "in", Partitions: []int32{1}, Observe: true, Count: -1})
	eventually(t, "many times idle_after", func() bool { return fetches.Hits() >= 20 })
	must(t, producer.EndTransaction(t.Context(), kgo.TryCommit))
	run.await(&run.stdout, "window_start.*\n")
	contains(t, run.stdout.String(), `"window_end":"1970-01-01T00:00:10Z","n":2}`)
}

func TestKafkaRowsOfAnAbortedTransactionAreSentAgainAfterACrash(t *testing.T) {
	t.Parallel()
	k, w := startKafka(t)
	w.write("job.yaml", `name: crashing
operators:
  - {id: in, type: kafka-source, brokers: "${KAFKA}", topics: in, stop: latest, schema: {n: int}}
  - {id: out, type: kafka-sink, input: in, brokers: "${KAFKA}", topic: out, key: n}
`)
	var want []string
	for n := range 30 {
		want = append(want, fmt.Sprintf(`{"n":%d}`+"\n", n))
		k.write(int32(n%3), want[n])
	}
	// The second run crashes too, once a checkpoint covers what it has sent again.
	for _, parallelism := range []string{"2", "3"} {
		resent := parallelism == "3"
		commits := k.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.EndTxn}, Count: -1, When: func(request kmsg.Request) bool {
			return strings.Contains(request.(*kmsg.EndTxnRequest).TransactionalID, ".again-") == resent
		}})
		run := w.start("run", "job.yaml", "--state", "state", "--parallelism", parallelism)
		eventually(t, "a commit", func() bool { return commits.Hits() > 0 })
		run.kill()
		open, err := kadm.NewClient(k.client).ListTransactions(t.Context(), nil, []string{"Ongoing"})
		must(t, err)
		for id := range open {
			_, _, err := k.connect(kgo.TransactionalID(id)).ProducerID(t.Context())
			must(t, err)
		}
		commits.Remove()
		sameRows(t, "the topic after a crash", k.published(), nil)
	}
	w.run(0, "run", "job.yaml", "--state", "state", "--parallelism", "1")
	sameRows(t, "the topic", k.published(), want)
}

func TestAKafkaSinkThatHoldsMuchBringsTheCheckpointForward(t *testing.T) {
	t.Parallel()
	k, w := startKafka(t)
	w.write("job.yaml", `name: wide
parallelism: 1
checkpoint: {interval: 1h}
operators:
  - {id: in, type: kafka-source, brokers: "${KAFKA}", topics: in, schema: {text: string}}
  - {id: out, type: kafka-sink, input: in, brokers: "${KAFKA}", topic: out}
`)
	k.write(0, slices.Repeat([]string{`{"text":"` + strings.Repeat("x", 900_000) + `"}`}, 80)...)
	commits := k.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.EndTxn}, Observe: true, Count: -1})
	w.start("run", "job.yaml", "--state", "state")
	eventually(t, "a commit", func() bool { return commits.Hits() > 0 })
}
