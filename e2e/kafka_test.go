package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// kafka is a cluster with the topics "in" and "out", of three partitions each.
type kafka struct {
	*kfake.Cluster
	t      *testing.T
	client *kgo.Client
	// down makes the brokers hang up on every request.
	down    atomic.Bool
	hangUps atomic.Int32
}

// startKafka returns the workspace with the brokers in ${KAFKA}.
func startKafka(t *testing.T) (*kafka, *workspace) {
	fake, err := kfake.NewCluster(kfake.SeedTopics(3, "in", "out"))
	must(t, err)
	t.Cleanup(fake.Close)
	k := &kafka{Cluster: fake, t: t}
	k.Control(func(kmsg.Request) (kmsg.Response, error, bool) {
		k.KeepControl()
		if k.down.Load() {
			k.hangUps.Add(1)
			return nil, errors.New("down"), true
		}
		return nil, nil, false
	})
	k.client = k.connect(kgo.DefaultProduceTopic("in"), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.MetadataMinAge(50*time.Millisecond))
	return k, newWorkspace(t).with("KAFKA=" + strings.Join(k.ListenAddrs(), ","))
}

func (k *kafka) connect(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.AlwaysRetryEOF(), kgo.SeedBrokers(k.ListenAddrs()...))...)
	must(k.t, err)
	k.t.Cleanup(client.Close)
	return client
}

func (k *kafka) write(partition int32, values ...string) {
	for _, value := range values {
		must(k.t, k.client.ProduceSync(k.t.Context(), &kgo.Record{Partition: partition, Value: []byte(value)}).FirstErr())
	}
}

// published returns the committed values of "out" as lines, once no transaction is open.
func (k *kafka) published() (lines []string) {
	ends := map[int32]int64{}
	eventually(k.t, "all transactions to end", func() bool {
		for _, info := range k.PartitionInfos("out") {
			if info.LastStableOffset < info.HighWatermark {
				return false
			}
			if info.HighWatermark > 0 {
				ends[info.Partition] = info.HighWatermark
			}
		}
		return true
	})
	ctx, cancel := context.WithTimeout(k.t.Context(), patience)
	defer cancel()
	consumer := k.connect(kgo.ConsumeTopics("out"), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords())
	defer consumer.Close()
	for len(ends) > 0 {
		fetches := consumer.PollFetches(ctx)
		must(k.t, fetches.Err())
		for _, record := range fetches.Records() {
			if !record.Attrs.IsControl() {
				lines = append(lines, string(record.Value)+"\n")
			}
			if record.Offset+1 >= ends[record.Partition] {
				delete(ends, record.Partition)
			}
		}
	}
	return lines
}

// windowsJob reads with the source given. The faults watch "timed" and out/pairs.
const windowsJob = `name: windows
parallelism: 3
checkpoint: {interval: 200ms}
operators:
  - {id: in, %s, schema: {key: string, ts: timestamp(unix_ms), value: int}}
  - {id: timed, type: watermark, input: in, time: ts, delay: 1s, emit: 20ms}
  - {id: sums, type: window, input: timed, key: [key], tumbling: 2s, aggregate: {n: count(), total: sum(value)}}
  - {id: pairs, type: file-sink, input: sums, path: %s}
`

const kafkaSink = `  - {id: out, type: kafka-sink, input: sums, brokers: "${KAFKA}", topic: out, key: key}` + "\n"

// trickle writes disordered rows to "in" until it is stopped, and then gives them by partition.
func (k *kafka) trickle(random *rand.Rand) (stop func() [3][]string) {
	var written [3][]string
	ctx, cancel := context.WithCancel(k.t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for row := 0; ctx.Err() == nil; row++ {
			for partition := range written {
				value := fmt.Sprintf(`{"key":"k%d","ts":%d,"value":%d}`, random.IntN(12), 1_700_000_000_000+row*200-random.IntN(2500), random.IntN(100))
				written[partition] = append(written[partition], value)
				k.client.Produce(context.Background(), &kgo.Record{Partition: int32(partition), Value: []byte(value)}, k.mustSettle)
			}
			time.Sleep(5 * time.Millisecond)
		}
	}()
	return func() [3][]string {
		cancel()
		<-done
		must(k.t, k.client.Flush(k.t.Context()))
		return written
	}
}

func (c *cluster) untilWaitingForKafka(id string, waiting bool) {
	c.t.Helper()
	c.until(id, fmt.Sprint("waiting for Kafka to be ", waiting), func(jobStatus) bool {
		_, answer := c.post("GetJob", fmt.Sprintf(`{"job": %q}`, id))
		var job struct{ Warnings []string }
		must(c.t, json.Unmarshal([]byte(answer), &job))
		return strings.Contains(fmt.Sprint(job.Warnings), "waiting for Kafka") == waiting
	})
}

func TestKafkaToWindowToKafkaIsExactThroughFaults(t *testing.T) {
	t.Parallel()
	k, w := startKafka(t)
	seed := uint64(*firstSeed)
	w.write("job.yaml", fmt.Sprintf(windowsJob, `type: kafka-source, brokers: "${KAFKA}", topics: in, group: lag`, "out/pairs")+kafkaSink)
	stop := k.trickle(rand.New(rand.NewPCG(seed, 0)))
	c := startCluster(w, faultWorkers, "--failure-timeout", "2s")
	o := &ordeal{c, c.submit("job.yaml"), rand.New(rand.NewPCG(seed, 1))}
	for _, next := range o.random.Perm(len(faults)) {
		o.pause(300 * time.Millisecond)
		before := o.untilProcessing(o.id, 0)
		faults[next].inject(o, before)
		o.replenish(faultWorkers)
		o.untilProcessing(o.id, before.Attempt)
	}
	before := o.untilCheckpoints(o.id, 1)
	o.run(0, "rescale", o.id, "--parallelism", "2")
	o.untilProcessing(o.id, before.Attempt)
	k.down.Store(true)
	o.untilWaitingForKafka(o.id, true)
	k.down.Store(false)
	o.untilWaitingForKafka(o.id, false)

	total := 0
	for partition, values := range stop() {
		w.write(fmt.Sprintf("in/%d.json", partition), strings.Join(values, "\n"))
		total += len(values)
	}
	o.until(o.id, "all rows to be read", func(s jobStatus) bool { return s.Read >= float64(total) && s.State == "running" })
	eventually(t, "the group to catch up", func() bool {
		offsets, _ := kadm.NewClient(k.client).FetchOffsets(t.Context(), "lag")
		return offsets["in"][0].At+offsets["in"][1].At+offsets["in"][2].At == int64(total)
	})
	o.run(0, "drain", o.id)
	o.untilState(o.id, "finished")

	w.write("want.yaml", fmt.Sprintf(windowsJob, `type: file-source, paths: [in/*.json]`, "want/pairs"))
	w.run(0, "run", "want.yaml")
	want := w.published("want/pairs")
	if len(want) < 100 {
		t.Errorf("%d results are too few to test anything", len(want))
	}
	sameRows(t, "the folder", w.published("out/pairs"), want)
	sameRows(t, "the topic", k.published(), want)
}

func TestKafkaRunWaitsForTheBrokersStartsAtLatestAndFindsNewPartitions(t *testing.T) {
	k, w := startKafka(t)
	w.write("job.yaml", `name: tail
parallelism: 2
checkpoint: {interval: 1h}
operators:
  - id: in
    type: kafka-source
    brokers: ${KAFKA}
    topics: [in]
    group: tail
    start: latest
    rescan: 50ms
    tls: false
    format: csv
    schema: {word: string, partition: {type: int, from: $partition}}
  - {id: out, type: stdout-sink, input: in}
`)
	k.write(0, "old")
	k.down.Store(true)
	first := w.start("run", "job.yaml", "--state", "state")
	eventually(t, "the job to keep trying", func() bool { return k.hangUps.Load() > 12 })
	k.down.Store(false)
	admin := kadm.NewClient(k.client)
	eventually(t, "the start to be fixed", func() bool {
		offsets, _ := admin.FetchOffsets(t.Context(), "tail")
		return len(offsets["in"]) == 3
	})
	first.kill()

	k.write(0, "meanwhile")
	second := w.start("run", "job.yaml", "--state", "state")
	second.await(&second.stdout, "meanwhile")
	_, err := admin.UpdatePartitions(t.Context(), 4, "in")
	must(t, err)
	k.client = k.connect(kgo.DefaultProduceTopic("in"), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	k.write(3, "added")
	second.await(&second.stdout, "added.*\n")
	if got := first.stdout.String() + second.stdout.String(); got != `{"word":"meanwhile","partition":0}`+"\n"+`{"word":"added","partition":3}`+"\n" {
		t.Errorf("got %s", got)
	}
}

func TestKafkaCarriesMoreThanItsBuffersHold(t *testing.T) {
	_, w := startKafka(t)
	w.write("write.yaml", `name: write
operators:
  - {id: rows, type: generator-source, rows: 150000}
  - {id: out, type: kafka-sink, input: rows, brokers: "${KAFKA}", topic: in}
`)
	w.write("read.yaml", `name: read
operators:
  - {id: in, type: kafka-source, brokers: "${KAFKA}", topics: in, stop: latest, schema: {ts: timestamp}}
  - {id: timed, type: watermark, input: in, time: ts, max_drift: 1m}
  - {id: all, type: window, input: timed, tumbling: 100d, aggregate: {n: count(), times: count_distinct(ts)}}
  - {id: out, type: stdout-sink, input: all}
`)
	w.run(0, "run", "write.yaml", "--parallelism", "1")
	contains(t, w.run(0, "run", "read.yaml", "--parallelism", "2").stdout.String(), `"n":150000,"times":150000}`)
}

func TestKafkaOutputIsReadBackByKcat(t *testing.T) {
	if _, err := exec.LookPath("kcat"); err != nil && os.Getenv("TIDEMARK_TEST_ALL") != "" {
		t.Fatal("TIDEMARK_TEST_ALL is set, but kcat is not on PATH")
	} else if err != nil {
		t.Skip("kcat is not on PATH; .ci/run installs it")
	}
	k, w := startKafka(t)
	k.write(0, `{"key":"a","ts":1000,"value":1}`, `{"key":"b","ts":2500,"value":2}`)
	k.write(2, `{"key":"a","ts":1999,"value":4}`)
	w.write("job.yaml", fmt.Sprintf(windowsJob, `type: kafka-source, brokers: "${KAFKA}", topics: in, stop: latest`, "out/pairs")+kafkaSink)
	w.run(0, "run", "job.yaml")

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	kcat := exec.CommandContext(ctx, "kcat", "-C", "-b", k.ListenAddrs()[0], "-t", "out", "-e", "-q", "-X", "isolation.level=read_committed", "-f", `%k %s\n`)
	kcat.Stderr = t.Output()
	output, err := kcat.Output()
	must(t, err)
	sameRows(t, "kcat's output", strings.Split(strings.TrimSpace(string(output)), "\n"), []string{
		`a {"key":"a","window_start":"1970-01-01T00:00:00Z","window_end":"1970-01-01T00:00:02Z","n":2,"total":5}`,
		`b {"key":"b","window_start":"1970-01-01T00:00:02Z","window_end":"1970-01-01T00:00:04Z","n":1,"total":2}`,
	})
}

func (k *kafka) mustSettle(_ *kgo.Record, err error) {
	if err != nil {
		k.t.Errorf("the test's own producer lost a record: %v", err)
	}
}
