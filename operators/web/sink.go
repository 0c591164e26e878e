package web

import (
	"bytes"
	"context"
	"crypto/rand"
	"net/http"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/encode"
	"github.com/tidemark/tidemark/operators/outage"
	"github.com/tidemark/tidemark/operators/trickle"
)

const largestBatchBytes = 64 << 20

// unsentTable is the saved state. It has no key, so every instance gets all of it.
const unsentTable = "unsent"

var unsentSchema = batch.Schema{{Name: "key", Type: batch.String}, {Name: "content_type", Type: batch.String}, {Name: "body", Type: batch.String}}

type sinkSettings struct {
	URL        string                 `setting:"url,required" doc:"Where to send rows."`
	Method     string                 `setting:"method" oneof:"POST PUT PATCH" doc:"The requests' method; POST by default."`
	Headers    operator.Named[string] `setting:"headers" doc:"Headers to send with each request, such as Authorization."`
	Array      bool                   `setting:"array" doc:"Whether JSON rows are sent as one array rather than as lines."`
	BatchRows  int                    `setting:"batch_rows" doc:"The most rows in a request; 1,000 by default."`
	BatchBytes int                    `setting:"batch_bytes" doc:"The most bytes in a request, unless one row is larger; 1 MiB by default."`
	Timeout    time.Duration          `setting:"timeout" doc:"How long to wait for an answer before sending again; 30s by default."`
	encode.Settings
}

func newSinkSettings() *sinkSettings {
	return &sinkSettings{Method: http.MethodPost, BatchRows: 1000, BatchBytes: 1 << 20, Timeout: 30 * time.Second, Settings: encode.Defaults()}
}

// framing is what surrounds and separates the rows of a body.
type framing struct{ contentType, before, between, after string }

func (s *sinkSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	target, err := s.endpoint()
	if err != nil {
		return nil, err
	}
	encoder, err := s.Encoder(p.Inputs[0].Schema)
	if err != nil {
		return nil, err
	}
	frame := framing{"application/x-ndjson", "", "\n", "\n"}
	switch {
	case s.BatchRows < 1:
		return nil, operator.At("batch_rows").Errorf("a request cannot hold %d rows; give 1 or more", s.BatchRows)
	case s.BatchBytes < 1 || s.BatchBytes > largestBatchBytes:
		return nil, operator.At("batch_bytes").Errorf("%d is out of range; choose from 1 to %d", s.BatchBytes, largestBatchBytes)
	case s.Format != "json" && s.Array:
		return nil, operator.At("array").Errorf("the format %s has no arrays; remove array, or use format: json", s.Format)
	case s.Format == "csv":
		frame.contentType, frame.before = "text/csv; charset=utf-8", string(encoder.Header)
	case s.Format != "json":
		frame.contentType = "text/plain"
	case s.Array:
		frame = framing{"application/json", "[", ",", "]"}
	case s.BatchRows == 1:
		frame.contentType = "application/json"
	}
	return &operator.Plan{
		AcceptsRevisions: true,
		New: func(ctx operator.Context) (operator.Operator, error) {
			made := &sink{
				ctx: ctx, endpoint: target, client: target.client(), caller: outage.NewCaller(ctx, target.String()),
				encoder: encoder.For(ctx), framing: frame, batchRows: s.BatchRows, batchBytes: s.BatchBytes,
			}
			made.restore()
			return made, nil
		},
	}, nil
}

// message is one request. It is sent only once a checkpoint holds it, so its key
// never stands for other rows, and its rows never go out under another key.
type message struct {
	key, contentType string
	body             []byte
	// checkpoint is 0 until one is prepared.
	checkpoint uint64
}

type sink struct {
	ctx      operator.Context
	endpoint *endpoint
	client   *http.Client
	caller   *outage.Caller
	encoder  encode.Encoder
	framing
	batchRows, batchBytes int

	row, body []byte
	rows      int
	// restored messages go before any other.
	restored, unsent []message
	heldBytes        int
}

// restore leaves sending to the first instance, which does it before it passes a barrier.
func (s *sink) restore() {
	if s.ctx.Instance().Index != 0 {
		return
	}
	for _, rows := range s.ctx.Restored(unsentTable) {
		for row := range rows.Len {
			s.restored = append(s.restored, message{key: string(rows.Columns[0].Text(row)), contentType: string(rows.Columns[1].Text(row)), body: rows.Columns[2].Text(row)})
		}
	}
	if len(s.restored) > 0 {
		s.ctx.WakeAt(s.ctx.Now())
	}
}

// Wake sends the restored messages.
func (s *sink) Wake(time.Time) error {
	for ; len(s.restored) > 0; s.restored = s.restored[1:] {
		if err := s.send(s.restored[0]); err != nil {
			return err
		}
	}
	s.restored = nil
	return nil
}

func (s *sink) send(m message) error {
	return s.caller.Do(func(ctx context.Context) error { return s.endpoint.send(ctx, s.client, m) })
}

func (s *sink) Process(_ int, rows *batch.Batch) error {
	if err := s.encoder.CheckLines(rows); err != nil {
		return err
	}
	before := s.heldBytes
	for row := range rows.Len {
		s.row = s.encoder.AppendRow(s.row[:0], rows, row)
		if s.rows == s.batchRows || len(s.body)+len(s.between)+len(s.row)+len(s.after) > s.batchBytes {
			s.seal()
		}
		if s.rows++; s.rows == 1 {
			s.body = append(append(s.body, s.before...), s.row...)
		} else {
			s.body = append(append(s.body, s.between...), s.row...)
		}
	}
	return trickle.Slow(s.ctx, s.heldBytes, s.heldBytes-before, 0)
}

func (s *sink) seal() {
	if s.rows == 0 {
		return
	}
	s.body = append(s.body, s.after...)
	m := message{key: rand.Text(), contentType: s.contentType, body: bytes.Clone(s.body)}
	s.unsent, s.heldBytes = append(s.unsent, m), s.heldBytes+m.size()
	s.body, s.rows = s.body[:0], 0
}

// size counts what a message costs besides its body, which for a lone row is the larger part.
func (m message) size() int { return len(m.body) + 128 }

func (s *sink) Prepare(checkpoint uint64) error {
	s.seal()
	for i := len(s.unsent) - 1; i >= 0 && s.unsent[i].checkpoint == 0; i-- {
		s.unsent[i].checkpoint = checkpoint
	}
	return s.Wake(s.ctx.Now())
}

func (s *sink) Snapshot() ([]operator.Table, error) {
	rows := batch.New(unsentSchema)
	for _, m := range s.unsent {
		rows.Columns[0].AppendString(m.key)
		rows.Columns[1].AppendString(m.contentType)
		rows.Columns[2].AppendText(m.body)
		rows.Len++
	}
	return []operator.Table{{Name: unsentTable, Rows: rows}}, nil
}

func (s *sink) Commit(checkpoint uint64) error {
	for len(s.unsent) > 0 && s.unsent[0].checkpoint != 0 && s.unsent[0].checkpoint <= checkpoint {
		if err := s.send(s.unsent[0]); err != nil {
			return err
		}
		s.heldBytes -= s.unsent[0].size()
		s.unsent[0], s.unsent = message{}, s.unsent[1:]
	}
	return nil
}

func (s *sink) Close() error {
	s.caller.Close()
	s.client.CloseIdleConnections()
	return nil
}
