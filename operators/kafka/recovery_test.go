package kafka

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/codec"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/keys"
)

func TestRecoveryFinishesWhatIsCoveredAndAbortsTheRestAcrossRescaling(t *testing.T) {
	b := startBroker(t)
	var old []*writer
	var saved []operator.Table
	for index := range 3 {
		old = append(old, startWriter(t, b.sink(), among(1, index, 3)))
		saved = append(saved, old[index].write(index).checkpoint(1)...)
	}
	// One has committed, one has prepared more, and one has rows in flight.
	must(t, old[0].Commit(1))
	old[0].write(10).checkpoint(2)
	old[1].write(11).checkpoint(2)
	old[2].write(12).flushed()

	second := startWriter(t, b.sink(), among(2, 1, 2), saved...)
	startWriter(t, b.sink(), among(2, 0, 2), saved...)
	b.wantPublished(0, 1, 2)
	err := old[2].Process(0, harness.Rows(numbers, "[13]"))
	if err == nil {
		err = old[2].Prepare(2)
	}
	if !operator.IsTransient(err) {
		t.Errorf("the old attempt was not fenced: %v", err)
	}

	// The second attempt crashes too, and one of its nodes wakes up later.
	second.write(20).flushed()
	third := startWriter(t, b.sink(), alone(3), saved...)
	startWriter(t, b.sink(), among(2, 2, 3)).write(21).checkpoint(2)
	third.swept = time.Time{}
	third.write(3).publish(2)
	b.wantPublished(0, 1, 2, 3)
	if warnings := strings.Join(third.warnings, ""); warnings != "" {
		t.Errorf("it warned: %s", warnings)
	}
}

func TestAnAbortedTransactionIsSentAgainOnceThroughMoreCrashes(t *testing.T) {
	b := startBroker(t)
	first := startWriter(t, b.sink(), alone(1))
	first.write(1).publish(1)
	first.write(2, 3).checkpoint(2)
	// The later transaction is still open, and must not overtake the aborted one.
	saved := first.write(4).checkpoint(3)
	first.abortFirst()

	startWriter(t, b.sink(), alone(2), saved...).write(5).flushed()
	startWriter(t, b.sink(), alone(3), saved...).write(5).checkpoint(4)
	fourth := startWriter(t, b.sink(), alone(4), saved...)
	saved = fourth.write(5).checkpoint(4)
	fourth.abortFirst()
	saved = startWriter(t, b.sink(), alone(5), saved...).write(6).publish(5)
	startWriter(t, b.sink(), alone(6), saved...).publish(6)
	b.wantPublished(1, 2, 3, 4, 5, 6)
}

func TestRowsSentAgainKeepEachKeysOrderAcrossRescaling(t *testing.T) {
	b := startBroker(t)
	schema := batch.Schema{{Name: "n", Type: batch.Int}, {Name: "key", Type: batch.String}}
	s := b.sink()
	s.Key = "key"
	const keyCount = 12
	var saved []operator.Table
	for round, parallelism := range []int{2, 3, 1, 4} {
		restored := saved
		saved = nil
		// The instances start from the last, and so write before the first has recovered.
		for index := parallelism - 1; index >= 0; index-- {
			w, err := tryWriter(t, s, schema, among(uint64(round+1), index, parallelism), restored...)
			must(t, err)
			for key := range keyCount {
				row := harness.Rows(schema, fmt.Sprintf(`[%d, "k%d"]`, round*keyCount+key, key))
				if keys.Owner(keys.Group(keys.Hash(nil, row.Columns[1:], 1)[0]), parallelism) == index {
					must(t, w.Process(0, row))
				}
			}
			if saved = append(saved, w.checkpoint(1)...); round == 3 {
				must(t, w.Commit(1))
			} else if index != 1 {
				w.abortFirst()
			}
		}
	}
	source := b.source()
	source.Schema = append(source.Schema, column("key", "string", "$key"))
	rows := open(t, source, fresh).toEnd().rows
	for key := range keyCount {
		var want []string
		for round := range 4 {
			want = append(want, fmt.Sprintf(`{"n":%d,"key":"k%d"}`, round*keyCount+key, key))
		}
		wantList(t, slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return !strings.Contains(row, fmt.Sprintf(`"k%d"`, key)) }), want...)
	}
}

func TestASavepointsAbortedRowsAreSentAgainByOnlyOneJob(t *testing.T) {
	b := startBroker(t)
	b.listCommits()
	first := startWriter(t, b.sink(), alone(1))
	savepoint := first.write(1).checkpoint(1)
	// What the old job leaves open does not hold the new one up.
	first.write(9).flushed()
	first.abortFirst()
	for _, job := range []string{"second", "third"} {
		instance := alone(1)
		instance.Job = job
		startWriter(t, b.sink(), instance, savepoint...).publish(2)
	}
	must(t, first.Close())
	b.wantPublished(1)
}

func TestASavepointWhoseRowsWerePartlySentAgainIsRefused(t *testing.T) {
	b := startBroker(t)
	b.listCommits()
	s := b.sink()
	s.Key = "n"
	first := startWriter(t, s, alone(1))
	savepoint := first.write(1, 2, 3, 4, 5, 6, 7, 8).checkpoint(1)
	first.abortFirst()
	startWriter(t, s, among(2, 1, 2), savepoint...).checkpoint(2)
	startWriter(t, s, among(2, 0, 2), savepoint...).publish(2)
	_, err := tryWriter(t, s, numbers, alone(3), savepoint...)
	wantFailure(t, err, "whether all of them were published")
}

func TestTheCoordinatorSettlesTheLatestCheckpointWithoutTheLog(t *testing.T) {
	b := startBroker(t)
	w := startWriter(t, b.sink(), alone(1))
	saved := w.write(1).publish(1)
	next := w.write(2).checkpoint(2)
	w.abortFirst()
	b.describeAbort(w.prepared[0].producerID, w.prepared[0].epoch+1)
	denied := b.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Err: kerr.TopicAuthorizationFailed, Count: -1})
	startWriter(t, b.sink(), alone(2), saved...).publish(2)
	startWriter(t, b.sink(), alone(3), next...).publish(3)
	denied.Remove()
	b.wantPublished(1, 2)
}

func TestAMarkerOutlastsRecordsThatCompactionRemoves(t *testing.T) {
	b := startBroker(t)
	must(t, b.CreateTopic("compacted", 1, map[string]string{"cleanup.policy": "compact", "retention.ms": "-1"}))
	s := b.sink()
	s.Topic, s.Key = "compacted", "n"
	// Only the record 1 is left, and the witness is the last.
	saved := startWriter(t, s, alone(1)).write(1, 2).publish(1)
	startWriter(t, s, alone(2), saved...).write(2).publish(2)
	b.Compact()
	b.forget()
	if w := startWriter(t, s, alone(3), saved...); len(w.open) > 0 || len(w.warnings) > 0 {
		t.Errorf("it sends %d transactions again, and warned %q", len(w.open), w.warnings)
	}
}

func TestATransactionThatLeftNoTraceIsNotGuessedAt(t *testing.T) {
	b := startBroker(t)
	s := b.sink()
	w := startWriter(t, s, alone(1))
	saved := w.write(1).checkpoint(1)
	w.abortFirst()
	must(t, b.DeleteRecords("t", 0, 2))
	_, err := tryWriter(t, s, numbers, alone(2), saved...)
	wantFailure(t, err, "cannot show whether the 1 rows")

	s.OnLoss = carryOn
	w = startWriter(t, s, alone(3), saved...)
	w.write(2).publish(2)
	w.wantWarning("were not sent again")
	s.OnLoss = resend
	startWriter(t, s, alone(4), saved...).publish(2)
	b.wantPublished(2, 1)
}

func TestAnEarlierTopicGetsItsRowsOrIsLetGo(t *testing.T) {
	b := startBroker(t)
	var saved []operator.Table
	for index, topic := range []string{"t", "deleted", "remade"} {
		_ = b.CreateTopic(topic, 1, nil)
		s := b.sink()
		s.Topic = topic
		w := startWriter(t, s, among(1, index, 3))
		saved = append(saved, w.write(index).checkpoint(1)...)
		w.abortFirst()
	}
	must(t, b.DeleteTopic("deleted"))
	must(t, b.DeleteTopic("remade"))
	must(t, b.CreateTopic("remade", 1, nil))
	s := b.sink()
	s.Topic = "remade"
	w := startWriter(t, s, alone(2), saved...)
	w.write(7).publish(2)
	w.wantWarning("the topic deleted has been deleted")
	w.wantWarning("the topic remade has been deleted")
	b.wantPublished(0)
	open(t, b.source(), operator.OpenRequest{Partition: "remade/0"}).toEnd().wantNumbers(7)
}

func TestStateWithNoRecordsRestores(t *testing.T) {
	stored, err := os.ReadFile("testdata/transactions-without-records.pb")
	must(t, err)
	var encoded pb.Batch
	must(t, proto.Unmarshal(stored, &encoded))
	rows, err := codec.Decode(&encoded)
	must(t, err)
	saved := operator.Table{Name: transactionsTable, Rows: rows}
	// kfake derives a producer from its id, so this is the transaction that was saved.
	const id = "tidemark.job.out.1.0.0"

	t.Run("open, and then committed", func(t *testing.T) {
		b := startBroker(t)
		b.transact(id, numbered(1)...)
		startWriter(t, b.sink(), alone(2), saved)
		b.forget()
		startWriter(t, b.sink(), alone(3), saved).publish(2)
		b.wantPublished(1)

		must(t, b.DeleteTopic("t"))
		must(t, b.CreateTopic("t", 1, nil))
		startWriter(t, b.sink(), alone(4), saved).wantWarning("has been deleted")
	})
	t.Run("committed, and its id's next transaction aborted", func(t *testing.T) {
		b := startBroker(t)
		b.transact(id, numbered(1)...)(kgo.TryCommit)
		b.transact(id, numbered(2)...)(kgo.TryAbort)
		b.describeAbort(rows.Columns[1].Ints[0], 1)
		startWriter(t, b.sink(), alone(2), saved).publish(2)
		b.wantPublished(1)
	})
	t.Run("aborted", func(t *testing.T) {
		b := startBroker(t)
		b.transact(id, numbered(1)...)(kgo.TryAbort)
		s := b.sink()
		_, err := tryWriter(t, s, numbers, alone(2), saved)
		wantFailure(t, err, "1 rows that a checkpoint covers never reached readers")
		s.OnLoss = carryOn
		startWriter(t, s, alone(3), saved).wantWarning("never reached readers")
	})
}
