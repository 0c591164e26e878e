package kafka

import (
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
	"github.com/tidemark/tidemark/runtime/harness"
)

func TestRowsAppearWhenTheirCheckpointIsCommitted(t *testing.T) {
	b := startBroker(t)
	w := startWriter(t, b.sink(), alone(1))
	w.checkpoint(1)
	w.write(1).checkpoint(2)
	w.write(2).checkpoint(4)
	w.write(3)
	must(t, w.flushed().Commit(1))
	if stable := b.PartitionInfo("t", 0).LastStableOffset; stable != 0 {
		t.Errorf("readers may go up to offset %d", stable)
	}
	must(t, w.Commit(3))
	open(t, b.source(), fresh).untilBlocked().wantNumbers(1)
	must(t, w.Commit(4))
	must(t, w.Close())
	b.wantPublished(1, 2)
}

func TestKeysAndCSV(t *testing.T) {
	b := startBroker(t)
	schema := batch.Schema{{Name: "id", Type: batch.String}, {Name: "n", Type: batch.Int}}
	for attempt, key := range []string{"id", "n"} {
		s := b.sink()
		s.Key, s.Format = key, "csv"
		w, err := tryWriter(t, s, schema, alone(uint64(attempt+1)))
		must(t, err)
		must(t, w.Process(0, harness.Rows(schema, `["a,b", 1]`, `[null, 2]`, `["", 3]`)))
		w.checkpoint(1)
		must(t, w.Commit(1))
	}
	var got []string
	for consumer := b.client(kgo.ConsumeTopics("t"), kgo.FetchIsolationLevel(kgo.ReadCommitted())); len(got) < 6; {
		for _, record := range consumer.PollFetches(t.Context()).Records() {
			got = append(got, fmt.Sprintf("%s %t %s", record.Key, record.Key == nil, record.Value))
		}
	}
	wantList(t, got, `a,b false "a,b",1`, " true ,2", ` false "",3`, `1 false "a,b",1`, "2 false ,2", `3 false "",3`)
}

func TestASinkRetriesAndSaysSo(t *testing.T) {
	b := startBroker(t)
	b.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Err: kerr.NotEnoughReplicasAfterAppend, Count: 2})
	b.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.EndTxn}, Err: kerr.UnknownServerError, Count: 2})
	w := startWriter(t, b.sink(), alone(1))
	w.write(1).checkpoint(1)
	must(t, w.Commit(1))
	b.wantPublished(1)
	if !strings.Contains(strings.Join(w.warnings, ""), "waiting for Kafka") || w.warnings[len(w.warnings)-1] != "" {
		t.Errorf("it warned: %q", w.warnings)
	}
}

func TestASinkOutlastsBrokersThatHangUp(t *testing.T) {
	b := startBroker(t)
	w := startWriter(t, b.sink(), alone(1))
	must(t, w.begin(w.openFor("t", w.freeID)))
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
	wantFailure(t, startWriter(t, s, alone(1)).Process(0, harness.Rows(numbers, "[1]")), "transaction.max.timeout.ms")

	s.Topic = "absent"
	_, err := tryWriter(t, s, numbers, alone(1))
	wantFailure(t, err, `has no topic "absent"`)
}
