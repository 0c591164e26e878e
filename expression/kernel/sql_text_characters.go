package kernel

import (
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

func allASCII(text string) bool {
	var seen uint64
	for ; len(text) >= 8; text = text[8:] {
		seen |= uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
			uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
	}
	for i := range len(text) {
		seen |= uint64(text[i])
	}
	return seen&0x8080808080808080 == 0
}

func characterCount(text string) int {
	if allASCII(text) {
		return len(text)
	}
	return utf8.RuneCountInString(text)
}

// asciiColumn returns the text of all the rows of the first argument, if it is a column that has only ASCII.
func asciiColumn(c *call) (text string, ok bool) {
	in := c.args[0]
	if in.mask != columnMask || c.rows == 0 {
		return "", false
	}
	text = view(in.Bytes[in.Offsets[0]:in.Offsets[c.rows]])
	return text, allASCII(text)
}

func countCharacters(c *call) {
	_, isASCII := asciiColumn(c)
	in, out := c.args[0], c.makeInts()
	for row := range out {
		if isASCII {
			out[row] = int64(in.Offsets[row+1] - in.Offsets[row])
		} else {
			out[row] = int64(characterCount(in.text(row)))
		}
	}
}

var upperCase, lowerCase = changeCase('a', cases.Upper), changeCase('A', cases.Lower)

// changeCase makes a kernel that changes the case of the 26 letters from a on, and that of others by the full rules.
func changeCase(a byte, newCaser func(language.Tag, ...cases.Option) cases.Caser) kernel {
	var changed [256]byte
	for b := range changed {
		if changed[b] = byte(b); byte(b)-a < 26 {
			changed[b] ^= 'a' - 'A'
		}
	}
	appendASCII := func(dst []byte, text string) []byte {
		dst = append(dst, text...)
		added := dst[len(dst)-len(text):]
		for i, b := range added {
			added[i] = changed[b]
		}
		return dst
	}
	return func(c *call) {
		if text, isASCII := asciiColumn(c); isASCII && c.affords(len(text)) {
			offsets := c.args[0].Offsets[:c.rows+1]
			c.out.Bytes, c.out.Offsets = appendASCII(nil, text), make([]uint32, len(offsets))
			for i, offset := range offsets {
				c.out.Offsets[i] = offset - offsets[0]
			}
			c.budget.spent += len(text)
			return
		}
		caser := newCaser(language.Und)
		buildText(func(dst []byte, c *call, row int) []byte {
			text := c.args[0].text(row)
			if allASCII(text) {
				return appendASCII(dst, text)
			}
			return append(dst, caser.String(text)...)
		})(c)
	}
}

func isASCIILetter(b byte) bool { return (b|('a'-'A'))-'a' < 26 }

func capitalizeWords(dst []byte, c *call, row int) []byte {
	dst, inWord := append(dst, c.args[0].text(row)...), false
	for i, b := range dst {
		if isASCIILetter(b) && inWord {
			dst[i] |= 'a' - 'A'
		} else if isASCIILetter(b) {
			dst[i] &^= 'a' - 'A'
		}
		inWord = isASCIILetter(b) || b-'0' < 10
	}
	return dst
}

func bindTrim(args []Argument) (kernel, error) {
	ends, _ := args[2].text()
	trim := map[string]func(string, string) string{"BOTH": strings.Trim, "LEADING": strings.TrimLeft, "TRAILING": strings.TrimRight}[ends]
	if trim == nil {
		return nil, errors.New(`the ends to trim are not "BOTH", "LEADING" or "TRAILING"; write one of them, in quotes`)
	}
	return strict(perRow(func(c *call, row int) { c.out.AppendString(trim(c.args[0].text(row), c.args[1].text(row))) })), nil
}

// translateCharacters takes a null list of characters as an empty one.
func translateCharacters(c *call) {
	const removed = -1
	var from, to string
	changes := map[rune]rune{}
	orEmpty := func(v *Vector, row int) string {
		if v.null(row) {
			return ""
		}
		return v.text(row)
	}
	var text []byte
	ofParts(func(c *call, row int) {
		if c.args[0].null(row) {
			c.setNull(row)
			return
		}
		if rowFrom, rowTo := orEmpty(c.args[1], row), orEmpty(c.args[2], row); rowFrom != from || rowTo != to {
			from, to = rowFrom, rowTo
			clear(changes)
			for _, old := range from {
				changed, width := utf8.DecodeRuneInString(rowTo)
				if rowTo = rowTo[width:]; width == 0 {
					changed = removed
				}
				if _, repeated := changes[old]; !repeated {
					changes[old] = changed
				}
			}
		}
		text = text[:0]
		for _, char := range c.args[0].text(row) {
			if changed, found := changes[char]; !found {
				text = utf8.AppendRune(text, char)
			} else if changed != removed {
				text = utf8.AppendRune(text, changed)
			}
		}
		c.out.AppendText(text)
	})(c)
}

func reverseCharacters(dst []byte, c *call, row int) []byte {
	for text := c.args[0].text(row); text != ""; {
		_, width := utf8.DecodeLastRuneInString(text)
		dst, text = append(dst, text[len(text)-width:]...), text[:len(text)-width]
	}
	return dst
}

func firstByte(c *call, row int) {
	var code int8
	if text := c.args[0].text(row); text != "" {
		code = int8(text[0])
	}
	c.out.AppendInt(int64(code))
}

func characterOfCode(dst []byte, c *call, row int) []byte {
	if code := c.args[0].int(row); code >= 0 {
		return utf8.AppendRune(dst, rune(code%256))
	}
	return dst
}
