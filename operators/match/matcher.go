package match

import (
	"fmt"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/operator"
)

// sideBySide is how many starts of one key are searched side by side. That fills the batches
// in which conditions are tested, and bounds the work that is wasted when a match skips the others.
const sideBySide = 64

// matcher searches the rows of many keys in rounds. In each, every key goes on until
// it needs a condition that reads earlier rows, and those are then tested together.
type matcher struct {
	*spec
	ctx     operator.Context
	rows    *heldRows
	folders []*folder
	// ended is the time of the matches that only the end of the input decides.
	ended int64

	// questions has the tests of this round for each variable, and answers their verdicts.
	questions []questions
	answers   []verdict
	results   [outputs][]subject

	// During a step, tested is the row's place in the pool, and unread the key's remaining answers.
	tested    int32
	unread    []verdict
	answerFor []verdict
	failure   int
	next      []partial
	future    []byte
	gathered  []int32
}

type questions struct {
	subjects []subject
	// places says where in the answers each verdict goes.
	places []int
}

func newMatcher(s *spec, ctx operator.Context, rows *heldRows) *matcher {
	m := &matcher{spec: s, ctx: ctx, rows: rows, questions: make([]questions, len(s.variables)), answerFor: make([]verdict, len(s.variables))}
	for _, f := range s.folds {
		m.folders = append(m.folders, newFolder(f))
	}
	return m
}

// search takes some keys through all their rows, and then through the deadlines up to a time.
func (m *matcher) search(keys []*keyState, until int64) error {
	type asker struct {
		key *keyState
		// first is the place of its first answer.
		first int
	}
	askers := make([]asker, len(keys))
	for i, k := range keys {
		askers[i].key = k
	}
	for len(askers) > 0 {
		waiting := askers[:0]
		m.answers = m.answers[:0]
		for _, a := range askers {
			a.first = len(m.answers)
			if err := m.proceed(a.key, until); err != nil {
				return err
			}
			if len(m.answers) > a.first {
				waiting = append(waiting, a)
			}
		}
		for variable := range m.questions {
			m.answer(variable)
		}
		for _, a := range waiting {
			if err := m.step(a.key, m.answers[a.first:]); err != nil {
				return err
			}
		}
		askers = waiting
	}
	if err := m.emit(mainOutput); err != nil {
		return err
	}
	return m.emit(timedOutOutput)
}

// proceed returns once a key has asked something, or has no more rows.
func (m *matcher) proceed(k *keyState, until int64) error {
	for {
		if len(k.candidates) == 0 {
			k.cursor = k.nextStart
		}
		now := until
		if k.cursor < k.end() {
			now = m.rows.time(k, k.cursor)
		}
		if len(k.candidates) > 0 && (k.candidates[0].partials == 0 || m.deadline(k, k.candidates[0].start) <= now) {
			if err := m.decide(k); err != nil {
				return err
			}
			continue
		}
		if k.cursor == k.end() {
			return nil
		}
		if k.nextStart == k.cursor && len(k.candidates) < m.mostCandidates {
			k.candidates = append(k.candidates, candidate{start: k.cursor, partials: 1})
			k.partials = append(k.partials, partial{mapping: emptyMapping(k.cursor), state: m.entry})
			k.nextStart++
		}
		if m.ask(k) {
			return nil
		}
		if err := m.step(k, nil); err != nil {
			return err
		}
	}
}

// deadline is the first time that is too late for a match that starts at a row.
func (m *matcher) deadline(k *keyState, start int64) int64 {
	if m.within == 0 {
		return eventtime.End
	}
	return eventtime.Add(m.rows.time(k, start), m.within)
}

// ask reports whether a key's next step needs any tests.
func (m *matcher) ask(k *keyState) bool {
	before, next := len(m.answers), 0
	for i := range k.candidates {
		for range k.candidates[i].partials {
			p := &k.partials[next]
			for _, variable := range m.asks[p.state] {
				q := &m.questions[variable]
				q.subjects, q.places = append(q.subjects, m.test(k, k.candidates[i].start, p, variable)), append(q.places, len(m.answers))
				if m.answers = append(m.answers, failed); len(q.subjects) >= m.rows.batchRows {
					m.answer(variable)
				}
			}
			next++
		}
	}
	return len(m.answers) > before
}

func (m *matcher) answer(variable int) {
	if q := &m.questions[variable]; len(q.subjects) > 0 {
		m.judge(m.conditions[variable], q.subjects, q.places)
		clear(q.subjects)
		q.subjects, q.places = q.subjects[:0], q.places[:0]
	}
}

// decide ends a key's first candidate, which has no partial match left or is out of time.
func (m *matcher) decide(k *keyState) (err error) {
	c := &k.candidates[0]
	if c.partials > 0 && m.within > 0 {
		k.clock = max(k.clock, m.deadline(k, c.start))
	} else if c.partials > 0 {
		k.clock = max(k.clock, m.ended)
	}
	result, next := subject{mapping: c.match, key: k, start: c.start, time: k.clock}, c.start+1
	switch {
	case !c.match.isEmpty():
		if next, err = m.resumeAfter(&result); err == nil {
			err = m.report(mainOutput, result)
		}
	case m.within > 0 && m.ctx.IsRead(timedOutOutput):
		result.mapping = k.partials[0].mapping
		err = m.report(timedOutOutput, result)
	}
	k.skipTo(next)
	return err
}

// resumeAfter returns the first row at which the next match may start.
func (m *matcher) resumeAfter(match *subject) (int64, error) {
	row, found := match.find(m.skip.navigation, match.start)
	row += m.skip.beyond
	switch {
	case !found:
		return 0, fmt.Errorf("%w %s, since %s has no such row; skip to a variable that every match has", advice.CannotSkip, m.skip.text, m.describe(match.key, match.start))
	case row == match.start:
		return 0, fmt.Errorf("%w %s, since that is the first row of %s, which would be found for ever; skip to a later variable, or to next row", advice.CannotSkip, m.skip.text, m.describe(match.key, match.start))
	}
	return row, nil
}

func (m *matcher) report(output int, result subject) error {
	if m.results[output] = append(m.results[output], result); len(m.results[output]) < m.rows.batchRows {
		return nil
	}
	return m.emit(output)
}
