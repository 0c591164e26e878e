package sqltype

import "github.com/tidemark/tidemark/batch"

var integerDigits = map[Kind]int{TinyInt: 3, SmallInt: 5, Int: 10, BigInt: 19}

// AsDecimal returns the decimal that an exact type counts as.
func (t Type) AsDecimal() Type {
	if t.IsInteger() {
		return DecimalOf(integerDigits[t.Kind], 0).WithNotNull(t.NotNull)
	}
	return t
}

// Common returns the one type that the branches of a CASE or a UNION are given. As in Flink, it is
// the first of a FLOAT and a DOUBLE, and the first of a TIMESTAMP and a TIMESTAMP_LTZ.
func Common(types ...Type) (Type, bool) { return merge(types, false) }

// Widest is Common for COALESCE and other functions, which take the DOUBLE and the TIMESTAMP_LTZ.
func Widest(types ...Type) (Type, bool) { return merge(types, true) }

func merge(types []Type, widest bool) (result Type, ok bool) {
	result.NotNull = true
	for _, t := range types {
		notNull := result.NotNull && t.NotNull
		switch {
		case !widest && (result.IsApproximate() && t.IsApproximate() || result.IsTimestamp() && t.IsTimestamp()):
			t.Kind = result.Kind
		case widest && result.Kind == Decimal && t.Kind == Float:
			result = t
		}
		if result, ok = common(result, t, widest); !ok {
			return Type{}, false
		}
		result.NotNull = notNull
	}
	return result, true
}

func common(a, b Type, widest bool) (Type, bool) {
	if b.Kind < a.Kind {
		a, b = b, a
	}
	longest := max(a.Precision, b.Precision)
	switch {
	case a.Kind == Null, a.IsInteger() && b.IsInteger():
		return b, true
	case a.IsExact() && b.IsExact():
		a = a.AsDecimal()
		whole := max(a.WholeDigits(), b.WholeDigits())
		scale := min(max(a.Scale, b.Scale), batch.MaxPrecision-whole)
		return DecimalOf(whole+scale, scale), true
	case a.Kind == Decimal && b.IsNumber():
		return Of(Double), true
	case a.IsNumber() && b.IsNumber():
		return b, true
	case a.IsText() && b.IsText():
		return Sized(varyingUnlessEqual(a, b, VarChar), longest), true
	case a.IsBytes() && b.IsBytes():
		return Sized(varyingUnlessEqual(a, b, VarBinary), longest), true
	case b.IsTimestamp() && (a.IsTimestamp() || a.Kind == Date):
		return Sized(b.Kind, longest), true
	case a.Kind != b.Kind || len(a.Fields) != len(b.Fields):
		return Type{}, false
	}
	result := Type{Kind: a.Kind, Precision: longest}
	for i, field := range a.Fields {
		var ok bool
		if field.Type, ok = merge([]Type{field.Type, b.Fields[i].Type}, widest); !ok {
			return Type{}, false
		}
		result.Fields = append(result.Fields, field)
	}
	return result, true
}

// varyingUnlessEqual keeps a shorter value from being padded.
func varyingUnlessEqual(a, b Type, varying Kind) Kind {
	if a.Same(b) {
		return a.Kind
	}
	return varying
}
