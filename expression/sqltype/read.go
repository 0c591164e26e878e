package sqltype

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/suggest"
)

// Tokens is the text that Read takes a type from. Each method moves on only if it finds what it is for.
type Tokens interface {
	// Take looks for keywords in any case, or marks, one after another.
	Take(words ...string) bool
	// TakeName takes a name, quoted or not.
	TakeName() (string, bool)
	TakeInt() (int, bool)
	TakeString() (string, bool)
	// Word returns the next token as it is written, and stays there.
	Word() string
}

// spellings has each name of a type that is not nested, with its default parameters. Longer names come first.
var spellings = []struct {
	words string
	Type
}{
	{"BOOLEAN", Of(Boolean)}, {"TINYINT", Of(TinyInt)}, {"SMALLINT", Of(SmallInt)}, {"INT", Of(Int)}, {"INTEGER", Of(Int)}, {"BIGINT", Of(BigInt)},
	{"DECIMAL", DecimalOf(10, 0)}, {"DEC", DecimalOf(10, 0)}, {"NUMERIC", DecimalOf(10, 0)},
	{"FLOAT", Of(Float)}, {"REAL", Of(Float)}, {"DOUBLE PRECISION", Of(Double)}, {"DOUBLE", Of(Double)},
	{"STRING", String}, {"VARCHAR", String}, {"CHARACTER VARYING", String}, {"CHAR VARYING", String}, {"CHAR", Sized(Char, 1)}, {"CHARACTER", Sized(Char, 1)},
	{"BYTES", Bytes}, {"VARBINARY", Bytes}, {"BINARY VARYING", Bytes}, {"BINARY", Sized(Binary, 1)},
	{"DATE", Of(Date)}, {"TIME", Of(Time)}, {"TIMESTAMP", Sized(Timestamp, 6)}, {"TIMESTAMP_LTZ", Sized(TimestampLTZ, 6)}, {"NULL", Of(Null)},
}

var unsupported = map[string]string{
	"RAW":        "it holds a Java object; use BYTES",
	"STRUCTURED": "it stands for a Java class; use a ROW",
	"VARIANT":    "keep the JSON as a STRING, and read it with JSON_VALUE",
	"DESCRIPTOR": "only window functions take one",
}

// Read takes a type, and leaves the tokens at any fault in it.
func Read(in Tokens) (Type, error) {
	t, err := read(in, 0)
	if err == nil {
		err = t.Check()
	}
	return t, err
}

func read(in Tokens, depth int) (t Type, err error) {
	switch {
	case depth > batch.MaxDepth:
		return t, errTooDeep
	case in.Take("ARRAY"):
		t, err = readParts(in, Array, 1, depth)
	case in.Take("MULTISET"):
		t, err = readParts(in, Multiset, 1, depth)
	case in.Take("MAP"):
		t, err = readParts(in, Map, 2, depth)
	case in.Take("ROW"):
		t, err = readRow(in, depth)
	case in.Take("INTERVAL"):
		t, err = readInterval(in)
	default:
		t, err = readSingle(in)
	}
	for ; err == nil; depth++ {
		t.NotNull = in.Take("NOT", "NULL")
		in.Take("NULL")
		switch {
		case depth > batch.MaxDepth:
			err = errTooDeep
		case in.Take("ARRAY"):
			t = ArrayOf(t)
		case in.Take("MULTISET"):
			t = MultisetOf(t)
		default:
			return t, nil
		}
	}
	return t, err
}

func readSingle(in Tokens) (Type, error) {
	var names []string
	for _, spelling := range spellings {
		if in.Take(strings.Fields(spelling.words)...) {
			return readParameters(in, spelling.Type)
		}
		names = append(names, spelling.words)
	}
	word := strings.ToUpper(in.Word())
	if remedy, known := unsupported[word]; known {
		return Type{}, fmt.Errorf("the type %s is not supported: %s", word, remedy)
	}
	return Type{}, fmt.Errorf("there is no type %q; %s", in.Word(), suggest.Remedy(word, append(names, "ARRAY", "MAP", "MULTISET", "ROW")))
}

func readParameters(in Tokens, t Type) (Type, error) {
	if sized := t.Kind == Decimal || t.IsText() || t.IsBytes() || t.IsTime() && t.Kind != Date; sized && in.Take("(") {
		var ok bool
		if t.Precision, ok = in.TakeInt(); ok && t.Kind == Decimal && in.Take(",") {
			t.Scale, ok = in.TakeInt()
		}
		if !ok || t.Precision > Unlimited || !in.Take(")") {
			return t, errors.New("the type's size cannot be read; write it as in VARCHAR(20), DECIMAL(12, 2) or TIMESTAMP(3)")
		}
	}
	switch {
	case t.Kind == Timestamp && in.Take("WITH", "LOCAL", "TIME", "ZONE"):
		t.Kind = TimestampLTZ
	case t.IsTime() && in.Take("WITH", "TIME", "ZONE"):
		return t, errors.New("WITH TIME ZONE is not supported, nor is it in Flink; use TIMESTAMP_LTZ")
	case t.IsTime():
		in.Take("WITHOUT", "TIME", "ZONE")
	case t.IsText() && in.Take("CHARACTER", "SET"):
		in.TakeName()
	}
	return t, nil
}

func readParts(in Tokens, kind Kind, count, depth int) (Type, error) {
	t, usage := Type{Kind: kind}, errors.New("the type cannot be read; write it as in ARRAY<INT> or MAP<STRING, INT>")
	for mark := "<"; len(t.Fields) < count; mark = "," {
		if !in.Take(mark) {
			return t, usage
		}
		part, err := read(in, depth+1)
		if err != nil {
			return t, err
		}
		t.Fields = append(t.Fields, Field{Type: part})
	}
	if !in.Take(">") {
		return t, usage
	}
	return t, nil
}

func readRow(in Tokens, depth int) (Type, error) {
	t, usage := Type{Kind: Row}, errors.New("the ROW cannot be read; write it as in ROW<id INT, name STRING>")
	end := ">"
	if in.Take("(") {
		end = ")"
	} else if !in.Take("<") {
		return t, usage
	}
	for more := true; more; more = in.Take(",") {
		name, ok := in.TakeName()
		if !ok {
			return t, usage
		}
		field, err := read(in, depth+1)
		if err != nil {
			return t, err
		}
		in.TakeString() // Its description.
		t.Fields = append(t.Fields, Field{name, field})
	}
	if !in.Take(end) {
		return t, usage
	}
	return t, nil
}

func readInterval(in Tokens) (Type, error) {
	span, err := ReadSpan(in)
	return span.Type(), err
}
