package transform

import (
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
)

type unnestSettings struct {
	Items     operator.Expression `setting:"items,required" doc:"The list or map: a column, or any other expression."`
	As        []string            `setting:"as" doc:"The name of the item's column (by default item), or the two names for a map (by default key and value)."`
	Index     string              `setting:"index" doc:"The name of a further column for the item's place in its list, from 0."`
	KeepEmpty bool                `setting:"keep_empty" doc:"Gives one row, with null for the item, where the list is empty or null. Otherwise that row is dropped."`
	Keep      []string            `setting:"keep" doc:"The input's columns to pass on, in order; by default, all but the one that items names."`
	operator.OnError
}

// unnesting gives the carried columns, then the item or the key and the value, and then any index.
type unnesting struct {
	items              *expression.Program
	carried            []int
	indexed, keepEmpty bool
}

func (s *unnestSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	input := p.Inputs[0]
	items, err := expression.Compile(p, s.Items, input.Schema)
	if err != nil {
		return nil, operator.At("items").Wrap(err)
	}
	u := unnesting{items: items, indexed: s.Index != "", keepEmpty: s.KeepEmpty}
	if u.carried, err = s.carried(input, items); err != nil {
		return nil, err
	}
	output := input
	if output.Schema, err = s.schema(input.Schema.Pick(u.carried), items); err != nil {
		return nil, err
	}
	return &operator.Plan{
		Outputs: []operator.Output{{Stream: output}, operator.ErrorsOutput},
		New: func(ctx operator.Context) (operator.Operator, error) {
			return &unnester{rejecter: newRejecter(ctx, s.OnError, input.Schema), unnesting: u, mostRows: ctx.Instance().BatchRows}, nil
		},
	}, nil
}

func (s *unnestSettings) carried(input operator.Stream, items *expression.Program) (positions []int, err error) {
	if s.Keep == nil {
		// Each item would otherwise carry a copy of its whole list.
		unnested, isColumn := items.Column()
		for position := range input.Schema {
			if !isColumn || position != unnested {
				positions = append(positions, position)
			}
		}
	}
	for i, name := range s.Keep {
		at := operator.At("keep", strconv.Itoa(i))
		position, err := input.Column(name, at...)
		if err != nil {
			return nil, err
		}
		if slices.Contains(positions, position) {
			return nil, at.Errorf("%q is listed twice; remove one", name)
		}
		positions = append(positions, position)
	}
	return positions, nil
}

func (s *unnestSettings) schema(output batch.Schema, items *expression.Program) (batch.Schema, error) {
	typ := items.Type()
	if typ.Layout() != batch.InItems {
		return nil, operator.At("items").Errorf("%s is of type %s, which has no items; give a list or a map, as from split() or fromJSON()", items, typ)
	}
	added, usage := batch.Schema{{Name: "item", Type: typ.Item()}}, "a list's item is one column; give one name"
	if !typ.IsList() {
		added, usage = slices.Clone(typ.Item().Fields()), "a map's entry is two columns; give two names, as in [key, value]"
	}
	if s.As != nil && len(s.As) != len(added) {
		return nil, operator.At("as").Errorf("%s", usage)
	}
	for i, name := range s.As {
		added[i].Name = name
	}
	settings := slices.Repeat([]string{"as"}, len(added))
	if s.Index != "" {
		added, settings = append(added, batch.Field{Name: s.Index, Type: batch.Int}), append(settings, "index")
	}
	for i, field := range added {
		switch at := operator.At(settings[i]); {
		case field.Name == "":
			return nil, at.Errorf("a column's name is empty; give it one")
		case output.Index(field.Name) >= 0:
			return nil, at.Errorf("the result already has a column %q; give another name with %s, or leave the input's out of keep", field.Name, settings[i])
		}
		output = append(output, field)
	}
	return output, nil
}
