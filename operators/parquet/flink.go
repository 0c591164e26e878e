package parquet

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/sqltype"
)

// NewFlinkEncoder stores each type as Flink does. Timestamps are millis, micros, nanos or, by default, int96.
func NewFlinkEncoder(fields []sqltype.Field, compression, timestamps string) (Encoder, error) {
	for _, field := range fields {
		if field.Type.Holds(sqltype.MonthInterval) || field.Type.Holds(sqltype.DayInterval) {
			return Encoder{}, fmt.Errorf("the column %q holds an interval, which Flink's Parquet has no type for; make it a number or text", field.Name)
		}
	}
	return newEncoder("flink_schema", fields, compression, func(t sqltype.Type) (parquet.Node, valuer) { return flinkLeaf(t, timestamps) }), nil
}

func flinkLeaf(t sqltype.Type, timestamps string) (parquet.Node, valuer) {
	int32Of := func(unit int64) valuer {
		return func(c *batch.Column, row int) (parquet.Value, error) {
			return parquet.Int32Value(int32(c.Ints[row] / unit)), nil
		}
	}
	switch t.Kind {
	case sqltype.TinyInt:
		return parquet.Int(8), int32Of(1)
	case sqltype.SmallInt:
		return parquet.Int(16), int32Of(1)
	case sqltype.Int:
		return parquet.Leaf(parquet.Int32Type), int32Of(1)
	case sqltype.Time:
		return parquet.Time(parquet.Millisecond), int32Of(1000)
	case sqltype.Float:
		return parquet.Leaf(parquet.FloatType), func(c *batch.Column, row int) (parquet.Value, error) {
			return parquet.FloatValue(float32(c.Floats[row])), nil
		}
	case sqltype.Decimal:
		// The fewest bytes that hold the digits and a sign.
		size := int(math.Ceil((float64(t.Precision)*math.Log2(10) + 1) / 8))
		return parquet.Decimal(t.Scale, t.Precision, parquet.FixedLenByteArrayType(size)), func(c *batch.Column, row int) (parquet.Value, error) {
			return parquet.FixedLenByteArrayValue(bigEndian(c.Decimal(row).Unscaled)[wideBytes-size:]), nil
		}
	case sqltype.Timestamp, sqltype.TimestampLTZ:
		return flinkTimestamp(timestamps)
	default:
		return ownLeaf(t)
	}
}

func bigEndian(n batch.Int128) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(make([]byte, 0, wideBytes), uint64(n.High)), n.Low)
}

func flinkTimestamp(unit string) (parquet.Node, valuer) {
	switch unit {
	case "millis":
		return parquet.TimestampAdjusted(parquet.Millisecond, false), func(c *batch.Column, row int) (parquet.Value, error) {
			return parquet.Int64Value(eventtime.Floor(c.Ints[row], 1000) / 1000), nil
		}
	case "micros":
		return parquet.TimestampAdjusted(parquet.Microsecond, false), valueOf
	case "nanos":
		return parquet.TimestampAdjusted(parquet.Nanosecond, false), func(c *batch.Column, row int) (parquet.Value, error) {
			if micros := c.Ints[row]; micros > math.MaxInt64/1000 || micros < math.MinInt64/1000 {
				return parquet.Value{}, fmt.Errorf("%s is outside the years 1678 to 2261, which Parquet's nanoseconds can count; write micros instead", eventtime.Format(micros))
			}
			return parquet.Int64Value(c.Ints[row] * 1000), nil
		}
	}
	return parquet.Leaf(parquet.Int96Type), func(c *batch.Column, row int) (parquet.Value, error) {
		midnight := eventtime.Floor(c.Ints[row], eventtime.Day)
		nanos := uint64(c.Ints[row]-midnight) * 1000
		return parquet.Int96Value(deprecated.Int96{uint32(nanos), uint32(nanos >> 32), uint32(midnight/eventtime.Day + julianEpoch)}), nil
	}
}
