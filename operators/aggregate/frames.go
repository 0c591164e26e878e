package aggregate

import (
	"strconv"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
)

// This file has what an operator needs to give each row the aggregate of a frame of rows around it.

// Name returns that of the call's function.
func (c *Call) Name() string { return c.function }

// Args returns the call's arguments.
func (c *Call) Args() []*expression.Program { return c.args }

// Numbered returns the call for rows that have no columns but their arguments, and whose times and positions all differ.
func (c *Call) Numbered(p *operator.Planner) (_ *Call, err error) {
	function, _ := find(p, c.function)
	numbered := *c
	numbered.Binding, err = function.Bind(c.args, nil)
	return &numbered, err
}

// Grows is false if a cell is known to stay small, however many rows it has.
func (c *Call) Grows() bool {
	switch c.New().(type) {
	case *counter, *intSums, *floatSums, *narrowSums, *wideSums, *deviations, *extremes, *winners:
		return false
	default:
		return true
	}
}

// Digest names what is stored for a text, which may hold a password.
func Digest(text string) string { return storedName(text) }

// Edition says when a call was added to its job.
type Edition struct {
	// Name is for its tables and columns. A call that is removed and added again gets another.
	Name string
	// Added is false if the job has had it from the start.
	Added bool
	// NullsUntil is the latest time of a row that may lack its columns, or eventtime.None.
	NullsUntil int64
}

// EditionsOf takes what NewStored does. It gives each call's Edition, and the table that every snapshot must have.
func EditionsOf(calls []*Call, saved []*batch.Batch, nullsUntil int64) ([]Edition, operator.Table) {
	e, each := newEditions(calls, saved, nullsUntil), make([]Edition, len(calls))
	for i := range calls {
		each[i] = Edition{storedName(e.texts[i]) + " " + strconv.FormatInt(e.since[i], 10), e.since[i] > 0, e.nullsUntil[i]}
	}
	return each, e.Editions()
}
