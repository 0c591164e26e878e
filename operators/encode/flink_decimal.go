package encode

import (
	"bytes"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

func (f *Flink) decimal(t sqltype.Type) speller {
	switch {
	case f.Decimals == "padded", f.Decimals == "trimmed" && t.Scale == 0:
		return t.Speller(nil)
	case f.Decimals == "trimmed":
		return func(dst []byte, c *batch.Column, row int) []byte { return appendTrimmed(dst, c.Decimal(row)) }
	}
	return func(dst []byte, c *batch.Column, row int) []byte { return AppendBigDecimal(dst, c.Decimal(row), true) }
}

// appendTrimmed takes a value whose scale is above 0, and leaves out the zeros that end its fraction.
func appendTrimmed(dst []byte, value batch.Decimal) []byte {
	return bytes.TrimSuffix(bytes.TrimRight(value.Append(dst), "0"), []byte("."))
}

// AppendBigDecimal writes as Java does, with an exponent if the number is tiny, or if zeros were stripped before its point.
func AppendBigDecimal(dst []byte, value batch.Decimal, stripZeros bool) []byte {
	// Most numbers are neither tiny nor end in a zero.
	if plain := value.Append(dst); plain[len(plain)-1] != '0' && !bytes.Contains(plain[len(dst):], []byte("0.000000")) {
		return plain
	}
	var buffer [48]byte
	digits, scale := batch.Decimal{Unscaled: value.Unscaled}.Append(buffer[:0]), value.Scale
	if digits[0] == '-' {
		dst, digits = append(dst, '-'), digits[1:]
	}
	if stripZeros && digits[0] == '0' {
		scale = 0
	}
	for stripZeros && len(digits) > 1 && digits[len(digits)-1] == '0' {
		digits, scale = digits[:len(digits)-1], scale-1
	}
	switch whole := len(digits) - scale; {
	case scale == 0:
		return append(dst, digits...)
	case scale > 0 && whole > 0:
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	case scale > 0 && whole > -6:
		return append(append(dst, "0.00000"[:2-whole]...), digits...)
	}
	if dst = append(dst, digits[0]); len(digits) > 1 {
		dst = append(append(dst, '.'), digits[1:]...)
	}
	if dst = append(dst, 'E'); scale < 0 {
		dst = append(dst, '+')
	}
	return appendInt(dst, int64(len(digits)-scale-1))
}
