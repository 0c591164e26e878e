package format

import (
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/tidemark/tidemark/operator"
)

const maxBatchBytes = 1 << 20

// errStarved means that the unread text holds no whole row.
var errStarved = errors.New("more input is needed")

// parser is the part of a Decoder that knows one format.
type parser interface {
	// step consumes at least one row or line, or returns errStarved. The builder
	// has room for a row.
	step() error
	// finish is called at the end of the input.
	finish() error
	// overlong deals with a row that is larger than maxRowBytes.
	overlong() error
}

// Decoder turns one stream into batches.
type Decoder struct {
	format *Format
	name   string
	// stored input never makes a read wait, so batches can be filled.
	stored bool
	// endless input may never end, and input inRecords ends with each record.
	endless, inRecords bool
	in                 input
	parser             parser
	dialect
	builder
	converter
	// pickers holds all that look for keys: in rows, in exploded arrays and in structs.
	pickers []*jsonPicker

	bad      operator.BadRows
	rejected int
	// nulledRows counts the chunk's rows that were kept though a value in them was bad.
	nulledRows int
	// passedOver counts the chunk's lines and objects that have something in them, but no row.
	passedOver int
	// unconsumedBytes is what the chunk holds beyond the input consumed for it: the
	// places and causes of bad rows, and the values of exploded ones.
	unconsumedBytes int
	// large is set within a JSON object that is exploded as it is read.
	large *largeObject
	// failure is returned once the rows before it have been.
	failure error
}

// dialect is what has been learned about a stream from its content.
type dialect struct {
	// delimiter is empty until known.
	delimiter string
	// width is the number of fields in a CSV row, or 0 before the header or first row.
	width   int
	inArray bool
	// underHeader is set from a CSV header to the first good row, and rowNames if rows start with a field that it leaves out.
	underHeader, rowNames bool
	// elementsRead counts those already exploded from the object at the position.
	elementsRead int
}

// NewDecoder decodes a stream that may make a read wait. Messages call it by name.
func (f *Format) NewDecoder(name string, stream io.Reader) *Decoder {
	d := &Decoder{
		format:    f,
		name:      name,
		endless:   true,
		in:        input{source: stream, charset: f.charset, buf: make([]byte, bufferBytes+padding), line: 1},
		dialect:   dialect{delimiter: f.delimiter},
		builder:   newBuilder(f.fields),
		converter: newConverter(f),
		bad:       f.onError.BadRows(),
	}
	for _, part := range d.structs {
		d.pickers = append(d.pickers, part.picker)
	}
	switch f.name {
	case "csv":
		if f.flink != nil {
			d.parser = newFlinkCSVParser(d)
		} else {
			d.parser = newCSVParser(d)
		}
	case Raw:
		d.parser = newRawParser(d)
	case "json":
		d.parser = newJSONParser(d)
	case Parquet:
		d.failure = fmt.Errorf("%s: %w", name, errParquetStream)
	default:
		d.parser = newLineParser(d)
	}
	return d
}

// Read returns up to limit rows, good and bad together, and waits for the stream
// only while it has none. It leaves the chunk's Position to the caller.
func (d *Decoder) Read(limit int) (operator.Chunk, error) {
	if d.failure != nil {
		return operator.Chunk{}, d.failure
	}
	ended, err := d.gather(max(1, min(limit, maxBatchBytes/(8*max(1, len(d.columns))))))
	if json, ok := d.parser.(*jsonParser); ok && err == nil && !ended {
		err = json.checkEndless()
	}
	if err == nil {
		err = d.checkStructs(ended)
		ended = ended && err == nil
	}
	d.checkUnits()
	chunk := operator.Chunk{Rows: d.take(), Errors: d.bad.Take(), PassedOver: d.passedOver, Nulled: d.nulledRows, Ended: ended, Warnings: d.takeWarnings()}
	d.rejected, d.passedOver, d.nulledRows, d.unconsumedBytes, d.nullBytes, d.failure = 0, 0, 0, 0, 0, err
	if err != nil && chunk.Rows == nil && chunk.Errors == nil && chunk.PassedOver == 0 {
		return operator.Chunk{}, err
	}
	return chunk, nil
}

func (d *Decoder) gather(limit int) (ended bool, err error) {
	in := &d.in
	for consumed := 0; d.rows+d.rejected < limit && consumed+d.unconsumedBytes+d.nullBytes < maxBatchBytes; {
		if d.rows == d.capacity && in.pos < in.end {
			if d.rows > 0 {
				break
			}
			d.start(d.capacityFor(limit))
		}
		before := in.pos
		if err = errStarved; in.pos < in.end {
			d.room, d.rowNullBytes = min(d.capacity, limit-d.rejected), 0
			err = d.parser.step()
		}
		consumed += in.pos - before
		switch {
		case err != errStarved: //nolint:errorlint // Never wrapped, and this runs for each row.
		case in.ended:
			err = d.parser.finish()
			return err == nil, err
		case !d.stored && d.rows+d.rejected+d.passedOver > 0:
			return false, nil
		case in.end-in.pos >= maxRowBytes:
			err = d.parser.overlong()
		default:
			if err = in.fillRow(); err != nil {
				err = fmt.Errorf("%s: %w", d.name, err)
			}
			if d.rows == 0 && d.capacity < d.capacityFor(limit) {
				d.capacity = 0
			}
		}
		if err != nil {
			return false, err
		}
	}
	return false, nil
}

// capacityFor keeps a trickle or a small file from paying for a full batch.
func (d *Decoder) capacityFor(limit int) int {
	if d.stored && d.in.end >= bufferBytes/4 {
		return limit
	}
	return min(limit, (d.in.end-d.in.pos)/2+1)
}

func (d *Decoder) place(line int64) string { return fmt.Sprintf("%s:%d", d.name, line) }

// fail returns an error at the current line that on_error cannot skip.
func (d *Decoder) fail(cause error) error { return fmt.Errorf("%s: %w", d.place(d.in.line), cause) }

// reject applies on_error to the row that starts on the current line.
func (d *Decoder) reject(raw []byte, cause error) error { return d.rejectAt(d.in.line, raw, cause) }

func (d *Decoder) rejectAt(line int64, raw []byte, cause error) error {
	if d.abandon(1); errors.Is(cause, errTwoFields) {
		return fmt.Errorf("%s: %w", d.place(line), cause)
	}
	if d.rejected, d.nulled = d.rejected+1, nil; d.flink == nil {
		cause = blameEncoding(raw, cause)
	} else if d.format.name != Raw && !utf8.Valid(raw) && !errors.Is(cause, errNotUTF8) {
		cause = fmt.Errorf("the line %w; as it is read, %w", errNotUTF8, cause)
	}
	d.unconsumedBytes += len(d.name) + len(cause.Error())
	return d.format.Reject(&d.bad, escapeInvalid(raw), d.place(line), cause)
}

// rejectLine rejects the current line, so that reading goes on with the next.
func (d *Decoder) rejectLine(cause error) error {
	line, whole := d.in.peekLine()
	if !whole && len(line) < maxRowBytes {
		return errStarved
	}
	if !whole {
		line = startOf(line)
	}
	if err := d.refuseBinary(line); err != nil {
		return err
	}
	if err := d.reject(line, cause); err != nil {
		return err
	}
	if err := d.in.discardLine(); err != nil {
		return d.fail(err)
	}
	return nil
}

func errOverlong(remedy string) error {
	return fmt.Errorf("the row is longer than %d MiB; %s", maxRowBytes>>20, remedy)
}

func (d *Decoder) takeWarnings() map[string]string {
	warnings := d.warnings
	for topic, warning := range warnings {
		warnings[topic] = d.name + ": " + warning
	}
	d.warnings = nil
	return warnings
}

func (d *Decoder) checkUnits() {
	for i := range d.columns {
		if c := &d.columns[i]; c.kind == kindUnix && !c.warnedUnit && d.rows > 0 {
			if message := c.unit.suspect(c.Ints[:d.rows]); message != "" {
				d.warnUnit(c, message)
			}
		}
	}
}
