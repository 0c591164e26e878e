package timeorder

import (
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

// Term is an Order as a job file writes it.
type Term struct {
	Column string `setting:"column,required,shorthand" doc:"The column to order by."`
	Order  string `setting:"order" oneof:"asc desc" doc:"Whether the lowest value or the highest comes first."`
	Nulls  string `setting:"nulls" oneof:"last first" doc:"Whether nulls come last (the default) or first."`
}

// Resolve finds the columns of the terms in a setting. One that gives no order takes the usual one.
func Resolve(input operator.Stream, setting string, terms []Term, usuallyDescending bool) ([]Order, error) {
	orders := make([]Order, len(terms))
	for i, term := range terms {
		column, err := input.Column(term.Column, setting, strconv.Itoa(i))
		if err != nil {
			return nil, err
		}
		orders[i] = Order{Column: column, Descending: term.Order == "desc" || term.Order == "" && usuallyDescending, NullsFirst: term.Nulls == "first"}
	}
	return orders, nil
}

// Describe gives some orders for a Plan.Shape, and so its text is a stored format.
func Describe(orders []Order, schema batch.Schema) string {
	texts := make([]string, len(orders))
	for i, o := range orders {
		texts[i] = schema[o.Column].Name
		if o.Descending {
			texts[i] += " desc"
		}
		if o.NullsFirst {
			texts[i] += " nulls first"
		}
	}
	return strings.Join(texts, ", ")
}
