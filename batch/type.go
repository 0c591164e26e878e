package batch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tidemark/tidemark/internal/decimal"
)

// Type is a column's type. Equal types are ==. Its number means something only in
// this process, so store its String.
//
// The low byte is the Kind and wideFlag. Above it are a decimal's precision and scale,
// or where a nested type's description is.
type Type uint32

// The types that take no parameters.
const (
	String    = Type(KindString)
	Int       = Type(KindInt)
	Float     = Type(KindFloat)
	Bool      = Type(KindBool)
	Timestamp = Type(KindTimestamp)
	Date      = Type(KindDate)
	Bytes     = Type(KindBytes)
)

// Kind is a Type without its parameters. Later releases may add kinds.
type Kind uint8

// Every kind.
const (
	KindString Kind = 1 + iota
	KindInt
	KindFloat
	KindBool
	KindTimestamp
	KindDate
	KindBytes
	KindDecimal
	KindList
	KindMap
	KindStruct
)

// Layout says which of a Column's slices hold its values. Code that copies, compares,
// hashes or stores values goes by this alone, and so need not know of a new Kind.
type Layout uint8

// Every layout.
const (
	InInts Layout = iota
	InFloats
	InWides
	// InBytes and InItems use Offsets too.
	InBytes
	InItems
	InFields
)

const (
	// MaxPrecision is the most digits that a decimal may have.
	MaxPrecision = decimal.MaxDigits
	// MaxDepth is how deep types may nest.
	MaxDepth = 64

	// narrowDigits fit in 64 bits. A decimal with more has wideFlag.
	narrowDigits = 18
	wideFlag     = 0x80
)

var kindNames = [...]string{
	KindString: "string", KindInt: "int", KindFloat: "float", KindBool: "bool", KindTimestamp: "timestamp", KindDate: "date",
	KindBytes: "bytes", KindDecimal: "decimal", KindList: "list", KindMap: "map", KindStruct: "struct",
}

var layouts = [256]Layout{
	KindString: InBytes, KindBytes: InBytes, KindFloat: InFloats, KindDecimal | wideFlag: InWides,
	KindList: InItems, KindMap: InItems, KindStruct: InFields,
}

func (k Kind) String() string {
	if k == 0 || int(k) >= len(kindNames) {
		return "unknown"
	}
	return kindNames[k]
}

// Kind returns the type without its parameters.
func (t Type) Kind() Kind { return Kind(t) &^ wideFlag }

// Layout returns how a column of the type holds its values.
func (t Type) Layout() Layout { return layouts[uint8(t)] }

// IsList reports whether t came from ListOf.
func (t Type) IsList() bool { return t.Kind() == KindList }

// IsNested reports whether t is a list, a map or a struct.
func (t Type) IsNested() bool { return t.Layout() >= InItems }

// DecimalOf returns the type of exact numbers with this many digits, of which scale follow
// the point. It panics unless 0 <= scale <= precision and 1 <= precision <= MaxPrecision.
func DecimalOf(precision, scale int) Type {
	if err := checkDecimal(precision, scale); err != nil {
		panic(err)
	}
	t := Type(KindDecimal) | Type(precision)<<8 | Type(scale)<<16
	if precision > narrowDigits {
		t |= wideFlag
	}
	return t
}

func checkDecimal(precision, scale int) error {
	if precision < 1 || precision > MaxPrecision || scale < 0 || scale > precision {
		return fmt.Errorf("there is no decimal(%d,%d); give 1 to %d digits in all, and then how many of those follow the point", precision, scale, MaxPrecision)
	}
	return nil
}

// Precision returns how many digits a decimal has in all.
func (t Type) Precision() int { return int(uint8(t >> 8)) }

// Scale returns how many of a decimal's digits follow the point.
func (t Type) Scale() int { return int(uint8(t >> 16)) }

// ListOf returns the type of lists of items.
func ListOf(item Type) Type {
	return intern(KindList, description{text: "list<" + item.String() + ">", item: item, depth: item.Depth() + 1})
}

// MapOf returns the type of maps. It panics if the key is nested.
func MapOf(key, value Type) Type {
	if key.IsNested() {
		panic(errNestedKey(key))
	}
	entry := StructOf(Field{"key", key}, Field{"value", value})
	return intern(KindMap, description{text: "map<" + key.String() + ", " + value.String() + ">", item: entry, depth: value.Depth() + 1})
}

func errNestedKey(key Type) error {
	return fmt.Errorf("a map's key cannot be a %s; use a single value, such as a string", key.Kind())
}

// StructOf returns the type of structs. It panics unless there are fields, each with its own name.
func StructOf(fields ...Field) Type {
	if err := checkFields(fields); err != nil {
		panic(err)
	}
	described, texts := description{fields: slices.Clone(fields)}, make([]string, len(fields))
	for i, field := range fields {
		name := field.Name
		if name == "" || strings.ContainsFunc(name, func(char rune) bool { return !isNameChar(char) }) {
			name = strconv.Quote(name)
		}
		texts[i], described.depth = name+": "+field.Type.String(), max(described.depth, field.Type.Depth()+1)
	}
	described.text, described.writer = "struct<"+strings.Join(texts, ", ")+">", NewJSONWriter(fields)
	return intern(KindStruct, described)
}

func checkFields(fields Schema) error {
	if len(fields) == 0 {
		return fmt.Errorf("a struct needs a field; write struct<name: type, ...>")
	}
	seen := make(map[string]bool, len(fields))
	for _, field := range fields {
		if seen[field.Name] {
			return fmt.Errorf("a struct has the field %q twice; rename one", field.Name)
		}
		seen[field.Name] = true
	}
	return nil
}

// Item returns the type of a list's items, or the struct of key and value that is a
// map's. For any other type it returns t.
func (t Type) Item() Type {
	if t.Layout() != InItems {
		return t
	}
	return t.described().item
}

// Key returns the type of a map's keys.
func (t Type) Key() Type { return t.Item().Fields()[0].Type }

// Value returns the type of a map's values.
func (t Type) Value() Type { return t.Item().Fields()[1].Type }

// Fields returns a struct's fields, which must not be changed, or else nil.
func (t Type) Fields() Schema {
	if t.Kind() != KindStruct {
		return nil
	}
	return slices.Clip(t.described().fields)
}

// Depth counts the lists, maps and structs around the innermost value.
func (t Type) Depth() int {
	if !t.IsNested() {
		return 0
	}
	return t.described().depth
}

// Holds reports whether t, or a type anywhere within it, is of a kind.
func (t Type) Holds(kind Kind) bool {
	switch {
	case t.Kind() == kind:
		return true
	case t.Kind() == KindMap:
		return t.Key().Holds(kind) || t.Value().Holds(kind)
	case t.IsList():
		return t.Item().Holds(kind)
	}
	return slices.ContainsFunc(t.Fields(), func(field Field) bool { return field.Type.Holds(kind) })
}

// String gives the type as ParseType reads it. Checkpoints store this text.
func (t Type) String() string {
	switch {
	case t.IsNested():
		return t.described().text
	case t.Kind() == KindDecimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision(), t.Scale())
	}
	return t.Kind().String()
}

type description struct {
	text   string
	depth  int
	item   Type
	fields Schema
	writer JSONWriter
}

// nested holds every nested type that the process has met. The list only grows, so readers need no lock.
var nested struct {
	lock         sync.Mutex
	byText       sync.Map
	descriptions atomic.Pointer[[]*description]
}

func (t Type) described() *description { return (*nested.descriptions.Load())[t>>8] }

func interned(text string) (Type, bool) {
	known, found := nested.byText.Load(text)
	t, _ := known.(Type)
	return t, found
}

func intern(kind Kind, described description) Type {
	nested.lock.Lock()
	defer nested.lock.Unlock()
	if t, found := interned(described.text); found {
		return t
	}
	var all []*description
	if known := nested.descriptions.Load(); known != nil {
		all = *known
	}
	if len(all) == 1<<24 {
		panic("a process cannot use over 16 million nested types")
	}
	t := Type(kind) | Type(len(all))<<8
	nested.descriptions.Store(new(append(all, &described)))
	nested.byText.Store(described.text, t)
	return t
}
