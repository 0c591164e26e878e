package task

import (
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
)

const (
	// SampledRows is how many results or late rows an operator shows.
	SampledRows = 10
	// longestSample is in bytes.
	longestSample = 2000
)

// samples keeps the batches that hold a stream's latest rows, which are shared and so cost no copy.
type samples struct {
	batches []sampled
	rows    int
}

type sampled struct {
	rows   *batch.Batch
	schema batch.Schema
	// reads, unless nil, gives the only columns that hold their values.
	reads []int
	at    time.Duration
}

func (s *samples) keep(latest sampled) {
	s.batches, s.rows = append(s.batches, latest), s.rows+latest.rows.Len
	for s.rows-s.batches[0].rows.Len >= SampledRows {
		s.rows -= s.batches[0].rows.Len
		s.batches = slices.Delete(s.batches, 0, 1)
	}
}

func (s *samples) show() (shown []*pb.SampledRow) {
	skip := s.rows - SampledRows
	for _, one := range s.batches {
		age := int64(uptime() - one.at)
		writer, rows := one.readable()
		for row := max(skip, 0); row < rows.Len; row++ {
			text := writer.AppendRow(nil, rows, row)
			if len(text) > longestSample {
				text = append(text[:longestSample], "…"...)
			}
			shown = append(shown, &pb.SampledRow{Json: strings.ToValidUTF8(string(text), ""), AgeNanos: age})
		}
		skip -= rows.Len
	}
	return shown
}

// readable leaves out the columns that were never sent, and gives the rows' time in their place.
func (s sampled) readable() (batch.JSONWriter, *batch.Batch) {
	if s.reads == nil {
		return batch.NewJSONWriter(s.schema), s.rows
	}
	schema, rows := s.schema.Pick(s.reads), narrow(s.rows, s.reads)
	if rows.Times != nil && schema.Index("event_time") < 0 {
		schema = append(schema, batch.Field{Name: "event_time", Type: batch.Timestamp})
		rows.Columns = append(rows.Columns, batch.Column{Type: batch.Timestamp, Ints: rows.Times})
	}
	return batch.NewJSONWriter(schema), rows
}

// sampleLate keeps rows that the operator has just emitted, if they are late rows of the input being read.
func (d *operatorDriver) sampleLate(position int, rows *batch.Batch) {
	if position == 0 || rows == nil || rows.Len == 0 {
		return
	}
	if output := d.node.Plan.Outputs[position]; d.status.Counts[operator.Late] > d.lateSampled && isLateOutput(output.Name) {
		d.lateSampled = d.status.Counts[operator.Late]
		d.lateRows.keep(sampled{rows, output.Schema, d.reading.reads(), d.busy.at})
	}
}

func isLateOutput(name string) bool { return name == "late" || strings.HasSuffix(name, "_late") }

func (e *inEdge) reads() []int {
	if e == nil || e.widener == nil {
		return nil
	}
	return e.widener.reads
}
