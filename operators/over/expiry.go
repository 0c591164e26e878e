package over

import (
	"slices"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/runtime/state"
)

// expire frees what no row at or after a time can need. No result depends on when it is called.
// A key that a sweep passes over has had a row since about the last, which pays for it.
func (o *over) expire(now int64) error {
	switch now {
	case eventtime.None:
		return nil
	case eventtime.End:
		o.clear()
		return nil
	}
	if o.ranged {
		// The next row of a key may push out rows that are a whole range before its last.
		for _, table := range o.expiring {
			table.DropBefore(now - 2*o.span)
		}
		if o.life > o.span+1 && now > o.nextEmptying && o.frameRows.resident >= o.heads.Len()/8 {
			o.nextEmptying = now + o.span
			if err := o.emptyFrames(now); err != nil {
				return err
			}
		}
	}
	if o.life == forever || now < o.nextForgetting {
		return nil
	}
	o.nextForgetting = now + o.life
	return o.forgetKeys(now)
}

func (o *over) clear() {
	for _, s := range o.spillers {
		s.clear()
	}
	o.heads.table.Clear()
	o.heads.keep(nil)
}

// emptyFrames is for keys that outlive their ranges.
func (o *over) emptyFrames(now int64) error {
	var ids []int32
	for id := range o.heads.of {
		if h := &o.heads.of[id]; h.from < h.end && now-h.last > o.span {
			h.from, ids = h.end, append(ids, int32(id))
		}
	}
	return release(o.frameParts, ids)
}

func release(parts []part, ids []int32) error {
	for _, p := range parts {
		if err := p.release(ids); err != nil {
			return err
		}
	}
	return nil
}

func (o *over) forgetKeys(now int64) error {
	var due []int32
	for id := range o.heads.of {
		if h := &o.heads.of[id]; h.start < h.end && now-h.last >= o.life {
			due = append(due, int32(id))
		}
	}
	err := o.forget(due)
	if err == nil && o.deletes {
		err = o.forgetSpilled(now)
	}
	if err != nil {
		return err
	}
	o.heads.table.DropBefore(now - o.life + 1)
	var live []int32
	for id := range o.heads.of {
		if h := &o.heads.of[id]; h.start < h.end {
			live = append(live, int32(id))
		}
	}
	if o.heads.Len() > 2*len(live) {
		o.heads.keep(live)
	}
	return nil
}

// forgetSpilled brings in the keys that are due, since only their heads say which rows of other tables are theirs.
func (o *over) forgetSpilled(now int64) error {
	return o.heads.table.Scan().Each(func(found *state.Found) error {
		var due []int32
		for row, last := range found.Columns[len(o.Key)].Ints {
			if now-last >= o.life {
				due = append(due, int32(row))
			}
		}
		stored := found.Take(due)
		ids, err := o.heads.loadAbsent(stored, now)
		if err == nil {
			err = o.forget(ids)
		}
		if err != nil {
			return err
		}
		return o.store.Grew(stored.Size())
	})
}

func (o *over) forget(all []int32) error {
	o.busy = true
	defer func() { o.busy = false }()
	for _, id := range all {
		h := &o.heads.of[id]
		h.start, h.from = h.end, h.end
	}
	for ids := range slices.Chunk(all, o.batchRows) {
		err := release(o.heads.parts, ids)
		if err == nil && o.deletes {
			err = o.heads.put(ids)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
