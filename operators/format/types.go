package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/suggest"
)

// parseType reads a schema's type, in which timestamps and dates may say how they are written.
func parseType(text string) (field, error) {
	var singles []field
	t, err := batch.ParseTypeWith(text, func(text string) (batch.Type, error) {
		single, err := parseSingle(text)
		singles = append(singles, single)
		return single.Type, err
	})
	switch {
	case err != nil && (strings.Count(text, "(") > strings.Count(text, ")") || strings.Count(text, "<") > strings.Count(text, ">")):
		return field{}, fmt.Errorf(`%q lacks its closing bracket; YAML cuts a value at a comma within { }, so put the whole type in quotes, as in "decimal(12,2)"`, text)
	case err != nil:
		return field{}, err
	case t.IsNested() && slices.ContainsFunc(singles, func(f field) bool { return f.layout.lacksYear }):
		return field{}, fmt.Errorf("a layout within a %s needs a year; add one, or read the value as a column of its own, with from", t.Kind())
	}
	return assemble(t, &singles), nil
}

// assemble gives each single value within a type its spelling, taking those from left to right.
func assemble(t batch.Type, singles *[]field) field {
	if !t.IsNested() {
		single := (*singles)[0]
		*singles = (*singles)[1:]
		return single
	}
	whole, members := field{Field: batch.Field{Type: t}, kind: kindNested}, t.Item().Fields()
	if t.IsList() {
		members = batch.Schema{{Name: "item", Type: t.Item()}}
	}
	for _, member := range members {
		inner := assemble(member.Type, singles)
		inner.Name, inner.from = member.Name, member.Name
		whole.inner = append(whole.inner, inner)
	}
	return whole
}

var kinds = map[batch.Kind]kind{
	batch.KindString: kindString, batch.KindInt: kindInt, batch.KindFloat: kindFloat, batch.KindBool: kindBool,
	batch.KindTimestamp: kindTime, batch.KindDate: kindDate, batch.KindBytes: kindBytes, batch.KindDecimal: kindDecimal,
	batch.KindList: kindNested, batch.KindMap: kindNested, batch.KindStruct: kindNested,
}

func parseSingle(text string) (field, error) {
	name, argument, hasArgument := strings.Cut(text, "(")
	if t, _ := batch.ParseType(name); hasArgument && (t == batch.Timestamp || t == batch.Date) {
		return parseSpelling(t, argument)
	}
	t, err := batch.ParseType(text)
	if t.Layout() == batch.InWides {
		return field{Field: batch.Field{Type: t}, kind: kindWideDecimal}, nil
	}
	if _, unknown := errors.AsType[*batch.UnknownTypeError](err); !unknown {
		return field{Field: batch.Field{Type: t}, kind: kinds[t.Kind()]}, err
	}
	if slices.Contains(unitNames, text) {
		return field{}, fmt.Errorf("%q is a unit, not a type; write timestamp(%s)", text, text)
	}
	var names []string
	for known := batch.KindString; kinds[known] != 0; known++ {
		names = append(names, known.String())
	}
	return field{}, fmt.Errorf("%q is not a type; %s", text, suggest.Remedy(name, names))
}

// parseSpelling reads what follows the opening bracket in timestamp(...) or date(...).
func parseSpelling(t batch.Type, argument string) (parsed field, err error) {
	argument, closed := strings.CutSuffix(argument, ")")
	position := slices.Index(unitNames, strings.TrimSpace(argument))
	switch parsed.Type = t; {
	case !closed:
		err = errors.New("the layout lacks its closing bracket; add it")
	case strings.Contains(argument, "%"):
		parsed.kind = kindLayout
		parsed.layout, err = compileLayout(argument)
	case position >= 0:
		parsed.kind, parsed.unit, parsed.hasUnit = kindUnix, unit(position), true
	default:
		err = fmt.Errorf("%q is neither a unit nor a layout; use %s, or strftime directives such as %%d/%%m/%%Y %%H:%%M",
			argument, strings.Join(unitNames, ", "))
	}
	if t == batch.Date {
		if parsed.kind = kindDate; err == nil && parsed.layout.lacksDate {
			err = fmt.Errorf("the layout %q has no month or year; add them, or make the column a string", argument)
		}
	}
	return parsed, err
}
