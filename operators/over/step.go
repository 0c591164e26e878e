package over

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/prefetch"
	"github.com/tidemark/tidemark/operators/timeorder"
)

// step is up to a batch of rows in order, grouped by key. It adds them to their keys,
// unless they have been added before, and have since waited for their last peer.
type step struct {
	// These have an entry for each row. Only ids and frameOf are set unless the step adds.
	ids, frameOf                  []int32
	times, numbers                []int64
	rowNumbers, ranks, denseRanks []int64
	// groups identifies each row's peers.
	groups []int64
	// arguments has a column for each of the spec's.
	arguments []batch.Column

	runs []run
	// keys has each run's id, and order lists the rows run by run.
	keys, order []int32
	frames      []frame
}

func (s *step) adds() bool { return s.times != nil }

// run is a key's share of a step.
type run struct {
	id                   int32
	firstRow, endRow     int32
	firstFrame, endFrame int32
	// firstNumber is that of its first row, and from is where the key's frame began before the step.
	firstNumber, from int64
}

func (s *step) rowsOf(r *run) []int32 { return s.order[r.firstRow:r.endRow] }

// frame is a key's rows from from up to end. Those from first on are the step's rows that have this frame.
type frame struct {
	from, first, end int64
	// time is that of those rows.
	time int64
}

// fresh reports whether it has nothing of the frame before.
func (f *frame) fresh() bool { return f.from == f.first }

// group sorts the step's rows into runs.
func (o *over) group(s *step) {
	heads := o.heads.of
	prefetch.Elements(heads, s.ids)
	s.runs, s.keys = s.runs[:0], s.keys[:0]
	for _, id := range s.ids {
		h := &heads[id]
		if h.run == 0 {
			s.runs, s.keys = append(s.runs, run{id: id}), append(s.keys, id)
			h.run = int32(len(s.runs))
		}
		s.runs[h.run-1].endRow++
	}
	var first int32
	for i := range s.runs {
		r := &s.runs[i]
		r.firstRow, r.endRow, first = first, first, first+r.endRow
	}
	s.order, s.frameOf, s.frames = resized(s.order, len(s.ids)), resized(s.frameOf, len(s.ids)), s.frames[:0]
	for row, id := range s.ids {
		r := &s.runs[heads[id].run-1]
		s.order[r.endRow] = int32(row)
		r.endRow++
	}
	for i := range s.runs {
		heads[s.runs[i].id].run = 0
	}
}

func (s *spec) arePeers(a *batch.Batch, i int, b *batch.Batch, j int) bool {
	return !s.byArrival && a.Times[i] == b.Times[j] && timeorder.Compare(s.By, a, i, b, j) == 0
}

// number gives the rows their numbers, ranks and frames. A range's frames begin too early as yet.
func (o *over) number(s *step, rows *batch.Batch) {
	serial := o.store.Serials(rows.Len)
	o.findPeers(s, rows, serial)
	s.numbers, s.rowNumbers = resized(s.numbers, rows.Len), resized(s.rowNumbers, rows.Len)
	s.ranks, s.denseRanks = resized(s.ranks, rows.Len), resized(s.denseRanks, rows.Len)
	for i := range s.runs {
		r := &s.runs[i]
		o.heads.touch(r.id)
		h := &o.heads.of[r.id]
		if h.end == 0 {
			h.start, h.from, h.end = serial, serial, serial
		}
		r.firstNumber, r.from, r.firstFrame = h.end, h.from, int32(len(s.frames))
		for position, row := range s.rowsOf(r) {
			at := s.times[row]
			afresh := h.start == h.end || at-h.last >= o.life
			if afresh {
				h.start, h.from, h.denseRank = h.end, h.end, 0
			}
			leads := afresh || h.peers != s.groups[row]
			if leads {
				h.peers, h.rank, h.denseRank = s.groups[row], h.end-h.start+1, h.denseRank+1
			}
			if o.rows > 0 {
				h.from = max(h.from, h.end+1-o.rows)
			} else if o.ranged && at-h.last > o.span {
				h.from = h.end
			}
			if leads || position == 0 || !o.peers {
				s.frames = append(s.frames, frame{from: h.from, first: h.end, time: at})
			}
			s.numbers[row], s.rowNumbers[row], s.ranks[row], s.denseRanks[row] = h.end, h.end-h.start+1, h.rank, h.denseRank
			h.last, h.end = at, h.end+1
			s.frameOf[row], s.frames[len(s.frames)-1].end = int32(len(s.frames)-1), h.end
		}
		r.endFrame = int32(len(s.frames))
	}
}

// findPeers relies on peers coming together, whatever their keys.
func (o *over) findPeers(s *step, rows *batch.Batch, serial int64) {
	s.groups = resized(s.groups, rows.Len)
	if o.lastRow == nil || !o.arePeers(o.lastRow, 0, rows, 0) {
		o.lastGroup = serial
	}
	for row := range rows.Len {
		if row > 0 && !o.arePeers(rows, row-1, rows, row) {
			o.lastGroup = serial + int64(row)
		}
		s.groups[row] = o.lastGroup
	}
	o.lastRow = rows.Slice(rows.Len-1, rows.Len)
}

// lastFrames gives each row the frame that its key has now.
func (o *over) lastFrames(s *step) {
	for i := range s.runs {
		r := &s.runs[i]
		h := &o.heads.of[r.id]
		r.firstNumber, r.from, r.firstFrame, r.endFrame = h.end, h.from, int32(i), int32(i+1)
		s.frames = append(s.frames, frame{from: h.from, first: h.end, end: h.end, time: h.last})
		for _, row := range s.rowsOf(r) {
			s.frameOf[row] = int32(i)
		}
	}
}
