package kafka

import (
	"encoding/hex"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tidemark/tidemark/operator"
)

var fresh operator.OpenRequest

func from(position []byte) operator.OpenRequest { return operator.OpenRequest{Position: position} }

func TestAttributesTombstonesAndBadRecords(t *testing.T) {
	b := startBroker(t)
	at := time.UnixMilli(1500)
	b.write(
		&kgo.Record{Key: []byte("7"), Value: []byte(`[{"n":1},{"n":2}]`), Timestamp: at}, &kgo.Record{Value: []byte(`{"n":`), Timestamp: at},
		&kgo.Record{Key: []byte("8"), Timestamp: at}, &kgo.Record{Key: []byte("x"), Value: []byte(`{"n":3}`), Timestamp: at},
		&kgo.Record{Value: []byte(`{"n":4}`), Timestamp: at},
	)
	s := b.source()
	wantFailure(t, open(t, s, fresh).toEnd().err, "t/0:1: the JSON is cut off")
	s.OnError.OnError = "skip"
	open(t, s, fresh).toEnd().wantNumbers(1, 2, 3, 4).wantWarning("tombstones: keep")

	s.Tombstones, s.Schema = "keep", append(s.Schema[:0], column("k", "int", "$key"), column("n", "int", ""), column("o", "int", "$offset"))
	r := open(t, s, fresh).toEnd()
	wantList(t, r.rows, `{"k":7,"n":1,"o":0}`, `{"k":7,"n":2,"o":0}`, `{"k":8,"n":null,"o":2}`, `{"k":null,"n":4,"o":4}`)
	if len(r.skipped) != 2 || !strings.Contains(r.skipped[1], `"place":"t/0:3"`) {
		t.Errorf("set aside %q", r.skipped)
	}
	s.Schema = append(s.Schema[:0], column("k", "string", "$key"), column("ts", "timestamp", "$timestamp"), column("p", "int", "$partition"), column("t", "string", "$topic"))
	if rows := open(t, s, fresh).toEnd().rows; len(rows) != 5 || rows[3] != `{"k":"x","ts":"1970-01-01T00:00:01.5Z","p":0,"t":"t"}` {
		t.Errorf("with no column from the value: %q", rows)
	}
}

func TestRecordsThatGiveNoRowAreCounted(t *testing.T) {
	b := startBroker(t)
	b.write(&kgo.Record{Value: []byte("n,word")}, &kgo.Record{Value: []byte("1,a")}, &kgo.Record{}, &kgo.Record{Value: []byte(" \n")}, &kgo.Record{Value: []byte("2,b")})
	s := b.source()
	s.Format, s.Schema = "csv", append(s.Schema, column("word", "string", ""))
	if r := open(t, s, fresh).toEnd(); r.err != nil || len(r.rows) != 2 || r.passedOver != 3 {
		t.Errorf("read %q and passed over %d: %v", r.rows, r.passedOver, r.err)
	}
}

func TestAStartTimeIsKeptBehindAnOpenTransactionAndInTheFuture(t *testing.T) {
	b := startBroker(t)
	end := b.transact("a", numbered(1)...)
	b.write(numbered(2)...)
	b.write(numbered(3)...)
	s := b.source()
	s.Start = "1970-01-01T00:00:03Z"
	r := open(t, s, fresh).untilBlocked()
	end(kgo.TryCommit)
	r.toEnd().wantNumbers(3)

	start := time.Now().Add(time.Hour)
	s.Start, s.Stop = start.Format(time.RFC3339), never
	if r = open(t, s, fresh).untilSilent(); r.position != nil {
		t.Errorf("it has begun an hour early, at %x", r.position)
	}
}

func TestAChunkEndsEarlyWhenExplodedRowsFillIt(t *testing.T) {
	b := startBroker(t)
	for range 3 {
		b.write(&kgo.Record{Value: []byte(`{"k":"` + strings.Repeat("x", 100_000) + `","v":[0` + strings.Repeat(",0", 11) + `]}`)})
	}
	s := b.source()
	s.Explode, s.Schema = "v", append(s.Schema[:0], column("k", "string", ""))
	first := open(t, s, fresh).toRows(1)
	if rest := open(t, s, from(first.position)).toEnd(); len(first.rows) != 12 || len(rest.rows) != 24 {
		t.Errorf("read %d rows, and then %d", len(first.rows), len(rest.rows))
	}
}

func TestOnlyCommittedRecordsAreReadAndTheStopIsReachedPastOthers(t *testing.T) {
	b := startBroker(t)
	b.transact("a", numbered(1, 2, 3)...)(kgo.TryCommit)
	b.transact("b", numbered(4, 5)...)(kgo.TryAbort)
	b.write(numbered(6)...)
	b.transact("c", numbered(7)...)(kgo.TryAbort)
	end := b.transact("d", numbered(8)...)
	b.write(numbered(9)...)
	waiting := open(t, b.source(), fresh).untilBlocked().wantNumbers(1, 2, 3, 6)

	// The stop is saved with the position, and does not move on.
	first := open(t, b.source(), fresh).toRows(2)
	end(kgo.TryCommit)
	b.write(numbered(10)...)
	if waiting.toEnd().wantNumbers(1, 2, 3, 6, 8, 9); waiting.warnings["transaction in t/0"] != "" {
		t.Errorf("it still says %q", waiting.warnings)
	}
	open(t, b.source(), from(first.position)).toEnd().wantNumbers(3, 6, 8, 9)
}

func TestTheStopIsReachedPastCompactedRecords(t *testing.T) {
	b := startBroker(t)
	must(t, b.CreateTopic("compacted", 1, map[string]string{"cleanup.policy": "compact", "retention.ms": "-1"}))
	write := func(key string, n int) {
		record := numbered(n)[0]
		record.Topic, record.Key = "compacted", []byte(key)
		b.write(record)
	}
	for n, key := range []string{"a", "b", "c", "d"} {
		write(key, n)
	}
	first := open(t, b.source(), operator.OpenRequest{Partition: "compacted/0"}).toRows(2)
	write("d", 4)
	write("e", 5)
	b.Compact()
	open(t, b.source(), operator.OpenRequest{Partition: "compacted/0", Position: first.position}).toEnd().wantNumbers(2)

	// Older brokers drop even the last batch, and then answer with nothing.
	b.write(numbered(1)...)
	b.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.KeepControl()
		response := request.ResponseKind().(*kmsg.FetchResponse)
		empty := kmsg.FetchResponseTopicPartition{HighWatermark: 1, LastStableOffset: 1}
		response.Topics = []kmsg.FetchResponseTopic{{TopicID: request.(*kmsg.FetchRequest).Topics[0].TopicID, Partitions: []kmsg.FetchResponseTopicPartition{empty}}}
		return response, nil, true
	})
	open(t, b.source(), fresh).toEnd().wantNumbers().wantWarning("no records from offset 0 to its stop at 1")
}

func TestStartsAndStops(t *testing.T) {
	b := startBroker(t)
	for _, record := range numbered(1, 2, 3, 4, 5) {
		b.write(record)
	}
	var offsets kadm.Offsets
	offsets.AddOffset("t", 0, 3, -1)
	must(t, kadm.NewClient(b.client()).CommitAllOffsets(t.Context(), "used", offsets))
	for _, c := range []struct {
		start, stop, group string
		want               []int
	}{
		{latest, latest, "", nil},
		{committed, latest, "used", []int{4, 5}},
		{committed, latest, "new", []int{1, 2, 3, 4, 5}},
		{"1970-01-01T00:00:02Z", "1970-01-01T00:00:04Z", "", []int{2, 3}},
		{"2000-01-01", latest, "", nil},
		{earliest, "2000-01-01", "", []int{1, 2, 3, 4, 5}},
		{earliest, time.Now().Add(time.Second).Format(time.RFC3339Nano), "", []int{1, 2, 3, 4, 5}},
	} {
		s := b.source()
		s.Start, s.Stop, s.Group = c.start, c.stop, c.group
		open(t, s, fresh).toEnd().wantNumbers(c.want...)
	}
}

func TestLatestMeansTheSameAfterACrashBeforeTheFirstCheckpoint(t *testing.T) {
	b := startBroker(t)
	b.write(numbered(1)...)
	s := b.source()
	s.Start, s.Stop = latest, never
	open(t, s, fresh).toRows(0).wantNumbers()
	_, err := kadm.NewClient(b.client()).UpdatePartitions(t.Context(), 2, "t")
	must(t, err)
	records := numbered(2, 3)
	records[1].Partition = 1
	b.write(records...)
	open(t, s, fresh).toRows(1).wantNumbers(2)
	open(t, s, operator.OpenRequest{Partition: "t/1"}).toRows(1).wantNumbers(3)
	s.Group = "unpinned"
	open(t, s, operator.OpenRequest{Partition: "t/1", Later: true}).toRows(1).wantNumbers(3)
}

func TestOnlyCheckpointedOffsetsReachTheGroup(t *testing.T) {
	b := startBroker(t)
	b.write(numbered(1, 2, 3, 4)...)
	s := b.source()
	s.Group = "lag"
	r := open(t, s, fresh).toRows(2)
	checkpointed := r.position
	r.toEnd().Reader.(operator.Acknowledger).Acknowledge(checkpointed)
	admin := kadm.NewClient(b.client())
	eventually(t, "the commit", func() bool {
		offsets, _ := admin.FetchOffsets(t.Context(), "lag")
		return offsets["t"][0].At == 2
	})
}

func TestLostRecordsAreAnError(t *testing.T) {
	b := startBroker(t)
	b.write(numbered(1, 2)...)
	s := b.source()
	s.Stop = never
	lenient := *s
	lenient.OnLoss = "continue"
	running := open(t, s, fresh).toRows(2)
	position := running.position

	b.write(numbered(3, 4)...)
	b.write(numbered(5)...)
	running.toRows(5)
	must(t, b.DeleteRecords("t", 0, 4))
	wantFailure(t, open(t, s, from(position)).toEnd().err, "offsets 2 to 3 of t/0 were deleted")
	open(t, &lenient, from(position)).toRows(1).wantNumbers(5).wantWarning("offsets 2 to 3")

	must(t, b.DeleteTopic("t"))
	must(t, b.CreateTopic("t", 1, nil))
	b.write(numbered(6, 7, 8, 9, 10, 11)...)
	wantFailure(t, running.toEnd().err, "deleted and made anew")
	wantFailure(t, open(t, s, from(position)).toEnd().err, "deleted and made anew")
	open(t, &lenient, from(position)).toRows(2).wantNumbers(6, 7).wantWarning("made anew")
}

func TestAReaderWaitsOutAnOutageAndFollowsItsLeader(t *testing.T) {
	b := startBroker(t)
	b.write(numbered(1)...)
	s := b.source()
	s.Stop = never
	r := open(t, s, fresh).toRows(1)
	fault := b.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Err: kerr.KafkaStorageError, Count: -1})
	if r.until(func() bool { return r.warnings[waitingTopic] != "" }); !r.last.Stalled {
		t.Errorf("an outage counts as silence: %v", r.err)
	}
	b.write(numbered(2)...)
	must(t, b.MoveTopicPartition("t", 0, (b.LeaderFor("t", 0)+1)%3))
	fault.Remove()
	if r.toRows(2).wantNumbers(1, 2); r.warnings[waitingTopic] != "" {
		t.Errorf("it still says %q", r.warnings[waitingTopic])
	}
}

func TestStoredPositionsKeepOpening(t *testing.T) {
	stored, err := hex.DecodeString("01" + "0000000000000105" + "ffffffffffffffff" + strings.Repeat("ab", 16) + "0000002c0200")
	must(t, err)
	p, learned, err := parsePosition(stored)
	if err != nil || p.next != 261 || p.stop != unknown || p.topicID[15] != 0xab || string(append(p.encode(), learned...)) != string(stored) {
		t.Errorf("got %+v, %x, %v", p, learned, err)
	}
	_, _, err = parsePosition(stored[:20])
	wantFailure(t, err, "damaged")
	_, _, err = parsePosition([]byte{2})
	wantFailure(t, err, "later release")
}

func TestSourceSettingsThatCannotWork(t *testing.T) {
	for want, change := range map[string]func(*sourceSettings){
		"broker 2 is not an address":     func(s *sourceSettings) { s.Brokers = []string{"a:1, kafka://me:secret@b:2"} },
		"cannot be a topic's name":       func(s *sourceSettings) { s.Topics = []string{"a/b"} },
		"is not a place to start":        func(s *sourceSettings) { s.Start = "oldest" },
		"name it with group":             func(s *sourceSettings) { s.Start = committed },
		"records have no header":         func(s *sourceSettings) { s.Format, s.Header = "csv", new(true) },
		"$offset cannot be read as bool": func(s *sourceSettings) { s.Schema = append(s.Schema, column("o", "bool", "$offset")) },
		"is not a mechanism":             func(s *sourceSettings) { s.SASL = &saslSettings{"kerberos", "me", "secret"} },
		"needs its key":                  func(s *sourceSettings) { s.TLS = &tlsSettings{CertFile: "client.pem"} },
	} {
		s := newSourceSettings().(*sourceSettings)
		s.Brokers, s.Topics, s.Schema = []string{"a:1"}, []string{"t"}, append(s.Schema, column("n", "int", ""))
		change(s)
		_, err := s.Plan(&operator.Planner{})
		if wantFailure(t, err, want); err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%v shows the password", err)
		}
	}
}
