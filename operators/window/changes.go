package window

import "math/bits"

// changes says which of a group's cells differ from what the store has been given.
type changes struct {
	// Cells from saved on are new. Of the others, those in changed differ, or all do if mostly is set.
	saved   int32
	changed bitmap
	mostly  bool
	// marks counts those made since the bits were last counted.
	marks int
	// epoch is the one in which the group was listed as dirty, at slot. It is 0 once that list has been dealt with.
	epoch, slot int
	// owed has the cells that the snapshot under way has yet to copy, none of which is before the word owedFrom.
	owed     bitmap
	owedFrom int
}

// changeLog lists the groups that have changed. An epoch lasts from one barrier to the next. A snapshot
// copies the last epoch's changes in steps while rows flow, and first of all what is about to change again.
type changeLog struct {
	epoch          int
	dirty, unsaved []*group
	// retired groups are over, and kept only for the snapshot under way.
	retired []*group
	chosen  []int32
}

func newChangeLog() changeLog { return changeLog{epoch: 2} }

// list must come before a group gains a key or changes.
func (l *changeLog) list(of *group) {
	if of.epoch != l.epoch && of.table != nil {
		l.settle(of)
		of.epoch, of.slot, l.dirty = l.epoch, len(l.dirty), append(l.dirty, of)
	}
}

// settle does for a group what the barrier, which takes no time for each, has left undone.
func (l *changeLog) settle(of *group) {
	if of.epoch != l.epoch-1 {
		return
	}
	count := int32(of.keys.Len())
	owed, from := make(bitmap, count/64+1), of.saved
	if copy(owed, of.changed); of.mostly {
		from = 0
	}
	for word := from / 64; word <= count/64; word++ {
		owed[word] |= ^uint64(0) << max(from-word*64, 0)
	}
	owed[count/64] &= 1<<(count%64) - 1
	of.changes = changes{saved: count, owed: owed}
}

// willChange takes cells of a group that has been listed.
func (l *changeLog) willChange(of *group, cells []int32) {
	if of.owed != nil {
		l.chosen = l.chosen[:0]
		for _, cell := range cells {
			if of.owed.has(cell) {
				of.owed.remove(cell)
				l.chosen = append(l.chosen, cell)
			}
		}
		of.backfill(l.chosen)
	}
	if of.saved > 0 && !of.mostly {
		of.mark(cells)
	}
}

func (c *changes) mark(cells []int32) {
	if c.changed == nil {
		c.changed = make(bitmap, c.saved/64+1)
	}
	changed, firstNew := c.changed, uint32(c.saved)
	for _, cell := range cells {
		at := min(uint32(cell), firstNew)
		changed[at/64] |= 1 << (at % 64)
	}
	if c.marks += len(cells); c.marks > 4*len(changed) {
		count := 0
		for _, word := range changed {
			count += bits.OnesCount64(word)
		}
		c.marks, c.mostly = 0, count > int(c.saved)/4*3+4
	}
}

// forget takes out a group that is over, and reports whether the snapshot under way still needs it.
func (l *changeLog) forget(of *group) (stillNeeded bool) {
	if last := len(l.dirty) - 1; of.epoch == l.epoch {
		l.dirty[of.slot], l.dirty[last].slot = l.dirty[last], of.slot
		l.dirty[last], l.dirty, of.epoch = nil, l.dirty[:last], 0
	}
	if stillNeeded = of.owed != nil || of.epoch == l.epoch-1; stillNeeded {
		l.retired = append(l.retired, of)
	}
	return stillNeeded
}

func (l *changeLog) barrier() { l.epoch, l.dirty, l.unsaved = l.epoch+1, nil, l.dirty }

// saveSome gives save up to this many of the cells that changed before the barrier. It reports whether none are left.
func (l *changeLog) saveSome(room int, save func(*group, []int32)) (done bool) {
	for room > 0 && len(l.unsaved) > 0 {
		of := l.unsaved[0]
		l.settle(of)
		l.chosen, of.owedFrom = of.owed.drain(of.owedFrom, room)
		save(of, l.chosen)
		if room -= max(len(l.chosen), 1); of.owedFrom == len(of.owed) {
			of.owed, of.owedFrom, l.unsaved[0], l.unsaved = nil, 0, nil, l.unsaved[1:]
		}
	}
	if done = len(l.unsaved) == 0; done {
		l.retired = nil
	}
	return done
}
