package starter

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/operators/format"
	"github.com/tidemark/tidemark/operator"
)

// reading is a way to read a value.
type reading int

const (
	asPointInt reading = iota
	asPointFloat
	asCommaInt
	asCommaFloat
	asBool
	asDate
	asDMY
	asMDY
	asYMD
	asCompactDate
	asCompactTime
	readings
)

// readers gives each reading's settings, so that values are judged by the source's own code.
var readers = [readings]struct{ typeName, decimal, dateOrder string }{
	asPointInt: {"int", "point", ""}, asPointFloat: {"float", "point", ""},
	asCommaInt: {"int", "comma", ""}, asCommaFloat: {"float", "comma", ""},
	asBool: {typeName: "bool"}, asDate: {typeName: "timestamp"},
	asDMY: {"timestamp", "", "dmy"}, asMDY: {"timestamp", "", "mdy"}, asYMD: {"timestamp", "", "ymd"},
	asCompactDate: {typeName: "timestamp(%Y%m%d)"}, asCompactTime: {typeName: "timestamp(%Y%m%d%H%M%S)"},
}

var (
	// nullWords are what programs write for no value.
	nullWords = []string{"NA", "N/A", "n/a", "NULL", "null", "(null)", "NaN", "nan", "NaT", "None", "<NA>", `\N`, "-", "?", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!"}
	timeOfDay = regexp.MustCompile(`^\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp][Mm])?$`)
)

const mostDistinct = 1000

// field is a field of the input, with what its values have shown.
type field struct {
	column
	// label is what the input calls it, and stated the type that the input's format gives it, if any.
	label, stated string
	layout        string

	// values counts those that are neither empty nor among nullWords.
	values    int
	nullWords []string
	distinct  map[string]bool
	// misfits counts the values that each reading refused, and firstMisfit describes the first.
	misfits     [readings]int
	firstMisfit [readings]string
	// inUnit counts the numbers that would be a likely time in each of units.
	inUnit [len(units)]int

	example                             string
	commas, points, exponents, codelike bool
	hasTimeOfDay, notTimeOfDay          bool
}

type judge [readings]*format.Cells

func newJudge() (j judge, err error) {
	for r, reader := range readers {
		s := format.Settings{Format: "csv", Decimal: reader.decimal, DateOrder: reader.dateOrder, Schema: operator.Named[format.Column]{{Name: "value", Value: format.Column{Type: reader.typeName}}}}
		compiled, err := s.Compile()
		if err != nil {
			return j, err
		}
		j[r] = compiled.NewCells()
	}
	return j, nil
}

// survey reads every value as text, and returns the number of rows.
func (in *input) survey(d *draft) (rows int, err error) {
	if len(d.fields) == 0 {
		return 0, errors.New("no field has a name of its own; name the fields in the file's header")
	}
	j, err := newJudge()
	if err != nil {
		return 0, err
	}
	nameColumns(d.fields)
	var columns []column
	for _, f := range d.fields {
		f.distinct = map[string]bool{}
		columns = append(columns, column{name: f.name, from: f.from, typeName: "string"})
	}
	bad, err := in.scan(d.source, columns, func(b *batch.Batch) bool {
		for row := range b.Len {
			if d.format == "csv" && isTotal(b, row) {
				continue
			}
			rows++
			for i, f := range d.fields {
				f.add(&j, bytes.TrimSpace(b.Columns[i].Text(row)), b, row)
			}
		}
		return true
	})
	if err == nil && rows == 0 {
		err = in.errNoRows(bad)
	}
	return rows, err
}

// isTotal recognises a row that has only a label for totals, and numbers.
func isTotal(b *batch.Batch, row int) bool {
	labelled := false
	for i := range b.Columns {
		switch text := b.Columns[i].Text(row); {
		case len(text) == 0:
		case labelled && len(bytes.Trim(bytes.TrimPrefix(text, []byte("-")), "0123456789.,' \u00a0")) == 0:
		case !labelled && format.IsTotalLabel(text):
			labelled = true
		default:
			return false
		}
	}
	return labelled
}

func (f *field) add(j *judge, text []byte, b *batch.Batch, row int) {
	if len(text) == 0 {
		return
	}
	if at := slices.IndexFunc(nullWords, func(word string) bool { return word == string(text) }); at >= 0 {
		f.nullWords = appendNew(f.nullWords, nullWords[at])
		return
	}
	if f.values++; len(f.distinct) <= mostDistinct && !f.distinct[string(text[:min(len(text), 100)])] {
		f.distinct[string(text[:min(len(text), 100)])] = true
	}
	f.noteShape(text)
	timed := false
	for r := range readings {
		// A reading that most values refuse is not worth trying further.
		if f.misfits[r] > 100 && f.misfits[r]*2 > f.values || r >= asCompactDate && len(text) != 8+6*int(r-asCompactDate) {
			f.misfits[r]++
			continue
		}
		value, err := j[r].Parse(0, text)
		switch {
		case err != nil:
			if f.misfits[r]++; f.firstMisfit[r] == "" {
				f.firstMisfit[r] = fmt.Sprintf("%.40q on line %d", text, b.Line(row))
			}
		case !timed && (r == asPointFloat || r == asCommaFloat):
			timed = true
			for i, unit := range units {
				if seconds := value.Floats[0] / unit.perSecond; seconds >= earliestLikely && seconds <= latestLikely {
					f.inUnit[i]++
				}
			}
		}
	}
}

func (f *field) noteShape(text []byte) {
	comma, point := bytes.IndexByte(text, ',') >= 0, bytes.IndexByte(text, '.') >= 0
	if f.example == "" || (comma || point) && !f.commas && !f.points {
		f.example = string(text[:min(len(text), 40)])
	}
	f.commas, f.points, f.exponents = f.commas || comma, f.points || point, f.exponents || bytes.ContainsAny(text, "eE")
	// A number would lose the zeros of 007, and the plus of a telephone number.
	f.codelike = f.codelike || len(text) > 1 && text[0] == '0' && text[1]-'0' < 10 || len(text) > 8 && text[0] == '+' && !point && !comma
	f.hasTimeOfDay = f.hasTimeOfDay || bytes.ContainsAny(text, ":T(")
	f.notTimeOfDay = f.notTimeOfDay || !timeOfDay.Match(text)
}

func (f *field) fits(r reading) bool { return f.values > 0 && f.misfits[r] == 0 }

// nearlyFits allows a few bad values among many good ones.
func (f *field) nearlyFits(r reading) bool { return f.isFew(f.misfits[r]) }

func (f *field) isFew(count int) bool { return f.values > 2*count && count <= max(1, f.values/20) }
