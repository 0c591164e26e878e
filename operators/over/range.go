package over

import (
	"github.com/tidemark/tidemark/internal/prefetch"
	"github.com/tidemark/tidemark/runtime/state"
)

// search is for the beginnings of a run's frames, from frame on. None is before number.
type search struct {
	*run
	frame  int32
	number int64
}

// narrow moves each frame of a range on to its first row that is recent enough.
func (o *over) narrow(s *step) error {
	l := o.frameRows
	l.picked = l.picked[:0]
	for _, id := range s.keys {
		q := &l.queues[id]
		l.picked = append(l.picked, l.slots[q.slot(q.inMemory)])
	}
	prefetch.Elements(l.rows.Times, l.picked)
	var cold []search
	for i := range s.runs {
		r := &s.runs[i]
		if next := (search{r, r.firstFrame, s.frames[r.firstFrame].from}); !o.searchMemory(s, &next) {
			cold = append(cold, next)
		}
	}
	// How many rows leave a frame is not known until they have been read.
	for limit := 2 + 2*len(s.ids)/len(s.runs); len(cold) > 0; limit *= 4 {
		if err := o.searchTable(s, cold, limit); err != nil {
			return err
		}
		left := cold[:0]
		for _, next := range cold {
			if !o.searchMemory(s, &next) {
				left = append(left, next)
			}
		}
		cold = left
	}
	return nil
}

// searchMemory reports whether it has got to the end, and not to a row that is only in the table.
func (o *over) searchMemory(s *step, next *search) bool {
	l := o.frameRows
	q := &l.queues[next.id]
	for ; next.frame < next.endFrame; next.frame++ {
		f := &s.frames[next.frame]
		if next.number = max(next.number, f.from); next.number < q.inMemory {
			return false
		}
		for f.time-l.rows.Times[l.slots[q.slot(next.number)]] > o.span {
			next.number++
		}
		f.from = next.number
	}
	o.heads.of[next.id].from = next.number
	return true
}

// searchTable reads up to so many rows for each search.
func (o *over) searchTable(s *step, searches []search, limit int) error {
	l, spans, counts := o.frameRows, make([]span, len(searches)), make([]int, len(searches))
	for i, next := range searches {
		spans[i] = span{next.id, next.number, l.queues[next.id].inMemory}
	}
	query := l.query(spans)
	query.Limit = limit
	err := l.table.Read(query).Each(func(found *state.Found) error {
		numbers, times := found.Columns[len(o.Key)].Ints, found.Columns[len(o.Key)+1].Ints
		for row, position := range found.Range {
			next := &searches[position]
			for counts[position]++; next.frame < next.endFrame; next.frame++ {
				f := &s.frames[next.frame]
				if numbers[row] < f.from || f.time-times[row] > o.span {
					next.number = numbers[row] + 1
					break
				}
				f.from, next.number = numbers[row], numbers[row]
			}
		}
		return nil
	})
	for i := range searches {
		if next := &searches[i]; counts[i] < limit && next.frame < next.endFrame {
			next.number = spans[i].end
		}
	}
	return err
}
