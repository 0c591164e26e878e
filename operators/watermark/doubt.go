package watermark

import (
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/advice"
)

// doubt is a row that has been passed on, but moves no watermark until something bears it out.
type doubt struct {
	at, line int64
	// reached is where the row would take the partition, or eventtime.None.
	reached int64
	// generator is a copy of the partition's that has seen the row. The original has
	// not, since it could remember the row's time and return it later.
	generator Generator
}

// beginDoubt takes note of a row in place of following it.
func (a *assigner) beginDoubt(c *clock, timed timedRows, row int) error {
	d := &doubt{at: timed.rows.Times[row], line: timed.rows.Line(row)}
	if c.generator != nil {
		saved, err := c.generator.Save()
		if err != nil {
			return err
		}
		if d.generator, err = a.generators.load(saved); err != nil {
			return err
		}
	}
	var err error
	d.reached, err = timed.reached(d.generator, row)
	c.doubt = d
	return err
}

// weighDoubt settles a doubt by the time of the next row.
func (a *assigner) weighDoubt(c *clock, next int64) {
	if !a.trust.refutes(next, c.doubt.at) {
		a.believe(c)
		return
	}
	a.warnOfWrongClock(c, fmt.Sprintf("%s ahead of the next row; it counts at that time, but moved no watermark", formatSpan(c.doubt.at-next)))
	c.doubt = nil
}

// endDoubt believes a row that no other follows, since its partition has ended or is idle.
func (a *assigner) endDoubt(c *clock) {
	if c.doubt == nil {
		return
	}
	if a.trust.doubts(c.doubt.at, eventtime.None, a.now) {
		a.warnOfWrongClock(c, "far ahead of the wall clock, and no row followed to bear it out; it counts at that time")
	}
	a.believe(c)
}

func (a *assigner) believe(c *clock) {
	d := c.doubt
	c.leap = leap{at: d.at, from: c.highest, line: d.line, suspect: true}
	c.highest, c.watermark, c.doubt = d.at, max(c.watermark, eventtime.Add(d.reached, -a.delay)), nil
	if d.generator != nil {
		c.generator = d.generator
	}
}

func (a *assigner) warnOfWrongClock(c *clock, cause string) {
	a.ctx.Warn("clock", fmt.Sprintf("the row at %s:%d has the time %s, %s; check the clock that made it, or %s",
		c.partition.Name, c.doubt.line, eventtime.Format(c.doubt.at), cause, advice.For(a.ctx, "").Say(advice.SetMaxJump)))
}

const doubtsTable = "doubts"

var doubtsSchema = batch.Schema{
	{Name: "source", Type: batch.String}, {Name: "partition", Type: batch.String},
	{Name: "time", Type: batch.Int}, {Name: "line", Type: batch.Int}, {Name: "reached", Type: batch.Int},
	{Name: "generator", Type: batch.String},
}

func (a *assigner) saveDoubts() (*batch.Batch, error) {
	rows := batch.New(doubtsSchema)
	for _, c := range a.clocks {
		d := c.doubt
		if d == nil {
			continue
		}
		appendName(rows, c)
		rows.Columns[2].AppendInt(d.at)
		rows.Columns[3].AppendInt(d.line)
		rows.Columns[4].AppendInt(d.reached)
		if d.generator == nil {
			rows.Columns[5].AppendNull()
			continue
		}
		saved, err := d.generator.Save()
		if err != nil {
			return nil, err
		}
		rows.Columns[5].AppendText(saved)
	}
	return rows, nil
}

func (a *assigner) restoreDoubts() (err error) {
	for _, table := range a.ctx.Restored(doubtsTable) {
		for row := range table.Len {
			d := &doubt{at: table.Columns[2].Ints[row], line: table.Columns[3].Ints[row], reached: table.Columns[4].Ints[row]}
			if generators := &table.Columns[5]; !generators.IsNull(row) {
				if d.generator, err = a.generators.load(generators.Text(row)); err != nil {
					return err
				}
			}
			a.saved[nameAt(table, row)].doubt = d
		}
	}
	return nil
}
