package shape

import (
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/zones"
)

// zoned is a tumbling window in whichever zone a column of the key names. As a Shape it
// is that window in UTC, which has the right Size and Step. Rows get theirs from an Assigner.
type zoned struct {
	calendar
	column string
	// position is the column's within the key.
	position int
}

func (z zoned) String() string {
	return fmt.Sprintf("tumbling %s in the zone of %s, offset %s", z.size, z.column, format(z.offset))
}

// ByKey reports whether keys may differ in their buckets. Two buckets may then share an end and not their start.
func ByKey(s Shape) bool {
	_, ok := s.(zoned)
	return ok
}

// Assigner gives each key its shape, for one goroutine.
type Assigner struct {
	// common is nil if keys have shapes of their own.
	common *Cached
	zoned  zoned
	// byZone holds only names that exist, so it cannot outgrow the database.
	byZone map[string]*Cached
	rows   []*Cached
}

// NewAssigner takes a shape that Settings gave.
func NewAssigner(of Shape) *Assigner {
	if z, ok := of.(zoned); ok {
		return &Assigner{zoned: z, byZone: map[string]*Cached{}}
	}
	return &Assigner{common: &Cached{Shape: of}}
}

// ByKey is that of its shape.
func (a *Assigner) ByKey() bool { return a.common == nil }

// OfKey returns the shape for one row of the key's columns.
func (a *Assigner) OfKey(key []batch.Column, row int) (*Cached, error) {
	if a.common != nil {
		return a.common, nil
	}
	return a.inZone(&key[a.zoned.position], row)
}

func (a *Assigner) inZone(names *batch.Column, row int) (*Cached, error) {
	const remedy = "(set it in a map before this operator, or drop such rows with a filter)"
	z := &a.zoned
	if names.IsNull(row) || len(names.Text(row)) == 0 {
		return nil, fmt.Errorf(`timezone_from: the column %q is %s, which is not a time zone; use an IANA name such as Europe/Berlin or UTC %s`,
			z.column, names.AppendJSON(nil, row), remedy)
	}
	if known := a.byZone[string(names.Text(row))]; known != nil {
		return known, nil
	}
	name := string(names.Text(row))
	zone, err := zones.Load(fmt.Sprintf("%.100s", name))
	if err != nil {
		return nil, fmt.Errorf("timezone_from: in the column %q, %w %s", z.column, err, remedy)
	}
	a.byZone[name] = &Cached{Shape: calendar{z.size, z.offset, zone}}
	return a.byZone[name], nil
}

// Assign finds the shapes of a batch's rows, whose key has these columns, for OfRow.
func (a *Assigner) Assign(rows *batch.Batch, key []batch.Column) error {
	a.rows = a.rows[:0]
	for row := 0; a.common == nil && row < rows.Len; row++ {
		own, err := a.OfKey(key, row)
		if err != nil {
			if place := rows.Place(row); place != "" {
				err = fmt.Errorf("%s: %w", place, err)
			}
			return err
		}
		a.rows = append(a.rows, own)
	}
	return nil
}

// OfRow returns the shape of a row of the batch that was last assigned.
func (a *Assigner) OfRow(row int) *Cached {
	if a.common != nil {
		return a.common
	}
	return a.rows[row]
}

// Cached is a Shape that remembers its latest answers, since calendars are slow to ask.
type Cached struct {
	Shape
	// Rows out of order go back and forth across a bound.
	latest, before Slice
	// start and end are equal until Start is called.
	start, end int64
}

// SliceAt returns the slice that holds t.
func (c *Cached) SliceAt(t int64) Slice {
	if !c.latest.holds(t) {
		c.turnTo(t)
	}
	return c.latest
}

func (c *Cached) turnTo(t int64) {
	if c.latest, c.before = c.before, c.latest; !c.latest.holds(t) {
		c.latest = c.Shape.SliceAt(t)
	}
}

// Start returns the start of the bucket with this end.
func (c *Cached) Start(end int64) int64 {
	if c.end != end || c.start == end {
		c.start, c.end = c.Shape.Start(end), end
	}
	return c.start
}
