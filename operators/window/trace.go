package window

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/window/shape"
)

// tracer tells, a line at a time, what one instance sees and does.
type tracer struct {
	*spec
	ctx    operator.Context
	prefix string
	lines  *batch.Batch
}

func newTracer(s *spec, ctx operator.Context) *tracer {
	instance := ctx.Instance()
	t := &tracer{spec: s, ctx: ctx, prefix: instance.Operator}
	if instance.Parallelism > 1 {
		t.prefix += "#" + strconv.Itoa(instance.Index)
	}
	return t
}

func (t *tracer) line(event, when string, details ...string) {
	if t.lines == nil {
		t.lines = batch.New(operator.TraceOutput.Schema)
	}
	text := fmt.Sprintf("%s  %-9s %4s", t.prefix, event, when)
	for _, detail := range details {
		if detail != "" {
			text += "  " + detail
		}
	}
	t.lines.Columns[0].AppendString(text)
	if t.lines.Len++; t.lines.Len >= t.ctx.Instance().BatchRows {
		t.flush()
	}
}

func (t *tracer) flush() {
	t.ctx.Emit(traceOutput, t.lines)
	t.lines = nil
}

func (t *tracer) watermark(watermark int64) { t.line("watermark", showTime(watermark)) }

// row tells what became of a row.
func (t *tracer) row(event string, rows *batch.Batch, row int, fate string) {
	t.line(event, showTime(rows.Times[row]), showValues(t.keySchema(), rows.Pick(t.key), row), fate)
}

func (t *tracer) fired(results *batch.Batch, why firing) {
	keys := len(t.key)
	starts, ends, rest := results.Columns[keys].Ints, results.Columns[keys+1].Ints, keys+2
	event := "fire"
	if why == retracted {
		event = "retract"
	}
	for row := range results.Len {
		t.line(event, showWindow(starts[row], ends[row]),
			showValues(t.result[:keys], results.Columns, row), showValues(t.result[rest:], results.Columns[rest:], row))
	}
}

// showBuckets lists the buckets whose ends are from first to last.
func showBuckets(of shape.Shape, first, last int64) string {
	const mostListed = 3
	var shown []string
	for end := first; end < last; end = of.EndAfter(end) {
		if len(shown) == mostListed-1 {
			shown = append(shown, "...")
			break
		}
		shown = append(shown, showWindow(of.Start(end), end))
	}
	return strings.Join(append(shown, showWindow(of.Start(last), last)), " ")
}

func showValues(schema batch.Schema, columns []batch.Column, row int) string {
	shown := make([]string, len(schema))
	for i, field := range schema {
		shown[i] = field.Name + "=" + string(columns[i].AppendJSON(nil, row))
	}
	return strings.Join(shown, " ")
}

func showWindow(start, end int64) string { return "[" + showTime(start) + ", " + showTime(end) + ")" }

// showTime gives times within a day of the epoch, which examples use, as plain seconds.
func showTime(t int64) string {
	if day := (24 * time.Hour).Microseconds(); -day < t && t < day {
		return strconv.FormatFloat(float64(t)/1e6, 'f', -1, 64) + "s"
	}
	return eventtime.Format(t)
}
