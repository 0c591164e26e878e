package over

import "github.com/tidemark/tidemark/internal/prefetch"

// blockRows is how many rows of a key's front have cells at a time. It is a stored format.
const blockRows = 64

// stacks finds each frame's aggregates with a few Combines, by keeping a key's frame in two parts. The back has the
// rows from the split on, all in one cell. The front has those before it, with a cell for each that covers it and
// the rest of the front. When the front is used up, the back's rows become the next.
//
// Only the front's oldest block has those cells. Each later block has one saved cell, from which its others are made.
type stacks struct {
	o *over
	folds
	of []stack
	// kept has the stacks' cells, of which live are in use. work has those of one step, and turning of one page of a turn.
	kept, work, turning cells
	live                int
	// These two are nil unless frames slide. blocks has the saved cells, the newest block's first.
	// backs has a long frame's back as it was at the last save. A short one's is made anew from its rows.
	blocks, backs *log

	plan stepPlan
	all  ascending
}

// stack is one key's. Its zero value has no cells.
type stack struct {
	// savedBlocks counts the last rows of its queue in blocks, which are this front's.
	split, savedBlocks int64
	// The rows from frontFrom up to frontEnd have cells, from front on.
	frontFrom, frontEnd int64
	front, back         int32
	hasBack             bool
}

func (s *stack) cells() int {
	count := int(s.frontEnd - s.frontFrom)
	if s.hasBack {
		count++
	}
	return count
}

// stepPlan lists what a step does to cells. Each frame has the cell in work with its own position.
type stepPlan struct {
	chains []chain
	// rows of the log go into the last cells of work, and saved cells into those listed.
	rows, saved []span
	savedInto   []int32
	// added sets each run's new rows aside. The next three complete the frames' cells, and the last fills kept.
	added, backs, keptFronts, newFronts, keeping pairs
	scratch                                      pairs
	numbers                                      []int64
	into                                         []int32
}

func (o *over) newStacks() *stacks {
	s := &stacks{o: o, folds: o.foldsBy(byStacks)}
	s.kept, s.work, s.turning = newCells(&s.folds), newCells(&s.folds), newCells(&s.folds)
	if o.slides() {
		s.blocks, s.backs = o.openLog("blocks", s.stored, o.ranged), o.openLog("backs", s.stored, o.ranged)
	}
	return s
}

// take leaves each frame's aggregates in its cell of work.
func (s *stacks) take(st *step) error {
	p := &s.plan
	p.chains, p.rows, p.saved, p.savedInto = p.chains[:0], p.rows[:0], p.saved[:0], p.savedInto[:0]
	prefetch.Elements(s.of, st.keys)
	s.work.reset()
	s.work.reserve(len(st.frames) + len(st.runs))
	for i := range st.runs {
		if err := s.planRun(st, &st.runs[i], int32(len(st.frames)+i)); err != nil {
			return err
		}
	}
	s.work.grow()
	s.kept.grow()
	if err := s.fill(st); err != nil {
		return err
	}
	s.work.scan(p.chains, &p.scratch)
	s.work.combine(&p.added, &s.work)
	s.work.combine(&p.backs, &s.kept)
	s.work.combine(&p.keptFronts, &s.kept)
	s.work.combine(&p.newFronts, &s.work)
	s.kept.combine(&p.keeping, &s.work)
	if s.blocks != nil {
		for i := range st.runs {
			s.trimBlocks(st.runs[i].id)
		}
		s.blocks.tidy()
	}
	s.tidy()
	return nil
}

// planRun is given a spare cell of work.
func (s *stacks) planRun(st *step, r *run, spare int32) error {
	p, k := &s.plan, &s.of[r.id]
	s.live -= k.cells()
	chainStart, turned, newFront := r.firstFrame, false, false
	for cell := r.firstFrame; cell < r.endFrame; cell++ {
		f := &st.frames[cell]
		if f.from > k.split || !k.hasBack {
			p.addChain(chain{chainStart, cell - chainStart, 1})
			chainStart, turned, newFront = cell, true, false
			if *k = (stack{split: f.first, hasBack: true}); f.first-f.from > blockRows {
				if err := s.turn(r.id, f); err != nil {
					return err
				}
			}
		}
		if !turned {
			p.backs.add(cell, k.back)
		}
		if f.from == k.split {
			continue
		}
		if f.from >= k.frontEnd {
			s.planBlock(r.id, f.from)
			newFront = true
		}
		if front := k.front + int32(f.from-k.frontFrom); newFront {
			p.newFronts.add(cell, front)
		} else {
			p.keptFronts.add(cell, front)
		}
	}
	p.addChain(chain{chainStart, r.endFrame - chainStart, 1})
	if turned {
		k.back = s.kept.reserve(1)
	}
	p.added.add(spare, r.endFrame-1)
	p.keeping.add(k.back, spare)
	if from := min(st.frames[r.endFrame-1].from, k.frontEnd); from > k.frontFrom {
		k.front, k.frontFrom = k.front+int32(from-k.frontFrom), from
	}
	if count := int32(k.frontEnd - k.frontFrom); newFront {
		first := s.kept.reserve(int(count))
		for i := range count {
			p.keeping.add(first+i, k.front+i)
		}
		k.front = first
	}
	s.live += k.cells()
	return nil
}

func (p *stepPlan) addChain(c chain) {
	if c.length > 1 {
		p.chains = append(p.chains, c)
	}
}

// planBlock gives cells to a row of the front, and to the rest of its block. Blocks are counted back from the split.
func (s *stacks) planBlock(id int32, from int64) {
	p, k := &s.plan, &s.of[id]
	later := (k.split - from - 1) / blockRows
	k.frontFrom, k.frontEnd = from, k.split-later*blockRows
	length := int32(k.frontEnd - from)
	k.front = s.work.reserve(int(length))
	p.rows = append(p.rows, span{id, from, k.frontEnd})
	p.addChain(chain{k.front + length - 1, length, -1})
	if later > 0 {
		saved := s.blocks.peek(id).end - k.savedBlocks + later - 1
		p.saved, p.savedInto = append(p.saved, span{id, saved, saved + 1}), append(p.savedInto, k.front+length-1)
	}
}

func (s *stacks) trimBlocks(id int32) { s.blocks.trim(id, s.blocks.peek(id).end-s.of[id].savedBlocks) }

// fill gives the cells of work their own rows.
func (s *stacks) fill(st *step) error {
	p := &s.plan
	if st.adds() {
		if err := s.work.add(st.frameOf, s.inputs(st.arguments, st.numbers), s.all.upTo(len(st.ids))); err != nil {
			return err
		}
	}
	if len(p.rows) == 0 {
		return nil
	}
	inputs, err := s.read(p.rows)
	if err != nil {
		return err
	}
	firstFront, all := len(st.frames)+len(st.runs), s.all.upTo(int(s.work.count))
	if err := s.work.add(all[firstFront:], inputs, all[:len(all)-firstFront]); err != nil || len(p.saved) == 0 {
		return err
	}
	saved, err := s.blocks.read(p.saved)
	if err != nil {
		return err
	}
	return s.work.load(p.savedInto, saved, all[:len(p.saved)])
}
