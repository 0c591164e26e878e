package over

import "github.com/tidemark/tidemark/batch"

// lag keeps as many of each key's values as its call looks back.
type lag struct {
	*log
	call
	// position is the call's among the spec's.
	position int
	spans    []span
	places   []int32
}

// take returns each row's value. It sets lacking, unless that is nil, where the call has not seen the row that it looks at.
func (l *lag) take(s *step, added *newcomer, lacking []int64) (batch.Column, error) {
	l.addStep(s, s.arguments[l.args[0]:][:1])
	l.spans, l.places = l.spans[:0], resized(l.places, len(s.ids))
	var place int32
	for i := range s.runs {
		r := &s.runs[i]
		q := &l.queues[r.id]
		wanted := span{r.id, max(q.from, r.firstNumber-l.distance), q.end - l.distance}
		for _, row := range s.rowsOf(r) {
			switch number := s.numbers[row] - l.distance; {
			case s.rowNumbers[row] <= l.distance:
				l.places[row] = none
			case added.lacks(r.id, number):
				l.places[row], lacking[row] = none, 1
			default:
				l.places[row] = place + int32(number-wanted.from)
			}
		}
		if wanted.from < wanted.end {
			l.spans, place = append(l.spans, wanted), place+int32(wanted.end-wanted.from)
		}
	}
	values, err := l.read(l.spans)
	if err != nil {
		return batch.Column{}, err
	}
	for i := range s.runs {
		h := &l.heads.of[s.runs[i].id]
		l.trim(s.runs[i].id, max(h.start, h.end-l.distance))
	}
	l.tidy()
	return spread(values[0], l.places), nil
}
