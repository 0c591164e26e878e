package format

import (
	"bytes"
	"cmp"
	"errors"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

// CompileRecords is Compile for a source whose input comes as separate records.
// They are JSON unless the settings say otherwise, and CSV has no header.
func (s Settings) CompileRecords() (*Format, error) {
	if s.Format == "csv" && s.Header != nil && *s.Header {
		return nil, operator.At("header").Errorf("records have no header; remove it, and list the columns in the order of the fields")
	}
	if s.Format == "csv" {
		s.Header = new(false)
	}
	s.Format = cmp.Or(s.FormatName(nil), "json")
	return s.Compile()
}

// RecordDecoder turns numbered records into batches. A record holds any number of
// whole rows, so a broken one never affects the next.
type RecordDecoder struct {
	d *Decoder
	// json is its parser, or nil for another format.
	json *jsonParser
	// headers holds the ways to write the columns' names as a CSV row.
	headers [][]byte
	// expected is how many rows to make room for, and full holds those that outgrew it.
	expected int
	full     *batch.Batch
	numbers  []int64
}

// NewRecordDecoder carries on from what another had Learned, which may be empty.
func (f *Format) NewRecordDecoder(name string, learned []byte) (*RecordDecoder, error) {
	r := &RecordDecoder{d: f.NewDecoder(name, nil)}
	r.d.in.buf, r.d.inRecords = nil, true
	r.json, _ = r.d.parser.(*jsonParser)
	csv, isCSV := r.d.parser.(*csvParser)
	if isCSV {
		for _, delimiter := range append(strings.Split(usualDelimiters, ""), cmp.Or(f.delimiter, ",")) {
			r.headers = append(r.headers, []byte(strings.Join(f.Schema().Names(), delimiter)))
		}
	}
	if flinkCSV, ok := r.d.parser.(*flinkCSVParser); ok {
		flinkCSV.bind(inOrder(len(f.flink.all)), len(f.flink.all))
	}
	for i := range r.d.columns {
		r.d.columns[i].summed = false
	}
	if len(learned) == 0 {
		return r, nil
	}
	at, err := ParsePosition(learned)
	if r.d.carryOn(at); isCSV && at.width > 0 {
		csv.bindByPosition(cmp.Or(f.delimiter, at.delimiter, ","), at.width)
	}
	return r, err
}

// Learned appends what the records so far have shown of how they are written.
func (r *RecordDecoder) Learned(stored []byte) []byte { return r.d.learned().Append(stored) }

// Expect says about how many rows there will be before the next Take.
func (r *RecordDecoder) Expect(rows int) { r.expected = rows }

// Add decodes a record. It returns the error that should fail the job, if any.
func (r *RecordDecoder) Add(record []byte, number int64) error {
	d, in := r.d, &r.d.in
	if d.format.name == Raw {
		return r.addRawRecord(record, number)
	}
	if record = r.load(record); r.isHeader(record) {
		d.passedOver, d.underHeader = d.passedOver+1, true
		return nil
	}
	if r.json != nil && r.json.explosion != nil {
		e := r.json.explosion
		e.copied, e.open, e.passed, d.elementsRead = 0, e.open[:0], 0, 0
	}
	accounted, passedOver := len(r.numbers)+d.rejected+d.passedOver, d.passedOver
	d.rowNullBytes = 0
	var err error
	for err == nil && in.pos < in.end {
		r.makeRoom()
		before := d.rows
		if in.line = number; d.flink != nil {
			d.room = before + 1
		}
		err = d.parser.step()
		for range d.rows - before {
			r.numbers = append(r.numbers, number)
		}
		// Flink reads only a record's first row, or first array of them.
		if d.flink != nil && err == nil && !d.inArray && len(r.numbers)+d.rejected > accounted-passedOver {
			in.line = number
			d.setRestAside(in.unread())
			break
		}
	}
	unclosed := d.inArray
	d.inArray = false
	switch {
	case err != nil && d.format.onError.OnError == "skip":
		// A stream cannot find the end of such a row, but a record has one.
		return r.Reject(record, number, cmp.Or(errors.Unwrap(err), err))
	case err == nil && unclosed:
		return r.Reject(record, number, errors.New("the JSON array is never closed; check that the record is complete"))
	case err != nil:
		return err
	case len(r.numbers)+d.rejected+d.passedOver == accounted:
		d.passedOver++
	}
	if r.json != nil && r.json.lacking > 0 {
		err = r.json.checkEndless()
	}
	return cmp.Or(err, d.checkStructs(false))
}

// load makes a record and a line end all of the input, and returns the record as UTF-8.
func (r *RecordDecoder) load(record []byte) []byte {
	in, charset := &r.d.in, r.d.format.charset
	isUTF8, size := charset == nil && (len(record) == 0 || record[0] < 0xfe), len(record)
	if !isUTF8 {
		size *= len(replacement)
	}
	if size += 1 + padding; size > len(in.buf) {
		in.buf = make([]byte, 2*size)
	}
	if *in = (input{buf: in.buf, charset: charset, ended: true}); isUTF8 {
		in.end = copy(in.buf, record)
	} else {
		in.decode(record, true)
	}
	in.buf[in.end], in.buf[in.end+1] = '\n', 0
	in.end++
	return in.buf[:in.end-1]
}

// Finish returns the error that should fail the job when there are no more records, if any.
func (r *RecordDecoder) Finish() error {
	if err := r.d.checkStructs(true); err != nil || r.json == nil {
		return err
	}
	return r.json.finish()
}

// IsFull reports whether exploded or bad rows, or nested nulls, have made it time to Take.
func (r *RecordDecoder) IsFull() bool { return r.d.unconsumedBytes+r.d.nullBytes >= maxBatchBytes }

// isHeader recognises the first line of a CSV file that was sent line by line.
func (r *RecordDecoder) isHeader(record []byte) bool {
	for _, header := range r.headers {
		if text := trimSpace(record); len(text) == len(header) && len(r.d.columns) > 1 && bytes.EqualFold(text, header) {
			return true
		}
	}
	return false
}

// AddNulls adds a row that has no values.
func (r *RecordDecoder) AddNulls(number int64) {
	r.makeRoom()
	for i := range r.d.columns {
		c := &r.d.columns[i]
		if c.setNull(r.d.rows); c.whole != nil {
			r.d.nullBytes += c.whole.nullBytes
		}
	}
	r.d.commit(number, 1)
	r.numbers = append(r.numbers, number)
}

// Reject applies on_error to a record.
func (r *RecordDecoder) Reject(record []byte, number int64, cause error) error {
	r.d.in.line = number
	return r.d.reject(record, cause)
}

func (r *RecordDecoder) makeRoom() {
	if d := r.d; d.rows == d.capacity {
		r.keepFull()
		d.start(max(r.expected, len(r.numbers), 1))
		d.room = d.capacity
	}
}

func (r *RecordDecoder) keepFull() {
	r.d.checkUnits()
	rows := r.d.take()
	if r.full == nil || rows == nil {
		r.full = cmp.Or(r.full, rows)
		return
	}
	for i := range rows.Columns {
		for row := range rows.Len {
			r.full.Columns[i].AppendFrom(&rows.Columns[i], row)
		}
	}
	r.full.Len += rows.Len
}

// Take returns what has been added. Each row's line is the number of its record.
func (r *RecordDecoder) Take() operator.Chunk {
	r.keepFull()
	chunk := operator.Chunk{Rows: r.full, Errors: r.d.bad.Take(), PassedOver: r.d.passedOver, Nulled: r.d.nulledRows, Warnings: r.d.takeWarnings()}
	if r.full != nil {
		r.full.Origin = batch.Origin{Lines: r.numbers}
	}
	r.d.nulledRows = 0
	r.full, r.numbers, r.d.rejected, r.d.passedOver, r.d.unconsumedBytes, r.d.nullBytes = nil, nil, 0, 0, 0, 0
	return chunk
}
