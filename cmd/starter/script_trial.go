package starter

import (
	"cmp"
	"errors"
	"hash/maphash"
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
)

// rowDigest sums up the times, keys and values of some rows, in any order.
type rowDigest struct{ rows, sum uint64 }

// add takes no times if rows have none.
func (r *rowDigest) add(count int, times *batch.Column, others []batch.Column) {
	var text []byte
	for row := range count {
		if text = text[:0]; times != nil && !times.IsNull(row) {
			text = strconv.AppendInt(text, eventtime.Floor(times.Ints[row], 1000), 10)
		}
		for i := range others {
			text = others[i].AppendJSON(append(text, ' '), row)
		}
		r.rows, r.sum = r.rows+1, r.sum+maphash.Bytes(hashSeed, text)
	}
}

// readsAlike reports whether a table reads all of the input, and gives what the job file would to the window.
func (in *input) readsAlike(d *draft, t *sqlTable) bool {
	used := slices.DeleteFunc([]*field{d.key, d.value}, func(f *field) bool { return f == nil })
	got, err := in.digestOfTable(t, used)
	if err != nil {
		return false
	}
	want, err := in.digestOfJob(d, used)
	return err == nil && got == want
}

func (in *input) digestOfJob(d *draft, used []*field) (digest rowDigest, err error) {
	clock, err := in.compileTiming(d, d.source, d.timings[0])
	if err != nil {
		return digest, err
	}
	positions := make([]int, len(used))
	for i, f := range used {
		positions[i] = slices.Index(d.fields, f)
	}
	_, err = in.scan(d.source, d.columns(), func(rows *batch.Batch) bool {
		var times *batch.Column
		if clock != nil {
			column, _ := clock.Eval(rows) // A time that cannot be read is null.
			times = &column
		}
		digest.add(rows.Len, times, rows.Pick(positions))
		return true
	})
	return digest, err
}

func (in *input) digestOfTable(t *sqlTable, used []*field) (digest rowDigest, err error) {
	p := &page{isScript: true}
	p.table("t", t.columns, t.options)
	p.line("CREATE TABLE nowhere WITH ('connector' = 'blackhole') AS SELECT %s AS `$time`,", cmp.Or(t.times[0].text, "CAST(NULL AS TIMESTAMP)"))
	for i, f := range used {
		p.line("%s AS `$%d`,", t.reads[f], i)
	}
	p.line("t.* FROM t")
	g, err := in.compileScript(p.String())
	if err != nil {
		return digest, err
	}
	// The plan is a source, maps and a sink.
	first := &relay{take: func(rows *batch.Batch) error {
		digest.add(rows.Len, &rows.Columns[0], rows.Columns[1:][:len(used)])
		return nil
	}}
	for _, node := range slices.Backward(g.Nodes[1 : len(g.Nodes)-1]) {
		next := first
		mapper, err := node.Plan.New(next)
		if err != nil {
			return digest, err
		}
		first = &relay{take: func(rows *batch.Batch) error { return errors.Join(mapper.Process(0, rows), next.err) }}
	}
	_, err = in.scanAll(g.Nodes[0].Plan.Source, func(rows *batch.Batch) bool {
		first.Emit(0, rows)
		return first.err == nil
	})
	return digest, cmp.Or(err, first.err)
}

// relay is as much of a Context as a map needs.
type relay struct {
	operator.Context
	take func(*batch.Batch) error
	err  error
}

func (r *relay) Emit(output int, rows *batch.Batch) {
	if output == 0 && rows != nil && r.err == nil {
		r.err = r.take(rows)
	}
}
