package kernel

import (
	"encoding/binary"
	"errors"
	"math"
	"unicode/utf16"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/sqltype"
)

func hashCodeRule(call SQLCall) (Typing, error) {
	if len(call.Args) != 1 || javaHasher(call.Args[0].Type) == nil {
		return Typing{}, call.mismatch()
	}
	return Typing{Params: call.Types(), Settings: []string{call.Args[0].Type.Name()}, Result: sqltype.Of(sqltype.Int).WithNotNull(call.NeverNull())}, nil
}

func bindHashCode(args []Argument) (kernel, error) {
	t, err := args[1].sqlTypeOf(args[0])
	hash := javaHasher(t)
	if err == nil && hash == nil {
		err = errors.New("that type has no hash; CAST the value to a STRING")
	}
	return strict(perRow(func(c *call, row int) { c.out.AppendInt(int64(hash(c.args[0], row))) })), err
}

func hashOfLong(n int64) int32 { return int32(n ^ n>>32) }

// javaHasher gives the hashCode of the object in which Flink holds a type, or is nil.
func javaHasher(t sqltype.Type) func(v *Vector, row int) int32 {
	switch t.Kind {
	case sqltype.Boolean:
		return func(v *Vector, row int) int32 { return 1237 - 6*int32(v.int(row)) }
	case sqltype.TinyInt, sqltype.SmallInt, sqltype.Int, sqltype.Date:
		return func(v *Vector, row int) int32 { return int32(v.int(row)) }
	case sqltype.BigInt:
		return func(v *Vector, row int) int32 { return hashOfLong(v.int(row)) }
	case sqltype.Decimal:
		return func(v *Vector, row int) int32 { return hashOfDecimal(v.decimal(row)) }
	case sqltype.Float:
		return func(v *Vector, row int) int32 {
			return int32(math.Float32bits(float32(math.Float64frombits(javaBits(v.float(row))))))
		}
	case sqltype.Double:
		return func(v *Vector, row int) int32 { return hashOfLong(int64(javaBits(v.float(row)))) }
	case sqltype.Char, sqltype.VarChar:
		return func(v *Vector, row int) int32 { return hashOfText(v.text(row)) }
	case sqltype.Time:
		return func(v *Vector, row int) int32 { return int32(v.int(row) / 1000) }
	case sqltype.Timestamp, sqltype.TimestampLTZ:
		return func(v *Vector, row int) int32 {
			whole := eventtime.Floor(v.int(row), 1000)
			return 31*hashOfLong(whole/1000) + int32(v.int(row)-whole)*1000
		}
	default:
		return nil
	}
}

// javaBits gives every NaN the same bits.
func javaBits(value float64) uint64 {
	if math.IsNaN(value) {
		return 0x7ff8 << 48
	}
	return math.Float64bits(value)
}

func hashOfDecimal(value batch.Decimal) (hash int32) {
	size := value.Unscaled.Abs()
	var words [16]byte
	binary.BigEndian.PutUint64(words[:], uint64(size.High))
	binary.BigEndian.PutUint64(words[8:], size.Low)
	for at := 0; at < len(words); at += 4 {
		hash = 31*hash + int32(binary.BigEndian.Uint32(words[at:]))
	}
	return 31*hash*int32(value.Unscaled.Sign()) + int32(value.Scale)
}

func hashOfText(text string) (hash int32) {
	var units [2]uint16
	for _, char := range text {
		for _, unit := range utf16.AppendRune(units[:0], char) {
			hash = 31*hash + int32(unit)
		}
	}
	return max(hash, -hash)
}
