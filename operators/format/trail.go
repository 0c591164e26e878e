package format

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
)

// trail is what a column's earlier batches mean for its later rows. It follows from the good
// rows alone, so it is the same however they were cut into batches or shared among cores.
type trail struct {
	// Times are the latest that were not null, the last first.
	Times []int64 `cbor:"1,keyasint,omitempty"`
	// Sum wraps around, and counts floats in millionths so that their order does not matter.
	Sum int64 `cbor:"2,keyasint,omitempty"`
}

const trailTimes, floatSumScale = 3, 1e6

// timesBefore returns the times of the rows before one of a batch, the last first.
func (t *trail) timesBefore(values *batch.Column, row int, times []int64) []int64 {
	for row--; row >= 0 && len(times) < cap(times); row-- {
		if !values.IsNull(row) {
			times = append(times, values.Ints[row])
		}
	}
	return append(times, t.Times[:min(len(t.Times), cap(times)-len(times))]...)
}

// sumBefore returns the sum of the rows before one of a batch.
func (t *trail) sumBefore(values *batch.Column, row int) int64 {
	sum := t.Sum
	if values.Type == batch.Float {
		for _, value := range values.Floats[:row] {
			sum += int64(value * floatSumScale)
		}
		return sum
	}
	if values.Type.Layout() == batch.InWides {
		for _, value := range values.Wides[:row] {
			sum += int64(value.Low)
		}
		return sum
	}
	for _, value := range values.Ints[:row] {
		sum += value
	}
	return sum
}

// extendTrails takes in a batch of good rows.
func (b *builder) extendTrails(rows *batch.Batch) {
	for i := range b.columns {
		switch c := &b.columns[i]; {
		case c.placedByNearness:
			c.trail.Times = c.trail.timesBefore(&rows.Columns[i], rows.Len, make([]int64, 0, trailTimes))
		case c.summed:
			c.trail.Sum = c.trail.sumBefore(&rows.Columns[i], rows.Len)
		}
	}
}

// storeTrails goes by the columns' names, since a restored job may have a changed schema.
func (b *builder) storeTrails() string {
	trails := map[string]trail{}
	for i := range b.columns {
		if c := &b.columns[i]; len(c.trail.Times) > 0 || c.trail.Sum != 0 {
			trails[c.Name] = c.trail
		}
	}
	return storeMap(trails)
}

func storeMap(trails map[string]trail) string {
	if len(trails) == 0 {
		return ""
	}
	return store(trails)
}

func (b *builder) recallTrails(stored string) {
	trails := recall[map[string]trail](stored)
	for i := range b.columns {
		c := &b.columns[i]
		c.trail = trails[c.Name]
	}
}

// hasSameYears reports whether rows that were read after other times than the trails' got the years that these would give.
func (b *builder) hasSameYears(rows *batch.Batch) bool {
	for i := range b.columns {
		c, values := &b.columns[i], &rows.Columns[i]
		if !c.layout.lacksYear {
			continue
		}
		first := 0
		if values.Nulls != nil {
			first = slices.Index(values.Nulls, false)
		}
		if first >= 0 && (len(c.trail.Times) == 0 || distance(c.micros(values.Ints[first]), c.micros(c.trail.Times[0])) > surelyNearest) {
			return false
		}
	}
	return true
}
