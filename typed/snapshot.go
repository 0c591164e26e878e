package typed

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/runtime/structs"
)

// The saved tables, beside one for each gate. A row of stateTable is a key and
// then stateColumns; a timer's content is its time.
const (
	stateTable    = "state"
	progressTable = "progress"
	waitingPrefix = "waiting-"
)

var stateColumns = batch.Schema{{Name: "name", Type: batch.String}, {Name: "kind", Type: batch.String}, {Name: "content", Type: batch.String}}

// keyedInstance is an instance with state.
type keyedInstance struct{ *instance }

func (t *Timer) kind() string { return "timer by " + t.clock() }

func (in keyedInstance) Reach(extent eventtime.Extent) error {
	in.lastTime = max(in.lastTime, extent.Last)
	return nil
}

func (in *instance) keyPositions() []int {
	var positions []int
	for i := range in.key {
		positions = append(positions, i)
	}
	return positions
}

func (in keyedInstance) Snapshot() ([]operator.Table, error) {
	rows := batch.New(slices.Concat(in.key, stateColumns))
	for _, e := range in.entries {
		if err := in.saveEntry(rows, e); err != nil {
			return nil, err
		}
	}
	progress := &batch.Batch{Len: 1, Columns: []batch.Column{{Type: batch.Int, Ints: []int64{in.lastTime}}, {Type: batch.Int, Ints: []int64{in.watermark}}}}
	tables := []operator.Table{{Name: stateTable, Rows: rows, Key: in.keyPositions()}, {Name: progressTable, Rows: progress}}
	for input := range in.gates {
		tables = append(tables, in.gates[input].Table(), in.waiting[input].Table(waitingPrefix+in.inputNames[input], in.inputs[input].key))
	}
	return tables, nil
}

func (in *instance) saveEntry(rows *batch.Batch, e *entry) error {
	key, own := rows.Columns[:len(in.key)], rows.Columns[len(in.key):]
	add := func(name, kind string, content []byte) {
		appendKey(key, e.key)
		own[0].AppendString(name)
		own[1].AppendString(kind)
		own[2].AppendText(content)
		rows.Len++
	}
	for i, c := range e.cells {
		if c == nil {
			continue
		}
		content, err := c.save()
		if err != nil {
			return fmt.Errorf("cannot save the state %q: %w", in.states[i].name, err)
		}
		add(in.states[i].name, in.states[i].kind, content)
	}
	for _, a := range e.alarms {
		if a.timer.sweeps {
			continue
		}
		content, err := structs.Save(a.at)
		if err != nil {
			return err
		}
		add(a.timer.name, a.timer.kind(), content)
	}
	return nil
}

func (in *instance) restore() error {
	positions := in.keyPositions()
	var key []byte
	for _, rows := range in.ctx.Restored(stateTable) {
		own := rows.Columns[len(in.key):]
		for row := range rows.Len {
			key = encodeKey(key[:0], rows.Columns, positions, row)
			if err := in.load(in.entryFor(key), string(own[0].Text(row)), string(own[1].Text(row)), own[2].Text(row)); err != nil {
				return err
			}
		}
	}
	for _, rows := range in.ctx.Restored(progressTable) {
		in.lastTime = max(in.lastTime, slices.Max(rows.Columns[0].Ints))
		in.restored = max(in.restored, slices.Max(rows.Columns[1].Ints))
	}
	for input := 0; in.ordered && input < len(in.inputs); input++ {
		in.gates = append(in.gates, lateness.NewGate(in.ctx, in.lateOutput(input), in.lateName(input), 0))
		in.waiting = append(in.waiting, newWaitingRows(in.streams[input].Schema))
		for _, rows := range in.ctx.Restored(waitingPrefix + in.inputNames[input]) {
			in.waiting[input].Add(rows, held.All(rows), nil)
		}
	}
	return nil
}

func (in *instance) load(e *entry, name, kind string, content []byte) (err error) {
	for _, s := range in.states {
		if s.name != name || s.kind != kind {
			continue
		}
		if e.cells[s.position], err = s.load(content); err != nil {
			return fmt.Errorf("state %q: %w", name, err)
		}
		if s.sweeper != nil {
			next, _ := e.cells[s.position].sweep(eventtime.None)
			s.sweepBy(in, e, next)
		}
		return nil
	}
	for _, t := range in.timers {
		if !t.sweeps && t.name == name && t.kind() == kind {
			at, err := structs.Load[int64](content)
			in.arm(e, t, at, 0)
			return err
		}
	}
	return fmt.Errorf("the saved state holds %q, a %s, which the operator no longer declares; declare it again, or start afresh with --discard-state %s", name, kind, in.ctx.Instance().Operator)
}
