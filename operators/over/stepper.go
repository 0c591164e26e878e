package over

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
)

const (
	// A step of aggregates whose cells grow has up to mostGrowingRows, which weigh up to mostItems together.
	mostGrowingRows = 256
	mostItems       = 1 << 15
	// rowBytes is about what a row adds to the state, beside its values.
	rowBytes = 64
)

// stepper is what it takes to cut rows into steps, and memory that each uses in turn.
type stepper struct {
	step     step
	stepRows int
	grows    bool
	// lastRow is the last that has been added at this watermark, and lastGroup identifies its peers.
	lastRow   *batch.Batch
	lastGroup int64
	// held is nil unless frames have later peers.
	held *peers

	width   int
	results []frameResults
	places  []int32
	all     ascending
}

func (o *over) startSteps() {
	schema := o.operandSchema()
	o.width, o.results, o.stepRows = len(schema), make([]frameResults, len(o.calls)), o.batchRows
	if o.grows = o.running != nil || o.stacks != nil && o.stacks.grows; o.grows {
		o.stepRows = 1
	}
	if o.peers && slices.ContainsFunc(o.calls, func(c call) bool { return !c.ignoresFrame() }) {
		o.held = openPeers(o.store, schema)
	}
}

// take adds rows that are due, and emits all but those that may have more peers to come.
func (o *over) take(rows *batch.Batch) error {
	for first := 0; first < rows.Len; {
		if o.held.any() && !o.arePeers(o.lastRow, 0, rows, first) {
			if err := o.releasePeers(); err != nil {
				return err
			}
		}
		end, complete := o.cut(rows, first)
		if err := o.expire(rows.Times[first]); err != nil {
			return err
		}
		if err := o.add(rows.Slice(first, end), complete-first); err != nil {
			return err
		}
		first = end
	}
	return nil
}

// cut says where a step ends, and from which of its rows on the frames may not be complete.
func (o *over) cut(rows *batch.Batch, first int) (end, complete int) {
	end = min(rows.Len, first+o.stepRows)
	if o.held.any() {
		last := first
		for last+1 < end && o.arePeers(rows, first, rows, last+1) {
			last++
		}
		return last + 1, first
	}
	if o.held == nil || end < rows.Len && !o.arePeers(rows, end-1, rows, end) || end == rows.Len && o.Earliest() > rows.Times[end-1] {
		return end, end
	}
	for complete = end - 1; complete > first && o.arePeers(rows, complete-1, rows, end-1); {
		complete--
	}
	if complete > first && end < rows.Len {
		return complete, complete
	}
	return end, complete
}

func (o *over) add(rows *batch.Batch, complete int) error {
	operands := *rows
	operands.Columns = grown(slices.Clone(rows.Columns), o.width)
	o.busy = true
	err := o.addStep(rows, &operands, complete)
	if o.busy = false; err == nil && complete > 0 {
		err = o.emit(operands.Slice(0, complete))
	}
	if err == nil && complete < rows.Len {
		err = o.held.hold(operands.Slice(complete, rows.Len))
	}
	if err != nil {
		return err
	}
	return o.endStep(&operands)
}

func (o *over) begin(rows *batch.Batch) (_ *step, err error) {
	s := &o.step
	if s.ids, err = o.heads.admit(rows.Pick(o.Key), o.all.upTo(rows.Len), rows.Times[0]); err == nil {
		o.group(s)
	}
	return s, err
}

func (o *over) addStep(rows, operands *batch.Batch, complete int) error {
	s, err := o.begin(rows)
	if err != nil {
		return err
	}
	s.times = rows.Times
	defer func() { s.times, s.arguments = nil, nil }()
	for _, arg := range o.arguments {
		values, failed := arg.Eval(rows)
		if len(failed) > 0 {
			return o.blame(arg.user, rows, failed[0].Row, failed[0].Err)
		}
		s.arguments = append(s.arguments, values)
	}
	o.number(s, rows)
	for _, n := range o.newcomers {
		if n != nil {
			n.note(s)
		}
	}
	if err := o.fillFrameless(s, operands); err != nil {
		return err
	}
	if !o.slides() {
		return o.fillFramed(s, operands, complete)
	}
	if o.frameRows.addStep(s, s.arguments[:o.ofTheFrames]); o.ranged {
		err = o.narrow(s)
	}
	if err == nil {
		err = o.fillFramed(s, operands, complete)
	}
	for i := range s.runs {
		o.frameRows.trim(s.runs[i].id, o.heads.of[s.runs[i].id].from)
	}
	o.frameRows.tidy()
	return err
}

// releasePeers emits the rows that are held, whose keys' frames are now complete.
func (o *over) releasePeers() error {
	if !o.held.any() {
		return nil
	}
	return o.held.release(func(rows *batch.Batch) error {
		for first := 0; first < rows.Len; {
			operands := rows.Slice(first, min(rows.Len, first+o.stepRows))
			first, o.busy = first+operands.Len, true
			s, err := o.begin(operands)
			if err == nil {
				o.lastFrames(s)
				err = o.fillFramed(s, operands, operands.Len)
			}
			if o.busy = false; err == nil {
				err = o.emit(operands)
			}
			if err == nil {
				err = o.endStep(operands)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// endStep sizes the next step by this one, and lets the operator spill.
func (o *over) endStep(operands *batch.Batch) error {
	size := operands.Size() + rowBytes*operands.Len
	if o.grows {
		items := int64(size / operands.Len / 8)
		for i := 0; i < len(o.step.frames) && o.slides(); i++ {
			items = max(items, o.step.frames[i].end-o.step.frames[i].from)
		}
		o.stepRows = min(max(int(mostItems/items), 1), 2*o.stepRows, mostGrowingRows, o.batchRows)
		size += operands.Len * int(min(items, mostItems)) * 8
	}
	size, o.unreported = size+o.unreported, 0
	return o.store.Grew(size)
}
