package join

// bucket is the times [start, end).
type bucket struct{ start, end int64 }

// bucketPairer pairs all of a key's rows in one window.
type bucketPairer struct {
	pairer
	firing bucket
	// marks, unless it is nil, has each row's mark. The row misses the buckets that end by then.
	marks    [2][]int64
	partners []int32
}

// members visits a key's rows in the bucket that is firing, and reports whether it got to the end.
func (p *bucketPairer) members(side int, key int32, visit func(row int32) bool) bool {
	return p.sides[side].walk(key, p.firing.start, p.firing.end-1, func(row int32) bool {
		return p.marks[side] != nil && p.marks[side][row] >= p.firing.end || visit(row)
	})
}

func (p *bucketPairer) hasMembers(side int, key int32) bool {
	return !p.members(side, key, func(int32) bool { return false })
}

// fire emits a key's results for the bucket.
func (p *bucketPairer) fire(key int32) {
	switch matches := p.canMatch(key) && p.hasMembers(left, key) && p.hasMembers(right, key); {
	case !matches:
		p.partners = append(p.partners[:0], absent)
		for side, in := range p.inputs {
			if in.outer {
				p.pairUp(side, key)
			}
		}
	case !p.anti:
		p.partners = p.partners[:0]
		p.members(right, key, func(row int32) bool {
			p.partners = append(p.partners, row)
			return true
		})
		p.pairUp(left, key)
	}
}

// pairUp emits each member of one side with each of the partners.
func (p *bucketPairer) pairUp(side int, key int32) {
	p.members(side, key, func(row int32) bool {
		for _, partner := range p.partners {
			p.starts = append(p.starts, p.firing.start)
			p.emit(side, row, partner, p.firing.end-1)
		}
		return p.err == nil
	})
}
