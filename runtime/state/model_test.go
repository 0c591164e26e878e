package state_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

var schema = batch.Schema{{Name: "time", Type: batch.Int}, {Name: "key", Type: batch.String}, {Name: "amount", Type: batch.Int}}

const timeColumn, keyColumn, amountColumn = 0, 1, 2

type identity struct {
	time int64
	key  string
}

type row struct {
	identity
	amount int64
}

func rowsOf(list ...row) *batch.Batch {
	rows := batch.New(schema)
	for _, r := range list {
		rows.Columns[timeColumn].AppendInt(r.time)
		rows.Columns[keyColumn].AppendString(r.key)
		rows.Columns[amountColumn].AppendInt(r.amount)
		rows.Len++
	}
	return rows
}

func rowAt(rows *batch.Batch, i int) row {
	return row{identity{rows.Columns[timeColumn].Ints[i], string(rows.Columns[keyColumn].Text(i))}, rows.Columns[amountColumn].Ints[i]}
}

func hashOf(key string) uint64 {
	return keys.Hash(nil, rowsOf(row{identity: identity{key: key}}).Pick([]int{keyColumn}), 1)[0]
}

func addUp(rows *batch.Batch, groups []int32) (*batch.Batch, error) {
	sums := make([]row, groups[len(groups)-1]+1)
	for i, group := range groups {
		sums[group] = row{rowAt(rows, i).identity, sums[group].amount + rowAt(rows, i).amount}
	}
	return rowsOf(sums...), nil
}

var (
	byKey   = state.Spec{Name: "by key", Schema: schema, Key: []int{keyColumn}, After: []int{timeColumn}, Expiry: "time"}
	byTime  = state.Spec{Name: "by time", Schema: schema, Before: []int{timeColumn}, Key: []int{keyColumn}, Expiry: "time"}
	partial = state.Spec{Name: "partial", Schema: schema, Before: []int{timeColumn}, Key: []int{keyColumn}, Expiry: "time", Combine: addUp}
)

// bare is an operator that is just a table.
type bare struct {
	*state.Table
	backfill *batch.Batch
}

func (*bare) Process(int, *batch.Batch) error     { return nil }
func (*bare) Snapshot() ([]operator.Table, error) { return nil, nil }
func (*bare) StateBytes() int64                   { return 0 }
func (*bare) Spill() error                        { return nil }

func (b *bare) ContinueSnapshot() ([]operator.Table, bool) {
	b.Backfill(b.backfill)
	b.backfill = nil
	return nil, true
}

// launch starts all the instances of an operator with one table.
func launch(t testing.TB, spec state.Spec, parallelism int, limits harness.Limits, saved []operator.Table) (instances []*harness.Harness) {
	plan := &operator.Plan{New: func(ctx operator.Context) (operator.Operator, error) {
		b := &bare{Table: state.Of(ctx).Open(spec)}
		state.Of(ctx).Attach(b)
		return b, nil
	}}
	for index := range parallelism {
		h := harness.StartWith(t, plan, operator.Instance{Index: index, Parallelism: parallelism, BatchRows: 4096}, limits)
		h.Restore(saved)
		instances = append(instances, h)
	}
	return instances
}

func tableOf(h *harness.Harness) *bare { return h.Operator.(*bare) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// model is a table: what reads see, and what has been put since, in which nil is a deletion.
type model struct {
	spec  state.Spec
	cold  map[identity]int64
	warm  map[identity]*int64
	floor int64
}

func (m model) spilled() model {
	m.cold = maps.Clone(m.cold)
	for id, amount := range m.warm {
		switch {
		case m.spec.Combine != nil && amount != nil:
			m.cold[id] += *amount
		case amount != nil:
			m.cold[id] = *amount
		case m.spec.Combine == nil:
			delete(m.cold, id)
		}
	}
	m.warm = map[identity]*int64{}
	return m
}

func (m model) rows(wanted func(identity) bool) (rows []row) {
	for id, amount := range m.cold {
		if id.time >= m.floor && wanted(id) {
			rows = append(rows, row{id, amount})
		}
	}
	slices.SortFunc(rows, func(a, b row) int {
		order := cmp.Compare(hashOf(a.key), hashOf(b.key))
		if m.spec.Before != nil {
			return cmp.Or(cmp.Compare(a.time, b.time), order)
		}
		return cmp.Or(order, cmp.Compare(a.time, b.time))
	})
	return rows
}

// world is some instances and their model, which a fault takes back to the last checkpoint.
type world struct {
	*rand.Rand
	t         *testing.T
	limits    harness.Limits
	instances []*harness.Harness
	model
	saved      []operator.Table
	savedModel model
	writesLeft int
}

var errCrash = errors.New("the disk has crashed")

func TestTablesAgreeWithAModel(t *testing.T) {
	for _, spec := range []state.Spec{byKey, byTime, partial} {
		for seed := range uint64(9) {
			t.Run(fmt.Sprint(spec.Name, seed), func(t *testing.T) {
				w := &world{Rand: rand.New(rand.NewPCG(seed, 1)), t: t, savedModel: model{spec: spec, cold: map[identity]int64{}}}
				w.limits = harness.Limits{Budget: []int64{4e3, 30e3, 1e9}[seed%3], Fault: func() error {
					if w.writesLeft--; w.writesLeft < 0 {
						return errCrash
					}
					return nil
				}}
				w.restart()
				for range 150 {
					if err := w.step(); errors.Is(err, errCrash) {
						w.restart()
					} else {
						must(t, err)
					}
				}
			})
		}
	}
}

func (w *world) restart() {
	w.model, w.writesLeft = w.savedModel.spilled(), 1<<30
	w.instances = launch(w.t, w.spec, 1+w.IntN(3), w.limits, w.saved)
	for _, h := range w.instances {
		tableOf(h).DropBefore(w.floor)
	}
	w.writesLeft = w.IntN(3000)
}

func (w *world) each(do func(*harness.Harness) error) (err error) {
	for _, h := range w.instances {
		err = cmp.Or(err, do(h))
	}
	return err
}

func (w *world) owns(h *harness.Harness, key string) bool {
	return w.instances[keys.Owner(keys.Group(hashOf(key)), len(w.instances))] == h
}

func (w *world) someKey() string {
	// Some are longer than a file's bounds, and have the bytes that sortable text escapes.
	n := w.IntN(40)
	return strings.Repeat("\x00long", n%3*5) + fmt.Sprint(n)
}

func (w *world) change(deleted bool, apply func(*bare, *batch.Batch) error) error {
	var list []row
	for range w.IntN(40) {
		r := row{identity{w.floor - 1 + w.Int64N(12), w.someKey()}, w.Int64N(1000)}
		if list, w.warm[r.identity] = append(list, r), &r.amount; deleted {
			w.warm[r.identity] = nil
		}
	}
	return w.each(func(h *harness.Harness) error {
		return apply(tableOf(h), rowsOf(slices.DeleteFunc(slices.Clone(list), func(r row) bool { return !w.owns(h, r.key) })...))
	})
}

func (w *world) step() error {
	switch w.IntN(20) {
	case 0, 1, 2:
		w.model = w.spilled()
		return w.each((*harness.Harness).Spill)
	case 3, 4, 5:
		return w.checkpoint()
	case 6:
		if w.IntN(3) == 0 {
			w.restart()
		}
		return w.each((*harness.Harness).Tidy)
	case 7, 8, 9, 10, 11:
		return w.each(w.query)
	}
	return w.modify()
}

func (w *world) modify() error {
	switch w.IntN(40) {
	case 0:
		w.cold, w.warm = map[identity]int64{}, map[identity]*int64{}
		return w.each(func(h *harness.Harness) error { tableOf(h).Clear(); return nil })
	case 1, 2, 3, 4:
		w.floor += w.Int64N(3)
		return w.each(func(h *harness.Harness) error { tableOf(h).DropBefore(w.floor); return nil })
	case 5, 6, 7, 8, 9, 10:
		return w.change(true, (*bare).Delete)
	case 11, 12, 13, 14:
		return w.change(false, func(b *bare, rows *batch.Batch) error { b.PutAll(slices.Values([]*batch.Batch{rows})); return nil })
	}
	return w.change(false, (*bare).Put)
}

// checkpoint changes the table while the snapshot is open, which must not show in it.
func (w *world) checkpoint() error {
	err := cmp.Or(w.change(false, func(b *bare, rows *batch.Batch) error { b.backfill = rows; return nil }), w.each((*harness.Harness).BeginSnapshot))
	atBarrier := w.spilled()
	for range w.IntN(3) {
		err = cmp.Or(err, w.modify())
	}
	var saved []operator.Table
	err = cmp.Or(err, w.each(func(h *harness.Harness) error {
		tables, err := h.EndSnapshot()
		saved = append(saved, tables...)
		return err
	}))
	if err == nil {
		w.saved, w.savedModel = saved, atBarrier
	}
	return err
}

func (w *world) query(h *harness.Harness) error {
	q, wanted := w.someQuery()
	cursor, got := tableOf(h).Read(q), make([][]row, q.Ranges)
	for {
		found, err := cursor.Next()
		if err != nil {
			return err
		}
		if found == nil {
			break
		}
		for i, of := range found.Range {
			r, last := rowAt(found.Batch, i), len(got[of])-1
			if w.spec.Combine != nil && i > 0 && found.Range[i-1] == of && got[of][last].identity == r.identity {
				got[of][last].amount += r.amount
			} else {
				got[of] = append(got[of], r)
			}
		}
	}
	for of := range got {
		want := w.rows(func(id identity) bool { return w.owns(h, id.key) && wanted(of, id) })
		if q.Limit > 0 {
			want = want[:min(len(want), q.Limit)]
		}
		if !slices.Equal(got[of], want) {
			w.t.Fatalf("range %d of %+v\n got %v\nwant %v", of, q, got[of], want)
		}
	}
	return nil
}

func (w *world) someQuery() (state.Query, func(of int, id identity) bool) {
	list := make([]row, 1+w.IntN(12))
	for i := range list {
		list[i] = row{identity{w.floor + w.Int64N(10), w.someKey()}, w.floor + w.Int64N(12)}
	}
	probe := rowsOf(list...)
	q := state.Query{Ranges: len(list), From: probe.Columns[timeColumn].Ints, To: probe.Columns[amountColumn].Ints}
	if w.spec.Combine == nil {
		q.Limit = w.IntN(3)
	}
	within := func(of int, id identity) bool { return list[of].time <= id.time && id.time <= list[of].amount }
	switch kind := w.IntN(4); {
	case kind == 0:
		return state.Query{Ranges: 1}, func(int, identity) bool { return true }
	case w.spec.Before == nil:
		q.Equal = probe.Pick([]int{keyColumn})
		return q, func(of int, id identity) bool { return id.key == list[of].key && within(of, id) }
	case kind == 1:
		return state.Query{Ranges: len(list), Equal: probe.Columns[:2]}, func(of int, id identity) bool { return id == list[of].identity }
	case kind == 2:
		after, last := list[0], w.Uint64()
		return state.Query{Ranges: 1, Equal: probe.Columns[:1], Hashes: &state.Hashes{Last: last}, After: rowsOf(after)}, func(_ int, id identity) bool {
			return id.time == after.time && hashOf(id.key) > hashOf(after.key) && hashOf(id.key) <= last
		}
	}
	return q, within
}
