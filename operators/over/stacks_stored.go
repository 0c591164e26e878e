package over

import (
	"errors"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/operators/held"
)

func (s *stacks) read(spans []span) ([]aggregate.Input, error) {
	arguments, err := s.o.frameRows.read(spans)
	if err != nil {
		return nil, err
	}
	numbers := s.plan.numbers[:0]
	for _, each := range spans {
		for number := each.from; number < each.end; number++ {
			numbers = append(numbers, number)
		}
	}
	s.plan.numbers = numbers
	return s.inputs(arguments, numbers), nil
}

// turn saves a cell for each block of a new front but the oldest. It goes a page at a time, and may spill between two.
func (s *stacks) turn(id int32, f *frame) error {
	k, p, page := &s.of[id], &s.plan, int64(max(s.o.batchRows/blockRows, 1))
	if k.savedBlocks = (k.split - f.from - 1) / blockRows; s.grows {
		page = 1
	}
	var saved []batch.Column
	for done, before := int64(0), 0; done < k.savedBlocks; done += page {
		count, end := int(min(page, k.savedBlocks-done)), k.split-done*blockRows
		inputs, err := s.read([]span{{id, end - int64(count)*blockRows, end}})
		if err != nil {
			return err
		}
		c, all := &s.turning, s.all.upTo(count*blockRows)
		c.reset()
		c.reserve(count)
		c.grow()
		p.into = resized(p.into, len(all))
		for row := range p.into {
			p.into[row] = int32(count - 1 - row/blockRows)
		}
		if err = c.add(p.into, inputs, all); err == nil && done > 0 {
			err = c.load(all[:1], saved, []int32{int32(before - 1)})
		}
		if err != nil {
			return err
		}
		c.scan([]chain{{0, int32(count), 1}}, &p.scratch)
		saved, before = c.save(all[:count]), count
		s.blocks.enqueue(s.blocks.queue(id), s.blocks.hold(count, saved, slices.Repeat([]int64{f.time}, count)), all[:count])
		if err := s.o.grewMidStep((&batch.Batch{Columns: saved}).Size()); err != nil {
			return err
		}
	}
	return nil
}

// schema is just the back, if frames never slide.
func (s *stacks) schema() batch.Schema {
	if s.blocks == nil {
		return s.stored
	}
	return slices.Concat(intFields("split"), s.blocks.schema(), s.backs.schema())
}

func (s *stacks) save(ids []int32) ([]batch.Column, error) {
	if s.blocks == nil {
		backs := make([]int32, len(ids))
		for i, id := range ids {
			if backs[i] = s.of[id].back; !s.of[id].hasBack {
				backs[i] = s.kept.reserve(1)
			}
		}
		s.kept.grow()
		return s.kept.save(backs), nil
	}
	var long, backs []int32
	var times []int64
	for _, id := range ids {
		s.backs.empty(id)
		if h := &s.o.heads.of[id]; s.of[id].hasBack && h.end-h.from > blockRows {
			long, backs, times = append(long, id), append(backs, s.of[id].back), append(times, h.last)
		}
	}
	first := s.backs.hold(len(long), s.kept.save(backs), times)
	for i, id := range long {
		s.backs.enqueue(s.backs.queue(id), first, []int32{int32(i)})
	}
	columns := []batch.Column{field(s.of, ids, func(k *stack) int64 { return k.split })}
	for _, l := range []*log{s.blocks, s.backs} {
		own, err := l.save(ids)
		if err != nil {
			return nil, err
		}
		columns = append(columns, own...)
	}
	s.backs.tidy()
	return columns, nil
}

func (s *stacks) load(ids []int32, saved []batch.Column, now int64) (err error) {
	if s.blocks == nil {
		for _, id := range ids {
			s.of[id].split = s.o.heads.of[id].from
		}
		return s.loadBacks(ids, saved)
	}
	if err := errors.Join(s.blocks.load(ids, saved[1:], now), s.backs.load(ids, saved[1+len(s.blocks.schema()):], now)); err != nil {
		return err
	}
	var long []int32
	var spans []span
	for row, id := range ids {
		// The cells of a range that has run out may have expired.
		if back := s.backs.peek(id); back.from < back.end && (!s.o.ranged || now-s.o.heads.of[id].last <= s.o.span) {
			blocks := s.blocks.peek(id)
			s.of[id] = stack{split: saved[0].Ints[row], savedBlocks: blocks.end - blocks.from}
			long, spans = append(long, id), append(spans, span{id, back.from, back.end})
		}
	}
	if saved, err = s.backs.read(spans); err != nil {
		return err
	}
	return s.loadBacks(long, saved)
}

func (s *stacks) loadBacks(ids []int32, saved []batch.Column) error {
	backs := make([]int32, len(ids))
	for i, id := range ids {
		backs[i] = s.kept.reserve(1)
		s.of[id].back, s.of[id].hasBack = backs[i], true
	}
	s.live += len(ids)
	s.kept.grow()
	return s.kept.load(backs, saved, s.all.upTo(len(ids)))
}

func (s *stacks) grow(keys int) { s.of = grown(s.of, keys) }

func (s *stacks) release(ids []int32) error {
	for _, id := range ids {
		s.live -= s.of[id].cells()
		s.of[id] = stack{}
	}
	if s.tidy(); s.blocks == nil {
		return nil
	}
	return errors.Join(s.blocks.release(ids), s.backs.release(ids))
}

func (s *stacks) keep(ids []int32) {
	if s.of = pick(s.of, ids); s.blocks != nil {
		s.blocks.keep(ids)
		s.backs.keep(ids)
	}
	if s.compact(); len(ids) == 0 {
		s.work, s.turning, s.plan = newCells(&s.folds), newCells(&s.folds), stepPlan{}
	}
}

func (s *stacks) tidy() {
	if held.Sparse(int(s.kept.count), s.live, len(s.of)/2+min(s.o.batchRows, 256)) {
		s.compact()
	}
}

func (s *stacks) compact() {
	kept := newCells(&s.folds)
	var moves pairs
	move := func(from int32, count int) int32 {
		first := kept.reserve(count)
		for i := range int32(count) {
			moves.add(first+i, from+i)
		}
		return first
	}
	for id := range s.of {
		if k := &s.of[id]; k.hasBack {
			k.back, k.front = move(k.back, 1), move(k.front, int(k.frontEnd-k.frontFrom))
		}
	}
	kept.grow()
	kept.combine(&moves, &s.kept)
	s.kept, s.live = kept, int(kept.count)
}
