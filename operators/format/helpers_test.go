package format

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

// settings takes columns as "name type" or "name type from field".
func settings(format string, columns ...string) Settings {
	s := Settings{Format: format}
	for _, column := range columns {
		name, rest, _ := strings.Cut(column, " ")
		columnType, from, _ := strings.Cut(rest, " from ")
		s.Schema = append(s.Schema, operator.Entry[Column]{Name: name, Value: Column{Type: columnType, From: from}})
	}
	return s
}

func (s Settings) headerless() Settings {
	s.Header = new(false)
	return s
}

func (s Settings) skipping() Settings {
	s.OnError.OnError = "skip"
	return s
}

func compile(t testing.TB, s Settings) *Format {
	t.Helper()
	f, err := s.Compile()
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// outcome is all that a decoder gave.
type outcome struct {
	Rows, Skipped []string
	Lines         []int64
	PassedOver    int
	Nulled        int
	Failure       string
	warnings      string
}

// sameOutcome leaves out the warnings, which a reopened decoder gives again.
var sameOutcome = cmpopts.IgnoreUnexported(outcome{})

// readOnce reports whether there is more to read.
func (o *outcome) readOnce(t testing.TB, d *Decoder, limit int) bool {
	t.Helper()
	chunk, err := d.Read(limit)
	if err != nil {
		o.Failure = err.Error()
		return false
	}
	if rows := chunk.Rows; rows != nil {
		if err := (operator.Output{Stream: operator.Stream{Schema: d.format.Schema()}}).Check(rows); err != nil || rows.Len > limit {
			t.Fatalf("%d rows for a limit of %d: %v", rows.Len, limit, err)
		}
		o.Rows = append(o.Rows, harness.Lines(d.format.Schema(), rows)...)
		for row := range rows.Len {
			o.Lines = append(o.Lines, rows.Line(row))
		}
	}
	if chunk.Errors != nil {
		o.Skipped = append(o.Skipped, harness.Lines(operator.ErrorsOutput.Schema, chunk.Errors)...)
	}
	o.PassedOver, o.Nulled = o.PassedOver+chunk.PassedOver, o.Nulled+chunk.Nulled
	for _, warning := range chunk.Warnings {
		o.warnings += warning
	}
	return !chunk.Ended
}

func drain(t testing.TB, d *Decoder, limit int) (o outcome) {
	t.Helper()
	for more := true; more; {
		more = o.readOnce(t, d, limit)
	}
	return o
}

func open(t testing.TB, f *Format, file io.ReadSeeker, at Position) *Decoder {
	t.Helper()
	d, err := f.OpenDecoder("in", file, at)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func decodeWhole(t testing.TB, s Settings, text string) outcome {
	t.Helper()
	return drain(t, open(t, compile(t, s), strings.NewReader(text), Position{}), 4096)
}

// generalParser keeps a CSV parser from reading blocks.
type generalParser struct {
	parser
	byField *[]*column
}

func (p generalParser) step() error {
	*p.byField = nil
	return p.parser.step()
}

// decodeSlowly takes none of the fast paths.
func decodeSlowly(t testing.TB, s Settings, text string) outcome {
	t.Helper()
	// With nulls, JSON has to convert each value in the general way.
	if !s.AsFlink() {
		s.Nulls = append(slices.Clone(s.Nulls), "a value that no input holds")
	}
	d := open(t, compile(t, s), strings.NewReader(text), Position{})
	switch p := d.parser.(type) {
	case *csvParser:
		d.parser = generalParser{p, &p.byField}
	case *flinkCSVParser:
		d.parser = generalParser{p, &p.byField}
	case *jsonParser:
		p.flat = false
	}
	return drain(t, d, 4096)
}

// decode also checks that the outcome is the same without the fast paths, a byte
// at a time, and when reopened from the stored position after every row.
func decode(t testing.TB, s Settings, text string) outcome {
	t.Helper()
	f, whole := compile(t, s), decodeWhole(t, s, text)
	same := func(how string, other outcome) {
		t.Helper()
		if diff := cmp.Diff(whole, other, sameOutcome); diff != "" {
			t.Fatalf("%q %s (-whole +this):\n%s", text, how, diff)
		}
	}
	same("without the fast paths", decodeSlowly(t, s, text))
	same("a byte at a time", drain(t, open(t, f, struct {
		io.Reader
		io.Seeker
	}{Reader: iotest.OneByteReader(strings.NewReader(text))}, Position{}), 3))

	var reopened outcome
	for at, more := (Position{}), true; more; {
		d := open(t, f, strings.NewReader(text), at)
		more = reopened.readOnce(t, d, 1)
		var err error
		if at, err = ParsePosition(d.Position().Append(nil)); err != nil {
			t.Fatal(err)
		}
	}
	same("reopened after each row", reopened)
	return whole
}

func wantRows(t testing.TB, got outcome, rows ...string) {
	t.Helper()
	if diff := cmp.Diff(rows, got.Rows); diff != "" || got.Failure != "" {
		t.Errorf("failure %q, rows (-want +got):\n%s", got.Failure, diff)
	}
}

func wantText(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q lacks %q", got, part)
		}
	}
}

func asUTF16(text string, bigEndian bool) string {
	var encoded bytes.Buffer
	for _, unit := range utf16.Encode([]rune(text)) {
		if bigEndian {
			unit = unit<<8 | unit>>8
		}
		encoded.Write([]byte{byte(unit), byte(unit >> 8)})
	}
	return encoded.String()
}
