package kernel

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
)

// Types that exist only inside an expression. All are held in Column.Ints.
const (
	// Duration is in microseconds.
	Duration batch.Type = 0x40 + iota
	// Null, EmptyList and EmptyMap are literals, until their use gives them a type.
	Null
	EmptyList
	EmptyMap
)

// longestType bounds a type's text, which can double with each struct that is built.
const longestType = 64 << 10

var innerNames = map[batch.Type]string{Duration: "duration", Null: "nil", EmptyList: "[]", EmptyMap: "{}"}

// TypeName is Type.String, for the types of this package too.
func TypeName(typ batch.Type) string {
	if name, ok := innerNames[typ]; ok {
		return name
	}
	return typ.String()
}

func isUntyped(typ batch.Type) bool { return typ == Null || typ == EmptyList || typ == EmptyMap }
func isDecimal(typ batch.Type) bool { return typ.Kind() == batch.KindDecimal }
func isExact(typ batch.Type) bool   { return typ == batch.Int || isDecimal(typ) }
func isMap(typ batch.Type) bool     { return typ.Kind() == batch.KindMap }
func isStruct(typ batch.Type) bool  { return typ.Kind() == batch.KindStruct }

// CheckParts refuses types that a list, a map or a struct cannot be made of.
func CheckParts(parts ...batch.Type) error {
	length := 0
	for _, part := range parts {
		switch length += len(part.String()); {
		case part == Duration:
			return errors.New("a list, map or struct cannot hold a duration; make it a number, as with .Seconds()")
		case isUntyped(part):
			return fmt.Errorf(`%s has no type here; give it one, as in int(nil) or cast([], "list<int>")`, TypeName(part))
		case part.Depth() >= batch.MaxDepth:
			return fmt.Errorf("the value would nest over %d deep; build a flatter one", batch.MaxDepth)
		case length > longestType:
			return errors.New("the value's type would take over 64 KiB to write; build it with fewer fields")
		}
	}
	return nil
}

// Widens reports whether a value converts without being asked to. No digit of a
// decimal is dropped on the way to another, but a row fails if it does not fit.
func Widens(from, to batch.Type) bool {
	switch {
	case from == to, from == Null:
		return true
	case to == batch.Float:
		return isExact(from)
	case to == batch.Timestamp:
		return from == batch.Date
	case isDecimal(to):
		return isExact(from) && from.Scale() <= to.Scale()
	case to.IsList():
		return from == EmptyList || from.IsList() && Widens(from.Item(), to.Item())
	case isMap(to):
		return from == EmptyMap || isMap(from) && Widens(from.Item(), to.Item())
	}
	return sameFields(from, to) && !slices.ContainsFunc(to.Fields(), func(field batch.Field) bool {
		return !Widens(fieldType(from, field.Name), field.Type)
	})
}

// sameFields reports whether two types are structs with the same names, in any order.
func sameFields(a, b batch.Type) bool {
	return isStruct(a) && len(a.Fields()) == len(b.Fields()) &&
		!slices.ContainsFunc(a.Fields(), func(field batch.Field) bool { return b.Fields().Index(field.Name) < 0 })
}

// reordersFields reports whether widening moves a struct's fields, at any depth.
func reordersFields(from, to batch.Type) bool {
	switch {
	case from == to, !from.IsNested():
		return false
	case !isStruct(from):
		return reordersFields(from.Item(), to.Item())
	}
	return !slices.EqualFunc(from.Fields(), to.Fields(), func(a, b batch.Field) bool {
		return a.Name == b.Name && !reordersFields(a.Type, b.Type)
	})
}

func fieldType(of batch.Type, name string) batch.Type {
	return of.Fields()[of.Fields().Index(name)].Type
}

// Common returns the one type that all the arguments widen to.
func Common(args []Argument) (batch.Type, error) {
	anyDecimal := slices.ContainsFunc(args, func(arg Argument) bool { return isDecimal(arg.Type) })
	result := Null
	for _, arg := range args {
		typ := arg.Type
		if anyDecimal && typ == batch.Int {
			typ = arg.decimalType()
		}
		both, ok := common(result, typ)
		if !ok {
			return 0, fmt.Errorf("it mixes %s and %s; convert one, as with string(), int() or cast()", TypeName(result), TypeName(arg.Type))
		}
		result = both
	}
	return result, nil
}

func common(a, b batch.Type) (_ batch.Type, ok bool) {
	switch {
	case a == b:
		return a, true
	case isExact(a) && isExact(b):
		a, b = Argument{Type: a}.decimalType(), Argument{Type: b}.decimalType()
		return decimalWith(max(wholeDigits(a), wholeDigits(b)), max(a.Scale(), b.Scale())), true
	case a.IsList() && b.IsList():
		if item, ok := common(a.Item(), b.Item()); ok {
			return batch.ListOf(item), true
		}
	case isMap(a) && isMap(b):
		if entry, ok := common(a.Item(), b.Item()); ok {
			return batch.MapOf(entry.Fields()[0].Type, entry.Fields()[1].Type), true
		}
	case sameFields(a, b):
		fields := slices.Clone(a.Fields())
		for i, field := range fields {
			if fields[i].Type, ok = common(field.Type, fieldType(b, field.Name)); !ok {
				return 0, false
			}
		}
		return batch.StructOf(fields...), true
	case Widens(a, b):
		return b, true
	case Widens(b, a):
		return a, true
	}
	return 0, false
}
