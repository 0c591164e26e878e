package operatortest

import (
	"fmt"
	"path/filepath"
	"runtime"
	"time"
)

// Step is one thing that happens to an operator, or that should have.
type Step struct {
	kind stepKind
	// place is the line of the test that made it.
	place string
	// name is that of an input or output, and text is part of an error.
	name, text string
	row        any
	wanted     []any
	at         time.Time
	sleep      time.Duration
	do         func() error
}

type stepKind uint8

const (
	feedRow stepKind = iota
	feedWatermark
	feedEnd
	feedSleep
	feedCheckpoint
	wantRows
	wantWatermark
	wantError
	doCheck
)

func (s Step) fromCaller() Step {
	_, file, line, _ := runtime.Caller(2)
	s.place = fmt.Sprintf("%s:%d", filepath.Base(file), line)
	return s
}

// Row feeds a struct to the first input. Unless At gives it an event time, it comes
// straight from a source's partition, as a watermark operator needs.
func Row[T any](row T) Step { return Step{kind: feedRow, row: row}.fromCaller() }

// At gives a Row its event time. One that is behind the last Watermark is late.
func (s Step) At(at time.Time) Step {
	s.at = at
	return s
}

// On names the input of a Row, or the side output of a Want.
func (s Step) On(name string) Step {
	s.name = name
	return s
}

// Watermark raises the watermark over all inputs.
func Watermark(at time.Time) Step { return Step{kind: feedWatermark, at: at}.fromCaller() }

// Sleep moves the operator's wall clock on, and takes no time.
func Sleep(d time.Duration) Step { return Step{kind: feedSleep, sleep: d}.fromCaller() }

// Checkpoint takes one, so that a sink with two phases publishes.
func Checkpoint() Step { return Step{kind: feedCheckpoint}.fromCaller() }

// End ends all inputs, which fires everything, and takes a last checkpoint.
func End() Step { return Step{kind: feedEnd}.fromCaller() }

// Want checks that the main output has had just these structs, in this order, since
// it was last checked. Only the columns, and the fields of structs, that they have fields for are compared.
func Want[T any](rows ...T) Step {
	s := Step{kind: wantRows}
	for _, row := range rows {
		s.wanted = append(s.wanted, row)
	}
	return s.fromCaller()
}

// WantNothing checks that the main output has had no row since it was last checked.
func WantNothing() Step { return Step{kind: wantRows}.fromCaller() }

// WantWatermark checks the last watermark that the operator sent. The zero time means none.
func WantWatermark(at time.Time) Step { return Step{kind: wantWatermark, at: at}.fromCaller() }

// WantError checks that the operator has failed, with this text in its error, since the last check. It ends the case.
func WantError(text string) Step { return Step{kind: wantError, text: text}.fromCaller() }

// Do calls a function, say to reset or check what a sink has written. Its error fails the test.
func Do(check func() error) Step { return Step{kind: doCheck, do: check}.fromCaller() }
