package jsonpath

import (
	"slices"
	"strconv"
	"strings"
)

// AppendPlain writes a string's text, and any other value as AppendJSON does.
func (v Value) AppendPlain(dst []byte) []byte {
	switch {
	case !v.IsString():
		return v.AppendJSON(dst)
	case strings.IndexByte(string(v), '\\') < 0:
		return append(dst, v[1:len(v)-1]...)
	}
	return v.appendText(dst)
}

// AppendJSON writes the value with no spaces, and with each object's names in order.
func (v Value) AppendJSON(dst []byte) []byte {
	switch {
	case v.IsString():
		return AppendString(dst, v.Text())
	case v.IsNumber():
		return AppendNumber(dst, string(v))
	case v.IsArray():
		dst = append(dst, '[')
		for item := range v.Items() {
			dst = append(item.AppendJSON(dst), ',')
		}
		return End(dst, ']')
	case v.IsObject():
		members := v.members()
		slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.name, b.name) })
		dst = append(dst, '{')
		for _, each := range members {
			dst = append(each.value.AppendJSON(append(AppendString(dst, each.name), ':')), ',')
		}
		return End(dst, '}')
	}
	return append(dst, v...)
}

// End closes an array or an object, each of whose parts has been written with a comma after it.
func End(dst []byte, bracket byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, bracket)
}

// ShortEscapes has the letter that follows a backslash, for the characters that need one and have one.
var ShortEscapes = [256]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

// AppendString writes text in quotes. Unlike jsontext, Jackson has upper-case hex digits.
func AppendString(dst []byte, text string) []byte {
	const hex = "0123456789ABCDEF"
	dst = append(dst, '"')
	for i := range len(text) {
		switch b := text[i]; {
		case ShortEscapes[b] != 0:
			dst = append(dst, '\\', ShortEscapes[b])
		case b < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[b>>4], hex[b&15])
		default:
			dst = append(dst, b)
		}
	}
	return append(dst, '"')
}

// AppendNumber writes a JSON number as Java's BigDecimal does, with all its digits: 1.50, 1E+3 or 1.2E-8.
func AppendNumber(dst []byte, number string) []byte {
	mantissa, negative := strings.CutPrefix(number, "-")
	exponent := 0
	if at := strings.IndexAny(mantissa, "eE"); at >= 0 {
		written, err := strconv.ParseInt(mantissa[at+1:], 10, 32)
		if err != nil {
			return append(dst, number...)
		}
		mantissa, exponent = mantissa[:at], int(written)
	} else if mantissa[0] != '0' {
		return append(dst, number...)
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits, scale := strings.TrimLeft(whole+fraction, "0"), len(fraction)-exponent
	if digits == "" {
		digits = "0"
	} else if negative {
		dst = append(dst, '-')
	}
	switch point := len(digits) - scale; {
	case scale < 0, point < -5:
		if dst = append(dst, digits[0]); len(digits) > 1 {
			dst = append(append(dst, '.'), digits[1:]...)
		}
		if dst = append(dst, 'E'); point > 0 {
			dst = append(dst, '+')
		}
		return strconv.AppendInt(dst, int64(point-1), 10)
	case scale == 0:
		return append(dst, digits...)
	case point > 0:
		return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
	default:
		return append(append(dst, "0.00000"[:2-point]...), digits...)
	}
}
