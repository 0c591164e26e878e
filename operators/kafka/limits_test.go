package kafka

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

var texts = batch.Schema{{Name: "n", Type: batch.Int}, {Name: "text", Type: batch.String}}

// noise returns numbered rows of these sizes, which compression does not help.
func noise(sizes ...int) *batch.Batch {
	rows, random := batch.New(texts), rand.NewChaCha8([32]byte{})
	for n, size := range sizes {
		bytes := make([]byte, size*3/4)
		_, _ = random.Read(bytes)
		rows.Columns[0].AppendInt(int64(n))
		rows.Columns[1].AppendString(base64.RawURLEncoding.EncodeToString(bytes))
		rows.Len++
	}
	return rows
}

func TestARecordsLimitIsItsTopics(t *testing.T) {
	for _, c := range []struct {
		limit int
		sizes []int
	}{
		{20_000, append(slices.Repeat([]int{1000}, 100), 19_800)},
		{6_000_000, []int{10, 1_500_000, 10, 5_900_000, 900_000}},
	} {
		for _, hidden := range []bool{false, true} {
			t.Run(fmt.Sprint(c.limit, " hidden ", hidden), func(t *testing.T) {
				b := startBroker(t)
				must(t, b.CreateTopic("sized", 1, map[string]string{limitSetting: fmt.Sprint(c.limit)}))
				if hidden {
					b.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeConfigs}, Err: kerr.TopicAuthorizationFailed, Count: -1})
				}
				s := b.sink()
				s.Topic = "sized"
				w, err := tryWriter(t, s, texts, alone(1))
				must(t, err)
				rows, want := noise(c.sizes...), []int{}
				for row := range rows.Len {
					must(t, w.Process(0, rows.Slice(row, row+1)))
					want = append(want, row)
				}
				w.publish(1)
				open(t, b.source(), operator.OpenRequest{Partition: "sized/0"}).toEnd().wantNumbers(want...)

				if err = w.Process(0, noise(10, c.limit+1)); err == nil {
					err = w.Prepare(2)
				}
				wantFailure(t, err, "too large for the topic sized")
			})
		}
	}
}

func TestALargeRecordIsNotStarvedByABusyPartition(t *testing.T) {
	b := startBroker(t, kfake.NumBrokers(1))
	must(t, b.CreateTopic("sized", 1, map[string]string{limitSetting: "3000000"}))
	b.write(numbered(1)...)
	large := &kgo.Record{Topic: "sized", Value: noise(2_000_000).Columns[1].Bytes}
	client := b.client(kgo.ProducerBatchMaxBytes(3_000_000))
	must(t, client.ProduceSync(t.Context(), large).FirstErr())
	for _, starved := range []bool{false, true} {
		var fetches []*fetch
		for _, topic := range []string{"t", "sized"} {
			at, err := locate(t.Context(), client, partitionID{topic, 0})
			must(t, err)
			fetches = append(fetches, &fetch{location: at})
		}
		f := fetches[1]
		f.starved = starved
		if fetchAll(t.Context(), client, readCommitted, fetches); len(f.answer.RecordBatches) > 0 != starved || f.barren {
			t.Errorf("starved: %t; it got %d bytes, and barren is %t", starved, len(f.answer.RecordBatches), f.barren)
		}
	}
}
