package operator

import (
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/advice"
)

// ErrorsOutput is the side output that takes skipped rows.
var ErrorsOutput = Output{Name: "errors", Stream: Stream{Schema: batch.Schema{
	{Name: "raw", Type: batch.String},
	{Name: "place", Type: batch.String},
	{Name: "cause", Type: batch.String},
}}}

// OnError is embedded in the settings of an operator that can meet a bad row.
type OnError struct {
	OnError string `setting:"on_error" oneof:"fail skip" doc:"Whether a bad row fails the job (the default) or goes to the errors output."`
}

// BadRows returns a collector that follows the setting.
func (o OnError) BadRows() BadRows { return BadRows{skip: o.OnError == "skip"} }

// BadRows gathers rows for an ErrorsOutput.
type BadRows struct {
	skip bool
	rows *batch.Batch
}

// Reject sets a bad row aside, or returns the error that should fail the job.
// The place may be empty. The cause names the column, the value and a remedy.
func (b *BadRows) Reject(raw []byte, place string, cause error) error {
	if b.skip {
		b.SetAside(raw, place, cause)
		return nil
	}
	if place == "" {
		place = fmt.Sprintf("in the row %.200s", raw)
	}
	return fmt.Errorf("%s: %w%w", place, cause, advice.SkipRows)
}

// SetAside keeps a row for the errors output whatever the setting says.
func (b *BadRows) SetAside(raw []byte, place string, cause error) {
	if b.rows == nil {
		b.rows = batch.New(ErrorsOutput.Schema)
	}
	b.rows.Columns[0].AppendText(raw)
	if place == "" {
		b.rows.Columns[1].AppendNull()
	} else {
		b.rows.Columns[1].AppendString(place)
	}
	b.rows.Columns[2].AppendString(cause.Error())
	b.rows.Len++
}

// Take returns the rows set aside since the last call, or nil. The runtime
// counts the rows of an ErrorsOutput as Skipped.
func (b *BadRows) Take() *batch.Batch {
	rows := b.rows
	b.rows = nil
	return rows
}
