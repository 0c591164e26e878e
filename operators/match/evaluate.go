package match

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
)

// subject is what a formula is computed for: a match, or a partial match with the row that it tests.
type subject struct {
	mapping
	key   *keyState
	start int64
	time  int64
	// partial is set for a test.
	partial *partial
}

// verdict is whether a row meets a condition.
type verdict uint8

const (
	fits verdict = iota
	differs
	// failed counts only once a match depends on it.
	failed
)

func verdictAt(values *batch.Column, row int) verdict {
	if values.IsNull(row) || values.Ints[row] == 0 {
		return differs
	}
	return fits
}

// judgeRows appends the verdicts of a condition that reads only the tested row.
func (f *formula) judgeRows(verdicts []verdict, rows *batch.Batch) []verdict {
	picked := &batch.Batch{Len: rows.Len}
	for _, t := range f.terms {
		picked.Columns = append(picked.Columns, rows.Columns[t.column])
	}
	values, faults := f.Eval(picked)
	first := len(verdicts)
	for row := range rows.Len {
		verdicts = append(verdicts, verdictAt(&values, row))
	}
	for _, fault := range faults {
		verdicts[first+fault.Row] = failed
	}
	return verdicts
}

// judge writes each subject's verdict to its place among the answers.
func (m *matcher) judge(f *formula, subjects []subject, places []int) {
	values, err := m.evaluate(f, subjects)
	switch half := len(subjects) / 2; {
	case err == nil:
		for i, place := range places {
			m.answers[place] = verdictAt(&values, i)
		}
	case half == 0:
		m.answers[places[0]] = failed
	default:
		m.judge(f, subjects[:half], places[:half])
		m.judge(f, subjects[half:], places[half:])
	}
}

// evaluate takes at least one subject.
func (m *matcher) evaluate(f *formula, subjects []subject) (_ batch.Column, err error) {
	inputs := &batch.Batch{Len: len(subjects), Columns: make([]batch.Column, len(f.terms))}
	for i, t := range f.terms {
		column := &inputs.Columns[i]
		switch column.Type = t.typ; t.kind {
		case columnTerm:
			*column = m.gather(t, subjects)
		case aggregateTerm:
			if *column, err = m.folders[t.fold.id].results(m.rows, subjects); err != nil {
				return batch.Column{}, err
			}
		case classifierTerm:
			for i := range subjects {
				column.AppendString(m.variables[subjects[i].variable])
			}
		case timeTerm:
			for i := range subjects {
				column.AppendInt(subjects[i].time)
			}
		}
	}
	values, faults := f.Eval(inputs)
	if len(faults) > 0 {
		return batch.Column{}, faults[0].Err
	}
	return values, nil
}

func (m *matcher) gather(t term, subjects []subject) batch.Column {
	const absent = -1
	rows, complete := m.gathered[:0], true
	for i := range subjects {
		s, row := &subjects[i], int32(absent)
		if number, found := s.find(t.navigation, s.start); found && m.sees(s.key, number, t.back) {
			row = s.key.row(number - t.back)
		}
		rows, complete = append(rows, row), complete && row != absent
	}
	from := &m.rows.pool.Columns[t.column]
	if m.gathered = rows; complete {
		return from.Take(rows)
	}
	column := batch.Column{Type: t.typ}
	for _, row := range rows {
		if row == absent {
			column.AppendNull()
		} else {
			column.AppendFrom(from, int(row))
		}
	}
	return column
}

// sees reports whether prev finds a row. It looks no further back than within, so that quiet keys can be freed.
func (m *matcher) sees(key *keyState, number, back int64) bool {
	return back == 0 || number-back >= key.base && m.rows.time(key, number) < m.deadline(key, number-back)
}

// blame finds the first of some subjects for which a formula fails, and says so.
func (m *matcher) blame(f *formula, subjects []subject, cause error) error {
	for i := range subjects {
		if _, err := m.evaluate(f, subjects[i:i+1]); err != nil {
			s := &subjects[i]
			return f.at.Errorf("%s fails on the row at %s of %s: %w", f.label, eventtime.Format(m.rows.time(s.key, s.end-1)), m.describe(s.key, s.start), err)
		}
	}
	return f.at.Errorf("%s fails: %w", f.label, cause)
}

// describe names a match for an error.
func (m *matcher) describe(key *keyState, start int64) string {
	text := "the match from " + eventtime.Format(m.rows.time(key, start))
	if len(m.key) == 0 {
		return text
	}
	columns := &batch.Batch{Columns: m.rows.pool.Pick(m.key)}
	return text + " for the key " + string(batch.NewJSONWriter(m.input.Pick(m.key)).AppendRow(nil, columns, int(key.row(start))))
}

// emit sends on the results that wait for an output.
func (m *matcher) emit(output int) error {
	subjects := m.results[output]
	if len(subjects) == 0 {
		return nil
	}
	firsts, times := make([]int32, len(subjects)), make([]int64, len(subjects))
	for i := range subjects {
		firsts[i], times[i] = subjects[i].key.row(subjects[i].start), subjects[i].time
	}
	rows := (&batch.Batch{Columns: m.rows.pool.Pick(m.key)}).Take(firsts)
	rows.Times = times
	for _, measure := range m.measures {
		values, err := m.evaluate(measure, subjects)
		if err != nil {
			return m.blame(measure, subjects, err)
		}
		rows.Columns = append(rows.Columns, values)
	}
	clear(subjects)
	m.results[output] = subjects[:0]
	m.ctx.Emit(output, rows)
	return nil
}
