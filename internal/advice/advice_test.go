package advice

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestAnErrorIsRewordedOnlyForAScript(t *testing.T) {
	// The row's own text reads like the advice, and stays as it is.
	err := fmt.Errorf("in the row %s: %w%w", SkipRows.Error(), &FailedCall{Call: "int(v)", Given: `"x"`, Reason: io.EOF}, SkipRows)
	if got := (Subject{ID: "m"}).Reword(err); got.Error() != err.Error() {
		t.Errorf("for a job file, got %v", got)
	}
	source := Subject{InScript: true, IsSource: true}
	got, want := source.Reword(err), "in the row "+SkipRows.Error()+`: given "x": EOF`+SkipRows.InSQL(source)
	if got.Error() != want || !errors.Is(got, io.EOF) {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestTablesAreNamedAsTheyAre(t *testing.T) {
	got := Subject{InScript: true, Tables: []string{"100%s", "{id}"}}.Say(LateRows, "late", "wait")
	if want := "late rows are not in the results, and can be read from 100%s$late or {id}$late; wait"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestInterval(t *testing.T) {
	for micros, want := range map[int64]string{
		0: "'0' SECOND", 1: "'0.001' SECOND", 1500e3: "'1.5' SECOND", 90e6: "'90' SECOND", 120e6: "'2' MINUTE",
		100e6: "'100' SECOND(3)", 36 * 3600e6: "'36' HOUR", 365 * 86400e6: "'365' DAY(3)",
	} {
		if got := Interval(micros); got != "INTERVAL "+want {
			t.Errorf("%d is %s, want %s", micros, got, want)
		}
	}
}
