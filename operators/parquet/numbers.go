package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/decimal"
)

// These are well above what any writer's decimals have.
const maxScale, maxDecimalBytes = 300, 1024

// A numeral writes a number in full, with a point if it has a fraction.
type numeral func(dst []byte, value parquet.Value) []byte

func (t *target) fromInts(kind parquet.Kind, signed bool) (conversion, error) {
	whole := parquet.Value.Int64
	switch {
	case kind == parquet.Int32 && signed:
		whole = func(value parquet.Value) int64 { return int64(value.Int32()) }
	case kind == parquet.Int32:
		whole = func(value parquet.Value) int64 { return int64(value.Uint32()) }
	case !signed:
		return t.fromNumerals(func(dst []byte, value parquet.Value) []byte { return strconv.AppendUint(dst, value.Uint64(), 10) })
	}
	switch t.Type {
	case batch.Int:
		return func(to *batch.Column, value parquet.Value) error { to.AppendInt(whole(value)); return nil }, nil
	case batch.Float:
		return func(to *batch.Column, value parquet.Value) error { to.AppendFloat(float64(whole(value))); return nil }, nil
	default:
		return t.fromNumerals(func(dst []byte, value parquet.Value) []byte { return strconv.AppendInt(dst, whole(value), 10) })
	}
}

func (t *target) fromFloats(float func(parquet.Value) float64, bits int) (conversion, error) {
	if t.Type == batch.Float {
		return func(to *batch.Column, value parquet.Value) error {
			// Parsing NaN succeeds only if the job lists it under nulls.
			if number := float(value); !math.IsNaN(number) || t.parse(to, []byte("NaN")) != nil {
				to.AppendFloat(number)
			}
			return nil
		}, nil
	}
	if t.Type == batch.Int {
		// The shortest digits of a large float32 are not its value.
		bits = 64
	}
	convert, err := t.fromNumerals(func(dst []byte, value parquet.Value) []byte {
		return strconv.AppendFloat(dst, float(value), 'f', -1, bits)
	})
	return func(to *batch.Column, value parquet.Value) error {
		if math.IsNaN(float(value)) {
			return t.parse(to, []byte("NaN"))
		}
		return convert(to, value)
	}, err
}

func halfFloat(value parquet.Value) float64 {
	bits := binary.LittleEndian.Uint16(value.ByteArray())
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&0x1f), float64(bits&0x3ff)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 0x1f:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}

func (t *target) fromDecimals(scale int) (conversion, error) {
	if scale < 0 || scale > maxScale {
		return nil, fmt.Errorf("holds decimals with the scale %d, which is not valid; write the file again", scale)
	}
	byDigits, err := t.fromNumerals(func(dst []byte, value parquet.Value) []byte {
		if dst = appendUnscaled(dst, value); scale == 0 {
			return dst
		}
		digits := bytes.IndexByte(dst, '-') + 1
		for len(dst)-digits <= scale {
			dst = slices.Insert(dst, digits, '0')
		}
		return slices.Insert(dst, len(dst)-scale, '.')
	})
	isSameScale := t.Type.Kind() == batch.KindDecimal && t.Type.Scale() == scale
	return func(to *batch.Column, value parquet.Value) error {
		switch digits, fits := unscaled(value); {
		case fits && isSameScale && digits.Fits(t.Type.Precision()):
			to.AppendUnscaled(digits)
			return nil
		case !fits && len(value.ByteArray()) > maxDecimalBytes:
			return t.errorf("the decimal takes over %d bytes; leave the column out", maxDecimalBytes)
		}
		return byDigits(to, value)
	}, err
}

// unscaled returns a decimal's digits, if 128 bits hold them. As bytes they are big-endian two's complement.
func unscaled(value parquet.Value) (digits batch.Int128, fits bool) {
	switch value.Kind() {
	case parquet.Int32:
		return decimal.FromInt64(int64(value.Int32())), true
	case parquet.Int64:
		return decimal.FromInt64(value.Int64()), true
	default:
		for i, next := range value.ByteArray() {
			if i == 0 {
				digits = decimal.FromInt64(int64(int8(next)) >> 7)
			}
			if digits.High<<8>>8 != digits.High {
				return digits, false
			}
			digits = batch.Int128{High: digits.High<<8 | int64(digits.Low>>56), Low: digits.Low<<8 | uint64(next)}
		}
		return digits, true
	}
}

func appendUnscaled(dst []byte, value parquet.Value) []byte {
	digits, fits := unscaled(value)
	if small, isSmall := digits.Int64(); fits && isSmall {
		return strconv.AppendInt(dst, small, 10)
	}
	stored := value.ByteArray()
	large := new(big.Int).SetBytes(stored)
	if stored[0] >= 0x80 {
		large.Sub(large, new(big.Int).Lsh(big.NewInt(1), uint(8*len(stored))))
	}
	return large.Append(dst, 10)
}

// fromNumerals converts by way of digits, so that nothing is rounded unseen.
func (t *target) fromNumerals(write numeral) (conversion, error) {
	switch {
	case t.Type == batch.Bytes || t.Type.IsNested() || t.Type == batch.Date && t.Unit == "" && t.Layout == "":
		return nil, t.mismatch("numbers", "int, float or decimal(p,s)")
	case t.Type == batch.Timestamp && t.Unit == "" && t.Layout == "":
		return nil, t.mismatch("numbers with no unit", "timestamp(unix_s), timestamp(unix_ms), timestamp(unix_us) or timestamp(unix_ns)")
	}
	return func(to *batch.Column, value parquet.Value) error {
		t.scratch = write(t.scratch[:0], value)
		return t.appendNumeral(to, t.scratch)
	}, nil
}

func (t *target) appendNumeral(to *batch.Column, text []byte) error {
	whole, fraction, _ := bytes.Cut(text, []byte{'.'})
	fraction = bytes.TrimRight(fraction, "0")
	switch {
	case t.Type == batch.String:
		to.AppendText(text)
	case t.Type == batch.Float:
		number, err := strconv.ParseFloat(string(text), 64)
		if err != nil {
			return t.errorf("%.40s does not fit a float; give the column the type string", text)
		}
		to.AppendFloat(number)
	case t.SQL != nil:
		return t.parse(to, text)
	case t.Type.Kind() == batch.KindDecimal:
		digits, err := decimal.Parse(text, t.Type.Precision(), t.Type.Scale())
		if err != nil {
			return t.errorf("%.80s %w for a %v; give the column more digits, or the type float", text, err, t.Type)
		}
		to.AppendUnscaled(digits)
	case len(fraction) == 0:
		return t.parse(to, whole)
	case t.Unit != "":
		// With an exponent in place of the point, the setting for the decimal mark has no say.
		places := int64(len(fraction))
		return t.parse(to, strconv.AppendInt(append(append(whole, fraction...), "e-"...), places, 10))
	default:
		return t.errorf("%.40s is not a whole number; give the column the type float or decimal(p,s)", text)
	}
	return nil
}
