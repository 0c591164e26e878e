package profile

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

var topicSchema = batch.Schema{{Name: "ts", Type: batch.Timestamp}}

// topic is a live source that has one silent partition at first, and gains one with two rows.
type topic struct{ listed, open, acknowledged atomic.Int32 }

type topicSettings struct{ topic *topic }

func (s *topicSettings) Plan(*operator.Planner) (*operator.Plan, error) {
	return &operator.Plan{
		Outputs: []operator.Output{{Stream: operator.Stream{Schema: topicSchema, Partitioned: true}}},
		Source:  &operator.SourcePlan{Source: s.topic, Replayable: true, Rescan: time.Millisecond},
	}, nil
}

func (t *topic) Partitions(context.Context) ([]string, error) {
	return []string{"silent", "new"}[:min(t.listed.Add(1), 2)], nil
}

func (t *topic) Open(_ context.Context, request operator.OpenRequest) (operator.Reader, error) {
	t.open.Add(1)
	return &topicReader{t, request.Later}, nil
}

type topicReader struct {
	*topic
	hasRows bool
}

func (r *topicReader) Read(ctx context.Context) (operator.Chunk, error) {
	if !r.hasRows {
		<-ctx.Done()
		return operator.Chunk{}, ctx.Err()
	}
	r.hasRows = false
	return operator.Chunk{Rows: &batch.Batch{Len: 2, Columns: []batch.Column{{Type: batch.Timestamp, Ints: []int64{5000, 2000}}}}, Position: []byte{2}}, nil
}

func (r *topicReader) Acknowledge([]byte) { r.acknowledged.Add(1) }

func (r *topicReader) Close() error {
	r.open.Add(-1)
	return nil
}

func TestALiveSourceIsSampledAndLeftAsItWas(t *testing.T) {
	var live topic
	definition := operator.Definition{Type: "topic", Settings: func() operator.Settings { return &topicSettings{&live} }}
	report := profileJob(t, `
- {id: in, type: topic}
- {id: timed, type: watermark, input: in, time: ts}
- {id: out, type: discard-sink, input: timed}`, nil, Options{Rows: 2}, definition)
	if want := (Disorder{2, 1, 3 * millisecond}); report.Disorder != want || !report.Sample || !strings.Contains(strings.Join(report.Caveats, ""), "gained partitions") {
		t.Errorf("got %+v", report)
	}
	if found := report.Findings; len(found) != 1 || !strings.Contains(found[0].Message, "no row of silent got here, and until one does") {
		t.Errorf("found %v", found)
	}
	if live.open.Load() != 0 || live.acknowledged.Load() != 0 {
		t.Errorf("%d readers are open, and %d positions acknowledged", live.open.Load(), live.acknowledged.Load())
	}
}
