package kernel

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidemark/tidemark/batch"
)

// pattern stands for the types of a parameter or a result. It is a batch.Type or one of those below.
type pattern interface{ String() string }

type (
	// variable is the type that all the arguments in its places have in common.
	variable string
	listOf   struct{ item pattern }
	mapOf    struct{ key, value pattern }
	// class takes any of some types as it is.
	class struct {
		name string
		has  func(batch.Type) bool
		// null is the type that nil is given, or 0 if nil does not fit.
		null batch.Type
	}
	// more, as the last parameter, takes any number of arguments.
	more struct{ each pattern }
	// rule works out a result from the arguments.
	rule func(args []Argument) (batch.Type, error)
)

const (
	typeT, typeK, typeV variable = "T", "K", "V"
	// maybeUntyped alone leaves nil, [] and {} for a later use to give a type.
	maybeUntyped variable = "U"
)

var (
	anything    = class{"any", func(batch.Type) bool { return true }, Null}
	anyDecimal  = class{"decimal", isDecimal, 0}
	exactNumber = class{"int or decimal", isExact, batch.Int}
	anyStruct   = class{"struct", isStruct, 0}
	textOrBytes = class{"string or bytes", func(t batch.Type) bool { return t == batch.String || t == batch.Bytes }, batch.String}

	listT, mapKV = listOf{typeT}, mapOf{typeK, typeV}
	likeFirst    = rule(func(args []Argument) (batch.Type, error) { return args[0].Type, nil })

	// usualTypes are what literals become if nothing else gives them a type.
	usualTypes = map[batch.Type]batch.Type{Null: batch.Int, EmptyList: batch.ListOf(batch.Int), EmptyMap: batch.MapOf(batch.String, batch.Int)}
)

func (v variable) String() string { return string(v) }
func (l listOf) String() string   { return "list<" + l.item.String() + ">" }
func (m mapOf) String() string    { return "map<" + m.key.String() + ", " + m.value.String() + ">" }
func (c class) String() string    { return c.name }
func (m more) String() string     { return "..." }
func (r rule) String() string     { return "" }

type (
	params []pattern
	// binder makes a kernel, and may check and prepare constant arguments.
	binder    func(args []Argument) (kernel, error)
	signature struct {
		params params
		result pattern
		bind   binder
	}
	signatures []signature
)

func takes(patterns ...pattern) params { return patterns }

// gives makes a signature whose result is null if any argument is.
func (p params) gives(result pattern, run kernel) signature { return p.handles(result, strict(run)) }

// handles makes a signature whose kernel deals with nulls and failures itself.
func (p params) handles(result pattern, run kernel) signature { return p.binds(result, always(run)) }

func (p params) binds(result pattern, bind binder) signature { return signature{p, result, bind} }

func always(run kernel) binder { return func([]Argument) (kernel, error) { return run, nil } }

func (p params) String() string {
	names := make([]string, len(p))
	for i, each := range p {
		names[i] = each.String()
		if typ, ok := each.(batch.Type); ok {
			names[i] = TypeName(typ)
		}
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// spreadOver gives a pattern for each of some arguments, or false if they are too few or too many.
func (p params) spreadOver(count int) (params, bool) {
	if len(p) == 0 {
		return p, count == 0
	}
	rest, repeats := p[len(p)-1].(more)
	if !repeats {
		return p, count == len(p)
	}
	spread := append(params{}, p[:len(p)-1]...)
	for len(spread) < count {
		spread = append(spread, rest.each)
	}
	return spread, len(spread) == count
}

var errNoFit = errors.New("the arguments do not fit")

// bindings holds the arguments, or parts of them, that stand in the places of each variable.
type bindings map[variable][]Argument

// fit gives the types that the arguments must be widened to.
func (s signature) fit(args []Argument) ([]batch.Type, bindings, error) {
	patterns, ok := s.params.spreadOver(len(args))
	bound := bindings{}
	for i := 0; ok && i < len(args); i++ {
		ok = bound.match(patterns[i], args[i])
	}
	if !ok {
		return nil, nil, errNoFit
	}
	for name, all := range bound {
		typ, err := Common(all)
		if err != nil {
			return nil, nil, err
		}
		bound[name] = []Argument{{Type: typ}}
	}
	types := make([]batch.Type, len(args))
	for i, arg := range args {
		var err error
		if types[i], err = bound.typeOf(patterns[i], arg.Type); err != nil {
			return nil, nil, err
		}
	}
	return types, bound, nil
}

func (b bindings) match(p pattern, arg Argument) bool {
	typ := arg.Type
	switch p := p.(type) {
	case batch.Type:
		return Widens(typ, p)
	case variable:
		b[p] = append(b[p], arg)
		return true
	case class:
		return p.has(typ) || typ == Null && p.null != 0
	case listOf:
		if typ == Null || typ == EmptyList {
			return b.match(p.item, Argument{Type: Null})
		}
		return typ.IsList() && b.match(p.item, Argument{Type: typ.Item()})
	case mapOf:
		return typ == Null || typ == EmptyMap || isMap(typ) && b.match(p.key, Argument{Type: typ.Key()}) && b.match(p.value, Argument{Type: typ.Value()})
	}
	panic(fmt.Sprintf("a parameter cannot be a %T", p))
}

// typeOf fills in a pattern that the given type has matched.
func (b bindings) typeOf(p pattern, given batch.Type) (batch.Type, error) {
	switch p := p.(type) {
	case variable:
		typ := Null
		if len(b[p]) > 0 {
			typ = b[p][0].Type
		}
		if isUntyped(typ) && p != maybeUntyped {
			typ = usualTypes[typ]
		}
		return typ, nil
	case class:
		if p.has(given) {
			return given, nil
		}
		return p.null, nil
	case listOf:
		item, err := b.typeOf(p.item, given.Item())
		if err = errors.Join(err, CheckParts(item)); err != nil {
			return 0, err
		}
		return batch.ListOf(item), nil
	case mapOf:
		key, _ := b.typeOf(p.key, Null)
		value, _ := b.typeOf(p.value, Null)
		return mapType(key, value)
	}
	return p.(batch.Type), nil
}

func mapType(key, value batch.Type) (batch.Type, error) {
	if key.IsNested() {
		return 0, fmt.Errorf("a map's key cannot be a %s; use a single value, such as a string", key.Kind())
	}
	if err := CheckParts(key, value); err != nil {
		return 0, err
	}
	return batch.MapOf(key, value), nil
}
